#include "setup/time_step_limit.h"

enum { MOST_FOR_FRICTION = 16 }; /* the greatest factor by which friction may shorten the step */

static bool is_wall(const Surface *surface) { return !surface->boundary || surface->boundary->type == BOUNDARY_WALL; }

/* Laminar friction slows a stream at the rate 48 nu / D^2 in a slit and about 36 nu / D^2 in a duct, where D is the
 * hydraulic diameter. Where that is much more than the frequency of the slowest sound, the pressure only diffuses
 * along the passage, and the flow lags behind its boundaries. Returns the share of the step that avoids this. */
static double share_for_friction(const Setup *setup) {
  const Numerics *n = &setup->numerics;
  const double per_diameter = setup_link_area(setup, is_wall) / (4 * setup_cell_counts(setup).fluid_volume);
  const double friction = (setup->c->dimensions == 2 ? 48 : 36) * (n->tau - 0.5) / 3 * per_diameter * per_diameter;
  const int longest = MAX(n->cells[0], MAX(n->cells[1], n->cells[2]));
  const double wavelength = (case_has_boundary(setup->c, BOUNDARY_VELOCITY) ? 4.0 : 2.0) * longest;
  return 1.6 * (2 * G_PI / sqrt(3) / wavelength) / friction;
}

bool time_step_limit_by_geometry(const Setup *setup) {
  Case *c = setup->c;
  if (time_step_is_fixed(c) || case_measures_permeability(c) || c->found.time_step > 0 || c->found.is_final)
    return false;
  const Numerics *n = &setup->numerics;
  double inflow = 0;
  FOR_EACH_GRID(grid, setup) inflow = MAX(inflow, grid->values.peak_inflow);
  StepLimit share = {1, NULL};
  step_limit_lower(&share, MOST_IMPOSED_SPEED / inflow,
                   "the peak of a flow rate's profile is held to 0.11 cells a step");
  step_limit_lower(&share, setup->step_share.step, setup->step_share.reason);
  if (!case_is_closed(c))
    step_limit_lower(&share, MAX(share_for_friction(setup), 1.0 / MOST_FOR_FRICTION),
                     "the passage is long and narrow, and sound must cross it faster than friction damps it");
  if (share.reason) time_step_limit(c, share.step * n->units.time_step, "%s", share.reason);
  return share.reason != NULL;
}
