#include "meshing/details.h"

#include "geometry/distance.h"

#define GAP_IN_SIZES 1.5
#define LEAST_FACING 0.9 /* the cosine between the two sides of a gap; a wider angle is a corner */
enum { SAMPLES = 20000, LEAST_SAMPLES = 16, TANGENTS = 4 };

/* Lengths are in the survey's cells. */
typedef struct {
  const Survey *survey;
  const BodyMeasures *body;
  Bounds domain;
  double cell, reach;
  GArray *details;
} Search;

/* Returns the radius from the turn of the normal over a step to one side, one cell above the surface. */
static double radius_towards(const Search *s, Vec above, Vec normal, Vec tangent) {
  Vec away = normal;
  obstacle_distance(s->body->obstacle, vec_along(above, tangent, s->cell / 2), &s->domain, s->survey->units.dimensions,
                    3 * s->cell, &away);
  const double turn = vec_dot(vec_sub(away, normal), tangent);
  return turn > 1e-6 ? s->cell / 2 * sqrt(MAX(0, 1 - turn * turn)) / turn - s->cell : INFINITY;
}

/* Beside an edge the normal turns on one side only, so the flatter side counts. */
static double least_radius(const Search *s, Vec point, Vec normal) {
  const int dimensions = s->survey->units.dimensions;
  const Vec above = vec_along(point, normal, s->cell);
  obstacle_distance(s->body->obstacle, above, &s->domain, dimensions, 3 * s->cell, &normal);
  const Vec first = vec_unit(vec_cross(normal, fabs(normal.at[2]) < 0.7 ? vec(0, 0, 1) : vec(1, 0, 0)));
  double least = INFINITY;
  for (int k = 0; k < (dimensions == 3 ? TANGENTS : 1); k++) {
    const double angle = G_PI * k / TANGENTS;
    const Vec tangent = vec_along(vec_scale(first, cos(angle)), vec_cross(normal, first), sin(angle));
    const double forwards = radius_towards(s, above, normal, tangent);
    if (forwards < s->reach)
      least = fmin(least, fmax(forwards, radius_towards(s, above, normal, vec_scale(tangent, -1))));
  }
  return least;
}

static bool face_is_wall(const Case *c, int face) {
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->faces >> face & 1) return case_boundary(c, i)->type == BOUNDARY_WALL;
  return !(c->domain.periodic >> face / 2 & 1);
}

static double gap_across(const Search *s, Vec point, Vec normal) {
  Hits hits = no_hits();
  scene_trace(s->survey->scene, point, normal, s->cell / 4, GAP_IN_SIZES * s->reach, &hits);
  if (hits.first <= hits.last) {
    if (!scene_obstacle_of(s->survey->scene, hits.first_surface)) return INFINITY; /* a vessel's opening */
    const Vec other = scene_normal(s->survey->scene, hits.first_surface, vec_along(point, normal, hits.first), normal);
    return -vec_dot(other, normal) > LEAST_FACING * vec_length(other) ? hits.first : INFINITY;
  }
  for (int a = 0; a < s->survey->units.dimensions; a++) {
    const bool is_upper = normal.at[a] > 0;
    if (fabs(normal.at[a]) > LEAST_FACING && face_is_wall(s->survey->c, 2 * a + is_upper))
      return ((is_upper ? s->domain.high : s->domain.low).at[a] - point.at[a]) / normal.at[a];
  }
  return INFINITY;
}

static void add_detail(Search *s, Vec from, Vec to, double size) {
  if (size < s->cell / 2 || size > s->reach) return;
  const Units *units = &s->survey->units;
  Detail detail = {bounds_empty(), size * units->spacing, s->body};
  bounds_include(&detail.place, units_to_point(units, from));
  bounds_include(&detail.place, units_to_point(units, to));
  g_array_append_val(s->details, detail);
}

static void examine(Search *s, Vec point, Vec normal) {
  if (s->survey->units.dimensions == 2) point.at[2] = 0;
  const Bounds outside = {vec_along(point, normal, s->cell / 2), vec_along(point, normal, s->cell / 2)};
  if (!bounds_overlap(&outside, &s->domain)) return;
  if (s->survey->scene->caps && !caps_enclose(s->survey->scene->caps, outside.low)) return;
  const double gap = gap_across(s, point, normal);
  add_detail(s, point, point, least_radius(s, point, normal));
  add_detail(s, point, vec_along(point, normal, gap), gap / GAP_IN_SIZES);
}

static Triangle triangle_at(const GArray *corners, guint first) {
  const Vec *corner = &g_array_index(corners, Vec, first);
  return (Triangle){{corner[0], corner[1], corner[2]}};
}

/* The ends of a 2D body's prism are no part of its outline. */
static Vec area_of(const Search *s, const Triangle *t) {
  Vec area = triangle_area(t);
  if (s->survey->units.dimensions == 2) area.at[2] = 0;
  return area;
}

/* Spreads the samples evenly by area. Within a triangle they follow the R2 sequence of Roberts (2018). */
static void sample_body(Search *s, double samples) {
  g_autoptr(GArray) corners = survey_triangles(s->survey, s->body->obstacle);
  double whole = 0, passed = 0;
  for (guint first = 0; first < corners->len; first += 3) {
    const Triangle t = triangle_at(corners, first);
    whole += vec_length(area_of(s, &t));
  }
  for (guint first = 0, taken = 0; first < corners->len && whole > 0; first += 3) {
    const Triangle t = triangle_at(corners, first);
    const Vec area = area_of(s, &t);
    for (passed += vec_length(area); taken + 0.5 < samples * passed / whole; taken++) {
      const double u = fmod(0.5 + 0.7548776662 * taken, 1), v = fmod(0.5 + 0.5698402910 * taken, 1);
      examine(s, u + v > 1 ? triangle_point(&t, 1 - u, 1 - v) : triangle_point(&t, u, v), vec_unit(area));
    }
  }
}

GArray *details_find(const Survey *survey, double spacing, double most_cells) {
  const Case *c = survey->c;
  const Units *units = &survey->units;
  Search s = {survey,
              .domain = {units_to_lattice(units, c->domain.origin),
                         units_to_lattice(units, vec_add(c->domain.origin, c->domain.size))},
              spacing / units->spacing, most_cells * spacing / units->spacing,
              g_array_new(false, false, sizeof(Detail))};
  double area = 0;
  FOR_EACH_SURVEYED(body, survey) area += body->area;
  FOR_EACH_SURVEYED(body, survey) {
    if (!body->obstacle) continue;
    s.body = body;
    sample_body(&s, MAX(LEAST_SAMPLES, SAMPLES * body->area / area));
  }
  return s.details;
}
