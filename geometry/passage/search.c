#include "geometry/passage/search.h"

#include "base/text.h"
#include "geometry/mesh.h"
#include "geometry/openings.h"
#include "geometry/passage/ends.h"
#include "geometry/passage/metal.h"
#include "geometry/passage/sight.h"

#define OPEN_AIR 0.2 /* a point that sees this share of the sky is out of the part */
enum { VOXELS_IN_CELL = 2, MOUTH_POINTS = 32 };

static Passage *close_part(const Part *part, Vec start) {
  Passage *p = g_new(Passage, 1);
  *p = (Passage){start, part->voxel, g_new0(Mesh, 1), .first_body = part->bodies->pdata[0]};
  mesh_add(p->walls, (const Triangle *)(void *)part->triangles->data, part->triangles->len);
  p->mouths = ends_find(part, p->walls);
  g_autoptr(GArray) covers = g_array_new(false, false, sizeof(Triangle));
  for (guint i = 0; i < p->mouths->len; i++) {
    const Mouth *mouth = p->mouths->pdata[i];
    g_array_append_vals(covers, mouth->cover->data, mouth->cover->len);
  }
  if (covers->len) mesh_add(p->walls, (const Triangle *)(void *)covers->data, covers->len);
  p->flood = flood_create(p->walls);
  return p;
}

static bool is_in_open_air(const Passage *p, Vec point) {
  return sight_of_sky(p->walls, point, vec(0, 0, 0)) > OPEN_AIR;
}

/* Returns a place in m, with no more digits than the voxels resolve. */
static PointText place_text(const Passage *p, Vec point) {
  Vec place = passage_to_metres(p, point);
  const double unit = pow(10, floor(log10(p->voxel)));
  for (int a = 0; a < 3; a++) place.at[a] = unit * round(place.at[a] / unit);
  return point_text(place, 3);
}

/* The leak is where the way out first comes into the open air. */
static bool refuse_leak(const Case *c, const Passage *p, const GArray *way, Error *error) {
  guint step = 0;
  while (step + 1 < way->len && !is_in_open_air(p, g_array_index(way, Vec, step))) step++;
  return node_fail(c->root, "domain.fluid_at", error,
                   "the fluid leaks out of the part near %s m; close the gap there with a body, such as "
                   "a gasket or a plug. If that is an opening, cut its end flat",
                   place_text(p, g_array_index(way, Vec, step)).text);
}

static bool check_metal_is_dry(const Part *part, const Passage *p, Error *error) {
  Vec edge;
  const Body *body = metal_find_hole(part, p, &edge);
  return !body ||
         node_fail(body->is.node, "stl", error,
                   "the fluid gets into the metal through a hole in this surface, which has an open edge near %s m; "
                   "repair the surface, or for a wall without thickness set sheet = true",
                   place_text(p, edge).text);
}

static bool fill(const Case *c, const Part *part, Passage *p, Error *error) {
  Cube start;
  if (is_in_open_air(p, vec(0, 0, 0)))
    return node_fail(
        c->root, "domain.fluid_at", error,
        "this lies in the open air outside the part, or beside a large gap in it; give a point well within "
        "the passage, in m");
  if (!passage_leaf_at(p, vec(0, 0, 0), &start))
    return node_fail(c->root, "domain.fluid_at", error,
                     "this lies in a gap narrower than %.2g m; move it to where the passage is wide, or use smaller "
                     "cells",
                     OPEN_GAP * p->voxel);
  g_autoptr(GArray) way = flood_from(&p->flood, start);
  return check_metal_is_dry(part, p, error) && (!way || refuse_leak(c, p, way, error));
}

/* A hole smaller than a cell's face stays closed. */
static bool is_opening(const Passage *p, const Mouth *mouth) {
  if (opening_within(mouth->rim, OPENING_MOUTH).area < VOXELS_IN_CELL * VOXELS_IN_CELL) return false;
  Vec points[MOUTH_POINTS];
  mouth_sample(mouth, points, MOUTH_POINTS);
  for (int i = 0; i < MOUTH_POINTS; i++)
    if (passage_holds(p, vec_along(points[i], mouth->normal, -MOUTH_DEPTH))) return true;
  return false;
}

