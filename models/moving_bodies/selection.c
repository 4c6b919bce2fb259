/* Finds the bodies that move, and takes them from the flow's own set-up. */
#include "models/moving_bodies/selection.h"

#include "models/moving_bodies/motion.h"
#include "setup/laminar_bodies.h"

/* The limits on a spinning surface's mean speed through itself, and on the part of that which pumps along the axis.
 * Both are shares of its mean speed. A prism of 12 sides has a first share of 0.13, and one of 4 has 0.44. */
#define MOST_THROUGH_SHARE 0.15
#define MOST_PUMPING_SHARE 0.02
#define BLUNT_SHARE 0.2
enum { SAMPLED_TIMES = 4000, ROUGH_CELLS = 64 };

/* A body of revolution about its axis stays in place, and only its surface slides. */
static bool sweeps_fluid(const BodySurface *surface, const Body *body, const Units *units) {
  const Vec centre = units_to_lattice(units, body->spin.center);
  double through = 0, pumping = 0, whole = 0;
  FOR_EACH_TRIANGLE(corner, surface) {
    const Vec area = area_within(corner);
    for (int k = 0; k < 3; k++) {
      const Vec middle = vec_scale(vec_add(corner[k], corner[(k + 1) % 3]), 0.5);
      const Vec velocity = vec_cross(body->spin.axis, vec_sub(middle, centre));
      through += fabs(vec_dot(velocity, area));
      pumping += vec_dot(velocity, area) * vec_dot(vec_unit(area), body->spin.axis);
      whole += vec_length(velocity) * vec_length(area);
    }
  }
  return through > MOST_THROUGH_SHARE * whole || fabs(pumping) > MOST_PUMPING_SHARE * whole;
}

/* Returns the mean cube of the cosine between the normal and the flow past the surface, weighted by the cube of its
 * speed. That is 0.25 for a sphere, and under 0.1 for a propeller. */
static double pushing_share(const BodySurface *surface, Vec velocity, Vec spin, Vec centre) {
  double pushing = 0, whole = G_MINDOUBLE;
  FOR_EACH_TRIANGLE(corner, surface) {
    const Vec area = area_within(corner);
    for (int k = 0; k < 3; k++) {
      const Vec middle = vec_scale(vec_add(corner[k], corner[(k + 1) % 3]), 0.5),
                u = vec_add(velocity, vec_cross(spin, vec_sub(middle, centre)));
      pushing += vec_length(area) * pow(fabs(vec_dot(u, vec_unit(area))), 3);
      whole += vec_length(area) * pow(vec_length(u), 3);
    }
  }
  return pushing / whole;
}

/* The loads on a paddle or a ball come from a flow that separates, which the wall model would hinder. A free body in
 * still fluid is judged by its worst direction, and a rotor that a stream drives by its turning. */
static bool is_blunt(const BodySurface *surface, const BodyMotion *m, const Units *units) {
  const Vec none = vec(0, 0, 0), axis = m->free.hinge.axis;
  double share = pushing_share(surface, vec_sub(m->velocity, m->stream), vec_scale(m->spin, units->spacing),
                               units_to_lattice(units, m->body->spin.center));
  if (motion_is_hinged(m) && fabs(vec_dot(m->stream, axis)) >= 0.7 * vec_length(m->stream))
    share = pushing_share(surface, none, axis, units_to_lattice(units, m->free.hinge.center));
  else if (motion_is_free(m) && vec_length(m->stream) == 0)
    for (int a = 0; a < 3; a++)
      if (m->free.axes >> a & 1) share = fmax(share, pushing_share(surface, vec(a == 0, a == 1, a == 2), none, none));
  return share > BLUNT_SHARE;
}

