#include "geometry/scene.h"

#include "base/lines.h"

enum { MAX_SOLIDS = 250, MAX_OWNERS = 60000 };

/* Surfaces are so often drawn on round numbers that their corners and edges fall exactly on cell centres and links.
 * Moved by this much of a cell, which no link's distance can tell, they miss them. */
static const Vec nudge = {{-1.41421e-6, -2.23607e-6, -3.14159e-6}};

static void add_owner(Scene *scene, char *name, const Boundary *boundary, const Body *body) {
  const Owner owner = {name, boundary, body};
  g_array_append_val(scene->owners, owner);
}

/* A solid's name as it can stand in a header or a script: letters, digits, _ and -, and unlike the others. */
static char *solid_name(const Scene *scene, const Body *body, const char *given, guint index) {
  g_autofree char *valid = g_utf8_make_valid(given, MIN((gssize)strlen(given), 64));
  GString *name = g_string_new(body->is.name);
  g_string_append_c(name, '.');
  for (const char *at = valid; *at; at = g_utf8_next_char(at))
    g_string_append_unichar(name, g_unichar_isalnum(g_utf8_get_char(at)) || *at == '-' ? g_utf8_get_char(at) : '_');
  if (!*given) g_string_append_printf(name, "solid%u", index + 1);
  for (guint other = scene->owners->len - index; other < scene->owners->len; other++)
    if (g_str_equal(scene_owner(scene, (int)other)->name, name->str)) {
      g_string_append_printf(name, "_%u", index + 1);
      other = scene->owners->len - index - 1;
    }
  return g_string_free(name, false);
}

static bool load_mesh(Scene *scene, Obstacle *obstacle, const Units *units, GPtrArray *warnings, Error *error) {
  const Body *body = obstacle->body;
  Stl stl;
  Error problem = {0};
  if (stl_read(&stl, body->stl, &problem)) {
    for (guint i = 0; i < stl.corners->len; i++) {
      Vec *corner = &g_array_index(stl.corners, Vec, i);
      *corner = vec_add(body_to_lattice(body, units, *corner), nudge);
    }
    if (stl.names->len > MAX_SOLIDS) {
      add_line(warnings,
               "bodies.%s has %u solids, more than the 250 that get results of their own; name them in groups",
               body->is.name, stl.names->len);
      memset(stl.solid_of->data, 0, stl.solid_of->len * sizeof(uint32_t));
    } else if (stl.names->len > 1) {
      for (guint i = 0; i < stl.names->len; i++)
        add_owner(scene, solid_name(scene, body, stl.names->pdata[i], i), NULL, body);
    }
    obstacle->mesh = mesh_create(&stl);
    obstacle->bounds = obstacle->mesh->tree[1];
    if (obstacle->mesh->open_edges && !body->sheet && units->dimensions == 3)
      add_line(warnings,
               "bodies.%s has %zu open edges, and what it mostly encloses is taken as solid; look at geometry.vtk, and "
               "for fluid on both sides set sheet = true",
               body->is.name, obstacle->mesh->open_edges);
  }
  stl_free(&stl);
  return error_ok(&problem) || node_fail(body->is.node, "stl", error, "%s", problem.message);
}

Scene *scene_create(const Case *c, const Units *units, GPtrArray *warnings, Error *error) {
  Scene *scene = g_new0(Scene, 1);
  scene->obstacles = g_new0(Obstacle, c->bodies->len);
  scene->owners = g_array_new(false, false, sizeof(Owner));
  add_owner(scene, g_strdup(""), NULL, NULL);
  for (guint i = 0; i < c->boundaries->len; i++)
    add_owner(scene, g_strdup(case_boundary(c, i)->is.name), case_boundary(c, i), NULL);
  while (scene->count < (int)c->bodies->len && error_ok(error)) {
    const Body *body = case_body(c, (guint)scene->count);
    Obstacle *obstacle = &scene->obstacles[scene->count++];
    *obstacle = (Obstacle){.body = body, .first_owner = (int)scene->owners->len};
    if (body->stl) {
      load_mesh(scene, obstacle, units, warnings, error);
    } else {
      obstacle->shape = shape_create(body, units);
      obstacle->bounds = obstacle->shape.bounds;
    }
    if ((int)scene->owners->len == obstacle->first_owner) add_owner(scene, g_strdup(body->is.name), NULL, body);
    obstacle->owners = (int)scene->owners->len - obstacle->first_owner;
    if (scene->owners->len > MAX_OWNERS)
      node_fail(body->is.node, NULL, error, "the bodies have more than 60000 solids; join some");
  }
  if (error_ok(error)) return scene;
  scene_free(scene);
  return NULL;
}

void scene_free(Scene *scene) {
  if (!scene) return;
  for (int i = 0; i < scene->count; i++) mesh_free(scene->obstacles[i].mesh);
  for (guint i = 0; i < scene->owners->len; i++) g_free(scene_owner(scene, (int)i)->name);
  g_array_unref(scene->owners);
  g_free(scene->obstacles);
  g_free(scene);
}

