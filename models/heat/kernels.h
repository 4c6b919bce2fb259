/* The arguments and the table of the kernels for heat and species. */
#pragma once
#include "lattice/kernels.h"
#include "lattice/moving_walls.h"

enum { MAX_SPECIES = 8, MAX_ADVECTED = 1 + MAX_SPECIES };

/* The flow and the advection-diffusion lattices: the carrier's, then one for the temperature, if there is one, and one
 * for each species. Each lattice has a column for its value and a column for its flux along each axis. */
typedef struct {
  LatticeView flow;
  void *state;
  size_t column_length;
  int count;                        /* the number of lattices without the carrier */
  unsigned bounded;                 /* a bit for each quantity that uses upwind.h, and stores slopes, not fluxes */
  bool shares_eddies;               /* one more column holds the eddy viscosity for the bounded quantities */
  Number diffusivity[MAX_ADVECTED]; /* molecular */
  Number eddy_share[MAX_ADVECTED];  /* the eddy diffusivity over the eddy viscosity */
  Number stride;                    /* the flow's steps that a step spans; the diffusivities include it */
  Number plume_length;              /* reference.length, if the temperature is buoyant, and otherwise 0 */
  Number plume_factor;              /* the Nusselt number over the cube root of a large Rayleigh number */
} AdvectionView;

typedef enum {
  CONDITION_FLUX,   /* the conducted flux is given */
  CONDITION_FIXED,  /* the value on the boundary is given */
  CONDITION_INFLOW, /* an inflow brings the value, and nothing is conducted */
  CONDITION_SOLID   /* as CONDITION_FIXED, with the value of a body that conducts */
} ConditionKind;

/* The boundary condition of one quantity on one side. All zeros mean an insulated side. */
typedef struct {
  uint32_t value;    /* the index of a LinkValue, or for a solid the index in AdvectionArguments.surface */
  uint16_t kind;     /* a ConditionKind */
  uint16_t distance; /* if it is not 0, it takes the place of Link.distance */
  float transfer;    /* if it is not 0, a CONDITION_FLUX is this times (value - T), with the T of the surface */
} Condition;

/* What the fluid draws through a side, and about how much more it would for each kelvin. */
typedef struct {
  float heat, conductance;
} SideDraw;

/* Between two updates, the flux that a facet radiates is   transfer (T - target). */
typedef struct {
  float transfer, target;
} RadiationLaw;

/* The temperature of a side's surface, and the share of a change in its irradiation that it does not radiate back. */
typedef struct {
  float temperature, share;
} SideTemperature;

/* The sides of a wall patch: a bit for each of its cell's sides, from the first of those on. */
typedef struct {
  uint32_t first, bits;
} PatchSides;

typedef struct {
  AdvectionView view;
  void *next;                  /* where the new state goes */
  const Condition *conditions; /* for each side, one for each quantity */
  const uint32_t *list;        /* the cells of a source; or the sides to sum over */
  uint32_t rate[MAX_ADVECTED]; /* the LinkValues of a source */
  int quantity;                /* the quantity to sum, or the age */
  Number seconds;              /* that the step lasts */
  bool by_flow;                /* weights a boundary's mean by the flow across it, and not by area */
  const float *surface;
  const uint32_t *outer_cells; /* see AdvectionPlan */
  const uint32_t *facets;      /* for each side, its index in `laws`; NULL without radiation */
  const RadiationLaw *laws;
  SideDraw *draws; /* these two are for each item of the list */
  SideTemperature *temperatures;
  Totals *totals;
} AdvectionArguments;

typedef struct {
  AdvectionArguments advection;
  const PatchSides *sides;
  Number flux_unit; /* the W/m² of a lattice flux of 1 K */
  PatchHeat *heat;
} PatchHeatArguments;

