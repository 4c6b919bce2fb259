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

/* Returns whether the pores within reach form a box, at least REACH + 1 cells wide. No smooth wall gives such voxels
 * unless it is flat, so a corner among them is a real one. */
static bool lies_in_box(const PoreSpace *space, const int at[3]) {
  int extent[6] = {0};
  for (int face = 0; face < 6; face++)
    for (int next[3] = {at[0], at[1], at[2]}; extent[face] < REACH && pore_space_across(space, next, face) != PORE_WALL;
         extent[face]++)
      next[face / 2] += face % 2 ? 1 : -1;
  for (int face = 0; face < 6; face += 2)
    if (extent[face] + extent[face + 1] < REACH) return false;
  for (int z = -REACH; z <= REACH; z++)
    for (int y = -REACH; y <= REACH; y++)
      for (int x = -REACH; x <= REACH; x++) {
        const bool is_within =
            -x <= extent[0] && x <= extent[1] && -y <= extent[2] && y <= extent[3] && -z <= extent[4] && z <= extent[5];
        if (is_within == (pore_space_at(space, at[0] + x, at[1] + y, at[2] + z) == PORE_WALL)) return false;
      }
  return true;
}

/* A link that a wall cuts stands for the area 6 w |c·n|. In a crack the two walls' normals cancel, and the links are
 * only counted, as in Cauchy and Crofton's formula. The smoothed normal would round off a square corner, whose area is
 * what holds the wetting fluid there, so in a box the faces are counted. */
float wall_area_of(const PoreSpace *space, size_t pore) {
  int at[3];
  pore_space_locate(space, pore, at);
  int faces = 0;
  for (int face = 0; face < 6; face++) faces += pore_space_across(space, at, face) == PORE_WALL;
  if (faces && lies_in_box(space, at)) return (float)faces;
  Vec slope = vec(0, 0, 0);
  double counted = 0, projected = 0;
  for (int i = 0; i < PORE_DIRECTIONS; i++) {
    if (i == PORE_REST || pore_space_neighbour(space, at, i) != PORE_WALL) continue;
    if (counted == 0) slope = solid_slope(space, at);
    const double weight = 6 * stencil_weight(PORE_DIRECTIONS, i);
    counted += weight;
    projected += weight * fabs(vec_dot(slope, vec(stencil_velocity(PORE_DIRECTIONS, i, 0),
                                                  stencil_velocity(PORE_DIRECTIONS, i, 1),
                                                  stencil_velocity(PORE_DIRECTIONS, i, 2))));
  }
  const double length = vec_length(slope);
  return (float)(length > SLOPE_OF_A_PLANE / 3 ? projected / length : counted / LINKS_PER_AREA);
}
