#include "setup/time_step_limit.h"

#include "numerics/case_ranges.h"
#include "numerics/rheology.h"
#include "setup/flow_balance.h"

enum { MOST_FOR_FRICTION = 16, MOST_FOR_RHEOLOGY = 64 }; /* the greatest factors by which they may shorten the step */

static bool is_wall(const Surface *surface) { return !surface->boundary || surface->boundary->type == BOUNDARY_WALL; }

static bool is_opening(const Surface *surface) { return surface->boundary && boundary_is_open(surface->boundary); }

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

double driven_wall_stress(const Setup *setup) {
  const Case *c = setup->c;
  const Numerics *n = &setup->numerics;
  const CaseRanges ranges = case_ranges(c, 0);
  const double walls = setup_link_area(setup, is_wall), section = setup_link_area(setup, is_opening) / 2;
  if (ranges.imposed_speed > 0 || case_has_boundary(c, BOUNDARY_VELOCITY) || walls == 0) return 0;
  const double acceleration = hypot(hypot(n->acceleration[0], n->acceleration[1]), n->acceleration[2]);
  const double weight = 3 * units_pressure(&n->units) * acceleration * setup_cell_counts(setup).fluid_volume;
  return (weight + ranges.pressure_offset.value * section) / walls;
}

/* reference.velocity is only a guess at a driven flow, and so is the viscosity that follows from it. Returns the
 * viscosity at the walls, as a multiple of that one. */
static double wall_viscosity_ratio(const Setup *setup) {
  const Case *c = setup->c;
  const double stress = case_has_rheology(c) ? driven_wall_stress(setup) : 0;
  if (stress <= c->fluid.herschel_bulkley.yield_stress) return 1;
  return rheology_viscosity_under(c, stress) / c->fluid.dynamic_viscosity;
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
  const double ratio = wall_viscosity_ratio(setup);
  if (ratio > 1)
    step_limit_lower(&share, MAX(ldexp(0.5, -c->finest_level) / (ratio * (n->tau - 0.5)), 1.0 / MOST_FOR_RHEOLOGY),
                     "tau is held to 1 under the stress that the drive puts on the walls");
  if (!case_is_closed(c) && !case_has_free_surface(c))
    step_limit_lower(&share, MAX(share_for_friction(setup), 1.0 / MOST_FOR_FRICTION),
                     "the passage is long and narrow, and sound must cross it faster than friction damps it");
  if (share.reason) time_step_limit(c, share.step * n->units.time_step, "%s", share.reason);
  return share.reason != NULL;
}

/* Whether the case is a steady flow along a passage of one cross-section, which is periodic or open at both ends. */
static bool is_straight_passage(const Setup *setup) {
  const Case *c = setup->c;
  int ends = 0;
  unsigned faces = 0;
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (b->has_windkessel) return false;
    if (!boundary_is_open(b)) continue;
    ends++;
    faces |= b->faces;
  }
  const bool are_opposite = faces == 3 || faces == 3 << 2 || faces == 3 << 4 || !faces;
  return case_is_plain_passage(c) && (ends == 0 || ends == 2) && are_opposite && !setup->grids->values.pulsates &&
         !c->needs.phase && !(c->needs.gravity && vec_length(c->gravity) > 0);
}

/* Returns the mean speed of that flow in m/s, to a fifth. A pressure gradient G drives U = G D^2 / (C mu), with
 * the hydraulic diameter D, and C = 48 in a slit and at least 28.5 in a duct (Shah and London 1978). */
static double passage_speed(const Setup *setup) {
  const Case *c = setup->c;
  const Units *units = &setup->numerics.units;
  const CaseRanges ranges = case_ranges(c, 0);
  const double volume = setup_cell_counts(setup).fluid_volume, section = setup_link_area(setup, is_opening) / 2;
  const double least = MAX(ranges.imposed_speed / 2.1, vec_length(c->mean_velocity)); /* a duct's peak is 2.1 U */
  if (case_has_boundary(c, BOUNDARY_VELOCITY))
    return MAX(least, balance_throughflow(setup) / section * units_velocity(units));
  const double diameter = 4 * volume / setup_link_area(setup, is_wall) * units->spacing;
  const double acceleration = vec_length(c->acceleration) +
                              ranges.pressure_offset.value * section / (volume * units->spacing * c->fluid.density);
  const double nu = c->fluid.kinematic_viscosity * wall_viscosity_ratio(setup);
  return MAX(least, acceleration * diameter * diameter / ((c->dimensions == 2 ? 48 : 28.5) * nu));
}

/* Below a cell Reynolds number of 10 a high reference velocity costs only time. */
bool time_step_find_mean_speed(const Setup *setup) {
  Case *c = setup->c;
  const double reference = c->reference.velocity;
  if (c->found.mean_speed > 0 || c->found.began_in_format_1 || case_measures_permeability(c) ||
      numerics_cell_reynolds(&setup->numerics) < 10 || !is_straight_passage(setup))
    return false;
  const double speed = passage_speed(setup);
  if (!(speed > 0 && 1.25 * speed < reference &&
        speed * c->reference.length <= LAMINAR_REYNOLDS * c->fluid.kinematic_viscosity))
    return false;
  c->found.mean_speed = speed;
  return true;
}
