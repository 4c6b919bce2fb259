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
  for (guint i = 0; i < surface->corners->len; i++)
    body->extent = fmax(body->extent, vec_length(vec_sub(surface_corner(surface, i), body->pivot)));
  body->density =
      (motion->free.mass > 0 ? motion->free.mass / (body->solid.volume * units_volume(units)) : motion->free.density) /
      units->density;
  body->floats_on_lattice = c->needs.phase;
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

BodyFrame rigid_frame(const RigidBody *body, const Placement *placement) {
  return (BodyFrame){body->pivot, placement->pivot, {placement->axes[0], placement->axes[1], placement->axes[2]}};
}

Vec rigid_place(const RigidBody *body, const Placement *placement, Vec point) {
  const BodyFrame frame = rigid_frame(body, placement);
  return frame_place(&frame, point);
}

Vec rigid_force(const RigidBody *body, const RigidState *state) {
  const BodyFrame frame = rigid_frame(body, &state->before);
  return vec_along(frame_turn(&frame, state->slipped_force[1]), vec_add(state->force[0], state->force[1]), 0.5);
}

Vec rigid_torque(const RigidBody *body, const RigidState *state) {
  const BodyFrame frame = rigid_frame(body, &state->before);
  return vec_along(frame_turn(&frame, state->slipped_torque[1]), vec_add(state->torque[0], state->torque[1]), 0.5);
}

double rigid_travel(const RigidBody *body, const RigidState *state) {
  const bool has_axis = motion_spins(body->motion) || motion_is_hinged(body->motion);
  return vec_length(vec_sub(state->next.pivot, state->now.pivot)) +
         vec_length(vec_sub(state->next.turned, state->now.turned)) * ((has_axis ? body->radius : body->extent) + 1);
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
  const BodyFrame frame = rigid_frame(body, placement);
  return frame_turn(&frame, vec_along(about_centre, vec_cross(arm, vec_cross(own, arm)), body->solid.volume));
}

/* The mass and the inertia that are added to a body's own, to keep the coupling stable. */
typedef struct {
  double mass;
  double density, inertia; /* the inertia is that of the solid at this density, plus this about every axis */
  bool is_virtual;         /* the last step's acceleration makes up for it */
} Ballast;

/* A virtual mass makes a body ring unless sound carries that away, which at a free surface it does not. There a body
 * instead weighs at least as much as one layer of cells on its wetted surface. */
static Ballast ballast_of(const RigidBody *body, const RigidState *state) {
  const double own = body->density * body->solid.volume, square = body->radius * body->radius;
  if (body->floats_on_lattice)
    return (Ballast){fmax(state->wetted - own, 0), 0, fmax(0.5 * state->wetted - 0.2 * own, 0) * square};
  return (Ballast){body->solid.volume + STUCK_CELLS * body->solid.area, 1,
                   STUCK_CELLS * body->solid.area * body->radius * body->radius, true};
}

/* Returns the change of spin on the free axes, by Gauss and Seidel's iteration. The ballast counts too. */
static Vec turning_under(const RigidBody *body, Ballast ballast, const Placement *p, Vec torque, double resistance) {
  Vec found = vec(0, 0, 0);
  for (int sweep = 0; sweep < 90; sweep++) {
    const int a = sweep % 3;
    if (!motion_is_hinged(body->motion) && !(body->free_axes >> (3 + a) & 1)) continue;
    const Vec axis = motion_is_hinged(body->motion) ? body->axis : vec(a == 0, a == 1, a == 2),
              row = vec_along(vec_scale(inertia_times(body, p, axis), body->density + ballast.density), axis,
                              ballast.inertia + resistance);
    found = vec_along(found, axis, (vec_dot(torque, axis) - vec_dot(row, found)) / vec_dot(row, axis));
  }
  return found;
}

/* Euler's equations, with the virtual inertia on both sides. */
static Vec angular_acceleration(const RigidBody *body, const RigidState *state, Vec torque, double resistance) {
  const Placement *p = &state->before;
  const Vec old = state->angular_acceleration;
  torque = vec_along(torque, vec_cross(p->spin, inertia_times(body, p, p->spin)), -body->density);
  const Ballast ballast = ballast_of(body, state);
  if (ballast.is_virtual) torque = vec_along(vec_add(torque, inertia_times(body, p, old)), old, ballast.inertia);
  return turning_under(body, ballast, p, torque, resistance);
}

static bool slides_along(const RigidBody *body, int axis) {
  return !motion_is_hinged(body->motion) && body->free_axes >> axis & 1;
}

/* A body lighter than the fluid would diverge without a virtual mass m_v (Schwarz, Kempe and Fröhlich 2015):
 * (m + m_v) a = F + m_v a_old. */
