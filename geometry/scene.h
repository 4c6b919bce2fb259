/* The bodies of a case in lattice coordinates, and the owners of all links. Every rank has the whole scene. */
#pragma once
#include "geometry/image.h"
#include "geometry/openings.h"

/* Whatever a link can belong to. Owner 0 is the wall that no boundary names; boundary i is owner 1 + i; then come the
 * bodies, one owner for each solid of an STL. */
typedef struct {
  char *name; /* BODY.SOLID where a body has several */
  const Boundary *boundary;
  const Body *body;
  int obstacle;           /* that body's */
  const Opening *opening; /* that the boundary is near, or NULL */
} Surface;

typedef struct {
  const Body *body;
  Mesh *mesh;
  Image *image;     /* with neither, it is a shape */
  GArray *openings; /* Opening, if it holds the fluid */
  Shape shape;
  GArray *shifts; /* Vec: of a shape and its periodic copies, starting with none */
  Vec wrapping;   /* the periods by which it is repeated, or 0 */
  Bounds drawn;   /* as the case gives it */
  Bounds bounds;  /* with its copies */
  int first_surface, surfaces;
  bool holds_fluid; /* it is solid outside, not inside */
  bool is_ground;
} Obstacle;

typedef struct {
  Obstacle *obstacles;
  int count;
  GArray *surfaces; /* Owner */
} Scene;

/* NULL on an error. */
Scene *scene_create(const Case *c, const Units *units, GPtrArray *warnings, Error *error);
void scene_free(Scene *scene);

static inline const Surface *scene_surface(const Scene *scene, int surface) {
  return &g_array_index(scene->surfaces, Surface, surface);
}

/* NULL for a boundary. */
static inline const Obstacle *scene_obstacle_of(const Scene *scene, int surface) {
  return scene_surface(scene, surface)->body ? &scene->obstacles[scene_surface(scene, surface)->obstacle] : NULL;
}

/* The first and the last place where a segment meets any body. */
typedef struct {
  double first, last; /* first > last if it meets none */
  int first_surface, last_surface;
} Hits;

static inline Hits no_hits(void) { return (Hits){INFINITY, -INFINITY, 0, 0}; }

/* Adds the hits on start + t * step, for t from `low` to `high`. */
void scene_trace(const Scene *scene, Vec start, Vec step, double low, double high, Hits *hits);

/* Whether a point is on the solid side of a shape, or within `margin` cells of it. */
bool obstacle_shape_is_solid(const Obstacle *obstacle, Vec point, double margin);

/* Takes a point on a periodic copy to the body as it was drawn. */
static inline Vec obstacle_unwrap(const Obstacle *obstacle, Vec point) {
  for (int a = 0; a < 3; a++) {
    const double period = obstacle->wrapping.at[a],
                 middle = (obstacle->drawn.low.at[a] + obstacle->drawn.high.at[a]) / 2;
    if (period > 0) point.at[a] -= period * rint((point.at[a] - middle) / period);
  }
  return point;
}

void obstacle_trace(const Obstacle *obstacle, const Ray *ray, Hits *hits);

/* A normal of a body's surface at the point where a link meets it, against the link's step and of any length. Zero
 * across a hole. */
Vec scene_normal(const Scene *scene, int surface, Vec point, Vec step);

/* Reads the images under a block, for voxels_create; without a block, lets go of them. */
bool scene_load_images(const Scene *scene, const Block *block, Error *error);

/* The bounds of one body, in m. */
Bounds scene_body_bounds(const Body *body, int dimensions, Error *error);

/* Outwards, of a boundary on an opening or on one face. */
static inline Vec surface_normal(const Surface *surface) {
  if (surface->opening) return surface->opening->normal;
  const int face = __builtin_ctz(surface->boundary->faces);
  Vec normal = vec(0, 0, 0);
  normal.at[face / 2] = face % 2 ? 1 : -1;
  return normal;
}
