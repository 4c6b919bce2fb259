#include "solver/drainage/wall_area.h"

#include "lattice/stencil.h"

enum { REACH = 2 };
#define SLOPE_OF_A_PLANE 0.375 /* what solid_slope gives beside a flat wall */
#define LINKS_PER_AREA 1.125   /* the sum of 6 w over the links that a unit of area cuts, in the mean of all normals */

/* Returns the gradient of the solid, smoothed by binomial weights. */
static Vec solid_slope(const PoreSpace *space, const int at[3]) {
  static const double weights[] = {1.0 / 16, 4.0 / 16, 6.0 / 16, 4.0 / 16, 1.0 / 16};
  Vec slope = vec(0, 0, 0);
  for (int z = -REACH; z <= REACH; z++)
    for (int y = -REACH; y <= REACH; y++)
      for (int x = -REACH; x <= REACH; x++)
        if (pore_space_at(space, at[0] + x, at[1] + y, at[2] + z) == PORE_WALL)
          slope = vec_along(slope, vec(x, y, z), weights[x + REACH] * weights[y + REACH] * weights[z + REACH]);
  return slope;
}

/* A link that a wall cuts stands for the area 6 w |c·n|. In a crack the two walls' normals cancel, and the links are
 * only counted, as in Cauchy and Crofton's formula. */
float wall_area_of(const PoreSpace *space, size_t pore) {
  int at[3];
  pore_space_locate(space, pore, at);
  Vec slope = vec(0, 0, 0);
  double counted = 0, projected = 0;
  for (int i = 0; i < PORE_DIRECTIONS; i++) {
    if (i == PORE_REST || pore_space_neighbour(space, at, i) != PORE_WALL) continue;
    if (counted == 0) slope = solid_slope(space, at);
    const double weight = 6 * stencil_weight(PORE_DIRECTIONS, i);
    counted += weight;
    projected += weight * fabs(vec_dot(slope, vec(stencil_velocity(PORE_DIRECTIONS, i, 0), stencil_velocity(PORE_DIRECTIONS, i, 1), stencil_velocity(PORE_DIRECTIONS, i, 2))));
  }
  const double length = vec_length(slope);
  return (float)(length > SLOPE_OF_A_PLANE / 3 ? projected / length : counted / LINKS_PER_AREA);
}
