/* Contacts are impulses without rebound and with Coulomb's friction (Moreau 1988). Gauss and Seidel's iteration finds
 * them, one contact at a time. */
#include "models/moving_bodies/contact.h"

#define RESTING_GAP 0.1 /* in cells */
/* Sliding along a hollow wall closes the gap a little in each step. This share of an overlap beyond the slack is
 * undone. */
#define RESTORED_SHARE 0.05
#define SLACK 0.01
enum { SWEEPS = 40 };

static Vec velocity_of(const MovingBody *body, Vec arm) {
  return body ? vec_add(body->saved.rigid.now.velocity, vec_cross(body->saved.rigid.now.spin, arm)) : vec(0, 0, 0);
}

static Vec separation(const Contact *c) {
  return vec_sub(velocity_of(c->body, c->arm), velocity_of(c->other, c->other_arm));
}

/* Returns how fast a unit impulse moves a point along itself. */
static double compliance(const MovingBody *body, Vec arm, Vec direction) {
  if (!body) return 0;
  const Response r = mobility_response(&body->mobility, arm, direction);
  return vec_dot(vec_add(r.velocity, vec_cross(r.spin, arm)), direction);
}

static double joint_compliance(const Contact *c, Vec direction) {
  return compliance(c->body, c->arm, direction) + compliance(c->other, c->other_arm, direction);
}

static void strike(MovingBody *body, Vec arm, Vec impulse) {
  if (!body) return;
  Placement *now = &body->saved.rigid.now;
  const Response r = mobility_response(&body->mobility, arm, impulse);
  now->velocity = vec_add(now->velocity, r.velocity);
  now->spin = vec_add(now->spin, r.spin);
}

static void apply_impulse(const Contact *c, Vec impulse) {
  strike(c->body, c->arm, impulse);
  strike(c->other, c->other_arm, vec_scale(impulse, -1));
}

static double friction_of(const MovingBody *body) {
  return body && motion_is_free(body->plan->rigid.motion) ? body->plan->rigid.motion->free.friction : INFINITY;
}

static void resolve(Contact *c) {
  const double least = c->gap > 0 ? fmin(RESTING_GAP - c->gap, 0) : RESTORED_SHARE * fmax(-c->gap - SLACK, 0),
               push = fmax(0, c->push + (least - vec_dot(separation(c), c->normal)) / joint_compliance(c, c->normal));
  if (push == 0 && c->push == 0) return;
  apply_impulse(c, vec_scale(c->normal, push - c->push));
  c->push = push;
  const Vec slip = vec_along(separation(c), c->normal, -vec_dot(separation(c), c->normal));
  const double yield = vec_length(slip) > 0 ? joint_compliance(c, vec_unit(slip)) : 0,
               most = fmin(friction_of(c->body), friction_of(c->other)) * push;
  Vec rubbed = yield > 0 ? vec_along(c->rubbed, slip, -1 / yield) : c->rubbed;
  if (vec_length(rubbed) > most) rubbed = vec_scale(rubbed, most / vec_length(rubbed));
  apply_impulse(c, vec_sub(rubbed, c->rubbed));
  c->rubbed = rubbed;
}

void contacts_resolve(GArray *contacts) {
  for (int sweep = 0; sweep < SWEEPS; sweep++)
    for (guint i = 0; i < contacts->len; i++) resolve(&g_array_index(contacts, Contact, i));
}
