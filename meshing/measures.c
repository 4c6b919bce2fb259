#include "meshing/measures.h"

#include "base/lines.h"
#include "case/model.h"
#include "geometry/domain_box.h"
#include "geometry/passage/part.h"
#include "geometry/tessellate.h"
#include "meshing/boxes.h"

enum { SURVEY_CELLS = 200 }; /* along the domain's diagonal */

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

GArray *survey_triangles(const Survey *survey, const Obstacle *obstacle) {
  int cells[3] = {1, 1, 1};
  for (int a = 0; a < survey->units.dimensions; a++)
    cells[a] = (int)ceil(survey->c->domain.size.at[a] / survey->units.spacing);
  GArray *corners = g_array_new(false, false, sizeof(Vec));
  tessellate_obstacle(corners, obstacle, &survey->units, cells);
  return corners;
}

static void measure(Survey *survey, const Obstacle *o) {
  const Case *c = survey->c;
  const Units *units = &survey->units;
  const Bounds drawn = {units_to_point(units, o->drawn.low), units_to_point(units, o->drawn.high)};
  if (o->body->image || volume_in_domain(c, bounds_grown(drawn, 1e-9 * units->spacing)) == 0) return;
  BodyMeasures *m = &survey->bodies[survey->count++];
  *m = (BodyMeasures){o, box_in_domain(c, drawn)};
  m->is_ground =
      !o->holds_fluid && (o->is_ground || o->body->is_terrain || c->domain.is_in_part || spans_domain(c, m->bounds));
  g_autoptr(GArray) corners = survey_triangles(survey, o);
  m->volume = volume_of_caps(o, units, m->bounds);
  add_triangles(c, units, corners, m);
}

Survey *survey_create(Case *c, Error *error) {
  Bounds held = c->container ? scene_body_bounds(c->container, c->dimensions, error) : bounds_empty();
  if (c->domain.is_in_part) held = part_bounds(c, error);
  const Vec size = node_find(c->root, "domain.size") ? c->domain.size : vec_sub(held.high, held.low);
  c->domain.spacing = vec_length(size) / SURVEY_CELLS;
  if (!error_ok(error) || !domain_fit(c, error) || !case_take_moving_bodies(c, error)) return NULL;
  g_autoptr(Survey) survey = g_new0(Survey, 1);
  g_autoptr(GPtrArray) ignored = lines_create();
  *survey = (Survey){c, {.spacing = c->domain.spacing, .origin = c->domain.origin, .dimensions = c->dimensions}};
  survey->scene = scene_create(c, &survey->units, ignored, error);
  if (!survey->scene) return NULL;
  survey->bodies = g_new0(BodyMeasures, (guint)survey->scene->count + c->moving_bodies->len + 1);
  for (int i = 0; i < survey->scene->count; i++) measure(survey, &survey->scene->obstacles[i]);
  for (guint i = 0; i < c->moving_bodies->len; i++)
    survey->bodies[survey->count++] = (BodyMeasures){NULL, box_in_domain(c, case_moving_body(c, i)->swept)};
  return g_steal_pointer(&survey);
}

void survey_free(Survey *survey) {
  scene_free(survey->scene);
  g_free(survey->bodies);
  g_free(survey);
}