typedef struct {
  const Passage *passage;
  Bounds wet, walls; /* of the wet leaves; of the walls that they face */
  double volume;
  Vec direction;
} Extent;

static bool stop(G_GNUC_UNUSED Cube cube, G_GNUC_UNUSED void *context) { return true; }

/* About half of a touched voxel beside a wet one is fluid too. */
static bool add_leaf(Cube cube, void *context) {
  Extent *extent = context;
  const Flood *flood = &extent->passage->flood;
  if (!flood_is_wet(flood, cube)) return false;
  extent->wet = bounds_around(extent->wet, cube_bounds(cube));
  extent->volume += pow(cube.size, 3);
  for (int face = 0; face < 6; face++) {
    Vec beyond = cube_centre(cube);
    beyond.at[face / 2] += (face % 2 ? 0.5 : -0.5) * (cube.size + 1);
    if (!flood_visit(flood, (Bounds){beyond, beyond}, stop, NULL)) extent->volume += 0.5 * cube.size * cube.size;
  }
  return false;
}

static bool add_wall(Cube cube, void *context) {
  Extent *extent = context;
  if (!flood_is_wet(&extent->passage->flood, cube)) return false;
  const double distance =
      sight_distance(extent->passage->walls, cube_centre(cube), extent->direction, cube.size + OPEN_GAP);
  if (isfinite(distance)) bounds_include(&extent->walls, vec_along(cube_centre(cube), extent->direction, distance));
  return false;
}

/* The flood stops short of the walls, so rays from its outermost leaves find them. */
static void measure(Passage *p) {
  Extent extent = {p, bounds_empty(), bounds_empty()};
  flood_visit(&p->flood, p->flood.walls, add_leaf, &extent);
  for (int face = 0; face < 6; face++) {
    const int a = face / 2, side = face % 2 ? 1 : -1;
    Bounds layer = extent.wet;
    layer.low.at[a] = layer.high.at[a] = (side > 0 ? extent.wet.high : extent.wet.low).at[a] - 0.5 * side;
    extent.direction = vec_scale(vec(a == 0, a == 1, a == 2), side);
    flood_visit(&p->flood, layer, add_wall, &extent);
  }
  for (guint i = 0; i < p->mouths->len; i++) {
    const GArray *rim = ((const Mouth *)p->mouths->pdata[i])->rim;
    for (guint k = 0; k < rim->len; k++) bounds_include(&extent.walls, g_array_index(rim, Vec, k));
  }
  const Bounds all = bounds_around(extent.wet, extent.walls);
  p->bounds = (Bounds){passage_to_metres(p, all.low), passage_to_metres(p, all.high)};
  p->volume = extent.volume * pow(p->voxel, 3);
}

bool passage_find(Case *c, Error *error) {
  if (c->passage) return true;
  /* A budget's first spacing is that of a coarse survey, which must not miss the gaps that it would refine. */
  const double cell = ldexp(c->domain.spacing, -c->finest_level - node_given(c->root, "domain.cells"));
  g_auto(Part) part;
  if (!part_load(&part, c, cell / VOXELS_IN_CELL, error)) return false;
  Passage *p = c->passage = close_part(&part, c->domain.fluid_at);
  c->free_passage = passage_free;
  if (!fill(c, &part, p, error)) return false;
  for (guint i = p->mouths->len; i-- > 0;)
    if (!is_opening(p, p->mouths->pdata[i])) g_ptr_array_remove_index(p->mouths, i);
  measure(p);
  return p->mouths->len <= MAX_OPENINGS ||
         node_fail(c->root, "domain.fluid_at", error,
                   "the passage has %u openings, and the limit is 250; add a chamber that they lead into",
                   p->mouths->len);
}