static void accelerate(const RigidBody *body, RigidState *state, Vec gravity) {
  const Units *units = &body->numerics->units;
  const Placement *p = &state->before;
  const double kilograms = units->density * units_volume(units), levers = units->spacing * units->spacing,
               stiffness = body->motion->free.stiffness * units->time_step * units->time_step / kilograms,
               damping = body->motion->free.damping * units->time_step / kilograms;
  const Vec weight = vec_scale(gravity, (body->density - (body->floats_on_lattice ? 0 : 1)) * body->solid.volume);
  Vec force = vec_add(weight, rigid_force(body, state)),
      torque = vec_add(vec_cross(vec_sub(rigid_place(body, p, body->solid.centre), p->pivot), weight),
                       rigid_torque(body, state));
  /* The virtual mass delays the response by `lag` steps, which would make a spring feed energy into the body. */
  const Ballast ballast = ballast_of(body, state);
  const double mass = body->density * body->solid.volume, virtual = ballast.is_virtual ? ballast.mass : 0,
               lag = 0.5 + virtual / (mass + body->solid.volume);
  /* Springs and dampers act on the speed after the step, so that none is too stiff. */
  const double resistance = damping + (lag + 2) * stiffness;
  force = vec_along(force, vec_along(vec_sub(p->pivot, body->pivot), p->velocity, lag), -stiffness);
  force = vec_along(vec_along(force, p->velocity, -damping), state->acceleration, virtual);
  torque =
      vec_along(vec_along(torque, vec_along(p->turned, p->spin, lag), -stiffness / levers), p->spin, -damping / levers);
  for (int a = 0; a < 3; a++)
    state->acceleration.at[a] = slides_along(body, a) ? force.at[a] / (mass + ballast.mass + resistance) : 0;
  state->angular_acceleration = angular_acceleration(body, state, torque, resistance / levers);
}

void rigid_advance(const RigidBody *body, RigidState *state, Vec gravity) {
  state->before = state->now;
  state->now = state->next;
  if (!motion_is_free(body->motion)) return;
  accelerate(body, state, gravity);
  state->now.velocity = vec_add(state->before.velocity, state->acceleration);
  state->now.spin = vec_add(state->before.spin, state->angular_acceleration);
}

/* The virtual mass must remember that a contact holds the body, but not a blow, or it would throw the body back. So the
 * acceleration takes up only as much of the contacts' part as lessens it. */
static Vec held_back(Vec acceleration, Vec whole_change) {
  const Vec by_contacts = vec_sub(whole_change, acceleration);
  const double share = -vec_dot(acceleration, by_contacts) / (vec_dot(by_contacts, by_contacts) + G_MINDOUBLE);
  return vec_along(acceleration, by_contacts, CLAMP(share, 0, 1));
}

void rigid_plan_next(const RigidBody *body, RigidState *state, int64_t steps) {
  Placement *now = &state->now, *next = &state->next;
  if (!motion_is_free(body->motion)) {
    *next = driven_placement(body, (double)steps + 1, vec_add(now->turned, driven_spin(body, (double)steps + 1)));
    return;
  }
  state->acceleration = held_back(state->acceleration, vec_sub(now->velocity, state->before.velocity));
  state->angular_acceleration = held_back(state->angular_acceleration, vec_sub(now->spin, state->before.spin));
  const Vec turn = vec_along(now->spin, state->angular_acceleration, 0.5);
  next->pivot = vec_along(vec_add(now->pivot, now->velocity), state->acceleration, 0.5);
  next->turned = vec_add(now->turned, turn);
  for (int a = 0; a < 3; a++) next->axes[a] = rotated(now->axes[a], turn);
}

Mobility rigid_mobility(const RigidBody *body, const RigidState *state) {
  Mobility mobility = {0};
  for (int a = 0; a < 3 && motion_is_free(body->motion); a++) {
    mobility.sliding.at[a] =
        slides_along(body, a) / (body->density * body->solid.volume + ballast_of(body, state).mass);
    mobility.turning[a] = turning_under(body, ballast_of(body, state), &state->now, vec(a == 0, a == 1, a == 2), 0);
  }
  return mobility;
}

Response mobility_response(const Mobility *mobility, Vec arm, Vec impulse) {
  const Vec torque = vec_cross(arm, impulse);
  Response response = {0};
  for (int a = 0; a < 3; a++) {
    response.velocity.at[a] = mobility->sliding.at[a] * impulse.at[a];
    response.spin = vec_along(response.spin, mobility->turning[a], torque.at[a]);
  }
  return response;
}
