/* Finds where the samples of a body's surface come near to another surface. Distances have no sign, so each is measured
 * from a point that lies a little behind the surface that asks. */
#include "base/lines.h"
#include "geometry/distance.h"
#include "models/moving_bodies/contact.h"
#include "models/moving_bodies/samples.h"

/* In cells. */
#define RECESS 0.5
#define REACH 1.2        /* from that point: nothing farther can be touched in the next step */
#define LEAST_DEPTH 0.06 /* nearer than this, it may be on either side of the wall */
#define FARTHEST 32.0
#define MOST_OVERLAP 0.3
#define HINGE_CLEARANCE 2.0
/* A contact is left out if the free axes move it along its normal at less than this share of their speed. */
#define LEAST_FREEDOM 0.1
enum { REGIONS = 4 * 4 * 4 * 6 };

typedef struct {
  const Lattice *lattice;
  MovingBody *body;
  SurfacePoint sample; /* at its present place */
  Vec behind;
  double nearest; /* of any surface to that point */
  double overlap; /* the greatest so far, whether the body can move there or not */
  bool forced;    /* it has been pushed well into something */
  Contact *found; /* the closest in each of the body's REGIONS and directions */
  int region;
} Search;

static double distance_to_body(const MovingBody *body, Vec point, double limit, Vec *away) {
  const BodyFrame *frame = &body->wall->frame;
  const Vec arm = vec_sub(point, frame->pivot);
  if (vec_length(arm) > body->plan->rigid.extent + limit) return limit;
  const Vec own = vec(vec_dot(frame->axes[0], arm), vec_dot(frame->axes[1], arm), vec_dot(frame->axes[2], arm));
  const double distance =
      surface_distance(&body->plan->surface, &body->plan->mesh, vec_add(frame->start, own), limit, away);
  *away = frame_turn(frame, *away);
  return distance;
}

static double freedom(const MovingBody *body, Vec arm, Vec normal) {
  if (!body || !motion_is_free(body->plan->rigid.motion)) return 0;
  const RigidBody *rigid = &body->plan->rigid;
  const Vec lever = vec_cross(arm, normal);
  if (motion_is_hinged(rigid->motion)) return fabs(vec_dot(lever, rigid->axis)) / rigid->radius;
  double most = 0;
  for (int a = 0; a < 6; a++)
    if (rigid->free_axes >> a & 1) most = fmax(most, fabs(a < 3 ? normal.at[a] : lever.at[a - 3] / rigid->extent));
  return most;
}

/* A polygon would lose energy at each corner that it rolls over. So on a sphere or a cylinder, this returns the point
 * of the true surface that is nearest to a wall, if that is close to the sample. */
static Vec on_round_surface(const Search *s, Vec away) {
  const Body *body = s->body->wall->body;
  const Units *units = &s->lattice->grid->numerics.units;
  const Vec point = s->sample.point, scale = body->scale;
  if (body->stl || body->shape == SHAPE_BOX || scale.at[0] != scale.at[1] ||
      (units->dimensions == 3 && scale.at[0] != scale.at[2]))
    return point;
  const BodyFrame *frame = &s->body->wall->frame;
  Vec centre = frame_place(frame, body_to_lattice(body, units, body->center));
  if (body->shape == SHAPE_CYLINDER) {
    const Vec axis =
        vec_unit(vec_sub(frame_place(frame, body_to_lattice(body, units, vec_add(body->center, body->axis))), centre));
    centre = vec_along(centre, axis, vec_dot(vec_sub(point, centre), axis));
    away = vec_along(away, axis, -vec_dot(away, axis));
  }
  const Vec nearest = vec_along(centre, away, -body->radius * scale.at[0] / units->spacing / vec_length(away));
  return vec_length(vec_sub(nearest, point)) < REACH ? nearest : point;
}

/* The sample meets the plane of the other surface. If that has a tip or an edge between the samples, it is this which
 * meets the body's own plane. */
