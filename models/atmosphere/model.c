/* The wind over the ground. Its profile lasts only if the air above gives the stress rho u*^2 that the ground takes
 * (Richards and Hoxey 1993). No eddy crosses the domain's top, so a force on the upper air gives it. */
#include "models/atmosphere/ground_stress.h"
#include "models/atmosphere/kernels.h"
#include "models/atmosphere/settings.h"
#include "models/atmosphere/site_check.h"
#include "models/atmosphere/terrain.h"
#include "solver/model_kernels.h"

DEFINE_MODEL_KERNELS(AtmosphereKernels, atmosphere)

#define PUSHED_SHARE 0.5 /* of the domain's height */

typedef struct {
  GArray *cells; /* GroundCell */
} AirPlan;

typedef struct {
  const GroundCell *cells;
  int phase; /* the flow's steps since the last push */
} Air;

static AirPlan *plan_of(const GridSetup *grid) { return grid->model_plans[model_row(&atmosphere_model)]; }
static Air *state_of(const Lattice *lattice) { return lattice->model_states[model_row(&atmosphere_model)]; }

static bool is_used(const GridSetup *grid) { return grid->c->atmosphere; }

/* Returns the height of the domain's top over the ground in its middle, in m. */
static double depth_of(const Case *c) {
  const Vec size = c->domain.size;
  return ground_map_height(&c->atmosphere->ground,
                           vec_add(c->domain.origin, vec(size.at[0] / 2, size.at[1] / 2, size.at[2])));
}

static bool plan(Setup *setup, Error *error G_GNUC_UNUSED) {
  site_check(setup);
  FOR_EACH_GRID(grid, setup) plan_of(grid)->cells = ground_stress_cells(grid);
  return true;
}

static void free_plan(GridSetup *grid) { g_clear_pointer(&plan_of(grid)->cells, g_array_unref); }

static void describe(const Setup *setup, GPtrArray *lines) {
  const Atmosphere *air = setup->c->atmosphere;
  add_line(lines, "wind");
  add_line(lines, "from %g°, %.3g m/s at %g m and %.3g m/s at the top; friction velocity %.3g m/s", air->direction,
           air->speed, air->height, atmosphere_speed(air, depth_of(setup->c)), air->friction);
  site_describe(setup, lines);
}

static void create(Lattice *lattice) {
  state_of(lattice)->cells = device_upload_array(lattice->device, plan_of(lattice->grid)->cells);
}

static void start(Lattice *lattice, bool resumed G_GNUC_UNUSED, Error *error G_GNUC_UNUSED) {
  state_of(lattice)->phase = (int)(lattice->step % PUSH_STEPS);
}

/* The force on the upper air rises linearly to the top, and its integral is u*^2. */
static void push(Lattice *lattice) {
  const GridSetup *grid = lattice->grid;
  const Block *block = &grid->voxels.block;
  const Units *units = &grid->numerics.units;
  const double layer = PUSHED_SHARE * depth_of(grid->c) / units->spacing, base = grid->numerics.cells[2] - 0.5 - layer;
  const double friction = grid->c->atmosphere->friction / units_velocity(units);
  AtmosphereArguments a = {lattice_view(lattice), number(base), .cells = state_of(lattice)->cells};
  for (int axis = 0; axis < 3; axis++)
    a.push[axis] = number(2 * pow(friction / layer, 2) * grid->c->atmosphere->stream.at[axis]);
  if (block->first[2] + block->size[2] > base)
    kernels_of(lattice)->push_upper_air(lattice->device->main, block->length, &a);
  kernels_of(lattice)->push_lower_air(lattice->device->main, plan_of(grid)->cells->len, &a);
}

static void before_flow(Lattice *lattice) {
  Air *state = state_of(lattice);
  if (state->phase == 0) push(lattice);
  state->phase = (state->phase + 1) % PUSH_STEPS;
}

static bool can_replay(const Lattice *lattice) { return state_of(lattice)->phase == 0; }

const Model atmosphere_model = {.name = "atmosphere",
                                .settings_bytes = sizeof(Atmosphere),
                                .plan_bytes = sizeof(AirPlan),
                                .state_bytes = sizeof(Air),
                                .keys = atmosphere_keys,
                                .imply_flow = atmosphere_imply_flow,
                                .check = atmosphere_check,
                                .take_bodies = terrain_find,
                                .is_used = is_used,
                                .plan = plan,
                                .free_plan = free_plan,
                                .describe = describe,
                                .create = create,
                                .start = start,
                                .before_flow = {"atmosphere", before_flow},
                                .can_replay = can_replay};
