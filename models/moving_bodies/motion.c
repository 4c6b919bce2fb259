#include "models/moving_bodies/motion.h"

/* The fluid that sticks to the surface answers a change of speed within one step, like a layer of this many cells. */
#define STUCK_CELLS 2.0

Drive drive_create(const BodyMotion *motion) {
  Drive drive = {.rate = formula_create(&motion->body->spin.formula)};
  for (int a = 0; a < 3; a++) drive.displacement[a] = formula_create(&motion->displacement[a]);
  return drive;
}

void drive_free(Drive *drive) {
  g_clear_pointer(&drive->rate, formula_free);
  for (int a = 0; a < 3; a++) g_clear_pointer(&drive->displacement[a], formula_free);
}

Vec drive_displacement(const Drive *drive, double time) {
  Vec shift;
  for (int a = 0; a < 3; a++) shift.at[a] = formula_value(drive->displacement[a], vec(0, 0, 0), time);
  return shift;
}

double drive_rate(const Drive *drive, double time) { return formula_value(drive->rate, vec(0, 0, 0), time); }

bool rigid_create(RigidBody *body, const Case *c, const BodyMotion *motion, const Numerics *numerics,
                  const BodySurface *surface, Error *error) {
  const Units *units = &numerics->units;
  *body = (RigidBody){motion, numerics, drive_create(motion), .axis = vec(0, 0, 1)};
  if (!surface_measure(surface, numerics->cells, &body->solid))
    return node_fail(
        motion->body->is.node, "stl", error,
        "a body that moves needs a closed surface, with its triangles wound alike; repair it, or for fluid "
        "on both sides set sheet = true");
  /* A body that runs through the domain stands for an endless one, so it must not slide out or tilt. */
  body->free_axes = motion->free.axes;
  for (int a = 0; a < 3; a++)
    if (body->solid.spanned >> a & 1) body->free_axes &= ~(1U << a) & (7U | 8U << a);
  if (body->free_axes != motion->free.axes && node_given(motion->body->is.node, "free.axes"))
    return node_fail(motion->body->is.node, "free.axes", error,
                     "the body runs through the domain, so it cannot slide along itself or tilt; remove those axes");
  const bool has_axis = motion_spins(motion) || motion_is_hinged(motion),
             turns = has_axis || (motion_is_free(motion) && body->free_axes >> 3);
  body->pivot = body->solid.centre;
  if (has_axis) {
    body->pivot = units_to_lattice(units, motion_spins(motion) ? motion->body->spin.center : motion->free.hinge.center);
    body->axis = motion_spins(motion) ? motion->body->spin.axis : motion->free.hinge.axis;
  }
  body->reach = surface_reach(surface, body->pivot, has_axis ? &body->axis : NULL, turns);
  body->radius = surface_radius(surface, body->pivot, body->axis);
  body->density =
      (motion->free.mass > 0 ? motion->free.mass / (body->solid.volume * units_volume(units)) : motion->free.density) /
      units->density;
  body->gravity = vec_scale(c->gravity, units->time_step / units_velocity(units));
  return true;
}

/* Rodrigues's formula. */
static Vec rotated(Vec v, Vec turn) {
  const double angle = vec_length(turn);
  if (angle == 0) return v;
  const Vec axis = vec_scale(turn, 1 / angle);
  return vec_along(vec_along(vec_scale(v, cos(angle)), vec_cross(axis, v), sin(angle)), axis,
                   vec_dot(axis, v) * (1 - cos(angle)));
}

static Vec in_lattice_frame(const Placement *placement, Vec v) {
  return vec_along(vec_along(vec_scale(placement->axes[0], v.at[0]), placement->axes[1], v.at[1]), placement->axes[2],
                   v.at[2]);
}

Vec rigid_place(const RigidBody *body, const Placement *placement, Vec point) {
  return vec_add(placement->pivot, in_lattice_frame(placement, vec_sub(point, body->pivot)));
}

static Vec driven_spin(const RigidBody *body, double step) {
  const double time_step = body->numerics->units.time_step;
  return vec_scale(body->axis,
                   numerics_ramp(body->numerics, step) * time_step * drive_rate(&body->drive, step * time_step));
}

static Vec driven_pivot(const RigidBody *body, double step) {
  const Units *units = &body->numerics->units;
  return vec_along(body->pivot, drive_displacement(&body->drive, step * units->time_step), 1 / units->spacing);
}

/* The place halfway through the step that begins at `step`. */
static Placement driven_placement(const RigidBody *body, double step, Vec turned) {
  Placement p = {driven_pivot(body, step + 0.5), .turned = turned,
                 .velocity = vec_sub(driven_pivot(body, step + 1), driven_pivot(body, step)),
                 .spin = driven_spin(body, step + 0.5)};
  for (int a = 0; a < 3; a++) p.axes[a] = rotated(vec(a == 0, a == 1, a == 2), turned);
  return p;
}

