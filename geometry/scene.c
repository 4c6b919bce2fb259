#include "geometry/scene.h"

#include "base/lines.h"
#include "base/text.h"
#include "cpu/host_arrays.h"
#include "geometry/ground.h"
#include "geometry/passage/passage.h"
#include "geometry/periodic.h"
#include "geometry/topology/holes.h"

enum { MAX_SOLIDS = 250, MAX_SURFACES = 60000 };

/* Meshes are often drawn on round numbers, so their corners and edges fall exactly on cell centres and links. This
 * shift, in cells, moves them off. It is too small to show in a link's distance. */
static const Vec nudge = {{-1.41421e-6, -2.23607e-6, -3.14159e-6}};

static void add_surface(Scene *scene, char *name, const Boundary *boundary, const Body *body) {
  const Surface surface = {name, boundary, body, scene->count - 1};
  g_array_append_val(scene->surfaces, surface);
}

/* Returns a new name for a solid that can stand in a header or a script. It has only letters, digits, _ and - after the
 * body's name, and differs from the names of the body's other solids. */
static char *solid_name(const Scene *scene, const Body *body, const char *given, guint index) {
  g_autofree char *valid = g_utf8_make_valid(given, MIN((gssize)strlen(given), 64));
  GString *name = g_string_new(body->is.name);
  g_string_append_c(name, '.');
  for (const char *at = valid; *at; at = g_utf8_next_char(at))
    g_string_append_unichar(name, g_unichar_isalnum(g_utf8_get_char(at)) || *at == '-' ? g_utf8_get_char(at) : '_');
  if (!*given) g_string_append_printf(name, "solid%u", index + 1);
  for (guint other = scene->surfaces->len - index; other < scene->surfaces->len; other++)
    if (g_str_equal(scene_surface(scene, (int)other)->name, name->str)) {
      g_string_append_printf(name, "_%u", index + 1);
      other = scene->surfaces->len - index - 1; /* check the longer name from the start */
    }
  return g_string_free(name, false);
}

static double rounding_in_cells(const Stl *stl, const Body *body, const Units *units) {
  return stl->rounding * MAX(body->scale.at[0], body->scale.at[1]) / units->spacing;
}

/* Reads a body's STL into lattice coordinates, and adds `shift`. The caller frees the Stl even after an error. */
static bool read_placed(Stl *stl, const Body *body, const Units *units, Vec shift, Error *error) {
  Error problem = {0};
  if (!stl_read(stl, body->stl, &problem)) return node_fail(body->is.node, "stl", error, "%s", problem.message);
  if (rounding_in_cells(stl, body, units) > 0.5)
    return node_fail(body->is.node, "stl", error,
                     "this lies so far from its origin that its corners are read to less than half a cell; export it "
                     "about a point nearby, or as a text STL or OBJ");
#pragma omp parallel for
  for (guint i = 0; i < stl->corners->len; i++) {
    Vec *corner = &g_array_index(stl->corners, Vec, i);
    *corner = vec_add(body_to_lattice(body, units, *corner), shift);
  }
  return true;
}

static void load_vessel(Obstacle *obstacle, Stl *stl, GPtrArray *warnings, Error *error) {
  const Body *body = obstacle->body;
  MeshFaults given;
  g_autoptr(GArray) fans = openings_close_holes(stl, &given);
  obstacle->mesh = mesh_create(stl);
  obstacle->mesh->faults.miswound_edges = given.miswound_edges; /* the fans may be wound against the file */
  obstacle->mesh->from_file = g_array_index(fans, uint32_t, 0);
  guint closed = 0;
  obstacle->openings = openings_of_mesh(obstacle->mesh, fans, stl->names, &closed);
  if (obstacle->mesh->faults.open_edges)
    node_fail(body->is.node, "stl", error,
              "this has %zu open edges that go round no hole, so it cannot hold the fluid; repair the surface",
              obstacle->mesh->faults.open_edges);
  if (closed)
    add_line(warnings,
             "bodies.%s has %u holes that are smaller than a cell, or past the 250 that may be openings, and they are "
             "closed; if they are meant, use a smaller domain.spacing",
             body->is.name, closed);
}

static void load_ground(Obstacle *obstacle, Stl *stl, const Case *c, const Units *units) {
  if (ground_stretch(stl, obstacle->mesh, c, units)) {
    mesh_free(obstacle->mesh);
    obstacle->mesh = mesh_create(stl);
  }
  const uint32_t from_file = obstacle->mesh->count;
  obstacle->is_ground = ground_close(stl, obstacle->mesh, c, units);
  if (!obstacle->is_ground) return;
  mesh_free(obstacle->mesh);
  obstacle->mesh = mesh_create(stl);
  obstacle->mesh->from_file = from_file;
}

