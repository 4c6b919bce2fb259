/* A bluff body in a stream keeps a laminar boundary layer up to the drag crisis, and that layer separates early. A
 * turbulent one would cling, and give a sphere a fifth of its drag. On a slender body, a laminar layer that separates
 * turns turbulent and attaches again, so the wall model serves it better. A modelled layer in a stream is laminar at
 * first. It turns turbulent where that of a flat plate would, or earlier where the wall turns away and the pressure
 * rises. */
#include "setup/laminar_bodies.h"

#include "geometry/outline.h"

#define CRISIS_REYNOLDS 3e5     /* of a smooth sphere (Achenbach 1972) */
#define TRANSITION_REYNOLDS 5e5 /* on a flat plate in a quiet stream (Schlichting 1979) */
#define MOST_LEE 0.035     /* the sine of the angle by which a wall may turn away from the stream, and stay laminar */
#define LEAST_RUN 0.25     /* in cells; it stands for the first cell of a plate, with the same mean friction */
#define MOST_SLENDERNESS 3 /* a bluff body's length along the stream, over its least width */
#define MOST_BLOCKAGE 0.25 /* a body that takes more of the cross-section forms a passage */
#define SETTLING_LENGTHS 10

/* Returns the nearest point of the domain, in m. */
static Vec point_in_domain(const Numerics *n, Vec point) {
  for (int a = 0; a < 3; a++) point.at[a] = CLAMP(point.at[a], -0.5, n->cells[a] - 0.5);
  return units_to_point(&n->units, point);
}

/* The end of the run would not do as the time, since it may move on resuming. */
Vec inlet_velocity(const Case *c, const Boundary *inlet, Vec point) {
  const int face = __builtin_ctz(inlet->faces);
  const double settled = SETTLING_LENGTHS * c->reference.length / c->reference.velocity;
  Vec velocity = vec(0, 0, 0);
  for (int a = 0; a < c->dimensions && !inlet->has_flow_rate; a++) {
    g_autoptr(Formula) formula = formula_create(&inlet->velocity[a]);
    velocity.at[a] = formula_value(formula, point, settled);
  }
  if (isnormal(vec_length(velocity))) return velocity;
  return vec_scale(vec(face / 2 == 0, face / 2 == 1, face / 2 == 2), (face % 2 ? -1 : 1) * c->reference.velocity);
}

/* Returns a body's length along the stream in m, or 0 if it is not a bluff body in an open stream. */
static double bluff_length(const Setup *setup, const Obstacle *obstacle, int axis) {
  const Numerics *n = &setup->numerics;
  double length = 0, width = INFINITY, blockage = 1;
  for (int a = 0; a < n->units.dimensions; a++) {
    const Bounds *drawn = &obstacle->drawn;
    const double whole = drawn->high.at[a] - drawn->low.at[a];
    if (a == axis) {
      length = whole;
      continue;
    }
    width = MIN(width, whole);
    blockage *= MAX(0, MIN(drawn->high.at[a], n->cells[a] - 0.5) - MAX(drawn->low.at[a], -0.5)) / n->cells[a];
  }
  return length <= MOST_SLENDERNESS * width && blockage <= MOST_BLOCKAGE ? length * n->units.spacing : 0;
}

static void judge_bluff_body(Setup *setup, const Obstacle *obstacle, int axis, Body *body) {
  Case *c = setup->c;
  const double reynolds = bluff_length(setup, obstacle, axis) * case_flow_speed(c) / c->fluid.kinematic_viscosity;
  body->is_laminar = reynolds > 0 && reynolds < CRISIS_REYNOLDS;
  if (!body->is_laminar) return;
  g_autofree char *key = g_strdup_printf("bodies.%s.wall_model", body->is.name);
  case_note_default(c, key, "%s", "false");
  add_line(setup->reasons,
           "no wall model on %s: at Re %.3g a bluff body's boundary layer is laminar, unless it is `tripped`",
           body->is.name, reynolds);
}

