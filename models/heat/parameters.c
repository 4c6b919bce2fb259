#include "models/heat/parameters.h"

#include "case/materials.h"
#include "models/heat/residence/residence.h"
#include "numerics/case_ranges.h"
#include "numerics/time_step.h"
#include "setup/setup.h"

/* Above these cell Péclet numbers the bounded scheme is used, since a front can be too thin for the collision, which
 * then overshoots. The temperature has a higher limit, because the collision gives more accurate layers at walls. */
#define BOUNDED_SPECIES_PECLET 2
#define BOUNDED_HEAT_PECLET 10
#define MOST_BOUNDED_DIFFUSIVITY 0.05 /* in cells² a step */
#define AGE_REACH 10                  /* times across the domain */
#define MOST_ACCURATE_DIFFUSIVITY 0.5
/* These limit a step on a frozen flow, in lattice units. */
#define MOST_STRIDE_SPEED 0.15
#define MOST_STRIDE_DIFFUSIVITY (1.0 / 6)

/* The range of what a case imposes on the temperature or a species. It covers only the first flow-through time, so that
 * it does not change when a run is made longer. */
typedef struct {
  double least, most; /* of the initial and fixed values; +infinity and -infinity if there are none */
  double initial_mean;
  double flux, rate; /* the greatest flux on any surface, and the sum of the sources' rates */
} AdvectedRanges;

static double magnitude(Spread spread) { return spread.count ? MAX(spread.most, -spread.least) : 0; }

/* Widens the ranges by one boundary, body or source. With a NULL `b`, formulas are sampled over the whole domain. */
static void add_exchange_range(AdvectedRanges *ranges, const Case *c, const Exchange *exchange, const Boundary *b,
                               int amount_index) {
  const double flow_through_time = c->reference.length / c->reference.velocity;
  const Expression *value =
      exchange->fixed.of[amount_index].node ? &exchange->fixed.of[amount_index] : &exchange->flux.of[amount_index];
  if (amount_index == 0 && exchange->transfer.node) value = &exchange->ambient;
  if (!value->node) return;
  const Spread spread = formula_spread(c, b, value, flow_through_time);
  if (exchange->flux.of[amount_index].node) {
    ranges->flux = MAX(ranges->flux, magnitude(spread));
    return;
  }
  ranges->least = MIN(ranges->least, spread.least);
  ranges->most = MAX(ranges->most, spread.most);
}

static AdvectedRanges advected_ranges(const Case *c, const Expression *initial, int amount_index) {
  const Spread start = formula_spread(c, NULL, initial, 0);
  AdvectedRanges ranges = {INFINITY, -INFINITY}, sources = ranges;
  if (initial->node && start.count) ranges = (AdvectedRanges){start.least, start.most, spread_mean(start)};
  for (guint i = 0; i < c->boundaries->len; i++)
    add_exchange_range(&ranges, c, boundary_exchange(c, i), case_boundary(c, i), amount_index);
  for (guint i = 0; i < heat_settings(c)->on_bodies->len; i++)
    add_exchange_range(&ranges, c, heat_settings(c)->on_bodies->pdata[i], NULL, amount_index);
  for (guint i = 0; i < heat_settings(c)->sources->len; i++) {
    sources.flux = 0;
    add_exchange_range(&sources, c, &case_source(c, i)->exchange, NULL, amount_index);
    ranges.rate += sources.flux;
  }
  for (guint i = 0; i < c->bodies->len && amount_index == 0; i++) {
    sources.flux = 0;
    add_exchange_range(&sources, c, &(Exchange){.flux.of[0] = body_conductor(c, case_body(c, i))->power}, NULL, 0);
    ranges.rate += sources.flux;
  }
  return ranges;
}

/* Whether the fluid starts at fluid.temperature. It does if that key is given, or if no temperature is fixed. A
 * material does too, unless an inflow has a temperature, the fixed ones differ, or watts are given. */