/* Only triangles stop the flood that finds a part's passage, so the winding number alone cannot close a hole there. */
static void close_holes(Obstacle *obstacle, Stl *stl, GPtrArray *warnings) {
  const Mesh given = *obstacle->mesh;
  const guint holes = given.faults.open_edges ? holes_close(stl, obstacle->mesh) : 0;
  if (!holes) return;
  mesh_free(obstacle->mesh);
  obstacle->mesh = mesh_create(stl);
  obstacle->mesh->faults.miswound_edges = given.faults.miswound_edges;
  obstacle->mesh->from_file = given.from_file;
  add_line(warnings,
           "bodies.%s has %u hole%s in its surface, now closed; look at geometry.vtk, and for a wall without thickness "
           "set sheet = true",
           obstacle->body->is.name, holes, holes == 1 ? "" : "s");
}

static void load_mesh(Scene *scene, Obstacle *obstacle, const Case *c, const Units *units, GPtrArray *warnings,
                      Error *error) {
  const Body *body = obstacle->body;
  Stl stl;
  if (read_placed(&stl, body, units, nudge, error)) {
    obstacle->rounding = rounding_in_cells(&stl, body, units);
    if (stl.names->len > MAX_SOLIDS) {
      add_line(warnings,
               "bodies.%s has %u solids, more than the 250 that get results of their own; name them in groups",
               body->is.name, stl.names->len);
      memset(stl.solid_of->data, 0, stl.solid_of->len * sizeof(uint32_t));
    } else if (stl.names->len > 1) {
      for (guint i = 0; i < stl.names->len; i++)
        add_surface(scene, solid_name(scene, body, stl.names->pdata[i], i), NULL, body);
    }
    if (obstacle->holds_fluid && units->dimensions == 3)
      load_vessel(obstacle, &stl, warnings, error);
    else
      obstacle->mesh = mesh_create(&stl);
    if (c->domain.is_in_part && !body->sheet) close_holes(obstacle, &stl, warnings);
    obstacle->drawn = obstacle->mesh->tree[1];
    if (!obstacle->holds_fluid && !body->sheet && !c->domain.is_in_part) load_ground(obstacle, &stl, c, units);
    if (!obstacle->holds_fluid && !obstacle->is_ground) {
      obstacle->wrapping = periodic_wrapping(obstacle->drawn, periodic_lengths(c, units));
      periodic_repeat_mesh(obstacle->mesh, periodic_lengths(c, units));
    }
    obstacle->bounds = obstacle->mesh->tree[1];
    const size_t open_edges = obstacle->mesh->faults.open_edges;
    if (open_edges && !body->sheet && units->dimensions == 3)
      add_line(warnings,
               "bodies.%s has %zu open edges, and what it mostly encloses is taken as solid; look at geometry.vtk, and "
               "for fluid on both sides set sheet = true",
               body->is.name, open_edges);
  }
  stl_free(&stl);
}

/* Reading a mesh and finding its shells takes most of a set-up, so finer levels share the coarser one's. A vessel's
 * holes, the ground and periodic copies depend on the cells, and are found anew. */
static bool share_mesh(Scene *scene, Obstacle *obstacle, const Case *c, const Scene *coarser) {
  const Obstacle *original = coarser ? &coarser->obstacles[scene->count - 1] : NULL;
  if (!original || original->holds_fluid || original->is_ground || c->domain.periodic || c->dimensions == 2 ||
      original->rounding > 0.25)
    return false;
  obstacle->mesh = mesh_scaled(original->mesh, 2, vec_sub(vec(0.5, 0.5, 0.5), nudge));
  obstacle->drawn = obstacle->bounds = mesh_bounds(obstacle->mesh, 1);
  obstacle->rounding = 2 * original->rounding;
  for (int i = 0; i < original->surfaces; i++)
    add_surface(scene, g_strdup(scene_surface(coarser, original->first_surface + i)->name), NULL, obstacle->body);
  return true;
}

static void load_shape(Obstacle *obstacle, const Case *c, const Units *units) {
  obstacle->shape = shape_create(obstacle->body, units);
  obstacle->drawn = obstacle->bounds = obstacle->shape.bounds;
  if (obstacle->holds_fluid)
    obstacle->openings = openings_of_shape(obstacle->body, units);
  else
    obstacle->wrapping = periodic_wrapping_of_shape(&obstacle->shape, periodic_lengths(c, units));
  obstacle->shifts = periodic_shifts(obstacle->drawn, obstacle->wrapping);
  for (guint i = 1; i < obstacle->shifts->len; i++)
    obstacle->bounds =
        bounds_around(obstacle->bounds, bounds_moved(obstacle->drawn, g_array_index(obstacle->shifts, Vec, i)));
}

