#include "models/heat/results.h"

#include "models/heat/moving_walls.h"
#include "models/heat/parameters.h"
#include "models/heat/radiation/radiosity.h"
#include "models/heat/residence/residence.h"
#include "models/heat/solids/coupling.h"

/* The sums over one surface, in SI units. Those of several surfaces may be added. */
typedef struct {
  double inflow, conducted; /* into the fluid per second; `inflow` also counts what the flow carries */
  double area;
  double value, weight; /* value / weight is the surface's mean, less Advected.level */
} SideSums;

/* Returns the mass-weighted mean over the fluid in SI units, or NaN if the quantity has diverged. Collective. */
static double fluid_mean(Solver *solver, int quantity) {
  double amount = 0, mass = setup_cell_counts(solver->setup).fluid_volume;
  FOR_EACH_LATTICE(lattice, solver) {
    AdvectionArguments a = advection_arguments(lattice);
    Totals totals = {0};
    a.quantity = quantity;
    advection_of(lattice)->kernels->sum_content(lattice->device->main, a.view.flow.block.length, &a);
    advection_take_totals(lattice, &totals, 1);
    const double share = numerics_cell_share(&lattice->grid->numerics);
    amount += totals_integer(&totals, CONTENT_BROKEN_CELLS) ? NAN : share * totals_wide(&totals, CONTENT_AMOUNT);
    mass += share * totals_value(&totals, CONTENT_CARRIER);
  }
  const Advected *q = &heat_settings(solver->setup->c)->advected.of[quantity];
  return q->level + amount / (mass * q->gain);
}

/* Fills one SideSums for each surface. Collective. */
static void sum_sides(Solver *solver, int quantity, SideSums *sums) {
  const guint surfaces = solver->setup->scene->surfaces->len;
  g_autofree Totals *totals = g_new0(Totals, surfaces);
  memset(sums, 0, surfaces * sizeof *sums);
  FOR_EACH_LATTICE(lattice, solver) {
    const uint32_t *first = heat_plan_of(lattice->grid)->surface_start;
    AdvectionArguments a = advection_arguments(lattice);
    a.quantity = quantity;
    for (guint surface = 1; surface < surfaces; surface++) {
      const Boundary *boundary = scene_surface(lattice->grid->scene, (int)surface)->boundary;
      a.by_flow = boundary && boundary_is_open(boundary);
      a.list = advection_of(lattice)->sides_by_surface + first[surface];
      a.totals = advection_of(lattice)->totals + surface;
      advection_of(lattice)->kernels->sum_sides(lattice->device->main, first[surface + 1] - first[surface], &a);
    }
    advection_take_totals(lattice, totals, surfaces);
    const Units *units = &lattice->grid->numerics.units;
    const Advected *q = &heat_plan_of(lattice->grid)->advected.of[quantity];
    const double area = units_volume(units) / units->spacing,
                 rate = q->capacity * area * units_velocity(units) / (q->gain * (double)solver_stride(solver));
    for (guint surface = 1; surface < surfaces; surface++) {
      sums[surface].inflow += rate * totals_wide(&totals[surface], SIDES_INFLOW);
      sums[surface].conducted += rate * totals_wide(&totals[surface], SIDES_CONDUCTED);
      sums[surface].area += area * totals_value(&totals[surface], SIDES_AREA);
      sums[surface].value += area * totals_wide(&totals[surface], SIDES_VALUE) / q->gain;
      sums[surface].weight += area * totals_value(&totals[surface], SIDES_WEIGHT);
    }
  }
}

static void put_named(ResultWriter *writer, const char *name, const char *suffix, const char *unit, double value) {
  char what[96];
  g_snprintf(what, sizeof what, "%s%s", name, suffix);
  result_put(writer, what, unit, SOURCE_STATE, value);
}

static bool surface_passes_heat(const Case *c, const Surface *surface) {
  return (surface->body || !boundary_is_open(surface->boundary)) && exchange_passes_heat(surface_exchange(c, surface));
}

static bool any_wall_passes_heat(const Setup *setup) {
  const Case *c = setup->c;
  bool passes = c->needs.solids_conduct;
  for (int i = 1; i < (int)setup->scene->surfaces->len; i++)
    passes |= surface_passes_heat(c, scene_surface(setup->scene, i));
  for (guint i = 0; i < c->moving_bodies->len; i++)
    passes |= exchange_passes_heat(body_exchange(c, case_moving_body(c, i)));
  return passes;
}