static bool starts_at_fluid_temperature(const Case *c, const AdvectedRanges *ranges) {
  if (node_given(c->root, "fluid.temperature") || !isfinite(ranges->least)) return true;
  for (guint i = 0; i < c->boundaries->len; i++)
    if (boundary_is_open(case_boundary(c, i)) && boundary_exchange(c, i)->fixed.of[0].node) return false;
  return case_has_material(c) && ranges->least == ranges->most && ranges->flux + ranges->rate == 0;
}

static void choose_ambient(const GPtrArray *exchanges, double start) {
  for (guint i = 0; i < exchanges->len; i++) {
    Exchange *exchange = exchanges->pdata[i];
    if (!exchange->ambient.node) exchange->ambient.value = start;
  }
}

static void choose_temperatures(AdvectedSet *set, Case *c, const AdvectedRanges *ranges, GPtrArray *reasons) {
  HeatSettings *heat = heat_settings(c);
  if (!node_given(c->root, "heat.reference_temperature")) {
    const char *origin;
    if (heat->initial_temperature.node) {
      heat->reference_temperature = ranges->initial_mean;
      origin = "the initial one";
    } else if (starts_at_fluid_temperature(c, ranges)) {
      heat->reference_temperature = c->fluid.temperature;
      origin = "that of `fluid`";
    } else {
      heat->reference_temperature = ranges->least;
      origin = "the lowest fixed one";
    }
    add_line(reasons, "reference temperature: %.6g K, %s", heat->reference_temperature, origin);
    case_note_default(c, "heat.reference_temperature", "%.17e", heat->reference_temperature);
  }
  const double start = heat->initial_temperature.node ? ranges->initial_mean : heat->reference_temperature;
  const double range = MAX(ranges->most, start) - MIN(ranges->least, start);
  set->temperature_difference = heat->temperature_difference > 0 ? heat->temperature_difference : range;
  set->start_temperature = start;
  set->least_temperature = MIN(ranges->least, start);
  choose_ambient(heat->on_boundaries, start);
  choose_ambient(heat->on_bodies, start);
}

/* Nu = plume_factor Ra^(1/3) on a vertical wall at high Ra (Churchill and Chu 1975). */
static void choose_plume(AdvectedSet *set, const Case *c, const Numerics *n) {
  const double prandtl = (n->tau - 0.5) / 3 / set->of[0].diffusivity;
  set->plume_length = c->reference.length / n->units.spacing;
  set->plume_factor = 0.387 * 0.387 / pow(1 + pow(0.492 / prandtl, 9.0 / 16), 16.0 / 27);
}

/* Returns the power of two that scales the quantity's expected range to about ADVECTED_REACH. A source is taken to fill
 * a cube of the reference length for one flow-through time. */
static double choose_gain(const Advected *q, const Case *c, const AdvectedRanges *ranges) {
  const double flow_through_time = c->reference.length / c->reference.velocity;
  const double given =
      (ranges->flux / c->domain.spacing + ranges->rate / pow(c->reference.length, c->dimensions)) * flow_through_time;
  const double reach = MAX(MAX(ranges->most - q->level, q->level - ranges->least), given / q->capacity);
  return reach > 0 ? ldexp(ADVECTED_REACH, CLAMP(-ilogb(reach), -100, 100)) : 1;
}

static void choose_scheme(Advected *q, const Case *c, const Units *units, GPtrArray *reasons, GPtrArray *warnings) {
  const double peclet = case_flow_speed(c) / units_velocity(units) / q->diffusivity;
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
  const double level = heat_settings(c)->reference_temperature,
               lift = fabs(heat_settings(c)->expansion) * vec_length(c->gravity);
  if (heat_settings(c)->expansion != 0 && lift == 0)
    add_line(warnings, "heat.expansion has no effect without `gravity`; add that");
  if (lift == 0 || !isfinite(ranges->least)) return true;
  double height = 0;
  for (int a = 0; a < c->dimensions; a++)
    if (!(c->domain.periodic >> a & 1))
      height += fabs(c->gravity.at[a]) / vec_length(c->gravity) * c->domain.size.at[a];
  const double offset = MAX(0, MAX(ranges->least - level, level - ranges->most));
  const double compression = 3 * lift * offset * height / pow(units_velocity(units), 2);
  const double fall_speed = sqrt(lift * (ranges->most - ranges->least) * c->reference.length) / units_velocity(units);
  if (fall_speed > 0.4 && time_step_is_fixed(c))
    add_line(
        warnings,
        "buoyancy could drive %.3g m/s, which is Mach %.2g on the lattice; shorten the time step, or leave it open",
        fall_speed * units_velocity(units), fall_speed * sqrt(3));
  return compression < 0.5 ||
         node_fail(c->root, "heat.reference_temperature", error,
                   "this is %.4g K from all the case's temperatures, and the lattice cannot hold that much "
                   "buoyancy; give one among them, and all on one scale",
                   offset);
}

