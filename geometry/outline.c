#include "geometry/outline.h"

enum { RAYS = 64 }; /* along each side of the body's bounds */
/* The mean cosine between the stream and the normal, just inside the outline. It is 0.2 on a sphere, and 1 on a disc.
 */
#define MOST_FACING 0.45

/* Returns that cosine where a ray first meets the body, or -1 if it passes by. */
static double facing_at(const Scene *scene, const Obstacle *obstacle, Vec start, Vec along) {
  Hits hits = no_hits();
  obstacle_trace(obstacle, &(Ray){start, along, -INFINITY, INFINITY}, &hits);
  if (hits.first > hits.last) return -1;
  const Vec normal = scene_normal(scene, hits.first_surface, vec_along(start, along, hits.first), along);
  return vec_length(normal) > 0 ? fabs(vec_dot(vec_unit(normal), along)) : 1;
}

/* The outermost rays pass by the body, unless a face of the domain cuts it there. */
bool outline_is_round(const Scene *scene, const Obstacle *obstacle, const int cells[3], int axis, int side) {
  const Vec along = vec_scale(vec(axis == 0, axis == 1, axis == 2), side);
  double facing[RAYS][RAYS], sum = 0;
  for (int ray = 0; ray < RAYS * RAYS; ray++) {
    Vec start = vec(0, 0, 0);
    for (int k = 1; k < 3; k++) {
      const int a = (axis + k) % 3, place = k == 1 ? ray % RAYS : ray / RAYS;
      const double low = MAX(obstacle->drawn.low.at[a], -0.5), high = MIN(obstacle->drawn.high.at[a], cells[a] - 0.5);
      start.at[a] = CLAMP(low + (high - low) * (place - 0.5) / (RAYS - 2), -0.499, cells[a] - 0.501);
    }
    facing[ray / RAYS][ray % RAYS] = facing_at(scene, obstacle, start, along);
  }
  int count = 0;
  for (int v = 1; v < RAYS - 1; v++)
    for (int u = 1; u < RAYS - 1; u++) {
      const double least = MIN(MIN(facing[v - 1][u], facing[v + 1][u]), MIN(facing[v][u - 1], facing[v][u + 1]));
      if (facing[v][u] < 0 || least >= 0) continue;
      sum += facing[v][u];
      count++;
    }
  return sum < MOST_FACING * count;
}
