#include "setup/fill.h"

enum { LINES = 8, BISECTIONS = 16 }; /* LINES along each side of a cell */

static bool is_within(Formula *where, const Units *units, Vec at) {
  return formula_value(where, units_to_point(units, at), 0) != 0;
}

/* Returns the share of the cell's width from `from` along an axis that lies in the region. */
static double share_of_line(Formula *where, const Units *units, Vec from, int axis) {
  Vec at = from;
  const bool starts_within = is_within(where, units, from);
  double low = 0, high = 1;
  at.at[axis] += 1;
  if (is_within(where, units, at) == starts_within) return starts_within;
  for (int k = 0; k < BISECTIONS; k++) {
    at.at[axis] = from.at[axis] + (low + high) / 2;
    *(is_within(where, units, at) == starts_within ? &low : &high) = at.at[axis] - from.at[axis];
  }
  const double crossing = low == 0 ? 0 : high == 1 ? 1 : (low + high) / 2;
  return starts_within ? crossing : 1 - crossing;
}

/* `corners` has a bit for each corner in the region. The lines run along the axis on which most edges leave it. */
static double share_of_cut_cell(Formula *where, const Units *units, Vec lowest, unsigned corners) {
  const int dimensions = units->dimensions, lines = dimensions == 2 ? LINES : LINES * LINES;
  int axis = 0, cut_edges[3] = {0};
  for (int a = 0; a < dimensions; a++) {
    for (int k = 0; k < 1 << dimensions; k++) cut_edges[a] += (int)((corners >> k ^ corners >> (k ^ 1 << a)) & 1);
    if (cut_edges[a] >= cut_edges[axis]) axis = a;
  }
  double sum = 0;
  for (int line = 0; line < lines; line++) {
    Vec from = lowest;
    for (int k = 1, rest = line; k < dimensions; k++, rest /= LINES)
      from.at[(axis + k) % dimensions] += (rest % LINES + 0.5) / LINES;
    sum += share_of_line(where, units, from, axis);
  }
  return sum / lines;
}

/* Returns the lowest corner of a cell. Beyond a periodic face that is the corner of the cell's original. */
static Vec lowest_corner(const Block *block, int dimensions, const int at[3]) {
  Vec corner = vec(0, 0, 0);
  for (int a = 0; a < dimensions; a++)
    corner.at[a] = (block->periodic[a] ? block_global_coordinate(block, a, at[a]) : block->first[a] + at[a]) - 0.5;
  return corner;
}

/* Returns a bit for each corner in the region, on the face of a cell that lies `side` along x from its lowest corner.
 */
static unsigned corners_within(Formula *where, const Units *units, Vec lowest, int side) {
  unsigned corners = 0;
  for (int k = 0; k < 1 << units->dimensions; k += 2)
    corners |= (unsigned)is_within(where, units, vec_add(lowest, vec(side, k >> 1 & 1, k >> 2))) << k;
  return corners;
}

float *fill_of_region(const GridSetup *grid, const Expression *where) {
  const Block *block = &grid->voxels.block;
  const Units *units = &grid->numerics.units;
  const unsigned all_corners = (1U << (1 << units->dimensions)) - 1;
  float *fill = g_new0(float, block->length);
#pragma omp parallel
  {
    g_autoptr(Formula) formula = formula_create(where);
#pragma omp for collapse(2) schedule(dynamic, 16)
    for (int z = -block->halo[2]; z < block->size[2] + block->halo[2]; z++)
      for (int y = -block->halo[1]; y < block->size[1] + block->halo[1]; y++) {
        unsigned ahead = 0;
        for (int x = -block->halo[0]; x < block->size[0] + block->halo[0]; x++) {
          const Vec lowest = lowest_corner(block, units->dimensions, (int[]){x, y, z});
          const unsigned behind = x > 0 && x < block->size[0] ? ahead : corners_within(formula, units, lowest, 0);
          ahead = corners_within(formula, units, lowest, 1);
          const unsigned corners = behind | ahead << 1;
          fill[block_index(block, x, y, z)] = corners == 0 || corners == all_corners
                                                  ? (float)(corners & 1)
                                                  : (float)share_of_cut_cell(formula, units, lowest, corners);
        }
      }
  }
  return fill;
}
