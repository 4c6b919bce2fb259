/* Decides which dynamics each cell has, and which cells the masked sweep leaves to lists. */
#pragma once
#include "grid/voxels.h"
#include "numerics/numerics.h"

/* Fills in the relaxation time and the collision of each dynamics. Returns the FEATURE_ bits that the case needs. */
int dynamics_choose(Dynamics table[DYNAMICS_COUNT], const Case *c, const Numerics *numerics);

/* Marks the sponge layers in front of each outlet that has a sponge, including the halo. The spacing is in m. */
void dynamics_mark_sponges(Voxels *voxels, const Case *c, double spacing);

/* These raise the viscosity of the cells beside an opening, or on a face, where a boundary imposes an outflow. */
void dynamics_mark_outflow(Voxels *voxels, const Opening *opening);
void dynamics_mark_outflow_face(Voxels *voxels, const Boundary *boundary, int face, const Units *units);

/* Marks the links that the sparse sweep bounces by itself. Call this before dynamics_mark_listed. */
void dynamics_mark_swept(Voxels *voxels, const Case *c);

/* Flags as MASK_SKIP the fluid cells that other ranks need, and those that a storage's sweep cannot update. */
void dynamics_mark_listed(Voxels *voxels, Variant variant);

/* Returns whether a cell is a border cell, which another rank needs. */
bool is_border_cell(const Block *block, uint32_t cell);
