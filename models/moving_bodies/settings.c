#include "models/moving_bodies/settings.h"

#define IN_MOTION(member) offsetof(BodyMotion, member)

enum { PLANE_AXES = 1 << 0 | 1 << 1 | 1 << 5 /* x, y and rz */, ALL_AXES = (1 << 6) - 1 };

static const Key hinge_keys[] = {
    {"center", KEY_VECTOR, IN_MOTION(free.hinge.center), "m", "A point on the hinge's axis."},
    {"axis", KEY_DIRECTION, IN_MOTION(free.hinge.axis), "", "The direction of the hinge's axis.", "\"z\""},
    {0}};

static const Key free_keys[] = {
    {"density", KEY_NUMBER, IN_MOTION(free.density), "kg/m³", "The body's uniform density.", POSITIVE,
     .alternative = "mass"},
    {"mass", KEY_NUMBER, IN_MOTION(free.mass), "kg", "The body's mass, which in 2D is for a metre of depth.", POSITIVE,
     .alternative = "density"},
    {"axes", KEY_CHOICES, IN_MOTION(free.axes), "",
     "The axes along which the body may move, and about which it may turn.", .implied = "all",
     .choices = WORDS("x", "y", "z", "rx", "ry", "rz")},
    {"stiffness", KEY_NUMBER, IN_MOTION(free.stiffness), "N/m, N m/rad",
     "A spring on each free axis, which is slack at the start.", .implied = "0", NOT_NEGATIVE},
    {"damping", KEY_NUMBER, IN_MOTION(free.damping), "N s/m, N m s/rad", "A damper on each free axis.", .implied = "0",
     NOT_NEGATIVE},
    {"friction", KEY_NUMBER, IN_MOTION(free.friction), "",
     "The coefficient of friction where the body touches another surface.", "0.3", NOT_NEGATIVE},
    {"hinge", KEY_GROUP, 0, "", "Lets the body only turn about one fixed axis, in place of `axes`.", .implied = "none",
     .members = hinge_keys},
    {0}};

static const Key body_keys[] = {{"displacement", KEY_FIELD_VECTOR, IN_MOTION(displacement), "m",
                                 "Moves the body from its given place, by formulas of t.", .implied = "0",
                                 .variables = USES_T},
                                {"free", KEY_GROUP, 0, "", "Lets the flow and gravity move the body, from rest.",
                                 .implied = "The body is held.", .members = free_keys},
                                {0}};

const ModelKeys moving_bodies_keys[] = {{"bodies", body_keys, offsetof(MotionSettings, motions), sizeof(BodyMotion)},
                                        {0}};

GPtrArray *moving_motions(const Case *c) {
  const GPtrArray *all = motion_settings(c)->motions;
  GPtrArray *moving = g_ptr_array_new();
  for (guint i = 0; all && i < all->len; i++)
    if (((BodyMotion *)all->pdata[i])->body) g_ptr_array_add(moving, all->pdata[i]);
  return moving;
}

bool body_is_told_to_move(const Body *body) {
  return node_given(body->is.node, "displacement") || node_given(body->is.node, "free") || body->spin.formula.uses;
}

static bool check_free(const Case *c, const Body *body, BodyMotion *m, Error *error) {
  const Node *node = body->is.node;
  const unsigned possible = c->dimensions == 2 ? PLANE_AXES : ALL_AXES;
  if (!group_lacks(node, KEYS("spin", "displacement", "sheet"), "`free`", error)) return false;
  if (node_given(node, "free.hinge") && node_given(node, "free.axes"))
    return node_fail(node, "free.axes", error, "a hinge has its own axis; remove this");
  if (!node_given(node, "free.axes")) m->free.axes = possible;
  if (m->free.axes & ~possible ||
      (c->dimensions == 2 && node_given(node, "free.hinge") && fabs(m->free.hinge.axis.at[2]) < 1))
    return node_fail(node, "free", error, "a 2D body moves along x and y, and turns about z; remove the other axes");
  return true;
}

bool moving_bodies_check(Case *c, Error *error) {
  for (guint i = 0; i < c->bodies->len && error_ok(error); i++) {
    const Body *body = case_body(c, i);
    if (!body_is_told_to_move(body)) continue;
    if (body->spin.surface_only)
      return node_fail(body->is.node, "spin.surface_only", error,
                       "this needs a body that stays in place, and a constant rate; remove it");
    if (node_given(body->is.node, "free")) check_free(c, body, motion_settings(c)->motions->pdata[i], error);
  }
  return error_ok(error);
}
