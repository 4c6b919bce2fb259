#include "models/moving_bodies/state.h"

#include <xxhash.h>

#include "base/lines.h"
#include "solver/model_kernels.h"

#define WINDOW_MARGIN 2.5
#define RETURN_STEPS 128.0 /* in which the surface gives back the mass that the fluid has gained */
#define MOST_SPEED 0.5

DEFINE_MODEL_KERNELS(BodyKernels, moving_bodies)

/* Bodies are often drawn on round numbers. This shift, in cells, keeps their faces off the cells' centres. */
static const Vec nudge = {{1.41421e-3, 1.23607e-3, 1.14159e-3}};

static MotionPlan *plan_of(const GridSetup *grid) { return grid->model_plans[model_row(&moving_bodies_model)]; }

static bool holds_middle(const GridSetup *grid, const BodySurface *surface, const Units *units, Vec shift) {
  const Bounds bounds = surface_reach(surface, vec(0, 0, 0), NULL, false);
  const Vec middle = vec_add(units_to_point(units, vec_scale(vec_add(bounds.low, bounds.high), 0.5)), shift),
            at = units_to_lattice(&grid->numerics.units, middle);
  const Box extent = grid->voxels.grid->extent;
  bool is_within = true;
  for (int a = 0; a < units->dimensions; a++) is_within &= at.at[a] >= extent.low[a] && at.at[a] < extent.high[a];
  return is_within;
}

/* A body belongs to the finest grid that holds its middle. The first step shows whether that grid holds all of it. */
static bool plan_body(Setup *setup, const BodyMotion *motion, Error *error) {
  const Case *c = setup->c;
  BodyPlan plan = {0};
  g_auto(Drive) drive = drive_create(motion);
  const GridSetup *home = setup->grids;
  if (surface_load(&plan.surface, c, motion->body, &setup->numerics.units, setup->numerics.cells, error))
    FOR_EACH_GRID(grid, setup)
      if (holds_middle(grid, &plan.surface, &setup->numerics.units, drive_displacement(&drive, 0))) home = grid;
  if (home != setup->grids) {
    surface_free(&plan.surface);
    surface_load(&plan.surface, c, motion->body, &home->numerics.units, home->numerics.cells, error);
  }
  if (error_ok(error) && rigid_create(&plan.rigid, c, motion, &home->numerics, &plan.surface, error)) {
    const Vec size = vec_sub(plan.rigid.reach.high, plan.rigid.reach.low);
    const int *cells = home->numerics.cells;
    if (MAX(MAX(size.at[0], size.at[1]), size.at[2]) > 3.0 * MAX(MAX(cells[0], cells[1]), cells[2]) + 12)
      node_fail(motion->body->is.node, NULL, error, "this is far larger than the domain; check its `scale`");
    else
      plan.bins = surface_bin(&plan.surface, plan.rigid.pivot);
  }
  g_array_append_val(plan_of(home)->bodies, plan);
  return error_ok(error);
}

bool moving_bodies_plan(Setup *setup, Error *error) {
  g_autoptr(GPtrArray) motions = moving_motions(setup->c);
  FOR_EACH_GRID(grid, setup) plan_of(grid)->bodies = g_array_new(false, false, sizeof(BodyPlan));
  for (guint i = 0; i < motions->len && error_ok(error); i++) plan_body(setup, motions->pdata[i], error);
  return error_ok(error);
}

void moving_bodies_free_plan(GridSetup *grid) {
  GArray *bodies = plan_of(grid)->bodies;
  for (guint i = 0; bodies && i < bodies->len; i++) {
    BodyPlan *plan = &g_array_index(bodies, BodyPlan, i);
    drive_free(&plan->rigid.drive);
    surface_free(&plan->surface);
    surface_bins_free(&plan->bins);
  }
  if (bodies) g_array_unref(bodies);
}

