#include "models/second_fluid/parameters.h"

#include "numerics/case_ranges.h"
#include "numerics/parameters.h"
#include "numerics/time_step.h"

/* A pressure p compresses a fluid of density rho by 3 p dt² / (rho dx²). These are the greatest shares. The carried
 * fluid must stay within PURE_MARGIN. */
#define MOST_COMPRESSION 0.03
#define MOST_FILLING_COMPRESSION 0.2
#define FILLING_DENSITY 0.05 /* of the first fluid's; a lighter second fluid is not the carried one */
#define MOST_TENSION 0.01    /* over the mean density; capillary waves are unstable from 1 / (2 pi) on */
#define SMALL_RADIUS 8       /* of a drop, in cells */
#define UPWINDING 1.0        /* at an Atwood number of 1 */
#define LEAST_MOBILITY 0.02

static bool second_is_filling(const Case *c) {
  return case_second_fluid(c)->density < FILLING_DENSITY * c->fluid.density;
}

static double step_for_pressure(const Case *c, double pressure, double density, double compression) {
  return c->domain.spacing * sqrt(compression * density / (3 * pressure));
}

/* Returns the head of a fluid of unit density over the whole domain. Gravity is sampled over a flow-through time. */
static double greatest_head(const Case *c) {
  enum { SAMPLES = 16 };
  double most = 0;
  for (int k = 0; k < SAMPLES; k++) {
    const Vec gravity =
        vec_add(case_gravity_at(c, c->reference.length / c->reference.velocity * k / 4), c->acceleration);
    double head = 0;
    for (int a = 0; a < c->dimensions; a++)
      if (!(c->domain.periodic >> a & 1)) head += fabs(gravity.at[a]) * c->domain.size.at[a];
    most = fmax(most, head);
  }
  return most;
}

/* Returns the pressure that the boundaries impose, or that friction would take along a slit as long as the domain. */
static double driving_pressure(const Case *c) {
  const SecondFluid *second = case_second_fluid(c);
  const CaseRanges ranges = case_ranges(c, c->reference.length / c->reference.velocity);
  const double viscosity =
      MAX(c->fluid.density * c->fluid.kinematic_viscosity, second->density * second->kinematic_viscosity);
  const double length = MAX(c->domain.size.at[0], MAX(c->domain.size.at[1], c->domain.size.at[2]));
  const double friction = 12 * viscosity * case_flow_speed(c) * length / pow(c->reference.length, 2);
  return MAX(ranges.pressure_offset.value, case_has_boundary(c, BOUNDARY_VELOCITY) ? friction : 0);
}

void second_fluid_limit_step(const Case *c, StepLimit *limit) {
  if (!case_has_second_fluid(c)) return;
  const SecondFluid *second = case_second_fluid(c);
  const double dx = c->domain.spacing, heavy = MAX(c->fluid.density, second->density),
               light = MIN(c->fluid.density, second->density);
  const double head = heavy * greatest_head(c), drive = driving_pressure(c);
  const double laplace = (c->dimensions - 1) * second->surface_tension / (SMALL_RADIUS * dx);
  step_limit_lower(limit, dx * dx / (6 * second->kinematic_viscosity),
                   "the second fluid's tau is held to 1, beyond which walls lose accuracy");
  step_limit_lower(limit, sqrt(MOST_TENSION * (heavy + light) / 2 * pow(dx, 3) / second->surface_tension),
                   "the shortest capillary waves are resolved in time");
  const double carried = second_is_filling(c) ? c->fluid.density : second->density;
  step_limit_lower(limit, step_for_pressure(c, head + drive + laplace, carried, MOST_COMPRESSION),
                   "the head, the driving pressure and Laplace's compress the fluid by at most 3%");
  /* Bubbles follow the head around them, but a light first fluid has a pressure of its own. */
  step_limit_lower(
      limit, step_for_pressure(c, laplace + drive + (second_is_filling(c) ? head : 0), light, MOST_FILLING_COMPRESSION),
      "the pressures of the flow compress the lighter fluid by at most 20%");
  if (second_is_filling(c) && case_has_boundary(c, BOUNDARY_VELOCITY) && c->time.ramp == 0)
    step_limit_lower(limit, MOST_COMPRESSION / sqrt(3) * dx / case_flow_speed(c),
                     "without time.ramp, the inlet's first wave compresses the first fluid by at most 3%");
}

bool second_fluid_choose(Case *c, const Numerics *numerics, GPtrArray *reasons G_GNUC_UNUSED, GPtrArray *warnings,
                         Error *error) {
  if (!case_has_second_fluid(c)) return true;
  if (c->moving_bodies->len)
    return node_fail(
        case_moving_body(c, 0)->is.node, "spin", error,
        "this body would move through the cells, and the interface of `second_fluid` meets only walls that stay "
        "in place; remove one of them");
  StepLimit limit = {numerics->units.time_step / 2, NULL};
  second_fluid_limit_step(c, &limit);
  if (limit.reason)
    add_line(warnings, "the time step is %.3g times that at which %s; remove or lower numerics.%s",
             numerics->units.time_step / limit.step, limit.reason,
             node_given(c->root, "numerics.tau") ? "tau" : "lattice_velocity");
  return true;
}

/* A meniscus is as high as the capillary length. If the cells are larger, it would only stir the fluid. */
static double wetting_of(const Case *c) {
  const SecondFluid *second = case_second_fluid(c);
  const double weight = fabs(second->density - c->fluid.density) * vec_length(c->gravity) * pow(c->domain.spacing, 2);
  return second->surface_tension > 0 ? MIN(1, second->surface_tension / weight) : 0;
}

Fluids fluids_on_lattice(const Case *c, const Numerics *numerics) {
  const SecondFluid *second = case_second_fluid(c);
  const Units *units = &numerics->units;
  const double first_density = c->fluid.density / units->density, second_density = second->density / units->density;
  const double viscosity_unit = units->spacing * units_velocity(units), angle = second->contact_angle * G_PI / 180;
  const double first_fluidity = viscosity_unit / (3 * first_density * c->fluid.kinematic_viscosity),
               second_fluidity = viscosity_unit / (3 * second_density * second->kinematic_viscosity);
  return (Fluids){.density = (float)first_density,
                  .density_step = (float)(second_density - first_density),
                  .fluidity = (float)first_fluidity,
                  .fluidity_step = (float)(second_fluidity - first_fluidity),
                  .tension = (float)(second->surface_tension / (3 * units_pressure(units) * units->spacing)),
                  .cotangent = (float)(cos(angle) / MAX(sin(angle), 0.01)),
                  .wetting = (float)wetting_of(c),
                  .upwinding =
                      (float)(UPWINDING * pow((second_density - first_density) / (second_density + first_density), 2)),
                  .mobility = (float)LEAST_MOBILITY,
                  .filling_share = second_is_filling(c),
                  .absorbing_density = vec_length(c->gravity) > 0 ? (float)MIN(first_density, second_density) : 1};
}