/* A layer runs on from one body to the next, so this returns the bounds of a body and all that are joined to it. */
static Bounds assembly_bounds(const Scene *scene, const Obstacle *obstacle) {
  Bounds all = obstacle->drawn, before;
  do {
    before = all;
    const Bounds reach = bounds_grown(all, 1e-3);
    for (const Obstacle *o = scene->obstacles; o < scene->obstacles + scene->count; o++)
      if (!o->is_ground && bounds_overlap(&reach, &o->drawn)) all = bounds_around(all, o->drawn);
  } while (vec_length(vec_sub(all.high, all.low)) > vec_length(vec_sub(before.high, before.low)) + 1e-9);
  return all;
}

/* A body that reaches through the inlet has no start to its layer. */
static double find_front(const Numerics *n, Bounds all, const Boundary *inlet, Vec stream) {
  const int face = __builtin_ctz(inlet->faces), axis = face / 2;
  if (face % 2 ? all.high.at[axis] > n->cells[axis] - 1 : all.low.at[axis] < 0) return -INFINITY;
  Vec front;
  for (int a = 0; a < 3; a++) front.at[a] = stream.at[a] > 0 ? all.low.at[a] : all.high.at[a];
  return vec_dot(stream, point_in_domain(n, front));
}

/* A laminar layer leaves a round body undisturbed, and on the lattice it would stay laminar for too long. From a sharp
 * edge or a modelled wall it turns turbulent soon enough, and backscatter would make it spread too fast. */
static void choose_backscatter(Setup *setup, const Scene *scene, int face) {
  Case *c = setup->c;
  Numerics *n = &setup->numerics;
  if (node_given(c->root, "numerics.backscatter") || c->dimensions == 2 || !n->turbulence || c->time.steady > 0 ||
      case_has_rheology(c))
    return;
  bool helps = false;
  for (const Obstacle *o = scene->obstacles; o < scene->obstacles + scene->count; o++) {
    if (o->is_ground) continue;
    const double reynolds = bluff_length(setup, o, face / 2) * case_flow_speed(c) / c->fluid.kinematic_viscosity;
    helps = !o->body->image && reynolds > LAMINAR_REYNOLDS &&
            !surface_is_modelled(scene_surface(scene, o->first_surface), n) &&
            outline_is_round(scene, o, n->cells, face / 2, face % 2 ? -1 : 1);
    if (!helps) return;
  }
  if (!helps) return;
  n->backscatter = true;
  case_note_default(c, "numerics.backscatter", "%s", "true");
  add_line(setup->reasons, "backscatter: the cells miss the small eddies that make a round body's wake turbulent");
}

void laminar_bodies_find(Setup *setup, const Scene *scene) {
  const Case *c = setup->c;
  const Numerics *n = &setup->numerics;
  const Boundary *inlet = case_first_inlet(c);
  if (!inlet || case_is_internal(c) || c->needs.phase) return;
  for (int i = 0; i < scene->count; i++) {
    Body *body = c->bodies->pdata[i];
    const Obstacle *obstacle = &scene->obstacles[i];
    if (body->image || obstacle->is_ground || body->is_terrain) continue;
    body->stream = vec_unit(inlet_velocity(c, inlet, point_in_domain(n, obstacle->drawn.high)));
    body->front = find_front(n, assembly_bounds(scene, obstacle), inlet, body->stream);
    if (!n->wall_model || c->atmosphere || wall_law_key(body->law) || node_given(body->is.node, "wall_model")) continue;
    if (!node_given(c->root, "numerics.wall_model"))
      judge_bluff_body(setup, obstacle, __builtin_ctz(inlet->faces) / 2, body);
    if (body->is_laminar || isinf(body->front)) continue;
    body->laminar_length = TRANSITION_REYNOLDS * c->fluid.kinematic_viscosity / case_flow_speed(c);
    add_line(setup->reasons, "transition on %s: its boundary layer is laminar for up to %.3g m, unless it is `tripped`",
             body->is.name, body->laminar_length);
  }
  choose_backscatter(setup, scene, __builtin_ctz(inlet->faces));
}

double body_run_at(const Body *body, const Units *units, Vec point) {
  if (vec_length(body->stream) == 0) return INFINITY;
  return MAX((vec_dot(body->stream, units_to_point(units, point)) - body->front) / units->spacing, LEAST_RUN);
}

bool body_is_laminar_at(const Body *body, const Units *units, Vec point, Vec normal) {
  return body_run_at(body, units, point) * units->spacing < body->laminar_length &&
         vec_dot(body->stream, normal) < MOST_LEE;
}
