/* The bodies of a case in lattice coordinates, and the surfaces that links belong to. Every rank has the whole
 * scene during the set-up; see partition_meshes. */
#pragma once
#include "geometry/image.h"
#include "geometry/openings.h"

/* A surface is a boundary or a body that links can belong to. Surface 0 is the wall that no boundary names. Boundary i
 * is surface 1 + i. Then come the bodies, with one surface for each solid of an STL. */
typedef struct {
  char *name;               /* BODY.SOLID where a body has several solids */
  const Boundary *boundary; /* NULL unless it is a boundary */
  const Body *body;         /* NULL unless it is part of a body */
  int obstacle;             /* the index of the body's obstacle */
  const Opening *opening;   /* the opening that the boundary's `near` names, or NULL */
} Surface;

/* An obstacle is one body of the case, placed on the lattice. */
typedef struct {
  const Body *body;
  Mesh *mesh;
  Image *image;     /* if both `mesh` and `image` are NULL, the body is a shape */
  GArray *openings; /* Opening, if it holds the fluid */
  Shape shape;
  GArray *shifts;              /* Vec: the offsets of a shape and its periodic copies; the first is zero */
  Vec wrapping;                /* the period in cells along each axis on which it is repeated, or 0 */
  Bounds drawn;                /* the bounds of the body as the case gives it */
  Bounds bounds;               /* the bounds with its copies */
  double rounding;             /* how far reading may have moved a corner of the mesh */
  int first_surface, surfaces; /* the index of its first surface, and their number */
  bool holds_fluid;            /* it is solid outside, not inside */
  bool is_ground;              /* see geometry/ground.h */
  /* Only in a scene's `caps`: the passage that they close, and the lattice that they lie on. */
  const struct Passage *passage;
  Units units;
} Obstacle;

typedef struct {
  Obstacle *obstacles;
  int count;
  GArray *surfaces; /* Surface */
  /* With domain.fluid_at, the caps on the passage's openings, or else NULL. They hold the fluid, and have no body. */
  Obstacle *caps;
} Scene;

/* Returns a new scene for scene_free, or NULL on an error. */
Scene *scene_create(const Case *c, const Units *units, GPtrArray *warnings, Error *error);
/* The same for the next finer level, whose `units` are given. It has no warnings of its own. */
Scene *scene_create_finer(const Scene *coarser, const Case *c, const Units *units, Error *error);
void scene_free(Scene *scene);

static inline const Surface *scene_surface(const Scene *scene, int surface) {
  return &g_array_index(scene->surfaces, Surface, surface);
}

/* Returns the obstacle that a surface belongs to, or NULL for a boundary. */
static inline const Obstacle *scene_obstacle_of(const Scene *scene, int surface) {
  return scene_surface(scene, surface)->body ? &scene->obstacles[scene_surface(scene, surface)->obstacle] : NULL;
}

/* The first and the last place where a segment meets any body. */
typedef struct {
  double first, last; /* values of t; first > last if it meets none */
  int first_surface, last_surface;
} Hits;

static inline Hits no_hits(void) { return (Hits){INFINITY, -INFINITY, 0, 0}; }

/* Updates `hits` with the bodies that start + t * step meets, for t from `low` to `high`. */
void scene_trace(const Scene *scene, Vec start, Vec step, double low, double high, Hits *hits);

/* Returns whether a point is on the solid side of a shape, or within `margin` cells of it. */
bool obstacle_shape_is_solid(const Obstacle *obstacle, Vec point, double margin);

/* Returns whether a point lies in the passage that a scene's caps close. */
bool caps_enclose(const Obstacle *caps, Vec point);

/* Takes a point on a periodic copy to the body as it was drawn. */
static inline Vec obstacle_unwrap(const Obstacle *obstacle, Vec point) {
  for (int a = 0; a < 3; a++) {
    const double period = obstacle->wrapping.at[a],
                 middle = (obstacle->drawn.low.at[a] + obstacle->drawn.high.at[a]) / 2;
    if (period > 0) point.at[a] -= period * rint((point.at[a] - middle) / period);
  }
  return point;
}

/* Updates `hits` with the places where the ray meets one body or its copies. An image gives no hits. */
void obstacle_trace(const Obstacle *obstacle, const Ray *ray, Hits *hits);

/* Returns the height of a body's lowest upper side at a point's x and y, or -infinity if there is none. Buildings that
 * stand in a terrain's file reach down to it, so they do not count. */
double obstacle_ground_level(const Obstacle *obstacle, Vec point);

/* Returns the normal of a body's surface at the point where a link meets it. It points against the link's step, and has
 * any length. It is zero across a hole in a mesh, and on an image. */
Vec scene_normal(const Scene *scene, int surface, Vec point, Vec step);

/* Reads the images' voxels under a block, for voxels_create. If `block` is NULL, it frees them. */
bool scene_load_images(const Scene *scene, const Block *block, Error *error);

/* Returns the bounds of one body, in m. It needs no scene, and reads the body's STL itself. */
Bounds scene_body_bounds(const Body *body, int dimensions, Error *error);

/* Returns the outward unit normal of a boundary that lies on an opening or on one face of the domain. */
static inline Vec surface_normal(const Surface *surface) {
  if (surface->opening) return surface->opening->normal;
  const int face = __builtin_ctz(surface->boundary->faces);
  Vec normal = vec(0, 0, 0);
  normal.at[face / 2] = face % 2 ? 1 : -1;
  return normal;
}