static void note_surface(Search *s, double distance, Vec away, MovingBody *other, Vec other_pivot) {
  s->nearest = fmin(s->nearest, distance);
  if (distance >= REACH || distance < LEAST_DEPTH) return;
  const Vec wall = vec_along(s->behind, away, -distance), pivot = s->body->wall->frame.pivot;
  Vec point = on_round_surface(s, away), outwards = vec(0, 0, 0);
  double gap = vec_dot(away, vec_sub(point, wall));
  const double depth = distance_to_body(s->body, vec_along(wall, away, -RECESS), REACH, &outwards),
               own_gap = depth + RECESS * vec_dot(outwards, away);
  if (depth < REACH && vec_dot(outwards, away) < -0.5 && own_gap < gap - 0.05) {
    gap = own_gap;
    away = vec_scale(outwards, -1);
    point = wall;
  }
  const Contact contact = {s->body, other, vec_sub(point, pivot), vec_sub(point, other_pivot), away, gap};
  s->overlap = fmax(s->overlap, -gap);
  s->forced |= other && gap < -MOST_OVERLAP;
  if (fmax(freedom(s->body, contact.arm, away), freedom(other, contact.other_arm, away)) < LEAST_FREEDOM) return;
  s->forced |= gap < -MOST_OVERLAP;
  int axis = 0;
  for (int a = 1; a < 3; a++)
    if (fabs(away.at[a]) > fabs(away.at[axis])) axis = a;
  Contact *kept = &s->found[6 * s->region + 2 * axis + (away.at[axis] > 0)];
  if (!kept->body || gap < kept->gap) *kept = contact;
}

/* A body may leave through a face that is all inlet or outlet. */
static bool face_holds(const Case *c, int face) {
  bool is_open = c->domain.periodic >> face / 2 & 1;
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (b->faces >> face & 1 && boundary_is_open(b) && !node_given(b->is.node, "where")) is_open = true;
  }
  return !is_open;
}

static void search_walls(Search *s) {
  const GridSetup *grid = s->lattice->grid;
  const Case *c = grid->c;
  const Units *units = &grid->numerics.units;
  const Bounds domain = {units_to_lattice(units, c->domain.origin),
                         units_to_lattice(units, vec_add(c->domain.origin, c->domain.size))};
  const Vec point = nearest_image(s->lattice, s->behind, vec_scale(vec_add(domain.low, domain.high), 0.5));
  for (int face = 0; face < 2 * c->dimensions; face++) {
    const int a = face / 2;
    const double height = face % 2 ? domain.high.at[a] - point.at[a] : point.at[a] - domain.low.at[a];
    if (moving_bodies_of(s->lattice)->holding_faces >> face & 1 && !(s->body->plan->rigid.solid.spanned >> a & 1))
      note_surface(s, fabs(height), vec_scale(vec(a == 0, a == 1, a == 2), (face % 2) == (height > 0) ? -1 : 1), NULL,
                   point);
  }
  for (const Obstacle *o = grid->scene->obstacles; o < grid->scene->obstacles + grid->scene->count; o++) {
    Vec away = vec(0, 0, 0);
    const double distance = obstacle_distance(o, point, &domain, c->dimensions, FARTHEST, &away);
    note_surface(s, distance, away, NULL, point);
  }
}

static void search_sample(Search *s, guint index) {
  const MovingBody *body = s->body;
  const SurfacePoint own = g_array_index(body->plan->samples, SurfacePoint, index);
  const FacetBins *bins = &body->plan->bins.shape;
  s->sample = (SurfacePoint){frame_place(&body->wall->frame, own.point), frame_turn(&body->wall->frame, own.normal)};
  s->behind = vec_along(s->sample.point, s->sample.normal, -RECESS);
  s->nearest = FARTHEST;
  s->overlap = 0;
  s->region = 0;
  for (int a = 0; a < 3; a++)
    s->region = 4 * s->region + (int)(4 * (own.point.at[a] - body->plan->rigid.pivot.at[a] - bins->corner[a]) /
                                      (BIN_CELLS * bins->count[a]));
  search_walls(s);
  FOR_EACH_MOVING_BODY(other, s->lattice) {
    if (other == body) continue;
    const Vec point = nearest_image(s->lattice, s->behind, other->wall->frame.pivot);
    Vec away = vec(0, 0, 0);
    const double distance = distance_to_body(other, point, FARTHEST, &away);
    note_surface(s, distance, away, other, vec_add(other->wall->frame.pivot, vec_sub(s->behind, point)));
  }
}

