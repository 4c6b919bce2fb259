#include "models/moving_bodies/state.h"

#include <xxhash.h>

#include "models/moving_bodies/contact.h"
#include "models/moving_bodies/window.h"

#define RETURN_STEPS 128.0   /* in which the surface gives back the mass that the fluid has gained */
#define SMOOTHING_STEPS 48.0 /* a few times as long as the body takes to cross a cell */
#define MOST_SPEED 0.5

static void show_place(MovingBody *body, const Placement *placement) {
  body->wall->frame = rigid_frame(&body->plan->rigid, placement);
}

void moving_bodies_create(Lattice *lattice) {
  const GArray *plans = motion_plan_of(lattice->grid)->bodies;
  MovingBodies *all = moving_bodies_of(lattice);
  *all = (MovingBodies){g_new0(MovingBody, plans->len + 1), plans->len};
  lattice->moving_walls = g_new0(MovingWall, plans->len + 1);
  lattice->moving_wall_count = (int)plans->len;
  lattice->arguments.view.covered =
      device_allocate(lattice->device, MEMORY_DEVICE, plans->len ? lattice->grid->voxels.block.length : 0);
  uint32_t samples = 0;
  for (guint i = 0; i < plans->len; i++) {
    MovingBody *body = &all->bodies[i];
    const BodyPlan *plan = body->plan = &g_array_index(plans, BodyPlan, i);
    body->wall = &lattice->moving_walls[i];
    *body->wall = (MovingWall){plan->rigid.motion->body, plan->surface.corners, plan->samples, .first_load = samples,
                               .find_loads = window_find_loads};
    body->totals = device_allocate(lattice->device, MEMORY_DEVICE, (size_t)BATCH_STEPS * STEP_TOTALS * sizeof(Totals));
    body->clear_until = g_new0(double, plan->samples->len + 1);
    body->saved.rigid = rigid_start(&plan->rigid);
    show_place(body, &body->saved.rigid.now);
    window_create(lattice, body);
    samples += plan->samples->len;
  }
  lattice->walls.patches.moving = device_allocate(lattice->device, MEMORY_DEVICE, samples * sizeof(MovingLoad));
}

void moving_bodies_free(Lattice *lattice) {
  FOR_EACH_MOVING_BODY(body, lattice) g_free(body->clear_until);
  g_free(moving_bodies_of(lattice)->bodies);
  g_free(lattice->moving_walls);
}

static bool stays_on_level(const Lattice *lattice, const MovingBody *body, const Totals *totals, Error *error) {
  return !totals->peak || node_fail(body->plan->rigid.motion->body->is.node, NULL, error,
                                    "at t = %.6g s this comes within 4 cells of the edge of a refined level; refine "
                                    "a box round all of its path",
                                    (double)lattice->step * lattice->grid->numerics.units.time_step);
}

void moving_bodies_start(Lattice *lattice, bool resumed, Error *error) {
  FOR_EACH_MOVING_BODY(body, lattice) {
    const RigidState start = rigid_start(&body->plan->rigid);
    show_place(body, &start.now);
    memset(body->clear_until, 0, body->plan->samples->len * sizeof(double));
  }
  contacts_prepare(lattice, error);
  FOR_EACH_MOVING_BODY(body, lattice) {
    body->read_until = lattice->step;
    show_place(body, &body->saved.rigid.now);
    if (resumed) continue;
    body->arguments.only_fills = true;
    window_bounce(lattice, body);
    window_apply(lattice, body);
    body->arguments.only_fills = false;
    Totals totals;
    device_download(lattice->device, &totals, step_totals(body, lattice->step), sizeof totals);
    world_sum_totals(lattice->grid->world, &totals, 1);
    stays_on_level(lattice, body, &totals, error);
  }
}

void moving_bodies_bounce(Lattice *lattice) {
  FOR_EACH_MOVING_BODY(body, lattice) window_bounce(lattice, body);
}

void moving_bodies_mark_covered(Lattice *lattice) {
  if (!lattice->moving_wall_count) return;
  lattice->device->backend->zero(lattice->device->main, lattice->arguments.view.covered,
                                 lattice->grid->voxels.block.length);
  FOR_EACH_MOVING_BODY(body, lattice) window_mark_covered(lattice, body);
}

