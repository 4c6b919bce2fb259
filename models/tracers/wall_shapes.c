#include "models/tracers/wall_shapes.h"

#include <glib.h>

#define FIT_RADIUS 2.3    /* in cells */
#define LEAST_COSINE 0.75 /* between the normals of a smooth wall; a radius of 3 cells is too sharp */
#define STIFFNESS 1e-3    /* keeps a direction flat if no disc lies along it, as in 2D */

/* Sums of these are exact, so the order of the discs, which depends on the ranks, changes no bit. */
static double rounded(double value) { return rint(value * 0x1p30) * 0x1p-30; }

static Vec vec_of_floats(const float v[3]) { return vec(v[0], v[1], v[2]); }

/* Least squares for: the change of the normal = the curvature tensor times the distance, along two tangents. */
typedef struct {
  Vec tangent[2];
  double spread[2][2], turn[2][2];
} Fit;

/* Returns false if the wall has an edge near the disc, or if another wall is near. */
static bool add_neighbours(Fit *fit, const WallBins *bins, const WallDisc *disc) {
  int low[3], high[3];
  for (int a = 0; a < 3; a++) {
    low[a] = MAX(disc->cell[a] - SHAPE_REACH - bins->origin[a], 0) / bins->width;
    high[a] = MIN((disc->cell[a] + SHAPE_REACH - bins->origin[a]) / bins->width, bins->bins[a] - 1);
  }
  FOR_EACH_DISC(i, bins, low, high) {
    const WallDisc *other = &bins->discs[i];
    const Vec normal = vec_of_floats(other->normal),
              apart = vec_add(vec_sub(vec_of_ints(other->cell), vec_of_ints(disc->cell)),
                              vec_sub(vec_of_floats(other->offset), vec_of_floats(disc->offset)));
    if (vec_dot(apart, apart) > FIT_RADIUS * FIT_RADIUS) continue;
    if (other->slides || vec_dot(normal, vec_of_floats(disc->normal)) < LEAST_COSINE) return false;
    for (int j = 0; j < 2; j++)
      for (int k = 0; k < 2; k++) {
        fit->spread[j][k] += rounded(vec_dot(apart, fit->tangent[j]) * vec_dot(apart, fit->tangent[k]));
        fit->turn[j][k] += rounded(vec_dot(normal, fit->tangent[j]) * vec_dot(apart, fit->tangent[k]));
      }
  }
  return true;
}

static WallShape solve(const Fit *fit) {
  const double xx = fit->spread[0][0] + STIFFNESS, yy = fit->spread[1][1] + STIFFNESS, xy = fit->spread[0][1],
               determinant = xx * yy - xy * xy;
  double s[2][2];
  for (int j = 0; j < 2; j++) {
    s[j][0] = (fit->turn[j][0] * yy - fit->turn[j][1] * xy) / determinant;
    s[j][1] = (fit->turn[j][1] * xx - fit->turn[j][0] * xy) / determinant;
  }
  s[0][1] = s[1][0] = (s[0][1] + s[1][0]) / 2;
  const double mean = (s[0][0] + s[1][1]) / 2, half_difference = hypot(s[0][0] - mean, s[0][1]);
  WallShape shape = {.main_curvature = (float)(mean + copysign(half_difference, mean)),
                     .total_curvature = (float)(2 * mean),
                     .is_smooth = true};
  for (int a = 0; a < 3; a++)
    for (int b = 0; b < 3; b++)
      for (int k = 0; k < 4; k++)
        shape.curvature[a][b] += (float)(fit->tangent[k / 2].at[a] * s[k / 2][k % 2] * fit->tangent[k % 2].at[b]);
  return shape;
}

WallShape wall_shape_at(const WallBins *bins, const WallDisc *disc) {
  const Vec normal = vec_of_floats(disc->normal);
  Fit fit = {{vec_unit(vec_cross(normal, fabs(normal.at[2]) < 0.7 ? vec(0, 0, 1) : vec(1, 0, 0)))}};
  fit.tangent[1] = vec_cross(normal, fit.tangent[0]);
  return add_neighbours(&fit, bins, disc) ? solve(&fit) : (WallShape){0};
}
