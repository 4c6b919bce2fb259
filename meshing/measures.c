#include "meshing/measures.h"

#include "base/lines.h"
#include "geometry/tessellate.h"

static Bounds within_domain(const Case *c, Bounds box) {
  for (int a = 0; a < c->dimensions; a++) {
    box.low.at[a] = MAX(box.low.at[a], c->domain.origin.at[a]);
    box.high.at[a] = MIN(box.high.at[a], c->domain.origin.at[a] + c->domain.size.at[a]);
  }
  return box;
}

double volume_in_domain(const Case *c, Bounds box) {
  box = within_domain(c, box);
  double volume = 1;
  for (int a = 0; a < c->dimensions; a++) volume *= MAX(0, box.high.at[a] - box.low.at[a]);
  return volume;
}

/* The volume follows from the divergence theorem, with each corner moved into the domain. A 2D body is taken as a prism
 * as deep as its triangles reach. */
static void add_triangles(const Case *c, const Units *units, const GArray *corners, BodyMeasures *m) {
  const Vec middle = vec_scale(vec_add(m->bounds.low, m->bounds.high), 0.5);
  Bounds all = bounds_empty();
  for (guint first = 0; first < corners->len; first += 3) {
    Triangle t = {0};
    for (guint k = 0; k < 3; k++) {
      const Vec corner = g_array_index(corners, Vec, first + k), point = units_to_point(units, corner);
      for (int a = 0; a < 3; a++)
        t.corner[k].at[a] = a < c->dimensions
                                ? CLAMP(point.at[a], m->bounds.low.at[a], m->bounds.high.at[a]) - middle.at[a]
                                : corner.at[a] * units->spacing;
    }
    all = bounds_around(all, triangle_bounds(&t));
    Vec area = triangle_area(&t);
    if (c->dimensions == 2) area.at[2] = 0;
    m->area += vec_length(area);
    m->volume += vec_dot(area, vec_add(t.corner[0], vec_add(t.corner[1], t.corner[2]))) / (3 * c->dimensions);
  }
  const double depth = c->dimensions == 2 && corners->len ? all.high.at[2] - all.low.at[2] : 1;
  m->area /= depth;
  m->volume = MIN(fabs(m->volume) / depth, volume_in_domain(c, m->bounds));
}

/* Returns what the caps on a vessel's holes add to the divergence theorem's sum. A vessel's triangles face inwards, so
 * its sum is negative. */
static double volume_of_caps(const Obstacle *obstacle, const Units *units, Bounds bounds) {
  const Vec middle = vec_scale(vec_add(bounds.low, bounds.high), 0.5);
  double volume = 0;
  for (guint i = 0; obstacle->openings && units->dimensions == 3 && i < obstacle->openings->len; i++) {
    const Opening *hole = &g_array_index(obstacle->openings, Opening, i);
    if (hole->kind != OPENING_END) continue;
    const double height = vec_dot(hole->normal, vec_sub(units_to_point(units, hole->centre), middle));
    volume -= hole->area * units->spacing * units->spacing * height / 3;
  }
  return volume;
}

/* Whether a body reaches from side to side along all axes but one, as a slab of ground does. */
static bool spans_domain(const Case *c, Bounds body) {
  int spanned = 0;
  for (int a = 0; a < c->dimensions; a++) spanned += body.high.at[a] - body.low.at[a] > 0.999 * c->domain.size.at[a];
  return spanned >= c->dimensions - 1;
}

GArray *bodies_measure(const Case *c, Error *error) {
  const Units units = {.spacing = c->domain.spacing, .origin = c->domain.origin, .dimensions = c->dimensions};
  g_autoptr(GPtrArray) ignored = lines_create();
  Scene *scene = scene_create(c, &units, ignored, error);
  if (!scene) return NULL;
  int cells[3] = {1, 1, 1};
  for (int a = 0; a < c->dimensions; a++) cells[a] = (int)ceil(c->domain.size.at[a] / units.spacing);
  GArray *measures = g_array_new(false, false, sizeof(BodyMeasures));
  for (const Obstacle *o = scene->obstacles; o < scene->obstacles + scene->count; o++) {
    const Bounds drawn = {units_to_point(&units, o->drawn.low), units_to_point(&units, o->drawn.high)};
    if (o->body->image || volume_in_domain(c, bounds_grown(drawn, 1e-9 * units.spacing)) == 0) continue;
    BodyMeasures m = {o->body, within_domain(c, drawn), .is_ground = o->is_ground || spans_domain(c, drawn)};
    g_autoptr(GArray) corners = g_array_new(false, false, sizeof(Vec));
    tessellate_obstacle(corners, o, &units, cells);
    m.volume = volume_of_caps(o, &units, m.bounds);
    add_triangles(c, &units, corners, &m);
    g_array_append_val(measures, m);
  }
  scene_free(scene);
  return measures;
}
