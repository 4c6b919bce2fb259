#include "models/heat/parameters.h"

#include "numerics/case_ranges.h"
#include "numerics/time_step.h"

/* Above these cell Péclet numbers a front can be too thin for the collision, which then overshoots. A temperature keeps
 * it longer, since its layers at walls come out more accurately. */
#define BOUNDED_SPECIES_PECLET 2
#define BOUNDED_HEAT_PECLET 10
#define MOST_BOUNDED_DIFFUSIVITY 0.05 /* in cells² a step */
#define MOST_ACCURATE_DIFFUSIVITY 0.5

double advected_most_diffusivity(const Case *c) {
  double most = c->heat.diffusivity;
  for (guint i = 0; i < c->species->len; i++) most = MAX(most, case_species(c, i)->diffusivity);
  return most;
}

/* Whether the fluid is at fluid.temperature to begin with. A material is, unless an inflow or two walls say more. */
static bool starts_at_fluid_temperature(const Case *c, const AdvectedRanges *ranges) {
  if (node_given(c->root, "fluid.temperature") || !isfinite(ranges->least)) return true;
  for (guint i = 0; i < c->boundaries->len; i++)
    if (boundary_is_open(case_boundary(c, i)) && case_boundary(c, i)->exchange.fixed.of[0].node) return false;
  return case_has_material(c) && ranges->least == ranges->most && ranges->flux + ranges->rate == 0;
}

static void choose_temperatures(AdvectedSet *set, Case *c, const AdvectedRanges *ranges, GPtrArray *reasons) {
  if (!node_given(c->root, "heat.reference_temperature")) {
    const bool is_fluids = starts_at_fluid_temperature(c, ranges);
    c->heat.reference_temperature = c->initial.temperature.node ? ranges->initial_mean
                                    : is_fluids                 ? c->fluid.temperature
                                                                : ranges->least;
    add_line(reasons, "reference temperature: %.6g K, %s", c->heat.reference_temperature,
             c->initial.temperature.node ? "the initial one"
             : is_fluids                 ? "that of `fluid`"
                                         : "the lowest fixed one");
    case_note_default(c, "heat.reference_temperature", "%.17e", c->heat.reference_temperature);
  }
  const double start = c->initial.temperature.node ? ranges->initial_mean : c->heat.reference_temperature;
  const double range = MAX(ranges->most, start) - MIN(ranges->least, start);
  set->temperature_difference = c->reference.temperature_difference > 0 ? c->reference.temperature_difference : range;
  set->start_temperature = start;
}

/* The amount of a source is taken as spread over the reference length's cube for a crossing. */
static double choose_gain(const Advected *q, const Case *c, const AdvectedRanges *ranges) {
  const double flow_through_time = c->reference.length / c->reference.velocity;
  const double given =
      (ranges->flux / c->domain.spacing + ranges->rate / pow(c->reference.length, c->dimensions)) * flow_through_time;
  const double reach = MAX(MAX(ranges->most - q->level, q->level - ranges->least), given / q->capacity);
  return reach > 0 ? ldexp(ADVECTED_REACH, CLAMP(-ilogb(reach), -100, 100)) : 1;
}

static void choose_scheme(Advected *q, const Case *c, const Units *units, GPtrArray *reasons, GPtrArray *warnings) {
  const double peclet = c->reference.velocity / units_velocity(units) / q->diffusivity;
  q->is_bounded = peclet > (advected_is_heat(q) ? BOUNDED_HEAT_PECLET : BOUNDED_SPECIES_PECLET) &&
                  ldexp(q->diffusivity, c->finest_level) <= MOST_BOUNDED_DIFFUSIVITY;
  add_line(reasons, "%s: the cell Péclet number is %.3g, so it is carried by %s", q->name, peclet,
           q->is_bounded ? "bounded finite volumes" : "a lattice");
  if (ldexp(q->diffusivity, c->finest_level) > MOST_ACCURATE_DIFFUSIVITY)
    add_line(
        warnings,
        "the diffusivity of %s is %.3g cells² a step, at which its changes lag; lower numerics.tau or lattice_velocity",
        q->name, ldexp(q->diffusivity, c->finest_level));
}

