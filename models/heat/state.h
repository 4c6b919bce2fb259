/* The advection-diffusion lattices of one grid on the device. Every function is collective. */
#pragma once
#include "models/heat/plan.h"
#include "solver/solver.h"

typedef struct FacetState FacetState;
typedef struct WallAccount WallAccount;

typedef struct {
  const AdvectionKernels *kernels;
  AdvectionView view; /* its `flow`, `stride` and `diffusivity` are not set; see advection_view */
  char *buffers[2];   /* a step reads one and writes the other */
  int phase;          /* which of them is the present state */
  size_t column_bytes;
  Communicator *halo;
  const Condition *conditions;
  const uint32_t *sides_by_surface, *outer_cells, **source_cells;
  Totals *totals; /* one for each surface */
  /* For each moving wall and quantity: an account, and on the device its totals in each step of a batch. */
  WallAccount *accounts;
  Totals *moving_totals;
  int64_t read_until; /* the steps whose totals have been read */
  /* For each side on a body that conducts. Level 0 has the state of the solids, on the host. */
  const uint32_t *solid_sides;
  float *solid_surface;
  SideDraw *solid_draws;
  double *solid_state;
  SolidCells solid_cells; /* for outputs */
  bool shows_solids;      /* their temperatures are up to date */
  /* For radiation: the facet of each side, and the sides that make up the facets. Level 0 has their state, on the host.
   */
  const uint32_t *side_facets, *facet_sides;
  SideTemperature *side_temperatures;
  RadiationLaw *radiation_laws;
  FacetState *facet_states;
  const PatchSides *patch_sides;
  /* The exchange with the parent grid. */
  RemoteBuffer to_fine, to_coarse, flux_register;
  const RefluxCell *reflux_cells;
  const uint8_t *faces;
} Advection;

static inline Advection *advection_of(const Lattice *lattice) { return lattice->model_states[model_row(&heat_model)]; }

static inline int64_t advection_host_interval(const Solver *solver) {
  return heat_plan_of(solver->setup->grids)->host_interval;
}

/* Returns the present state of the flow and of these lattices. */
AdvectionView advection_view(const Lattice *lattice);
AdvectionArguments advection_arguments(const Lattice *lattice);
/* Returns the W/m² that a lattice flux of 1 K stands for. */
double advection_flux_unit(const Lattice *lattice);
/* Brings the halo up to date, once cells have been set. Other ranks' cells arrive with the second call. */
void advection_exchange(Lattice *lattice);
void advection_complete_exchange(Lattice *lattice);
/* Adds the sources to the new state of a step, and makes that the present one. */
void advection_finish_step(Lattice *lattice, AdvectionArguments a);
/* Sums the first `count` of Advection.totals over all ranks into `totals`, and clears them on the device. */
void advection_take_totals(Lattice *lattice, Totals *totals, size_t count);

/* The model's hooks. */
void heat_create(Lattice *lattice);
void heat_free(Lattice *lattice);
void heat_start(Lattice *lattice, bool resumed, Error *error);
void heat_serialise(Lattice *lattice, Archive *archive);
uint64_t heat_hash(Lattice *lattice);
