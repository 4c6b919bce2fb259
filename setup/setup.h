/* Everything about a run that is worked out on the host, before any device is touched. */
#pragma once
#include "boundaries/boundary_values.h"
#include "boundaries/modelled_walls.h"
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

/* The load that a uniform excess density of 1 puts on a surface, in the lattice units of level 0. */
typedef struct {
  Load whole;         /* the load on the surface, without the closure error */
  Load closure_error; /* the extra load on its links, where those of two levels overlap or leave a gap */
  /* The loads under an excess density equal to x, y or z, counted in cells from the centre of the domain's first
   * cell. */
  Load linear[3];
  Vec centroid; /* in the same coordinates, weighted as the surface's mean pressure is */
} PressureLoad;

/* The flow that will leave through the absorbing face. */
typedef struct {
  double rise; /* how much its mean velocity rises from the start to the steady flow, in lattice units */
  int axis;    /* the axis that is normal to the face */
} Outflow;

typedef struct {
  double least, most;
} ValueRange;

/* The index of the field that holds the share of each cell that the phase of ModelNeeds.phase fills. */
enum { PHASE_FIELD = 13 };

/* A scalar field of a model. Outputs can ask for it by name. Its value in SI units is level + observed / gain. */
typedef struct {
  const char *name, *column, *unit; /* `column` is the field's name in results and tables */
  /* Its entry of LatticeView.model_fields. Checkpoints store it, so each model has a fixed range: 0 to 8 are heat's,
   * 9 to 12 the post-processors', and the next is PHASE_FIELD. */
  int index;
  double level, gain;
  bool is_transported; /* the flow carries it, so probes report it and time.steady waits for it */
  double least_range;  /* the smallest range that time.steady divides its change by, in observed units */
  /* For a species that mixes: the values of its unmixed streams, in SI units. Entry 0 spans all that the case imposes,
   * and the others are what each boundary would bring in. NULL for other fields. */
  const ValueRange *streams;
} ModelField;

/* What the host has decided for the whole domain. */
struct Setup {
  Case *c;
  const World *world;
  GPtrArray *reasons, *warnings; /* lines of text, the same on all ranks */
  Numerics numerics;             /* in the units of level 0 */
  Scene **scenes;                /* by level */
  Scene *scene;                  /* the scene of level 0 */
  Hierarchy hierarchy;
  GridSetup *grids; /* in the order of the hierarchy */
  double reference_area, reference_pressure;
  Outflow outflow;
  double passage_areas[2];             /* in m², of the openings in the case's order, if a steady flow has just two */
  double blockage;                     /* the share of the cross-section that the bodies take */
  int *body_levels;                    /* for each body, the finest level that touches it */
  PressureLoad *pressure_loads;        /* for each surface */
  ModelField fields[MAX_MODEL_FIELDS]; /* the transported ones come first */
  int field_count;
  StepLimit step_share;    /* the share of this time step that the models allow */
  int64_t update_interval; /* the most steps that a model lets pass before it follows an imposed value */
};

/* What the host has decided for one rank's block of one grid. */
struct GridSetup {
  Setup *whole;
  Case *c;
  const World *world;
  Numerics numerics; /* in this grid's units */
  Scene *scene;      /* in this grid's coordinates */
  FixedGrid fixed;   /* the number ranges, if the precision is fixed16 */
  Decomposition decomposition;
  double most_work, mean_work; /* of the ranks in one step, in updates of a plain cell; see Hardware.planned_ranks */
  bool has_bricks;             /* on every rank */
  Voxels voxels;               /* its cell counts cover the whole grid, on all ranks */
  Pores pores;                 /* for a permeability: the counts before the pores that lead nowhere were made solid */
  BoundaryValues values;
  ModelledWalls modelled;
  WallPatches walls;
  Dynamics dynamics[DYNAMICS_COUNT];
  int features;     /* the FEATURE_ bits that the kernels need */
  uint32_t *listed; /* the fluid cells that the masked sweep skips, in order */
  uint32_t listed_count;
  /* The indices of the links, sorted into the groups of setup_link_groups(), and where each group starts. The links of
   * surface 0 and of ghost cells are left out. */
  uint32_t *links_by_surface, *surface_start;
  Junctions junctions;
  Interface interface;           /* the interface with the grid's parent */
  GArray *wall_gaps;             /* WallGap, by surface */
  Sides sides;                   /* empty unless a model needs them */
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

/* Adds a model's field to `fields`. A model calls this from its `plan` hook. */
void setup_declare_field(Setup *setup, ModelField field);
/* Returns the number of transported fields. */
int setup_transported_fields(const Setup *setup);

/* Returns the number of groups of links. Each surface has one. With refinement, each body has a further group for its
 * links that lie beside another level. */
static inline size_t setup_link_groups(const Setup *setup) {
  return setup->scene->surfaces->len + (setup->hierarchy.count > 1 ? (size_t)setup->scene->count : 0);
}

/* Returns how many steps the finest level takes in one of this grid's. */
static inline uint32_t grid_finest_steps(const GridSetup *grid) {
  return 1U << (grid->c->finest_level - grid->numerics.level);
}

static inline const Numerics *setup_finest(const Setup *setup) {
  return &setup->grids[setup->hierarchy.count - 1].numerics;
}

/* Returns the centre of a cell of the block, in m. */
static inline Vec grid_cell_centre(const GridSetup *grid, uint32_t cell) {
  int at[3];
  block_coordinates(&grid->voxels.block, cell, at);
  return units_to_point(&grid->numerics.units, vec_add(vec_of_ints(grid->voxels.block.first), vec_of_ints(at)));
}

/* Sums over the leaves of all grids. */
typedef struct {
  double cells, fluid_cells;
  double fluid_volume; /* in cells of level 0 */
  double true_volume;  /* that volume, plus the gap between the last cells and a wall that does not fit them */
  double updates;      /* the number of fluid-cell updates in one step of level 0 */
} CellCounts;
CellCounts setup_cell_counts(const Setup *setup);

/* Returns by what share a step takes longer than if all ranks had equal work. They wait for each other on each grid. */
double setup_imbalance(const Setup *setup);

/* Returns the area of the surfaces for which `counts` is true, measured by their links, in cells of level 0.
 * Collective. */
double setup_link_area(const Setup *setup, bool (*counts)(const Surface *surface));

/* Returns the host memory that the set-up's larger arrays take, in bytes. */
double setup_host_bytes(const Setup *setup);
