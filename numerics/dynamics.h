/* Which dynamics each cell has, and which cells the masked sweep leaves to lists. */
#pragma once
#include "grid/voxels.h"
#include "lattice/device.h"
#include "numerics/numerics.h"

/* Fills the table by dynamics, and returns the features that the case needs. */
int dynamics_choose(Dynamics table[DYNAMICS_COUNT], const Case *c, const Numerics *numerics);

/* Gives the cells before an outlet with a sponge its layers, halo included. */
void dynamics_mark_sponges(Voxels *voxels, const Case *c, double spacing);

/* Likewise those by an opening through which the flow is made to leave. */
void dynamics_mark_outflow(Voxels *voxels, const Opening *opening);
void dynamics_mark_outflow_face(Voxels *voxels, const Boundary *boundary, int face, const Units *units);

/* Before that: marks the links that the sweep bounces. */
void dynamics_mark_swept(Voxels *voxels, const Case *c);

/* Flags as MASK_SKIP the fluid cells that other ranks need, and those that a storage's sweep cannot update. */
void dynamics_mark_listed(Voxels *voxels, StorageKind storage);

/* Whether another rank needs a cell. */
bool is_border_cell(const Block *block, uint32_t cell);

/* The table of lattice/rheology.h, or NULL. */
const float *dynamics_upload_rheology(const Case *c, const Numerics *numerics, Device *device);