typedef struct {
  Vec start, step;
  double low, high;
  int first_owner;
  Hits *hits;
} Trace;

static void note_stretch(const Trace *trace, double enter, double leave, int owner) {
  if (enter > trace->high + 1e-9 || leave < trace->low - 1e-9) return;
  Hits *hits = trace->hits;
  enter = CLAMP(enter, trace->low, trace->high);
  leave = CLAMP(leave, trace->low, trace->high);
  if (enter < hits->first) *hits = (Hits){enter, hits->last, owner, hits->last_owner};
  if (leave > hits->last) *hits = (Hits){hits->first, leave, hits->first_owner, owner};
}

static void trace_triangle(const Triangle *triangle, void *context) {
  const Trace *trace = context;
  double t;
  if (triangle_crossing(triangle, trace->start, trace->step, 1e-12, &t))
    note_stretch(trace, t, t, trace->first_owner + (int)triangle->solid);
}

void scene_trace(const Scene *scene, Vec start, Vec step, double low, double high, Hits *hits) {
  Bounds box = bounds_empty();
  bounds_include(&box, vec_along(start, step, low));
  bounds_include(&box, vec_along(start, step, high));
  box = bounds_grown(box, 1e-7);
  for (int i = 0; i < scene->count; i++) {
    const Obstacle *obstacle = &scene->obstacles[i];
    if (!bounds_overlap(&obstacle->bounds, &box)) continue;
    Trace trace = {start, step, low, high, obstacle->first_owner, hits};
    double enter, leave;
    if (obstacle->mesh)
      mesh_visit(obstacle->mesh, &box, trace_triangle, &trace);
    else if (shape_crossing(&obstacle->shape, start, step, &enter, &leave))
      note_stretch(&trace, enter, leave, obstacle->first_owner);
  }
}

/* Around the bodies, but no farther than the domain where one is endless. */
static Bounds shadow_bounds(const Scene *scene, const int cells[3]) {
  Bounds all = bounds_empty();
  for (int i = 0; i < scene->count; i++) {
    Bounds one = scene->obstacles[i].bounds;
    for (int a = 0; a < 3; a++) {
      if (one.low.at[a] < -1e6) one.low.at[a] = -0.5;
      if (one.high.at[a] > 1e6) one.high.at[a] = cells[a] - 0.5;
    }
    bounds_include(&all, one.low);
    bounds_include(&all, one.high);
  }
  return all;
}

/* Casts a grid of rays, each moved at random within its square so that straight edges are not favoured. */
static double shadow_cells(const Scene *scene, Bounds bounds, Vec along, int dimensions) {
  const Vec up = dimensions == 2 || fabs(along.at[2]) < 0.9 ? vec(0, 0, 1) : vec(0, 1, 0);
  const Vec u = vec_unit(vec_cross(up, along)), v = vec_cross(along, u), extent = vec_sub(bounds.high, bounds.low);
  Vec middle = vec_along(bounds.low, extent, 0.5);
  double width = 0, height = 0;
  for (int a = 0; a < 3; a++) {
    width += fabs(u.at[a]) * extent.at[a];
    height += dimensions == 3 ? fabs(v.at[a]) * extent.at[a] : 0;
  }
  if (dimensions == 2) middle.at[2] = 0;
  const int columns = dimensions == 2 ? 100000 : 600, rows = dimensions == 2 ? 1 : 600;
  int dark = 0;
#pragma omp parallel for schedule(dynamic, 64) reduction(+ : dark)
  for (int ray = 0; ray < columns * rows; ray++) {
    const uint64_t random = mix_bits((uint64_t)ray + 1);
    const int column = ray % columns, row = ray / columns;
    const double across = (column + ldexp((double)(random >> 32), -32)) / columns - 0.5;
    const double down = (row + ldexp((uint32_t)random, -32)) / rows - 0.5;
    Hits hits = no_hits();
    scene_trace(scene, vec_along(vec_along(middle, u, across * width), v, down * height), along, -vec_length(extent),
                vec_length(extent), &hits);
    dark += hits.first <= hits.last;
  }
  return width * (dimensions == 3 ? height : 1) * dark / columns / rows;
}

double scene_frontal_area(const Case *c, const Units *units, const int cells[3], Error *error) {
  Case unrotated = *c;
  g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func(g_free), ignored = lines_create();
  for (guint i = 0; i < c->bodies->len; i++) {
    Body *body = g_memdup2(case_body(c, i), sizeof(Body));
    body->rotate = vec(0, 0, 0);
    g_ptr_array_add(bodies, body);
  }
  unrotated.bodies = bodies;
  Scene *scene = scene_create(&unrotated, units, ignored, error);
  double area = 0;
  if (scene && scene->count) area = shadow_cells(scene, shadow_bounds(scene, cells), c->reference.drag, c->dimensions);
  scene_free(scene);
  if (area == 0)
    node_fail(c->root, "reference.area", error,
              "no body casts a shadow along the drag direction; give the area as a number");
  return area * pow(units->spacing, c->dimensions - 1);
}
