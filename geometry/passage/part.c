#include "geometry/passage/part.h"

#include "base/lines.h"
#include "base/text.h"
#include "geometry/interior.h"
#include "geometry/tessellate.h"

#define MOST_SURFACE_VOXELS 4e6 /* each rank holds them all */
#define FACET_VOXELS 3          /* the size of a round shape's triangles */
#define MOST_VOXELS_LONG 1e7

/* A body that moves frees the place where it starts, so it bounds no passage. A scan has no surface. */
static bool is_of_part(const Body *body) {
  const Node *node = body->is.node;
  return !body->image && !node_given(node, "displacement") && !node_given(node, "free") &&
         (!node_given(node, "spin") || body->spin.surface_only);
}

static bool has_end(const Body *body) { return body->stl || body->shape != SHAPE_CYLINDER || body->length > 0; }

static bool refuse_empty(const Case *c, Error *error) {
  return node_fail(c->root, "domain.fluid_at", error,
                   "there is no part round this point; give its meshes or shapes in `bodies`, at rest");
}

Bounds part_bounds(const Case *c, Error *error) {
  Bounds bounds = bounds_empty();
  for (guint i = 0; i < c->bodies->len; i++)
    if (is_of_part(case_body(c, i)) && has_end(case_body(c, i)))
      bounds = bounds_around(bounds, scene_body_bounds(case_body(c, i), 3, error));
  if (bounds.low.at[0] > bounds.high.at[0]) refuse_empty(c, error);
  return bounds;
}

static bool holds_origin(const Obstacle *o) {
  if (!o->mesh) return obstacle_shape_is_solid(o, vec(0, 0, 0), 0);
  uint16_t inside;
  mesh_interior(o->mesh, 3, vec(0, 0, 0), (int[]){0}, 1, &inside);
  return inside && !o->body->sheet;
}

/* `bounds` are those of the bodies that have an end, in voxels. */
static bool check_point(const Case *c, const Scene *scene, const Units *units, Bounds bounds, Error *error) {
  const Vec low = units_to_point(units, bounds.low), high = units_to_point(units, bounds.high);
  if (!bounds_contain(bounds, (Bounds){0}))
    return node_fail(c->root, "domain.fluid_at", error,
                     "this lies outside the part, which reaches from %s to %s m; give a "
                     "point in its passage, in m, after `scale` and `translate`",
                     point_text(low, 3).text, point_text(high, 3).text);
  if (vec_length(vec_sub(bounds.high, bounds.low)) > MOST_VOXELS_LONG)
    return node_fail(
        c->root, "domain.fluid_at", error,
        "the part is %.3g m across, which is millions of cells; for a file in millimetres give scale = 0.001",
        vec_length(vec_sub(high, low)));
  for (const Obstacle *o = scene->obstacles; o < scene->obstacles + scene->count; o++)
    if (holds_origin(o))
      return node_fail(c->root, "domain.fluid_at", error,
                       "this lies in the metal of bodies.%s; move it into the passage. If that body is the fluid's own "
                       "shape, or a wall without thickness, name it in domain.fluid_inside instead",
                       o->body->is.name);
  return true;
}

/* An endless cylinder is cut off just beyond the other bodies. */
static void add_shape(GArray *triangles, const Body *body, const Units *units, Bounds bounds) {
  const Units facets = {
      .spacing = FACET_VOXELS * units->spacing, .origin = units_to_point(units, bounds.low), .dimensions = 3};
  int cells[3];
  for (int a = 0; a < 3; a++) cells[a] = (int)ceil((bounds.high.at[a] - bounds.low.at[a]) / FACET_VOXELS);
  g_autoptr(GArray) corners = g_array_new(false, false, sizeof(Vec));
  tessellate_whole_shape(corners, body, &facets, cells);
  for (guint first = 0; first < corners->len; first += 3) {
    Triangle t = {0};
    for (guint k = 0; k < 3; k++)
      t.corner[k] = units_to_lattice(units, units_to_point(&facets, g_array_index(corners, Vec, first + k)));
    g_array_append_val(triangles, t);
  }
}

static Triangle *triangle_at(const Part *part, guint index) { return &g_array_index(part->triangles, Triangle, index); }

static void add_bodies(Part *part, const Scene *scene, const Units *units, Bounds bounds) {
  double area = 0;
  for (int i = 0; i < scene->count; i++) {
    const Obstacle *o = &scene->obstacles[i];
    const guint first = part->triangles->len;
    if (o->mesh)
      g_array_append_vals(part->triangles, o->mesh->triangles, o->mesh->count);
    else
      add_shape(part->triangles, o->body, units, bounds);
    for (guint t = first; t < part->triangles->len; t++) {
      triangle_at(part, t)->solid = (uint16_t)i;
      area += vec_length(triangle_area(triangle_at(part, t)));
    }
  }
  const double growth = MAX(1, sqrt(area / MOST_SURFACE_VOXELS));
  part->voxel *= growth;
  for (guint t = 0; t < part->triangles->len; t++)
    for (int k = 0; k < 3; k++)
      triangle_at(part, t)->corner[k] = vec_scale(triangle_at(part, t)->corner[k], 1 / growth);
}

bool part_load(Part *part, const Case *c, double wanted, Error *error) {
  *part = (Part){wanted, g_ptr_array_new(), g_array_new(false, false, sizeof(Triangle))};
  for (guint i = 0; i < c->bodies->len; i++)
    if (is_of_part(case_body(c, i))) g_ptr_array_add(part->bodies, c->bodies->pdata[i]);
  g_autoptr(GPtrArray) none = g_ptr_array_new(), repeated = lines_create();
  Case alone = {.root = c->root, .dimensions = 3, .domain = c->domain, .boundaries = none, .bodies = part->bodies};
  alone.domain.periodic = 0;
  const Units units = {
      .spacing = wanted, .origin = vec_along(c->domain.fluid_at, vec(1, 1, 1), -wanted / 2), .dimensions = 3};
  Scene *scene = scene_create(&alone, &units, repeated, error);
  if (!scene) return false;
  Bounds bounds = bounds_empty();
  for (const Obstacle *o = scene->obstacles; o < scene->obstacles + scene->count; o++)
    if (has_end(o->body)) bounds = bounds_around(bounds, o->drawn);
  if (bounds.low.at[0] > bounds.high.at[0])
    refuse_empty(c, error);
  else if (check_point(c, scene, &units, bounds, error))
    add_bodies(part, scene, &units, bounds);
  scene_free(scene);
  return error_ok(error);
}

void part_free(Part *part) {
  g_ptr_array_unref(part->bodies);
  g_array_unref(part->triangles);
}