static void smooth(Vec stages[2], Vec value) {
  stages[0] = vec_along(stages[0], vec_sub(value, stages[0]), 1 / SMOOTHING_STEPS);
  stages[1] = vec_along(stages[1], vec_sub(stages[0], stages[1]), 1 / SMOOTHING_STEPS);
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
  smooth(state->slipped_force, totals_vector(&totals[OF_APPLY], BODY_FORCE));
  smooth(state->slipped_torque,
         vec_scale(totals_vector(&totals[OF_APPLY], BODY_TORQUE), 1 / (double)body->arguments.arm_scale));
  body->saved.mass_gained += totals_value(&totals[OF_APPLY], BODY_MASS_GAINED);
  const double weight = totals_value(totals, BODY_LINK_WEIGHT);
  state->wetted = 6 * weight;
  body->saved.steady_gain += body->saved.mass_gained / (4 * RETURN_STEPS * RETURN_STEPS); /* critically damped */
  if ((step + 1) % BATCH_STEPS == 0)
    body->saved.transpiration =
        weight > 0 ? -(body->saved.mass_gained / RETURN_STEPS + body->saved.steady_gain) / (6 * weight) : 0;
  stays_on_level(lattice, body, totals, &lattice->device->error);
}

void moving_body_read_sums(Lattice *lattice, MovingBody *body, int64_t steps) {
  const size_t count = (size_t)(steps - body->read_until);
  if (!count) return;
  Totals totals[BATCH_STEPS][STEP_TOTALS];
  device_download(lattice->device, totals, step_totals(body, body->read_until), count * sizeof *totals);
  world_sum_totals(lattice->grid->world, totals[0], count * STEP_TOTALS);
  for (size_t k = 0; k < count; k++) take_sums(lattice, body, totals[k], body->read_until++);
}

static void keep_apart(Lattice *lattice) {
  g_autoptr(GArray) contacts = g_array_new(false, false, sizeof(Contact));
  contacts_find(lattice, contacts);
  if (!contacts->len) return;
  FOR_EACH_MOVING_BODY(body, lattice) body->mobility = rigid_mobility(&body->plan->rigid, &body->saved.rigid);
  contacts_resolve(contacts);
}

/* Returns a bound on how far any point of the body moves in the next step. */
static double plan_next_step(Lattice *lattice, MovingBody *body) {
  const RigidBody *rigid = &body->plan->rigid;
  RigidState *state = &body->saved.rigid;
  rigid_plan_next(rigid, state, lattice->step + 1);
  if (rigid_travel(rigid, state) < MOST_SPEED) return rigid_travel(rigid, state);
  state->next = state->now = state->before;
  error_set(&lattice->device->error, STATUS_DIVERGED,
            "bodies.%s has become too fast for the time step at t = %.6g s; raise reference.velocity, or lower "
            "numerics.lattice_velocity",
            rigid->motion->body->is.name, (double)(lattice->step + 1) * rigid->numerics->units.time_step);
  return 0;
}

/* A driven body needs its sums only once in a batch, so its steps do not wait for the device. */
void moving_bodies_apply(Lattice *lattice) {
  const int64_t steps = lattice->step + 1;
  const Units *units = &lattice->grid->numerics.units;
  const Vec gravity = vec_scale(case_gravity_at(lattice->grid->c, (double)lattice->step * units->time_step),
                                units->time_step / units_velocity(units));
  FOR_EACH_MOVING_BODY(body, lattice) window_apply(lattice, body);
  FOR_EACH_MOVING_BODY(body, lattice) {
    if (motion_is_free(body->plan->rigid.motion) || steps % BATCH_STEPS == 0)
      moving_body_read_sums(lattice, body, steps);
    rigid_advance(&body->plan->rigid, &body->saved.rigid, gravity);
    show_place(body, &body->saved.rigid.now);
  }
  keep_apart(lattice);
  double farthest = 0;
  FOR_EACH_MOVING_BODY(body, lattice) farthest = fmax(farthest, plan_next_step(lattice, body));
  moving_bodies_of(lattice)->travel += 2 * farthest;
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