/* Gives a boundary the opening whose centre is nearest to its point. */
static bool name_opening(Scene *scene, const Obstacle *vessel, int surface, const Units *units, Error *error) {
  const Boundary *b = scene_surface(scene, surface)->boundary;
  const Vec point = units_to_lattice(units, b->near);
  Opening *nearest = NULL;
  double distance = INFINITY;
  for (guint i = 0; vessel->openings && i < vessel->openings->len; i++) {
    Opening *opening = &g_array_index(vessel->openings, Opening, i);
    if (vec_length(vec_sub(opening->centre, point)) >= distance) continue;
    distance = vec_length(vec_sub(opening->centre, point));
    nearest = opening;
  }
  if (!nearest && vessel->passage)
    return node_fail(
        b->is.node, "near", error,
        "the space round domain.fluid_at is closed; move that point into the passage, and remove any lids");
  if (!nearest)
    return node_fail(
        b->is.node, "near", error,
        units->dimensions == 2 && vessel->mesh
            ? "the section of bodies.%s has no openings; in 2D, use a box, or let the faces of the domain cut it"
            : "bodies.%s has no opening; cut its ends open or flat, and check its `scale`",
        vessel->body->is.name);
  const PointText centre = point_text(units_to_point(units, nearest->centre), units->dimensions);
  const char *if_shut =
      vessel->passage ? ". If the part does open there, the way to it is shut or too narrow for the cells" : "";
  if (distance > 2 + 2 * pow(nearest->area, 1.0 / (units->dimensions - 1)))
    return node_fail(b->is.node, "near", error,
                     "the nearest opening is %.3g m away, at %s; give a point by one, in m, after "
                     "`scale` and `translate`%s",
                     distance * units->spacing, centre.text, if_shut);
  const double extent = vec_length(vec_sub(vessel->drawn.high, vessel->drawn.low)) * units->spacing;
  if (nearest->surface)
    return node_fail(b->is.node, "near", error,
                     "the opening at %s belongs to `%s` already; move one of the points. The passage is %.3g m across; "
                     "if its file is in millimetres, give scale = 0.001%s",
                     centre.text, scene_surface(scene, nearest->surface)->name, extent, if_shut);
  nearest->surface = surface;
  g_array_index(scene->surfaces, Surface, surface).opening = nearest;
  return true;
}

static void name_openings(Scene *scene, const Obstacle *vessel, const Case *c, const Units *units, Error *error) {
  for (guint i = 0; i < c->boundaries->len && error_ok(error); i++)
    if (!case_boundary(c, i)->faces) name_opening(scene, vessel, 1 + (int)i, units, error);
}

static const Obstacle *obstacle_of_body(const Scene *scene, const Body *body) {
  for (const Obstacle *o = scene->obstacles; o < scene->obstacles + scene->count; o++)
    if (o->body == body) return o;
  return NULL;
}

static Vec passage_to_lattice(const Obstacle *caps, Vec point) {
  return vec_add(units_to_lattice(&caps->units, passage_to_metres(caps->passage, point)), nudge);
}

/* A cap that no boundary names is a wall of the body that it lies on. */
static void add_cap(Obstacle *caps, const Mouth *mouth, int wall) {
  GArray *rim = g_array_copy(mouth->rim), *cover = g_array_copy(mouth->cover);
  for (Vec *end = (Vec *)(void *)rim->data; end < (Vec *)(void *)rim->data + rim->len; end++)
    *end = passage_to_lattice(caps, *end);
  const Opening opening = opening_within(rim, OPENING_MOUTH);
  g_array_append_val(caps->openings, opening);
  for (Triangle *t = (Triangle *)(void *)cover->data; t < (Triangle *)(void *)cover->data + cover->len; t++) {
    for (int k = 0; k < 3; k++) t->corner[k] = passage_to_lattice(caps, t->corner[k]);
    t->solid = (uint16_t)wall;
    t->opening = (uint8_t)caps->openings->len;
  }
  mesh_add(caps->mesh, (Triangle *)(void *)cover->data, cover->len);
  g_array_unref(cover);
}

static void load_caps(Scene *scene, const Passage *passage, const Units *units) {
  const Bounds bounds = {units_to_lattice(units, passage->bounds.low), units_to_lattice(units, passage->bounds.high)};
  Obstacle *caps = scene->caps = g_new(Obstacle, 1);
  *caps = (Obstacle){.mesh = g_new0(Mesh, 1),
                     .openings = openings_create(),
                     .drawn = bounds,
                     .bounds = bounds_grown(bounds, 2),
                     .holds_fluid = true,
                     .passage = passage,
                     .units = *units};
  mesh_build_tree(caps->mesh);
  for (guint i = 0; i < passage->mouths->len; i++) {
    const Mouth *mouth = passage->mouths->pdata[i];
    add_cap(caps, mouth, obstacle_of_body(scene, mouth->body)->first_surface);
  }
}