/* The entries of the totals. An entry that takes two places is a wide sum (see tally_wide). */
enum { CONTENT_AMOUNT = 0, CONTENT_CARRIER = 2, CONTENT_BROKEN_CELLS };
enum { SIDES_INFLOW = 0, SIDES_CONDUCTED = 2, SIDES_VALUE = 4, SIDES_WEIGHT = 6, SIDES_AREA };

typedef struct {
  AdvectionArguments advection;
  MovingCells cells;
  Condition conditions[MAX_ADVECTED];
  Number transpiration; /* the speed at which the wall returns the carrier that the fluid has lost */
  Number reference;     /* the mean value beside the wall */
  Number give_back;     /* the rate at which values rise towards their neighbours'; it may be negative */
  Totals *totals;
} MovingArguments;

/* The totals of a moving wall. Those before MOVING_CARRIER are times the gain, and the others over a fixed scale. */
enum {
  MOVING_CONDUCTED,
  MOVING_CARRIED, /* the rest of the fluid's gain */
  MOVING_SURFACE, /* these three are times the area: the wall's value, the cell's, and half its neighbours' range */
  MOVING_VALUE,
  MOVING_SPREAD,
  MOVING_SLIVER_AMOUNT, /* in the fluid between the cells and the true wall */
  MOVING_CARRIER,
  MOVING_SLIVER,
  MOVING_AREA,
  MOVING_SUMS
};
#define MOVING_GEOMETRY_SCALE 2.0

/* A coarse leaf beside a finer grid, and the rows of the fine ghost cells that lie in it. */
typedef struct {
  Restriction restriction;
  uint32_t faces; /* a bit for each face by which it meets the finer grid */
} RefluxCell;

/* The members mean what they do in CouplingArguments. `packed` has a column for the carrier and one for each
 * quantity. */
typedef struct {
  AdvectionView view;
  Columns packed;
  const uint32_t *send_list;
  const Donor *donors;
  const Target *targets;
  const Restriction *restrictions;
  Number cell_ratio;
} GhostArguments;

/* Here levels.packed is the flux register: what has entered each fine ghost cell from the fine leaves. */
typedef struct {
  GhostArguments levels;
  const uint8_t *faces; /* for each cell of the send list, the faces by which it meets the leaves of its grid */
  const RefluxCell *reflux_cells;
  void *before; /* the state a step ago */
} RefluxArguments;

/* A kernel that takes `cells` runs over block.length items, unless its arguments have a list. */
typedef struct {
  void (*sweep)(Stream, const AdvectionArguments *); /* updates all cells as if no boundary were near */
  void (*update_linked)(Stream, size_t linked_cells, const AdvectionArguments *);
  void (*add_source)(Stream, size_t cells, const AdvectionArguments *);
  void (*add_age)(Stream, size_t cells, const AdvectionArguments *);
  void (*start)(Stream, size_t cells, const AdvectionArguments *); /* makes the fluxes from the values */
  void (*sum_content)(Stream, size_t cells, const AdvectionArguments *);
  void (*sum_sides)(Stream, size_t sides, const AdvectionArguments *);
  void (*sum_hashes)(Stream, size_t cells, const AdvectionArguments *);
  void (*pack_interface_cells)(Stream, size_t cells, const GhostArguments *);
  void (*fill_from_donors)(Stream, size_t donors, const GhostArguments *);
  void (*fill_from_children)(Stream, size_t restrictions, const GhostArguments *);
  void (*register_fluxes)(Stream, size_t cells, const RefluxArguments *);
  void (*reflux)(Stream, size_t reflux_cells, const RefluxArguments *);
  void (*find_draws)(Stream, size_t sides, const AdvectionArguments *);
  void (*find_temperatures)(Stream, size_t sides, const AdvectionArguments *);
  void (*find_patch_heat)(Stream, size_t patches, const PatchHeatArguments *);
  void (*update_moving)(Stream, size_t cells, const MovingArguments *); /* these two are NULL with populations */
  void (*settle_moving)(Stream, size_t cells, const MovingArguments *);
} AdvectionKernels;