void moving_bodies_describe(const Setup *setup, GPtrArray *lines) {
  FOR_EACH_GRID(grid, setup)
    for (guint i = 0; i < plan_of(grid)->bodies->len; i++) {
      const RigidBody *rigid = &g_array_index(plan_of(grid)->bodies, BodyPlan, i).rigid;
      const Vec size = vec_sub(rigid->reach.high, rigid->reach.low);
      add_line(lines, "moving");
      add_line(lines, "%s: %s, of %.4g m%s, within %.1f x %.1f x %.1f cells of level %d", rigid->motion->body->is.name,
               motion_is_free(rigid->motion) ? "free" : "driven",
               rigid->solid.volume * units_volume(&grid->numerics.units), setup->c->dimensions == 2 ? "²" : "³",
               size.at[0], size.at[1], size.at[2], grid->numerics.level);
    }
}

/* Sets the window to the cells that the body may touch, and returns their number. On a periodic axis it may reach round
 * the domain, and on any other it ends with the block. Without a placement it is the largest. */
static size_t place_window(const Lattice *lattice, MovingBody *body, const Placement *placement, Vec *pivot) {
  const Block *block = &lattice->grid->voxels.block;
  const Bounds reach = bounds_grown(body->plan->rigid.reach, WINDOW_MARGIN);
  BodyArguments *a = &body->arguments;
  size_t cells = 1;
  for (int axis = 0; axis < 3; axis++) {
    const int period = block->periodic[axis] ? block->domain[axis] : 0;
    const double length = ceil(reach.high.at[axis] - reach.low.at[axis]) + 1;
    const bool wraps = period && length < period;
    if (placement)
      pivot->at[axis] = placement->pivot.at[axis] - (wraps ? period * floor(placement->pivot.at[axis] / period) : 0);
    const double low = placement ? floor(pivot->at[axis] + reach.low.at[axis]) : block->first[axis],
                 end = block->first[axis] + block->size[axis];
    a->first[axis] = (int)(wraps ? low : CLAMP(low, block->first[axis], end));
    a->count[axis] = (int)(wraps ? length : CLAMP(low + length, a->first[axis], end) - a->first[axis]);
    cells *= (size_t)a->count[axis];
  }
  return cells;
}

static size_t items_of(const BodyArguments *a) { return (size_t)a->side * a->side * WINDOW_RUN; }

void moving_bodies_create(Lattice *lattice) {
  const GArray *plans = plan_of(lattice->grid)->bodies;
  Device *device = lattice->device;
  *moving_bodies_of(lattice) = (MovingBodies){g_new0(MovingBody, plans->len + 1), plans->len};
  for (guint i = 0; i < plans->len; i++) {
    MovingBody *body = &moving_bodies_of(lattice)->bodies[i];
    const BodyPlan *plan = body->plan = &g_array_index(plans, BodyPlan, i);
    const size_t cells = place_window(lattice, body, NULL, NULL), moments = plan->surface.dimensions == 2 ? 5 : 9;
    BodyArguments *a = &body->arguments;
    a->bins = plan->bins.shape;
    a->bins.facets = device_upload_array(device, plan->bins.facets);
    a->bins.starts = device_upload_array(device, plan->bins.starts);
    a->bins.lists = device_upload_array(device, plan->bins.lists);
    a->bins.windings = device_upload_array(device, plan->bins.windings);
    a->is_sheet = plan->surface.is_sheet;
    a->arm_scale = (float)(1 / (vec_length(plan->rigid.reach.low) + vec_length(plan->rigid.reach.high) + 1));
    a->changes = device_allocate(device, MEMORY_DEVICE, cells);
    a->moments = device_allocate(device, MEMORY_DEVICE, cells * moments * sizeof(float));
    body->totals = device_allocate(device, MEMORY_DEVICE, BATCH_STEPS * sizeof(Totals));
    body->saved.rigid = rigid_start(&plan->rigid);
  }
}

void moving_bodies_free(Lattice *lattice) { g_free(moving_bodies_of(lattice)->bodies); }