bool caps_enclose(const Obstacle *caps, Vec point) {
  const Vec in_metres = units_to_point(&caps->units, vec_sub(point, nudge));
  return passage_holds(caps->passage, passage_from_metres(caps->passage, in_metres));
}

static Scene *create(const Case *c, const Units *units, const Scene *coarser, GPtrArray *warnings, Error *error) {
  Scene *scene = g_new0(Scene, 1);
  scene->obstacles = g_new0(Obstacle, c->bodies->len);
  scene->surfaces = g_array_new(false, false, sizeof(Surface));
  add_surface(scene, g_strdup(""), NULL, NULL);
  for (guint i = 0; i < c->boundaries->len; i++)
    add_surface(scene, g_strdup(case_boundary(c, i)->is.name), case_boundary(c, i), NULL);
  while (scene->count < (int)c->bodies->len && error_ok(error)) {
    const Body *body = case_body(c, (guint)scene->count);
    Obstacle *obstacle = &scene->obstacles[scene->count++];
    *obstacle =
        (Obstacle){.body = body, .first_surface = (int)scene->surfaces->len, .holds_fluid = body == c->container};
    if (body->stl) {
      if (!share_mesh(scene, obstacle, c, coarser)) load_mesh(scene, obstacle, c, units, warnings, error);
    } else if (body->image) {
      obstacle->image = image_open(body, units, warnings, error);
      if (obstacle->image) obstacle->drawn = obstacle->bounds = obstacle->image->place.bounds;
    } else {
      load_shape(obstacle, c, units);
    }
    if (obstacle->holds_fluid) name_openings(scene, obstacle, c, units, error);
    if ((int)scene->surfaces->len == obstacle->first_surface) add_surface(scene, g_strdup(body->is.name), NULL, body);
    obstacle->surfaces = (int)scene->surfaces->len - obstacle->first_surface;
    if (scene->surfaces->len > MAX_SURFACES)
      node_fail(body->is.node, NULL, error, "the bodies have more than 60000 solids; join some");
  }
  /* A scene of zones or of heat sources has no part in it. */
  if (error_ok(error) && c->passage && obstacle_of_body(scene, c->passage->first_body)) {
    load_caps(scene, c->passage, units);
    name_openings(scene, scene->caps, c, units, error);
  }
  if (error_ok(error)) return scene;
  scene_free(scene);
  return NULL;
}

Scene *scene_create(const Case *c, const Units *units, GPtrArray *warnings, Error *error) {
  return create(c, units, NULL, warnings, error);
}

Scene *scene_create_finer(const Scene *coarser, const Case *c, const Units *units, Error *error) {
  g_autoptr(GPtrArray) repeated = lines_create();
  return create(c, units, coarser, repeated, error);
}

static void obstacle_clear(Obstacle *o) {
  mesh_free(o->mesh);
  image_free(o->image);
  if (o->openings) g_array_unref(o->openings);
  if (o->shifts) g_array_unref(o->shifts);
}

void scene_free(Scene *scene) {
  if (!scene) return;
  for (Obstacle *o = scene->obstacles; o < scene->obstacles + scene->count; o++) obstacle_clear(o);
  if (scene->caps) obstacle_clear(scene->caps);
  g_free(scene->caps);
  for (guint i = 0; i < scene->surfaces->len; i++) g_free(scene_surface(scene, (int)i)->name);
  g_array_unref(scene->surfaces);
  g_free(scene->obstacles);
  g_free(scene);
}

bool scene_load_images(const Scene *scene, const Block *block, Error *error) {
  for (Obstacle *o = scene->obstacles; o < scene->obstacles + scene->count; o++) {
    if (o->image && block && !image_load(o->image, block, error)) return false;
    if (o->image && !block) image_unload(o->image);
  }
  return true;
}

Bounds scene_body_bounds(const Body *body, int dimensions, Error *error) {
  const Units units = {.spacing = 1, .dimensions = dimensions};
  Bounds bounds = body->stl ? bounds_empty() : shape_create(body, &units).bounds;
  if (body->stl) {
    Stl stl;
    if (read_placed(&stl, body, &units, vec(0, 0, 0), error))
      bounds = host_bounds((const Vec *)(void *)stl.corners->data, stl.corners->len);
    stl_free(&stl);
  }
  return (Bounds){units_to_point(&units, bounds.low), units_to_point(&units, bounds.high)};
}
