#include "geometry/passage/metal.h"

#include "geometry/mesh.h"
#include "geometry/topology/adjacency.h"
#include "geometry/topology/winding.h"

#define METAL_DEPTH 1.5   /* in voxels: a surface rarely touches the voxel this far behind it */
#define METAL_WINDING 0.6 /* more than a flat plate has behind it */
enum { MOUTH_POINTS = 64 };

static bool is_wet(Cube cube, void *flood) { return flood_is_wet(flood, cube); }

static bool is_metal(const Mesh *open, Vec point) { return winding_number(open, point, 3) > METAL_WINDING; }

/* Finds a point of the metal that is wet behind an open edge, or that lies in the mouth of the passage. */
static bool find_wet_metal(const Mesh *open, const Passage *p, Vec *point) {
  Flood flood = p->flood;
  for (const Triangle *t = open->triangles; t < open->triangles + open->count; t++) {
    *point = vec_along(triangle_centre(t), normal_or(t, vec(0, 0, 0)), -METAL_DEPTH);
    if (t->rim && flood_visit(&flood, (Bounds){*point, *point}, is_wet, &flood) && is_metal(open, *point)) return true;
  }
  for (guint i = 0; i < p->mouths->len; i++) {
    const Mouth *mouth = p->mouths->pdata[i];
    Vec points[MOUTH_POINTS];
    mouth_sample(mouth, points, MOUTH_POINTS);
    bool in_metal = false, in_passage = false;
    for (int k = 0; k < MOUTH_POINTS; k++) {
      const Vec below = vec_along(points[k], mouth->normal, -MOUTH_DEPTH);
      in_passage = in_passage || passage_holds(p, below);
      if (in_metal || !is_metal(open, below)) continue;
      in_metal = true;
      *point = below;
    }
    if (in_metal && in_passage) return true;
  }
  return false;
}

static const Triangle *nearest_open_edge(const Mesh *open, Vec point, Vec *middle) {
  Adjacency adj = adjacency_create(open->triangles, open->count);
  const Triangle *nearest = NULL;
  for (uint32_t edge = 0; edge < 3 * adj.count; edge++) {
    const Vec here = vec_scale(vec_add(corner_at(&adj, edge), corner_at(&adj, next_corner(edge))), 0.5);
    if (adj.partner[edge] != NO_EDGE ||
        (nearest && vec_length(vec_sub(here, point)) >= vec_length(vec_sub(*middle, point))))
      continue;
    nearest = &open->triangles[edge / 3];
    *middle = here;
  }
  adjacency_free(&adj);
  return nearest;
}

const Body *metal_find_hole(const Part *part, const Passage *passage, Vec *edge) {
  g_autoptr(GArray) triangles = g_array_new(false, false, sizeof(Triangle));
  for (guint i = 0; i < part->triangles->len; i++) {
    const Triangle *t = &g_array_index(part->triangles, Triangle, i);
    const Body *body = part->bodies->pdata[t->solid];
    if (t->kind == TRIANGLE_OPEN && !body->sheet) g_array_append_vals(triangles, t, 1);
  }
  if (!triangles->len) return NULL;
  Mesh *open = g_memdup2(&(Mesh){.faults.open_shells = 1}, sizeof *open);
  mesh_add(open, (const Triangle *)(void *)triangles->data, triangles->len);
  Vec point;
  const Triangle *beside = find_wet_metal(open, passage, &point) ? nearest_open_edge(open, point, edge) : NULL;
  const Body *body = beside ? part->bodies->pdata[beside->solid] : NULL;
  mesh_free(open);
  return body;
}
