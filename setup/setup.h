/* Everything about a run that is worked out on the host, before any device is touched. */
#pragma once
#include "boundaries/boundary_values.h"
#include "boundaries/wall_patches.h"
#include "comm/decomposition.h"
#include "comm/world.h"
#include "grid/hierarchy.h"
#include "grid/junctions.h"
#include "grid/pores.h"
#include "grid/sides.h"
#include "models/heat/plan.h"
#include "models/particles/plan.h"
#include "models/tracers/plan.h"
#include "numerics/hardware.h"
#include "setup/level_interface.h"

typedef struct {
  Vec force, moment;
} Load;

/* What a uniform excess density of 1 puts on an owner, in the lattice units of level 0. */
typedef struct {
  Load whole;
  Load closure_error; /* that its links feel besides, where those of two levels overlap or leave a gap */
  /* Under an excess density equal to x, y or z, counted in cells from the centre of the domain's first cell. */
  Load linear[3];
  Vec centroid; /* in those coordinates, weighted as its mean pressure is */
} PressureLoad;

/* Through an absorbing face, across this axis. */
typedef struct {
  double rise; /* of the mean velocity, from the start to the steady flow, in lattice units */
  int axis;
} Outflow;

/* There is one for each grid. That of level 0 comes first, and owns the others and all that they share. */
struct Setup {
  Case *c;
  const World *world;
  GPtrArray *reasons, *warnings; /* lines of text, the same on all ranks */
  Hierarchy hierarchy;
  Scene **scenes; /* by level */
  Setup *grids;   /* as in the nest */
  double reference_area, reference_pressure;
  Outflow outflow;
  double blockage;              /* the share of the cross-section that the bodies take */
  int *body_levels;             /* the finest that touches each */
  PressureLoad *pressure_loads; /* of each owner, in the first set-up */

  Numerics numerics;
  FixedGrid fixed;
  Decomposition decomposition;
  Scene *scene;
  Voxels voxels; /* its counts of cells are those of the whole grid */
  Pores pores;   /* of a sample, before those that lead nowhere are made solid */
  BoundaryValues values;
  WallPatches walls;
  Dynamics dynamics[DYNAMICS_COUNT];
  int features;
  uint32_t *listed; /* the fluid cells that the masked sweep skips, in order */
  uint32_t listed_count;
  uint32_t *links_by_surface, *surface_start; /* by group; without those of owner 0 or of ghosts */
  Junctions junctions;
  Interface interface; /* with its parent */
  Sides sides;         /* the rest is for the models that the case uses */
  AdvectionPlan advection;
  ParticleList particles;
  TracerPlan tracers;
};

#define FOR_EACH_SETUP(each, setup)                                                                                    \
  for (Setup * (each) = (setup)->grids; (each) < (setup)->grids + (setup)->hierarchy.count; (each)++)

/* Collective. A case far too large for the hardware is refused before any work. The case must outlive the set-up. NULL
 * on an error. */
Setup *setup_create(Case *c, const World *world, const Hardware *hardware, Error *error);
/* Goes only as far as the mask, in boxes of equal size, and finds its pores. */
Setup *setup_create_mask(Case *c, const World *world, const Hardware *hardware, Error *error);
void setup_free(Setup *setup);

/* The links of each owner; then, with refinement, those of each body that lie beside another level. */
static inline size_t setup_link_groups(const Setup *setup) {
  return setup->scene->surfaces->len + (setup->hierarchy.count > 1 ? (size_t)setup->scene->count : 0);
}

static inline const Numerics *setup_finest(const Setup *setup) {
  return &setup->grids[setup->hierarchy.count - 1].numerics;
}

/* Of a cell of the block, in m. */
static inline Vec setup_cell_centre(const Setup *setup, uint32_t cell) {
  int at[3];
  block_coordinates(&setup->voxels.block, cell, at);
  return units_to_point(&setup->numerics.units, vec_add(vec_of_ints(setup->voxels.block.first), vec_of_ints(at)));
}

/* Sums over the leaves of all grids. */
typedef struct {
  double cells, fluid_cells;
  double fluid_volume; /* in cells of level 0 */
  double true_volume;  /* with what lies between the last cells and a wall that does not fit them */
  double updates;      /* of fluid cells, in a step of level 0 */
} CellCounts;
CellCounts setup_cell_counts(const Setup *setup);

/* Of the surfaces of some owners, in cells of level 0, as their links see it. Collective. */
double setup_link_area(const Setup *setup, bool (*counts)(const Surface *surface));

/* What its larger arrays take of the host's memory. */
double setup_host_bytes(const Setup *setup);