static bool check_buoyancy(const Case *c, const Units *units, const AdvectedRanges *ranges, GPtrArray *warnings,
                           Error *error) {
  const double level = c->heat.reference_temperature, lift = fabs(c->heat.expansion) * vec_length(c->gravity);
  if (c->heat.expansion != 0 && lift == 0)
    add_line(warnings, "heat.expansion has no effect without `gravity`; add that");
  if (lift == 0 || !isfinite(ranges->least)) return true;
  double height = 0;
  for (int a = 0; a < c->dimensions; a++)
    if (!(c->domain.periodic >> a & 1))
      height += fabs(c->gravity.at[a]) / vec_length(c->gravity) * c->domain.size.at[a];
  const double offset = MAX(0, MAX(ranges->least - level, level - ranges->most));
  const double squeeze = 3 * lift * offset * height / pow(units_velocity(units), 2);
  const double fall = sqrt(lift * (ranges->most - ranges->least) * c->reference.length) / units_velocity(units);
  if (fall > 0.4 && time_step_is_fixed(c))
    add_line(
        warnings,
        "buoyancy could drive %.3g m/s, which is Mach %.2g on the lattice; shorten the time step, or leave it open",
        fall * units_velocity(units), fall * sqrt(3));
  return squeeze < 0.5 ||
         node_fail(c->root, "heat.reference_temperature", error,
                   "this is %.4g K from all the case's temperatures, and the lattice cannot hold that much "
                   "buoyancy; give one among them, and all on one scale",
                   offset);
}

static void check_gravity(const Case *c, GPtrArray *warnings) {
  bool acts = c->heat.expansion != 0 || c->particles->len;
  for (guint i = 0; i < c->tracers->len; i++) acts |= case_tracers(c, i)->diameter > 0;
  if (!acts && vec_length(c->gravity) > 0)
    add_line(warnings, "`gravity` acts only through heat.expansion and on particles, so here it does nothing; to push "
                       "the fluid, use drive.acceleration");
}

/* The properties are by default those at room temperature, and water's viscosity falls by a third in 15 K. */
static bool check_material(const Case *c, const AdvectedRanges *ranges, Error *error) {
  const double reach = c->fluid.material == MATERIAL_WATER ? 15 : 50, own = c->fluid.temperature;
  if (!node_given(c->root, "fluid.material") || node_given(c->root, "fluid.temperature") ||
      !(ranges->least <= ranges->most) || (ranges->least < own + reach && ranges->most > own - reach))
    return true;
  return node_fail(c->root, "fluid.material", error,
                   "its properties would be those at %.5g K, and the case's temperatures are %.5g to %.5g K; give "
                   "them in kelvins, and set fluid.temperature to the fluid's own",
                   own, ranges->least, ranges->most);
}

bool advected_choose(AdvectedSet *set, Case *c, const Units *units, GPtrArray *reasons, GPtrArray *warnings,
                     Error *error) {
  const double to_lattice = units->time_step / (units->spacing * units->spacing);
  *set =
      (AdvectedSet){.buoyancy = vec_scale(c->gravity, -c->heat.expansion * units->time_step / units_velocity(units))};
  for (int amount_index = !case_has_heat(c); amount_index <= (int)c->species->len; amount_index++) {
    const Species *species = amount_index ? case_species(c, (guint)amount_index - 1) : NULL;
    const AdvectedRanges ranges =
        advected_ranges(c, species ? &species->initial : &c->initial.temperature, amount_index);
    Advected *q = &set->of[set->count++];
    if (species) {
      *q = (Advected){species->is.name,
                      species->is.name,
                      amount_index,
                      species->initial,
                      species->diffusivity * to_lattice,
                      1 / species->turbulent_schmidt,
                      .capacity = 1};
    } else {
      choose_temperatures(set, c, &ranges, reasons);
      *q = (Advected){"temperature",
                      "T",
                      amount_index,
                      c->initial.temperature,
                      c->heat.diffusivity * to_lattice,
                      1 / c->heat.turbulent_prandtl,
                      c->heat.reference_temperature,
                      .capacity = case_has_heat_capacity(c) ? c->fluid.density * c->heat.heat_capacity : 1};
      if (!q->initial.node) q->initial.value = q->level;
      if (ranges.least == q->level && ranges.most == q->level && ranges.flux + ranges.rate == 0)
        add_line(warnings, "every temperature of the case is %.6g, so no heat flows; give initial.temperature",
                 q->level);
      if (!check_material(c, &ranges, error) || !check_buoyancy(c, units, &ranges, warnings, error)) return false;
    }
    q->gain = choose_gain(q, c, &ranges);
    choose_scheme(q, c, units, reasons, warnings);
  }
  check_gravity(c, warnings);
  return true;
}
