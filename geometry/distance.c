#include "geometry/distance.h"

#define ON_FACE 1e-3 /* in cells */

typedef struct {
  const Obstacle *obstacle;
  Vec point;
  const Bounds *domain;
  int dimensions;
  double squared; /* the least squared distance so far */
  Vec offset;     /* from the nearest point of the wall so far */
} Search;

static void note_offset(Search *search, Vec offset) {
  if (vec_dot(offset, offset) >= search->squared) return;
  search->squared = vec_dot(offset, offset);
  search->offset = offset;
}

static void note_segment(Search *search, Vec from, Vec to) {
  const Vec edge = vec_sub(to, from), offset = vec_sub(search->point, from);
  const double along = vec_dot(offset, edge) / (vec_dot(edge, edge) + G_MINDOUBLE);
  note_offset(search, vec_along(offset, edge, -CLAMP(along, 0, 1)));
}

static bool is_outside(const Search *search, Bounds bounds) {
  for (int a = 0; a < search->dimensions; a++)
    if (bounds.high.at[a] < search->domain->low.at[a] + ON_FACE ||
        bounds.low.at[a] > search->domain->high.at[a] - ON_FACE)
      return true;
  return false;
}

static void note_triangle(Search *search, const Triangle *t) {
  if (t->opening && g_array_index(search->obstacle->openings, Opening, t->opening - 1).surface) return;
  if (is_outside(search, triangle_bounds(t))) return;
  Vec ends[2];
  if (search->dimensions == 2) {
    if (triangle_section(t, ends)) note_segment(search, ends[0], ends[1]);
    return;
  }
  const Vec area = triangle_area(t);
  bool is_over = vec_dot(area, area) > 0;
  for (int k = 0; k < 3; k++) {
    const Vec from = t->corner[k], to = t->corner[(k + 1) % 3];
    if (vec_dot(vec_cross(vec_sub(to, from), vec_sub(search->point, from)), area) > 0) continue;
    is_over = false;
    note_segment(search, from, to);
  }
  if (is_over)
    note_offset(search, vec_scale(area, vec_dot(vec_sub(search->point, t->corner[0]), area) / vec_dot(area, area)));
}

static double squared_distance_to(Bounds bounds, Vec point) {
  double sum = 0;
  for (int a = 0; a < 3; a++) {
    const double gap = MAX(0, MAX(bounds.low.at[a] - point.at[a], point.at[a] - bounds.high.at[a]));
    sum += gap * gap;
  }
  return sum;
}

/* Searches the tree with the nearer child first, which soon rules out the other. */
static void search_mesh(Search *search, const Mesh *mesh) {
  const Mesh *original = mesh_original(mesh);
  uint32_t pending[64] = {1};
  for (int count = 1; count > 0;) {
    const uint32_t node = pending[--count];
    if (squared_distance_to(mesh_bounds(mesh, node), search->point) >= search->squared) continue;
    if (node >= original->leaves) {
      for (size_t t = mesh_leaf_start(original, node); t < mesh_leaf_start(original, node + 1); t++) {
        const Triangle triangle = mesh_triangle(mesh, t);
        note_triangle(search, &triangle);
      }
      continue;
    }
    const bool second_is_nearer = squared_distance_to(mesh_bounds(mesh, node + node + 1), search->point) <
                                  squared_distance_to(mesh_bounds(mesh, node + node), search->point);
    pending[count++] = node + node + !second_is_nearer;
    pending[count++] = node + node + second_is_nearer;
  }
}

/* Whether a face of a shape that holds the fluid is an opening, or lies on or beyond a face of the domain. */
static bool is_open(const Search *search, const ShapeFace *face) {
  const GArray *openings = search->obstacle->openings;
  for (guint i = 0; openings && i < openings->len && face->is_flat; i++) {
    const Opening *opening = &g_array_index(openings, Opening, i);
    if (opening->surface && vec_dot(opening->normal, face->normal) > 0.999) return true;
  }
  const Vec foot = vec_along(search->point, face->normal, -face->height);
  for (int a = 0; a < search->dimensions && face->is_flat; a++)
    if (fabs(face->normal.at[a]) > 1 - 1e-9 &&
        (foot.at[a] < search->domain->low.at[a] + ON_FACE || foot.at[a] > search->domain->high.at[a] - ON_FACE))
      return true;
  return false;
}

/* A shape's faces meet at right angles, so from outside the heights above them add as the sides of a box do. */
static void search_shape(Search *search) {
  ShapeFace faces[MAX_SHAPE_FACES];
  const int count = shape_faces(&search->obstacle->shape, search->point, faces);
  double outside = 0;
  Vec offset = vec(0, 0, 0);
  for (const ShapeFace *face = faces; face < faces + count; face++) {
    outside += face->height > 0 ? face->height * face->height : 0;
    offset = vec_along(offset, face->normal, MAX(0, face->height));
    if (search->obstacle->holds_fluid && !is_open(search, face))
      note_offset(search, vec_scale(face->normal, face->height));
  }
  if (search->obstacle->holds_fluid || outside >= search->squared) return;
  search->squared = outside;
  search->offset = offset;
}

double obstacle_distance(const Obstacle *obstacle, Vec point, const Bounds *domain, int dimensions, double limit,
                         Vec *away) {
  Search search = {obstacle, point, domain, dimensions, limit * limit};
  if (obstacle->mesh) {
    search_mesh(&search, obstacle->mesh);
  } else if (!obstacle->image) {
    search.point = obstacle_unwrap(obstacle, point);
    search_shape(&search);
  }
  if (search.squared >= limit * limit) return limit;
  if (away && search.squared > 0) *away = vec_unit(search.offset);
  return sqrt(search.squared);
}