/* Returns the kelvins within which a material's properties are about the same. Water's viscosity falls by a third in
 * 15 K. */
static double material_reach(const Case *c) { return c->fluid.material == MATERIAL_WATER ? 15 : 50; }

/* Refuses temperatures that are far from those of the material's properties, which by default are at room temperature.
 */
static bool check_material(const Case *c, const AdvectedRanges *ranges, Error *error) {
  const double reach = material_reach(c), own = c->fluid.temperature;
  if (!node_given(c->root, "fluid.material") || node_given(c->root, "fluid.temperature") ||
      !(ranges->least <= ranges->most) || (ranges->least < own + reach && ranges->most > own - reach))
    return true;
  return node_fail(c->root, "fluid.material", error,
                   "its properties would be those at %.5g K, and the case's temperatures are %.5g to %.5g K; give "
                   "them in kelvins, and set fluid.temperature to the fluid's own",
                   own, ranges->least, ranges->most);
}

/* What counts for a wall's heat flow is the film temperature, halfway between its own and the fluid's. */
void heat_review_material(const Setup *setup, double mean, double least, double most) {
  const Case *c = setup->c;
  if (!case_has_material(c)) return;
  const char *name = node_text(c->root, "fluid.material");
  const MaterialRange known = case_material_range(c);
  const double own = c->fluid.temperature, cold = (mean + least) / 2, hot = (mean + most) / 2,
               film = hot - own > own - cold ? hot : cold;
  if (most > known.hottest + 0.1 || least < known.coldest - 0.1)
    add_line(setup->warnings,
             "the %s reaches %.4g K, but is known only from %g to %g K, and keeps its properties of %.4g K; check the "
             "watts and the temperatures",
             name, most > known.hottest + 0.1 ? most : least, known.coldest, known.hottest, own);
  else if (fabs(film - own) > material_reach(c))
    add_line(setup->warnings,
             "the %s reaches a film temperature of %.4g K, but keeps its properties of %.4g K; set fluid.temperature "
             "nearer to that, or check the watts",
             name, film, own);
}