static void set_pose(Pose *pose, const BodyArguments *a, const Placement *placement, Vec pivot, int dimensions) {
  for (int axis = 0; axis < 3; axis++) {
    pose->pivot[axis] = axis < dimensions ? (float)(pivot.at[axis] + nudge.at[axis] - a->anchor[axis]) : 0;
    for (int k = 0; k < 3; k++) pose->axes[axis][k] = (float)placement->axes[axis].at[k];
  }
}

static void queue_bounce(Lattice *lattice, MovingBody *body) {
  const RigidState *state = &body->saved.rigid;
  const Numerics *n = &lattice->grid->numerics;
  BodyArguments *a = &body->arguments;
  Vec pivot;
  a->side = (uint32_t)ceil(sqrt((double)place_window(lattice, body, &state->now, &pivot) / WINDOW_RUN));
  for (int axis = 0; axis < 3; axis++) a->anchor[axis] = (int)CLAMP(floor(pivot.at[axis]), -1e9, 1e9);
  set_pose(&a->now, a, &state->now, pivot, n->units.dimensions);
  set_pose(&a->next, a, &state->next, vec_add(pivot, vec_sub(state->next.pivot, state->now.pivot)),
           n->units.dimensions);
  for (int axis = 0; axis < 3; axis++) {
    a->velocity[axis] = (float)state->now.velocity.at[axis];
    a->spin[axis] = (float)state->now.spin.at[axis];
    for (int i = 0; i < n->variant.directions; i++) {
      Vec link;
      for (int k = 0; k < 3; k++) link.at[k] = stencil_velocity(n->variant.directions, i, k);
      a->directions[i][axis] = (float)vec_dot(state->now.axes[axis], link);
    }
  }
  a->transpiration = (float)body->saved.transpiration;
  a->view = lattice_view(lattice);
  a->totals = &body->totals[lattice->step % BATCH_STEPS];
  lattice->device->backend->zero(lattice->device->main, a->totals, sizeof(Totals));
  kernels_of(lattice)->bounce(lattice->device->main, items_of(a), a);
}

static bool stays_on_level(const Lattice *lattice, const MovingBody *body, const Totals *totals, Error *error) {
  return !totals->peak || node_fail(body->plan->rigid.motion->body->is.node, NULL, error,
                                    "at t = %.6g s this comes within 4 cells of the edge of a refined level; refine "
                                    "a box round all of its path",
                                    (double)lattice->step * lattice->grid->numerics.units.time_step);
}

void moving_bodies_start(Lattice *lattice, bool resumed, Error *error) {
  FOR_EACH_MOVING_BODY(body, lattice) {
    body->read_until = lattice->step;
    if (resumed) continue;
    body->arguments.only_fills = true;
    queue_bounce(lattice, body);
    kernels_of(lattice)->apply(lattice->device->main, items_of(&body->arguments), &body->arguments);
    body->arguments.only_fills = false;
    Totals totals;
    device_download(lattice->device, &totals, body->arguments.totals, sizeof totals);
    world_sum_totals(lattice->grid->world, &totals, 1);
    body->saved.wall_cells = totals_value(&totals, BODY_WALL_CELLS);
    if (stays_on_level(lattice, body, &totals, error) && body->saved.wall_cells > 0)
      group_lacks(lattice->grid->c->root, KEYS("reference.pressure"), "a body that moves within a wall", error);
  }
}

void moving_bodies_bounce(Lattice *lattice) {
  FOR_EACH_MOVING_BODY(body, lattice) queue_bounce(lattice, body);
}

