#include "geometry/triangle.h"

Bounds triangle_bounds(const Triangle *triangle) {
  Bounds bounds = bounds_empty();
  for (int c = 0; c < 3; c++) bounds_include(&bounds, triangle->corner[c]);
  return bounds;
}

/* A triple product of the step and an edge's two ends tells on which side of that edge the line passes. The two
 * triangles at an edge therefore agree to the last bit, and no line slips between them. */
bool triangle_crossing(const Triangle *triangle, Vec start, Vec step, double slack, double *t) {
  Vec to[3];
  double side[3], whole = 0;
  for (int c = 0; c < 3; c++) to[c] = vec_sub(triangle->corner[c], start);
  for (int c = 0; c < 3; c++) {
    side[c] = vec_dot(step, vec_cross(to[(c + 1) % 3], to[(c + 2) % 3]));
    whole += side[c];
  }
  if (whole == 0) return false;
  *t = 0;
  for (int c = 0; c < 3; c++) {
    if (side[c] / whole < -slack) return false;
    *t += side[c] / whole * vec_dot(to[c], step);
  }
  *t /= vec_dot(step, step);
  return true;
}

bool triangle_section(const Triangle *triangle, Vec ends[2]) {
  bool crosses = false;
  for (int c = 0; c < 3; c++) {
    const Vec from = triangle->corner[c], to = triangle->corner[(c + 1) % 3];
    if ((from.at[2] > 0) == (to.at[2] > 0)) continue;
    Vec *end = &ends[to.at[2] > 0];
    *end = vec_along(from, vec_sub(to, from), from.at[2] / (from.at[2] - to.at[2]));
    end->at[2] = 0;
    crosses = true;
  }
  return crosses;
}