static void warn_of_jam(const Lattice *lattice, MovingBody *body) {
  body->was_forced = true;
  add_line(lattice->grid->whole->warnings,
           "bodies.%s jammed at t = %.6g s, and was forced into a wall or another body; the results from then on are "
           "not to be trusted, so give it room",
           body->wall->body->is.name, (double)lattice->step * lattice->grid->numerics.units.time_step);
}

/* A sample is searched again only once the bodies have travelled far enough for it to touch. */
void contacts_find(const Lattice *lattice, GArray *contacts) {
  const double travel = moving_bodies_of(lattice)->travel;
  FOR_EACH_MOVING_BODY(body, lattice) {
    if (!motion_is_free(body->plan->rigid.motion)) continue;
    Contact *found = NULL;
    for (guint i = 0; i < body->plan->samples->len; i++) {
      if (travel < body->clear_until[i]) continue;
      found = found ?: g_new0(Contact, REGIONS);
      Search s = {lattice, body, .found = found};
      search_sample(&s, i);
      if (s.forced && !body->was_forced) warn_of_jam(lattice, body);
      body->clear_until[i] = travel + s.nearest - REACH - 1e-6;
    }
    for (int k = 0; found && k < REGIONS; k++)
      if (found[k].body) g_array_append_val(contacts, found[k]);
    g_free(found);
  }
}

/* A flap may be drawn into the wall at its hinge or its seat. Those parts never touch. */
static void leave_out_near(MovingBody *body, guint index) {
  const SurfacePoint *samples = (const SurfacePoint *)(void *)body->plan->samples->data;
  for (guint i = 0; i < body->plan->samples->len; i++)
    if (vec_length(vec_sub(samples[i].point, samples[index].point)) < HINGE_CLEARANCE) body->clear_until[i] = INFINITY;
}

static bool check_start(const Lattice *lattice, MovingBody *body, Error *error) {
  const BodyMotion *motion = body->plan->rigid.motion;
  g_autofree Contact *found = g_new0(Contact, REGIONS);
  Search s = {lattice, body, .found = found};
  double overlap = 0;
  for (guint i = 0; i < body->plan->samples->len; i++) {
    search_sample(&s, i);
    overlap = fmax(overlap, s.overlap);
    if (motion_is_hinged(motion) && s.overlap > LEAST_DEPTH) leave_out_near(body, i);
  }
  for (int k = 0; k < REGIONS && motion_is_free(motion) && !motion_is_hinged(motion); k++)
    if (found[k].body && found[k].gap < -MOST_OVERLAP)
      return node_fail(motion->body->is.node, "free", error,
                       "the body starts within a wall or another body; move it clear, or hold it there with `axes`");
  return overlap < MOST_OVERLAP ||
         group_lacks(lattice->grid->c->root, KEYS("reference.pressure"), "a body that moves within a wall", error);
}

bool contacts_prepare(const Lattice *lattice, Error *error) {
  const Case *c = lattice->grid->c;
  for (int face = 0; face < 2 * c->dimensions; face++)
    moving_bodies_of(lattice)->holding_faces |= (unsigned)face_holds(c, face) << face;
  FOR_EACH_MOVING_BODY(body, lattice)
    if ((motion_is_free(body->plan->rigid.motion) || node_given(c->root, "reference.pressure")) &&
        !check_start(lattice, body, error))
      return false;
  return true;
}
