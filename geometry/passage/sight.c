#include "geometry/passage/sight.h"

enum { SKY_RAYS = 64 };
#define GOLDEN_ANGLE 2.399963229728653

double sight_distance(const Mesh *mesh, Vec start, Vec step, double most) {
  return mesh_first_hit(mesh, (Ray){start, step, 0, most}).t;
}

/* A spiral covers the sphere evenly. With the normal added, its directions follow Lambert's cosine law. */
double sight_of_sky(const Mesh *mesh, Vec point, Vec normal) {
  int free_rays = 0;
  for (int i = 0; i < SKY_RAYS; i++) {
    const double z = (2 * i + 1.0) / SKY_RAYS - 1, radius = sqrt(1 - z * z), angle = GOLDEN_ANGLE * i;
    const Vec direction = vec_add(normal, vec(radius * cos(angle), radius * sin(angle), z));
    free_rays += isinf(sight_distance(mesh, point, direction, INFINITY));
  }
  return (double)free_rays / SKY_RAYS;
}
