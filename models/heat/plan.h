/* The boundary conditions and sources of heat and species for one rank's block of a grid, on the host. */
#pragma once
#include "models/heat/radiation/enclosure.h"
#include "models/heat/solids/elements.h"

typedef struct {
  GArray *cells;               /* uint32_t */
  uint32_t rate[MAX_ADVECTED]; /* the LinkValue of each quantity's rate */
} SourceCells;

typedef struct {
  uint32_t side;
  float least_conductance; /* of its SideDraw */
  Stencil stencil;
} SolidSide;

typedef struct {
  AdvectedSet advected;         /* in this grid's units */
  Condition *conditions;        /* for each side, one for each quantity */
  Condition *moving_conditions; /* MAX_ADVECTED for each body of the file; only those that move use theirs */
  uint32_t *sides_by_surface, *surface_start; /* sides of surface 0 and of ghost cells are left out */
  uint32_t
      *outer_cells; /* with buoyancy, for each side: the next cell away from it, or its own if that is walled off */
  SourceCells *sources;
  ValueRange *streams[MAX_ADVECTED];       /* on level 0; see ModelField */
  Solids solids;                           /* only level 0 has them */
  GArray *solid_sides;                     /* SolidSide */
  GArray *solid_cells, *solid_cell_bodies; /* see SolidCells; and for each a guint, its index in Solids.bodies */
  Stencil *solid_probes;                   /* on level 0, for each probe */
  int64_t host_interval;   /* on level 0: its steps between two updates of the solids and the radiation */
  Enclosure enclosure;     /* only level 0 has it */
  PatchSides *patch_sides; /* NULL unless an output asks for heat on a wall */
  /* The interface with the parent grid: its leaves there (RefluxCell), and the fine ghost cells within them. */
  GArray *reflux_cells;
  RemoteCells flux_register;
  uint8_t *faces; /* for each cell of the register's send list, the faces by which it meets this grid's leaves */
} AdvectionPlan;

static inline AdvectionPlan *heat_plan_of(const GridSetup *grid) { return grid->model_plans[model_row(&heat_model)]; }

/* The model's hooks. */
bool heat_plan(Setup *setup, Error *error);
void heat_free_plan(GridSetup *grid);