bool heat_choose(Case *c, const Numerics *n, GPtrArray *reasons, GPtrArray *warnings, Error *error) {
  AdvectedSet *set = &heat_settings(c)->advected;
  const Units *units = &n->units;
  if (n->turbulence == TURBULENCE_SMAGORINSKY && !n->wall_model && case_has_heat(c))
    add_line(warnings, "eddies are modelled and walls are not, which can make a wall's heat flow several times too "
                       "high; set numerics.wall_model = true, or use a smaller domain.spacing");
  const double to_lattice = units->time_step / (units->spacing * units->spacing);
  *set = (AdvectedSet){
      .buoyancy = vec_scale(c->gravity, -heat_settings(c)->expansion * units->time_step / units_velocity(units))};
  for (int amount_index = !case_has_heat(c); amount_index <= (int)heat_settings(c)->species->len; amount_index++) {
    Species *species = amount_index ? heat_settings(c)->species->pdata[amount_index - 1] : NULL;
    AdvectedRanges ranges =
        advected_ranges(c, species ? &species->initial : &heat_settings(c)->initial_temperature, amount_index);
    Advected *q = &set->of[set->count++];
    if (species) {
      *q = (Advected){species->is.name,
                      species->is.name,
                      amount_index,
                      species->initial,
                      species->diffusivity * to_lattice,
                      1 / species->turbulent_schmidt,
                      .capacity = 1,
                      .is_age = species->age,
                      .range = {ranges.least, ranges.most}};
      if (species->residence_time && !residence_choose(c, species, n, reasons, error)) return false;
      if (species->residence_time) ranges.most = 1;
      if (species->age) ranges.most = MAX(ranges.most, AGE_REACH * vec_length(c->domain.size) / c->reference.velocity);
    } else {
      choose_temperatures(set, c, &ranges, reasons);
      *q = (Advected){"temperature",
                      "T",
                      amount_index,
                      heat_settings(c)->initial_temperature,
                      heat_settings(c)->diffusivity * to_lattice,
                      1 / heat_settings(c)->turbulent_prandtl,
                      heat_settings(c)->reference_temperature,
                      .capacity = case_has_heat_capacity(c) ? c->fluid.density * heat_settings(c)->heat_capacity : 1};
      if (!q->initial.node) q->initial.value = q->level;
      if (ranges.least == q->level && ranges.most == q->level && ranges.flux + ranges.rate == 0)
        add_line(warnings, "every temperature of the case is %.6g, so no heat flows; give initial.temperature",
                 q->level);
      if (!check_material(c, &ranges, error) || !check_buoyancy(c, units, &ranges, warnings, error)) return false;
    }
    q->gain = choose_gain(q, c, &ranges);
    choose_scheme(q, c, units, reasons, warnings);
  }
  if (vec_length(set->buoyancy) > 0) choose_plume(set, c, n);
  return true;
}

AdvectedSet advected_of_level(const AdvectedSet *root, int level) {
  AdvectedSet set = *root;
  for (int a = 0; a < 3; a++) set.buoyancy.at[a] = ldexp(set.buoyancy.at[a], -level);
  set.plume_length = ldexp(set.plume_length, level);
  for (int k = 0; k < set.count; k++) set.of[k].diffusivity = ldexp(set.of[k].diffusivity, level);
  return set;
}

/* The eddies, the solids and the radiation are all scaled to the flow's own step. */
double heat_longest_stride(const Setup *setup, double top_speed) {
  const Case *c = setup->c;
  const AdvectedSet *set = &heat_settings(c)->advected;
  if (vec_length(set->buoyancy) > 0) return 0;
  if (setup->grids->features & FEATURES_OF_EDDIES || c->needs.solids_conduct || case_radiates(c)) return 1;
  double longest = MOST_STRIDE_SPEED / top_speed;
  for (const Advected *q = set->of; q < set->of + set->count; q++)
    longest = fmin(longest, (q->is_bounded ? MOST_BOUNDED_DIFFUSIVITY : MOST_STRIDE_DIFFUSIVITY) /
                                ldexp(q->diffusivity, c->finest_level));
  return fmax(longest, 1);
}

void heat_describe(const Setup *setup, GPtrArray *lines) {
  const Case *c = setup->c;
  const Numerics *n = &setup->numerics;
  const AdvectedSet *set = &heat_settings(c)->advected;
  const double nu = c->fluid.kinematic_viscosity;
  for (const Advected *q = set->of; q < set->of + set->count; q++) {
    const double ratio = (n->tau - 0.5) / 3 / q->diffusivity;
    const double lift = fabs(heat_settings(c)->expansion) * vec_length(c->gravity) * set->temperature_difference;
    g_autofree char *rayleigh =
        advected_is_heat(q) && lift > 0
            ? g_strdup_printf(", Ra %.4g", lift * pow(c->reference.length, 3) * ratio / (nu * nu))
            : g_strdup("");
    const char *lattice = c->dimensions == 2 ? "D2Q5" : "D3Q7";
    add_line(lines, "carried");
    add_line(lines, "%s on %s: %s %.4g, Pe %.4g%s", q->name, q->is_bounded ? "finite volumes" : lattice,
             advected_is_heat(q) ? "Pr" : "Sc", ratio, ratio * n->reynolds, rayleigh);
  }
}
