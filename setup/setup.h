/* Everything about a run that is worked out on the host, before any device is touched. */
#pragma once
#include "boundaries/boundary_values.h"
#include "boundaries/wall_patches.h"
#include "case/model.h"
#include "comm/decomposition.h"
#include "comm/world.h"
#include "grid/hierarchy.h"
#include "grid/interface.h"
#include "grid/junctions.h"
#include "grid/pores.h"
#include "grid/sides.h"
#include "numerics/hardware.h"
#include "numerics/time_step.h"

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

/* A scalar field of a model. Outputs can ask for it by name. Its value in SI units is level + observed / gain. */
typedef struct {
  const char *name, *column, *unit; /* the column is its name in results and tables */
  int index;                        /* in LatticeView.model_fields; checkpoints store it, so it never changes */
  double level, gain;
  bool is_transported; /* then probes report it, and time.steady waits for it */
  double least_range;  /* what time.steady weighs its change by once it is uniform, in observed units */
} ModelField;

/* What the host has decided for the whole domain. */
struct Setup {
  Case *c;
  const World *world;
  GPtrArray *reasons, *warnings; /* lines of text, the same on all ranks */
  Numerics numerics;             /* in the units of level 0 */
  Scene **scenes;                /* by level */
  Scene *scene;                  /* that of level 0 */
  Hierarchy hierarchy;
  GridSetup *grids; /* in the order of the hierarchy */
  double reference_area, reference_pressure;
  Outflow outflow;
  double blockage;                     /* the share of the cross-section that the bodies take */
  int *body_levels;                    /* for each body, the finest level that touches it */
  PressureLoad *pressure_loads;        /* for each surface */
  ModelField fields[MAX_MODEL_FIELDS]; /* the transported ones come first */
  int field_count;
  StepLimit step_share; /* the share of this time step that the models allow */
};

/* What the host has decided for one rank's block of one grid. */
struct GridSetup {
  Setup *whole;
  Case *c;
  const World *world;
  Numerics numerics; /* in this grid's units */
  Scene *scene;      /* in this grid's coordinates */
  FixedGrid fixed;
  Decomposition decomposition;
  Voxels voxels; /* its counts of cells are those of the whole grid */
  Pores pores;   /* for a permeability, before the pores that lead nowhere are made solid */
  BoundaryValues values;
  WallPatches walls;
  Dynamics dynamics[DYNAMICS_COUNT];
  int features;
  uint32_t *listed; /* the fluid cells that the masked sweep skips, in order */
  uint32_t listed_count;
  uint32_t *links_by_surface, *surface_start; /* by group; without the links of surface 0 or of ghost cells */
  Junctions junctions;
  Interface interface;           /* with its parent */
  Sides sides;                   /* if a model needs them */
  void *model_plans[MAX_MODELS]; /* by row of the table of models; NULL for one that is not used */
};

#define FOR_EACH_GRID(grid, setup)                                                                                     \
  for (GridSetup * (grid) = (setup)->grids; (grid) < (setup)->grids + (setup)->hierarchy.count; (grid)++)

static inline int grid_index(const GridSetup *grid) { return (int)(grid - grid->whole->grids); }
static inline GridSetup *grid_parent(const GridSetup *grid) {
  return grid_index(grid) ? &grid->whole->grids[grid->voxels.grid->parent] : NULL;
}

/* Loops over the rows of the models that a grid uses. */
#define FOR_EACH_USED_MODEL(row, grid)                                                                                 \
  for (int(row) = 0; models[row]; (row)++)                                                                             \
    if ((grid)->model_plans[row])

/* For a model's `plan` hook. */
void setup_declare_field(Setup *setup, ModelField field);
int setup_transported_fields(const Setup *setup);

/* The links of each owner; then, with refinement, those of each body that lie beside another level. */
static inline size_t setup_link_groups(const Setup *setup) {
  return setup->scene->surfaces->len + (setup->hierarchy.count > 1 ? (size_t)setup->scene->count : 0);
}

static inline const Numerics *setup_finest(const Setup *setup) {
  return &setup->grids[setup->hierarchy.count - 1].numerics;
}

/* Of a cell of the block, in m. */
static inline Vec grid_cell_centre(const GridSetup *setup, uint32_t cell) {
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