static bool admits(const Case *c, const Body *body, Error *error) {
  const char *what = "a body that moves";
  if (body == c->container)
    return node_fail(body->is.node, NULL, error,
                     "the body that holds the fluid cannot move; with `spin`, surface_only = true slides its wall");
  for (const char *const *key = KEYS("particles", "tracers"); *key && error_ok(error); key++)
    if (node_find(c->root, *key) && node_length(node_find(c->root, *key)))
      group_lacks(c->root, KEYS(*key), what, error);
  if (!error_ok(error) || !group_lacks(c->root, KEYS("sample"), what, error) ||
      !group_lacks(body->is.node, KEYS("image"), what, error))
    return false;
  if (node_given(body->is.node, "free") && case_has_image(c))
    return node_fail(body->is.node, "free", error, "the body would pass through an image; give that solid as an STL");
  if (node_given(c->root, "time.steady") && (body->spin.formula.uses || node_given(body->is.node, "displacement")))
    return node_fail(c->root, "time.steady", error,
                     "bodies.%s follows formulas of t, so the flow may change at any time; remove this", body->is.name);
  if (isnan(c->reference.area))
    return node_fail(c->root, "reference.area", error, "a body that moves has no one frontal area; give a number");
  if ((node_given(c->root, "numerics.storage") && c->numerics.storage != STORAGE_MOMENTS) ||
      c->numerics.buffers == BUFFERS_SHARED ||
      (node_given(c->root, "numerics.precision") && c->numerics.precision == PRECISION_FP64))
    return node_fail(c->root, "numerics", error,
                     "bodies.%s moves, which needs two copies of the moments; remove `storage`, `buffers` and fp64",
                     body->is.name);
  return true;
}

/* Tells the case of a driven body's top speed, and of its period if it oscillates. */
static void note_speed_and_period(Case *c, BodyMotion *m, double radius) {
  const double end = c->time.end > 0 ? c->time.end
                                     : MAX(c->time.steps, 1) * 0.1 * c->domain.spacing / c->reference.velocity,
               step = end / SAMPLED_TIMES + G_MINDOUBLE;
  g_auto(Drive) drive = drive_create(m);
  Vec velocity = vec(0, 0, 0);
  double reversed_at = -INFINITY, fastest = 0;
  for (int k = 0; k <= SAMPLED_TIMES; k++) {
    const Vec before = velocity;
    velocity = vec_scale(vec_sub(drive_displacement(&drive, (k + 0.01) * step), drive_displacement(&drive, k * step)),
                         100 / step);
    if (vec_dot(velocity, before) < 0) {
      const double period = 2 * (k * step - reversed_at);
      if (isfinite(period)) c->needs.period = c->needs.period > 0 ? fmin(c->needs.period, period) : period;
      reversed_at = k * step;
    }
    const double speed = vec_length(velocity) + fabs(drive_rate(&drive, k * step)) * radius;
    if (speed > fastest) {
      fastest = speed;
      m->velocity = velocity;
      m->spin = vec_scale(m->body->spin.axis, drive_rate(&drive, k * step));
    }
    if (speed <= c->needs.speed) continue;
    c->needs.speed = isnan(speed) ? INFINITY : speed;
    c->needs.fastest = node_find(m->body->is.node, motion_spins(m) ? "spin" : "displacement");
  }
}

/* Returns the box in m that a body sweeps in 10,000 flow-through times, cut to the domain. A free one may go anywhere
 * along its axes. The run's own end does not count, so that a run that is resumed has the same grid. */
static Bounds path_of(const Case *c, const BodyMotion *m, Bounds start) {
  g_auto(Drive) drive = drive_create(m);
  Bounds swept = bounds_empty();
  for (int k = 0; k <= SAMPLED_TIMES; k++) {
    const double time = (pow(1e6, (double)k / SAMPLED_TIMES) - 1) / 100 * c->reference.length / c->reference.velocity;
    const Vec shift = drive_displacement(&drive, time);
    if (isfinite(vec_length(shift))) swept = bounds_around(swept, bounds_moved(start, shift));
  }
  for (int a = 0; a < c->dimensions; a++) {
    if (motion_is_free(m) && !motion_is_hinged(m) && m->free.axes >> a & 1) {
      swept.low.at[a] = -INFINITY;
      swept.high.at[a] = INFINITY;
    }
    const double low = c->domain.origin.at[a], high = low + c->domain.size.at[a];
    const bool wraps = c->domain.periodic >> a & 1 && (swept.low.at[a] < low || swept.high.at[a] > high);
    swept.low.at[a] = wraps ? low : fmax(swept.low.at[a], low);
    swept.high.at[a] = wraps ? high : fmin(swept.high.at[a], high);
  }
  return swept;
}