/* The line of progress shows the Nusselt number only of a wall that is heated or cooled. */
static void put_exchange(ResultWriter *writer, const Advected *q, SurfaceGroup group, const SideSums *sums,
                         bool passes_heat) {
  const Setup *setup = writer->results->solver->setup;
  const Case *c = setup->c;
  SideSums all = {0};
  for (const SideSums *one = sums + group.first; one < sums + group.first + group.count; one++)
    all = (SideSums){all.inflow + one->inflow, all.conducted + one->conducted, all.area + one->area,
                     all.value + one->value, all.weight + one->weight};
  writer->prefix = group.name;
  const Surface *surface = scene_surface(setup->scene, group.first);
  double mean = q->level + (all.weight > 0 ? all.value / all.weight : 0);
  if (advected_is_heat(q) && group.first > 0 && all.weight == 0 && result_writer_measures(writer))
    mean = conduction_contact_temperature(writer->results->solver, surface);
  const Body *body = surface->body;
  const bool conducts =
      advected_is_heat(q) && body && g_str_equal(body->is.name, group.name) && conduction_put(writer, body);
  put_named(writer, conducts ? "surface_T" : q->column, "", advected_unit(q), mean);
  if (q->is_age) return;
  if (!advected_is_heat(q))
    return put_named(writer, q->name, "_flow", c->dimensions == 2 ? "amount/(m s)" : "amount/s", all.inflow);
  const AdvectedSet *set = &heat_settings(c)->advected;
  const double difference =
      set->temperature_difference > 0 ? set->temperature_difference : fabs(mean - set->start_temperature);
  const double conducting = all.area * q->capacity * heat_settings(c)->diffusivity * difference / c->reference.length;
  if (case_has_heat_capacity(c)) put_named(writer, "heat_flow", "", c->dimensions == 2 ? "W/m" : "W", all.inflow);
  if (case_radiates(c) && group.first > 0)
    put_named(writer, "radiated_heat", "", c->dimensions == 2 ? "W/m" : "W",
              radiation_power(writer->results->solver, group.first, group.count));
  writer->is_headline = !c->needs.solids_conduct && passes_heat;
  put_named(writer, "nusselt", "", "", conducting > 0 ? all.conducted / conducting : 0);
  writer->is_headline = false;
}

static void put_moving_walls(ResultWriter *writer, Lattice *lattice, int quantity) {
  const Units *units = &lattice->grid->numerics.units;
  const Advected *q = &heat_plan_of(lattice->grid)->advected.of[quantity];
  const double area = units_volume(units) / units->spacing, rate = q->capacity * area * units_velocity(units);
  FOR_EACH_MOVING_WALL(wall, lattice) {
    const WallAccount w =
        result_writer_measures(writer) ? *moving_walls_account(lattice, wall, quantity) : (WallAccount){0};
    const double inflow = rate * (w.conducted + w.carried[1]);
    put_exchange(writer, q, (SurfaceGroup){wall->body->is.name, 0, 1},
                 &(SideSums){inflow, inflow, area * w.area, area * w.surface, area * w.area},
                 exchange_passes_heat(body_exchange(lattice->grid->c, wall->body)));
  }
}

/* Returns the flow-weighted mean over the openings that let fluid out, less Advected.level. */
static double outflow_mean(const Results *r, const SideSums *sums) {
  const Case *c = r->solver->setup->c;
  double value = 0, weight = 0;
  for (guint surface = 1; surface <= c->boundaries->len; surface++) {
    if (!boundary_is_open(case_boundary(c, surface - 1)) || r->walls[surface].inflow >= 0) continue;
    value += sums[surface].value;
    weight += sums[surface].weight;
  }
  return weight > 0 ? value / weight : 0;
}

void heat_write_results(ResultWriter *writer) {
  Solver *solver = writer->results->solver;
  const AdvectedSet *set = &heat_settings(solver->setup->c)->advected;
  g_autoptr(GArray) groups = result_surface_groups(solver->setup);
  g_autofree SideSums *sums = g_new0(SideSums, solver->setup->scene->surfaces->len);
  for (int k = 0; k < set->count; k++) {
    const double mean = result_writer_measures(writer) ? fluid_mean(solver, k) : 0;
    writer->results->has_diverged |= isnan(mean);
    writer->prefix = "flow";
    writer->is_headline = set->of[k].is_age || (advected_is_heat(&set->of[k]) && !any_wall_passes_heat(solver->setup));
    put_named(writer, set->of[k].column, "", advected_unit(&set->of[k]), mean);
    if (result_writer_measures(writer)) sum_sides(solver, k, sums);
    residence_put(writer, &set->of[k], mean, outflow_mean(writer->results, sums));
    for (guint i = 0; i < groups->len; i++) {
      const SurfaceGroup group = g_array_index(groups, SurfaceGroup, i);
      put_exchange(writer, &set->of[k], group, sums,
                   surface_passes_heat(solver->setup->c, scene_surface(solver->setup->scene, group.first)));
    }
    FOR_EACH_LATTICE(lattice, solver) put_moving_walls(writer, lattice, k);
  }
}

void heat_review(Solver *solver) {
  const Setup *setup = solver->setup;
  if (!case_has_heat(setup->c)) return;
  g_autofree SideSums *sums = g_new0(SideSums, setup->scene->surfaces->len);
  sum_sides(solver, 0, sums);
  const double mean = fluid_mean(solver, 0);
  double least = mean, most = mean;
  for (const SideSums *one = sums; one < sums + setup->scene->surfaces->len; one++) {
    if (!(one->weight > 0)) continue;
    const double temperature = heat_settings(setup->c)->reference_temperature + one->value / one->weight;
    least = fmin(least, temperature);
    most = fmax(most, temperature);
  }
  heat_review_material(setup, mean, least, most);
}
