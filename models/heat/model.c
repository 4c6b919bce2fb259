/* Heat and species: scalars that the flow carries and that diffuse. The temperature may act back through buoyancy. */
#include "models/heat/levels.h"
#include "models/heat/moving_walls.h"
#include "models/heat/parameters.h"
#include "models/heat/patch_heat.h"
#include "models/heat/radiation/radiosity.h"
#include "models/heat/residence/residence.h"
#include "models/heat/results.h"
#include "models/heat/solids/coupling.h"
#include "models/heat/solids/readings.h"
#include "models/heat/solids/wetted.h"

static bool check(Case *c, Error *error) { return residence_check(c, error) && heat_check(c, error); }

static bool is_used(const GridSetup *grid) { return heat_settings(grid->c)->advected.count; }

static bool plan(Setup *setup, Error *error) {
  if (!heat_plan(setup, error)) return false;
  FOR_EACH_GRID(grid, setup) wetted_sides_find(grid);
  solid_readings_plan(setup);
  return patch_heat_plan(setup, error);
}

static void create(Lattice *lattice) {
  heat_create(lattice);
  heat_levels_create(lattice);
  moving_walls_create(lattice);
  conduction_create(lattice);
  solid_readings_create(lattice);
  radiation_create(lattice);
  patch_heat_create(lattice);
}

static void free_state(Lattice *lattice) {
  radiation_free(lattice);
  conduction_free(lattice);
  moving_walls_free(lattice);
  heat_levels_free(lattice);
  heat_free(lattice);
}

static void start(Lattice *lattice, bool resumed, Error *error) {
  moving_walls_start(lattice, resumed);
  conduction_start(lattice, resumed);
  heat_start(lattice, resumed, error);
  radiation_start(lattice, resumed);
}

static void step(Lattice *lattice) {
  const AdvectionKernels *kernels = advection_of(lattice)->kernels;
  const AdvectionArguments a = advection_arguments(lattice);
  kernels->sweep(lattice->device->main, &a);
  kernels->update_linked(lattice->device->main, a.view.flow.links.cell_count, &a);
  moving_walls_step(lattice, &a);
  advection_finish_step(lattice, a);
}

/* The solids take their step with the radiation of their present temperatures. */
static void step_on_host(Lattice *lattice) {
  radiation_step(lattice);
  conduction_step(lattice);
}

static void serialise(Lattice *lattice, Archive *archive) {
  heat_serialise(lattice, archive);
  moving_walls_serialise(lattice, archive);
  conduction_serialise(lattice, archive);
  radiation_serialise(lattice, archive);
}

static bool can_replay(const Lattice *lattice) {
  return advection_of(lattice)->phase == 0 && !lattice->grid->c->needs.solids_conduct &&
         !case_radiates(lattice->grid->c);
}

const Model heat_model = {.name = "heat",
                          .settings_bytes = sizeof(HeatSettings),
                          .plan_bytes = sizeof(AdvectionPlan),
                          .state_bytes = sizeof(Advection),
                          .keys = heat_model_keys,
                          .imply_keys = heat_imply_keys,
                          .check = check,
                          .free_on_resuming = heat_free_on_resuming,
                          .choose = heat_choose,
                          .is_used = is_used,
                          .plan = plan,
                          .free_plan = heat_free_plan,
                          .describe = heat_describe,
                          .create = create,
                          .free = free_state,
                          .start = start,
                          .complete_halos = advection_complete_exchange,
                          .before_flow = {NULL, heat_register_fluxes, .beside_sweep = true},
                          .after_flow = {"advection", step},
                          .after_coupling = {NULL, step_on_host},
                          .refresh = patch_heat_refresh,
                          .can_replay = can_replay,
                          .longest_stride = heat_longest_stride,
                          .serialise = serialise,
                          .hash = heat_hash,
                          .reflux = heat_reflux,
                          .before_ghosts = heat_before_ghosts,
                          .after_ghosts = heat_after_ghosts,
                          .write_results = heat_write_results,
                          .review = heat_review,
                          .table_name = residence_table_name,
                          .write_table = residence_write_table};