/* Returns a box that holds the body at any angle that it may take. A free one turns about a point within it. */
static Bounds turning_bounds(const BodySurface *surface, const BodyMotion *m, const Units *units) {
  const Body *body = m->body;
  if (motion_spins(m) || motion_is_hinged(m)) {
    const Vec pivot = units_to_lattice(units, motion_spins(m) ? body->spin.center : m->free.hinge.center);
    return bounds_moved(surface_reach(surface, pivot, motion_spins(m) ? &body->spin.axis : &m->free.hinge.axis, true),
                        pivot);
  }
  const Bounds own = surface_reach(surface, vec(0, 0, 0), NULL, false);
  return bounds_grown(own, motion_is_free(m) && m->free.axes >> 3 ? vec_length(vec_sub(own.high, own.low)) : 0);
}

/* Returns whether the body moves. It also returns false on an error. */
static bool take(Case *c, Body *body, BodyMotion *m, Error *error) {
  const Vec size = c->domain.size;
  const Units units = {MAX(size.at[0], size.at[1]) / ROUGH_CELLS, .origin = c->domain.origin,
                       .dimensions = c->dimensions};
  const int cells[3] = {ROUGH_CELLS, ROUGH_CELLS, (int)ceil(size.at[2] / units.spacing)};
  g_auto(BodySurface) surface = {0};
  if (body->image || !surface_load(&surface, c, body, &units, cells, error))
    return error_ok(error) && admits(c, body, error);
  if (!body_is_told_to_move(body) && !sweeps_fluid(&surface, body, &units)) return false;
  if (!admits(c, body, error)) return false;
  m->body = body;
  const Vec pivot = motion_spins(m) ? units_to_lattice(&units, body->spin.center) : vec(0, 0, 0);
  const Bounds own = turning_bounds(&surface, m, &units);
  body->swept = path_of(c, m, (Bounds){units_to_point(&units, own.low), units_to_point(&units, own.high)});
  note_speed_and_period(c, m, motion_spins(m) ? surface_radius(&surface, pivot, body->spin.axis) * units.spacing : 0);
  if (!isfinite(c->needs.speed))
    return node_fail(body->is.node, NULL, error, "its motion is not a number at some time; mend the formula");
  if (case_first_inlet(c)) m->stream = inlet_velocity(c, case_first_inlet(c), units_to_point(&units, own.high));
  /* The flow round a body that bobs on a surface has no time to separate. */
  const bool floats = motion_is_free(m) && case_has_free_surface(c);
  body->is_laminar = !floats && is_blunt(&surface, m, &units) && !node_given(c->root, "numerics.wall_model");
  for (guint i = 0; i < c->refinements->len; i++) {
    Refinement *region = c->refinements->pdata[i];
    if (g_strcmp0(region->around, body->is.name)) continue;
    const Bounds box = bounds_grown(body->swept, region->distance);
    *region = (Refinement){region->is, region->level, box.low, box.high};
  }
  c->needs.gravity |= motion_is_free(m);
  c->needs.whole_meshes |= motion_is_free(m);
  c->needs.free_bodies |= motion_is_free(m);
  c->needs.flow_through_time = true;
  return true;
}

/* The flow's own set-up must not see these bodies, since it would fix them in the grid. */
bool moving_bodies_take(Case *c, Error *error) {
  MotionSettings *settings = motion_settings(c);
  if (settings->has_taken) return true;
  settings->has_taken = true;
  g_autoptr(GPtrArray) fixed = g_ptr_array_new();
  for (guint i = 0; i < c->bodies->len && error_ok(error); i++) {
    Body *body = c->bodies->pdata[i];
    const bool may_sweep = body->spin.rate != 0 && !body->spin.surface_only && !c->found.began_in_format_1;
    const bool moves = (body_is_told_to_move(body) || may_sweep) && take(c, body, settings->motions->pdata[i], error);
    g_ptr_array_add(moves ? c->moving_bodies : fixed, body);
  }
  if (!error_ok(error) || !c->moving_bodies->len) return error_ok(error);
  c->bodies = g_steal_pointer(&fixed);
  g_ptr_array_add(c->lists, c->bodies);
  Node *numerics = node_find(c->root, "numerics");
  if (!node_given(numerics, "buffers")) {
    node_remove(numerics, "buffers");
    case_put_default(numerics, "buffers", "\"double\"")->is_default = false;
  }
  return true;
}