static void take_sums(Lattice *lattice, MovingBody *body, const Totals *totals, int64_t step) {
  const RigidBody *rigid = &body->plan->rigid;
  RigidState *state = &body->saved.rigid;
  const Units *units = &lattice->grid->numerics.units;
  /* The pressure that balances a uniform force is not on the lattice. */
  Vec balanced;
  for (int a = 0; a < 3; a++)
    balanced.at[a] =
        -numerics_ramp(rigid->numerics, (double)step) * units_head_slope(units, a) / 3 * rigid->solid.volume;
  state->force[step % 2] = vec_add(totals_vector(totals, BODY_FORCE), balanced);
  state->torque[step % 2] = vec_scale(totals_vector(totals, BODY_TORQUE), 1 / (double)body->arguments.arm_scale);
  body->saved.mass_gained += totals_value(totals, BODY_MASS_GAINED);
  const double weight = totals_value(totals, BODY_LINK_WEIGHT);
  body->saved.steady_gain += body->saved.mass_gained / (4 * RETURN_STEPS * RETURN_STEPS); /* critically damped */
  if ((step + 1) % BATCH_STEPS == 0)
    body->saved.transpiration =
        weight > 0 ? -(body->saved.mass_gained / RETURN_STEPS + body->saved.steady_gain) / (6 * weight) : 0;
  if (!stays_on_level(lattice, body, totals, &lattice->device->error)) return;
  if (motion_is_free(rigid->motion) && totals_value(totals, BODY_WALL_CELLS) > 2 * body->saved.wall_cells)
    node_fail(
        rigid->motion->body->is.node, "free", &lattice->device->error,
        "the body reaches a boundary at t = %.6g s, and contact is not modelled; end the run sooner, or make room",
        (double)step * units->time_step);
}

void moving_body_read_sums(Lattice *lattice, MovingBody *body, int64_t steps) {
  const size_t count = (size_t)(steps - body->read_until);
  if (!count) return;
  Totals totals[BATCH_STEPS];
  device_download(lattice->device, totals, body->totals + body->read_until % BATCH_STEPS, count * sizeof *totals);
  world_sum_totals(lattice->grid->world, totals, count);
  for (size_t k = 0; k < count; k++) take_sums(lattice, body, &totals[k], body->read_until++);
}

/* A driven body needs its sums only once in a batch, so its steps do not wait for the device. */
void moving_bodies_apply(Lattice *lattice) {
  FOR_EACH_MOVING_BODY(body, lattice) {
    const RigidBody *rigid = &body->plan->rigid;
    RigidState *state = &body->saved.rigid;
    const int64_t steps = lattice->step + 1;
    body->arguments.view = lattice_view(lattice);
    kernels_of(lattice)->apply(lattice->device->main, items_of(&body->arguments), &body->arguments);
    if (motion_is_free(rigid->motion) || steps % BATCH_STEPS == 0) moving_body_read_sums(lattice, body, steps);
    const RigidState before = *state;
    rigid_advance(rigid, state, steps);
    if (vec_length(vec_sub(state->next.pivot, state->now.pivot)) + vec_length(state->now.spin) * rigid->radius <
        MOST_SPEED)
      continue;
    *state = before;
    error_set(&lattice->device->error, STATUS_DIVERGED,
              "bodies.%s has become too fast for the time step at t = %.6g s; raise reference.velocity, or lower "
              "numerics.lattice_velocity",
              rigid->motion->body->is.name, (double)steps * rigid->numerics->units.time_step);
  }
}

void moving_bodies_serialise(Lattice *lattice, Archive *archive) {
  FOR_EACH_MOVING_BODY(body, lattice) {
    g_autofree char *name = g_strconcat("bodies.", body->plan->rigid.motion->body->is.name, NULL);
    if (!archive_loads(archive)) moving_body_read_sums(lattice, body, lattice->step);
    archive_replicated(archive, name, sizeof body->saved, 1, &body->saved);
  }
}

uint64_t moving_bodies_hash(Lattice *lattice) {
  uint64_t hash = 0;
  FOR_EACH_MOVING_BODY(body, lattice) hash = XXH3_64bits_withSeed(&body->saved.rigid.now, sizeof(Placement), hash);
  return hash;
}
