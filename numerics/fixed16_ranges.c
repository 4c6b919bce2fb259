#include "numerics/fixed16_ranges.h"

/* Returns the greatest excess density to expect. It adds up the sound wave of a sudden start, the viscous peak in the
 * corner of a moving wall, the imposed pressures, and the friction along a pipe as wide as the reference length. */
static double density_range(const Numerics *n, const Case *c) {
  const double u = n->peak_speed, nu = (n->tau - 0.5) / 3, width = c->reference.length / n->units.spacing;
  const double range = 2 * u + 6 * nu * u + 1.5 * n->peak_excess;
  if (!case_has_boundary(c, BOUNDARY_VELOCITY)) return range;
  return range + 3 * 32 * nu * n->flow_speed * MAX(n->cells[0], MAX(n->cells[1], n->cells[2])) / (width * width);
}

static void warn_if_coarse(const FixedGrid *grid, const Numerics *n, const Case *c, GPtrArray *warnings) {
  const double u = n->flow_speed, push = hypot(hypot(n->acceleration[0], n->acceleration[1]), n->acceleration[2]);
  const char *lost = NULL;
  if (grid->step[0] > 0.02 * 1.5 * u * u) lost = "one step of the pressure is more than 2% of the dynamic pressure";
  if (grid->step[1] > u / 1000) lost = "the reference velocity is less than 1000 steps of the velocity";
  if (grid->step[2] > n->tau * u * n->units.spacing / c->reference.length / 12)
    lost = "the viscous stress is less than 4 steps";
  if (push > 0 && push < grid->step[1] / 16)
    lost = "the drive adds less than a 16th of a step of the velocity at a time";
  if (lost) add_line(warnings, "16 bits are too few for this case: %s; use precision = \"fp32\"", lost);
}

void fixed_grid_complete(FixedGrid *grid) {
  for (int group = 0; group < 3; group++) {
    const float step = grid->step[group];
    grid->inverse_step[group] = 1 / step;
    grid->range[group] = 32766 * step; /* the dither needs the last code */
    grid->decode_offset[group] = -(8388608.0F + 32768.0F) * step;
  }
}

FixedGrid fixed_grid_choose(const Numerics *n, const Case *c, GPtrArray *warnings) {
  const double u = n->peak_speed, needed[3] = {density_range(n, c), 2.4 * u, 4 * u * u + n->tau * u};
  FixedGrid grid = {0};
  for (int group = 0; group < 3; group++) grid.step[group] = (float)(MIN(0.5, exp2(ceil(log2(needed[group])))) / 32768);
  fixed_grid_complete(&grid);
  warn_if_coarse(&grid, n, c, warnings);
  return grid;
}
