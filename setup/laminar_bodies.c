/* A bluff body in a stream keeps a laminar boundary layer up to the drag crisis, and that layer separates early. A
 * turbulent one would cling, and give a sphere a fifth of its drag. On a slender body, a laminar layer that separates
 * turns turbulent and attaches again, so the wall model serves it better. */
#include "setup/laminar_bodies.h"

#define CRISIS_REYNOLDS 3e5 /* of a smooth sphere (Achenbach 1972) */
#define MOST_SLENDERNESS 3  /* a bluff body's length along the stream, over its least width */
#define MOST_BLOCKAGE 0.25  /* a body that takes more of the cross-section forms a passage */

/* Returns the axis of the first face that is an inlet, or -1. */
static int stream_axis(const Case *c) {
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (b->type == BOUNDARY_VELOCITY && b->faces) return __builtin_ctz(b->faces) / 2;
  }
  return -1;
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

void laminar_bodies_find(Setup *setup, const Scene *scene) {
  Case *c = setup->c;
  const int axis = stream_axis(c);
  if (axis < 0 || c->container || !setup->numerics.wall_model || node_given(c->root, "numerics.wall_model")) return;
  for (int i = 0; i < scene->count; i++) {
    Body *body = c->bodies->pdata[i];
    if (wall_law_key(body->law) || node_given(body->is.node, "wall_model") || body->image ||
        scene->obstacles[i].is_ground)
      continue;
    const double reynolds =
        bluff_length(setup, &scene->obstacles[i], axis) * case_flow_speed(c) / c->fluid.kinematic_viscosity;
    body->is_laminar = reynolds > 0 && reynolds < CRISIS_REYNOLDS;
    if (!body->is_laminar) continue;
    g_autofree char *key = g_strdup_printf("bodies.%s.wall_model", body->is.name);
    case_note_default(c, key, "%s", "false");
    add_line(setup->reasons,
             "no wall model on %s: at Re %.3g a bluff body's boundary layer is laminar, unless it is `tripped`",
             body->is.name, reynolds);
  }
}