RigidState rigid_start(const RigidBody *body) {
  RigidState state = {.now = driven_placement(body, 0, vec_scale(driven_spin(body, 0.25), 0.5))};
  state.next = driven_placement(body, 1, vec_add(state.now.turned, driven_spin(body, 1)));
  /* The mean of `before` and `now` is the state between two steps. */
  state.before = state.now;
  state.before.pivot = vec_sub(vec_scale(driven_pivot(body, 0), 2), state.now.pivot);
  state.before.turned = vec_scale(state.now.turned, -1);
  return state;
}

/* Multiplies by the solid's tensor of inertia about the pivot, at a density of 1. */
static Vec inertia_times(const RigidBody *body, const Placement *placement, Vec v) {
  const Vec own = vec(vec_dot(placement->axes[0], v), vec_dot(placement->axes[1], v), vec_dot(placement->axes[2], v)),
            arm = vec_sub(body->solid.centre, body->pivot), *tensor = body->solid.inertia;
  const Vec about_centre = vec(vec_dot(tensor[0], own), vec_dot(tensor[1], own), vec_dot(tensor[2], own));
  return in_lattice_frame(placement, vec_along(about_centre, vec_cross(arm, vec_cross(own, arm)), body->solid.volume));
}

/* Solves Euler's equations on the free axes by Gauss and Seidel's iteration, with a virtual inertia on both sides. */
static Vec angular_acceleration(const RigidBody *body, const RigidState *state, Vec torque, double resistance) {
  const Placement *p = &state->before;
  const double stuck = STUCK_CELLS * body->solid.area * body->radius * body->radius;
  const Vec old = state->angular_acceleration;
  torque = vec_along(torque, vec_cross(p->spin, inertia_times(body, p, p->spin)), -body->density);
  torque = vec_along(vec_add(torque, inertia_times(body, p, old)), old, stuck);
  Vec found = vec(0, 0, 0);
  for (int sweep = 0; sweep < 90; sweep++) {
    const int a = sweep % 3;
    if (!motion_is_hinged(body->motion) && !(body->free_axes >> (3 + a) & 1)) continue;
    const Vec axis = motion_is_hinged(body->motion) ? body->axis : vec(a == 0, a == 1, a == 2),
              row = vec_along(vec_scale(inertia_times(body, p, axis), body->density + 1), axis, stuck + resistance);
    found = vec_along(found, axis, (vec_dot(torque, axis) - vec_dot(row, found)) / vec_dot(row, axis));
  }
  return found;
}

/* A body lighter than the fluid would diverge without a virtual mass m_v (Schwarz, Kempe and Fröhlich 2015):
 * (m + m_v) a = F + m_v a_old. */
static void accelerate(const RigidBody *body, RigidState *state) {
  const Units *units = &body->numerics->units;
  const Placement *p = &state->before;
  const double kilograms = units->density * units_volume(units), levers = units->spacing * units->spacing,
               stiffness = body->motion->free.stiffness * units->time_step * units->time_step / kilograms,
               damping = body->motion->free.damping * units->time_step / kilograms;
  const Vec weight = vec_scale(body->gravity, (body->density - 1) * body->solid.volume);
  Vec force = vec_along(weight, vec_add(state->force[0], state->force[1]), 0.5),
      torque = vec_along(vec_cross(vec_sub(rigid_place(body, p, body->solid.centre), p->pivot), weight),
                         vec_add(state->torque[0], state->torque[1]), 0.5);
  /* The virtual mass delays the response by `lag` steps, which would make a spring feed energy into the body. */
  const double mass = body->density * body->solid.volume, virtual = body->solid.volume + STUCK_CELLS * body->solid.area,
               lag = 0.5 + virtual / (mass + body->solid.volume);
  /* Springs and dampers act on the speed after the step, so that none is too stiff. */
  const double resistance = damping + (lag + 2) * stiffness;
  force = vec_along(force, vec_along(vec_sub(p->pivot, body->pivot), p->velocity, lag), -stiffness);
  force = vec_along(vec_along(force, p->velocity, -damping), state->acceleration, virtual);
  torque =
      vec_along(vec_along(torque, vec_along(p->turned, p->spin, lag), -stiffness / levers), p->spin, -damping / levers);
  for (int a = 0; a < 3; a++)
    state->acceleration.at[a] =
        !motion_is_hinged(body->motion) && body->free_axes >> a & 1 ? force.at[a] / (mass + virtual + resistance) : 0;
  state->angular_acceleration = angular_acceleration(body, state, torque, resistance / levers);
}

void rigid_advance(const RigidBody *body, RigidState *state, int64_t steps) {
  state->before = state->now;
  state->now = state->next;
  if (!motion_is_free(body->motion)) {
    state->next =
        driven_placement(body, (double)steps + 1, vec_add(state->now.turned, driven_spin(body, (double)steps + 1)));
    return;
  }
  accelerate(body, state);
  Placement *now = &state->now, *next = &state->next;
  now->velocity = vec_add(state->before.velocity, state->acceleration);
  now->spin = vec_add(state->before.spin, state->angular_acceleration);
  const Vec turn = vec_along(now->spin, state->angular_acceleration, 0.5);
  next->pivot = vec_along(vec_add(now->pivot, now->velocity), state->acceleration, 0.5);
  next->turned = vec_add(now->turned, turn);
  for (int a = 0; a < 3; a++) next->axes[a] = rotated(now->axes[a], turn);
}
