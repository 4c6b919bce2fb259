/* At an interval the host solves for the radiosity of each facet, and gives the device a straight line in place of the
 * facet's fourth power. A wall of given flux follows that line in every step, and a solid in each of its own. So this
 * is Newton's method, and it is stable however much the radiation outweighs the convection. */
#include "models/heat/radiation/radiosity.h"

#define STEFAN_BOLTZMANN 5.670374419e-8
#define SUM_UNIT 0x1p40
#define MOST_WARMTH 50.0 /* a temperature over the reference one, whose fourth power fits those sums */
#define LEAST_WARMTH 0.01
#define MOST_ABSORBED 0.9999 /* a black facet would have no resistance */
#define TOLERANCE 1e-3       /* the next update takes up what one leaves */
enum { STARTING_UPDATES = 24 };

/* All in SI units. The temperature `target` counts from the reference one. */
struct FacetState {
  double radiosity, power;
  double transfer, target; /* see RadiationLaw */
};

/* A facet's means by area: of its temperature over the reference one, of that to the fourth, and of its share (see
 * SideTemperature). */
enum { MEAN_WARMTH, MEAN_FOURTH_POWER, MEAN_SHARE, MEANS };

static const Enclosure *enclosure_of(const Solver *solver) { return &heat_plan_of(solver->setup->grids)->enclosure; }
static size_t facet_count(const Solver *solver) { return enclosure_of(solver)->network.count; }
static FacetState *states_of(const Solver *solver) { return advection_of(solver->lattices)->facet_states; }
static double reference_of(const Solver *solver) { return heat_settings(solver->setup->c)->reference_temperature; }
static const GridFacets *facets_of(const Lattice *lattice) {
  return &enclosure_of(lattice->solver)->grids[lattice_index(lattice)];
}

void radiation_create(Lattice *lattice) {
  if (!case_radiates(lattice->grid->c)) return;
  Advection *a = advection_of(lattice);
  Device *device = lattice->device;
  const GArray *own = facets_of(lattice)->own;
  const size_t count = facet_count(lattice->solver);
  g_autofree uint32_t *list = g_new(uint32_t, own->len + 1);
  for (guint i = 0; i < own->len; i++) list[i] = g_array_index(own, FacetSide, i).side;
  a->facet_sides = device_upload(device, list, own->len * sizeof *list);
  a->side_facets =
      device_upload(device, facets_of(lattice)->of_side, lattice->grid->sides.list->len * sizeof(uint32_t));
  a->side_temperatures = device_allocate(device, MEMORY_DEVICE, own->len * sizeof(SideTemperature));
  a->radiation_laws = device_allocate(device, MEMORY_DEVICE, (count + 1) * sizeof(RadiationLaw));
  if (!lattice_index(lattice)) a->facet_states = g_new0(FacetState, count + 1);
}

void radiation_free(Lattice *lattice) { g_free(advection_of(lattice)->facet_states); }

/* A lattice flux is the same on all levels. */
static void set_laws(const Solver *solver) {
  const size_t count = facet_count(solver);
  const double unit = advection_flux_unit(solver->lattices);
  g_autofree RadiationLaw *laws = g_new0(RadiationLaw, count + 1);
  for (size_t i = 0; i < count; i++)
    laws[1 + i] = (RadiationLaw){(float)(states_of(solver)[i].transfer / unit), (float)states_of(solver)[i].target};
  const Device *device = solver->device;
  FOR_EACH_LATTICE(lattice, solver)
    device->backend->copy(device->main, advection_of(lattice)->radiation_laws, laws, (count + 1) * sizeof *laws);
  device->backend->stream_wait(device->main);
}

/* The sums are in fixed point, so that they do not depend on the ranks. */
static void gather_temperatures(Lattice *lattice, uint64_t (*sums)[MEANS]) {
  const GArray *own = facets_of(lattice)->own;
  if (!own->len) return;
  g_autofree SideTemperature *found = g_new(SideTemperature, own->len);
  AdvectionArguments a = advection_arguments(lattice);
  a.list = advection_of(lattice)->facet_sides;
  advection_of(lattice)->kernels->find_temperatures(lattice->device->main, own->len, &a);
  device_download(lattice->device, found, a.temperatures, own->len * sizeof *found);
  const double per_kelvin = 1 / reference_of(lattice->solver);
  for (guint i = 0; i < own->len; i++) {
    const FacetSide side = g_array_index(own, FacetSide, i);
    const double given = 1 + per_kelvin * found[i].temperature,
                 warmth = given > LEAST_WARMTH ? MIN(given, MOST_WARMTH) : LEAST_WARMTH;
    const double values[MEANS] = {warmth, warmth * warmth * warmth * warmth,
                                  found[i].share > 1e-3F ? found[i].share : 1e-3};
    for (int k = 0; k < MEANS; k++) sums[side.facet][k] += (uint64_t)(int64_t)(SUM_UNIT * side.share * values[k]);
  }
}

/* A facet as the radiation meets it. With the irradiation G it will lose   kept + share emissivity A (emission - G).
 * Its temperature answers at once, so the rest of a change in G goes back out. */
typedef struct {
  double temperature, emission, share, kept;
} FacetNow;

static FacetNow facet_now(const Facet *facet, const FacetState *state, const uint64_t sums[MEANS], double reference) {
  FacetNow now = {reference * (double)sums[MEAN_WARMTH] / SUM_UNIT,
                  STEFAN_BOLTZMANN * pow(reference, 4) * (double)sums[MEAN_FOURTH_POWER] / SUM_UNIT,
                  (double)sums[MEAN_SHARE] / SUM_UNIT};
  now.kept = (1 - now.share) * facet->area * state->transfer * (now.temperature - reference - state->target);
  return now;
}

/* A facet also loses A (J - G), which removes G. What is left is a conductance between its emission and its J. */
static void solve_radiosities(const Enclosure *enclosure, const FacetNow *now, FacetState *states) {
  const size_t count = enclosure->network.count;
  g_autofree double *work = g_new0(double, 5 * count + 1);
  double *radiosity = work, *conductance = work + count, *left_over = work + 2 * count, *change = work + 3 * count,
         *gained = work + 4 * count;
  for (size_t i = 0; i < count; i++) {
    const Facet *facet = facet_at(&enclosure->facets, i);
    const double absorbed = MIN(now[i].share * facet->emissivity, MOST_ABSORBED);
    radiosity[i] = states[i].radiosity;
    left_over[i] = (absorbed * facet->area * (now[i].emission - radiosity[i]) + now[i].kept) / (1 - absorbed);
    conductance[i] = facet->area * (absorbed / (1 - absorbed) + 1e-9);
  }
  equations_subtract(&enclosure->network, radiosity, left_over);
  equations_solve(&enclosure->network, conductance, left_over, TOLERANCE, change);
  for (size_t i = 0; i < count; i++) states[i].radiosity = radiosity[i] += change[i];
  equations_subtract(&enclosure->network, radiosity, gained);
  for (size_t i = 0; i < count; i++) states[i].power = facet_at(&enclosure->facets, i)->emissivity > 0 ? -gained[i] : 0;
}

static double transfer_at(const Facet *facet, double temperature) {
  return 4 * facet->emissivity * STEFAN_BOLTZMANN * temperature * temperature * temperature;
}

static void update(Solver *solver) {
  const Enclosure *enclosure = enclosure_of(solver);
  const size_t count = facet_count(solver);
  const double reference = reference_of(solver);
  FacetState *states = states_of(solver);
  g_autofree uint64_t(*sums)[MEANS] = g_malloc0_n(count + 1, sizeof *sums);
  g_autofree FacetNow *now = g_new0(FacetNow, count + 1);
  FOR_EACH_LATTICE(lattice, solver) advection_complete_exchange(lattice);
  FOR_EACH_LATTICE(lattice, solver) gather_temperatures(lattice, sums);
  world_sum(solver->setup->world, *sums, MEANS * count);
  for (size_t i = 0; i < count; i++)
    now[i] = facet_now(facet_at(&enclosure->facets, i), &states[i], sums[i], reference);
  solve_radiosities(enclosure, now, states);
  for (size_t i = 0; i < count; i++) {
    const Facet *facet = facet_at(&enclosure->facets, i);
    if (facet->emissivity == 0) continue;
    const double flux = (states[i].power - now[i].kept) / (now[i].share * facet->area); /* at its present temperature */
    states[i].transfer = transfer_at(facet, now[i].temperature);
    states[i].target = now[i].temperature - reference - flux / states[i].transfer;
  }
  set_laws(solver);
}

/* The facets lie on all grids, so they start with the last. */
void radiation_start(Lattice *lattice, bool resumed) {
  Solver *solver = lattice->solver;
  if (!case_radiates(lattice->grid->c) || lattice_index(lattice) + 1 < solver->setup->hierarchy.count) return;
  const double reference = reference_of(solver);
  for (size_t i = 0; i < facet_count(solver) && !resumed; i++)
    states_of(solver)[i] = (FacetState){STEFAN_BOLTZMANN * pow(reference, 4),
                                        .transfer = transfer_at(facet_at(&enclosure_of(solver)->facets, i), reference)};
  set_laws(solver);
  for (int round = 0; round < STARTING_UPDATES && !resumed; round++) update(solver);
}

void radiation_step(Lattice *root) {
  if (!lattice_index(root) && case_radiates(root->grid->c) && root->step % advection_host_interval(root->solver) == 0)
    update(root->solver);
}

void radiation_serialise(Lattice *lattice, Archive *archive) {
  if (!lattice_index(lattice) && case_radiates(lattice->grid->c))
    archive_replicated(archive, "radiation", sizeof(FacetState), facet_count(lattice->solver),
                       states_of(lattice->solver));
}

double radiation_power(const Solver *solver, int first_surface, int surfaces) {
  double power = 0;
  for (size_t i = 0; i < facet_count(solver); i++) {
    const int surface = facet_at(&enclosure_of(solver)->facets, i)->surface;
    if (surface >= first_surface && surface < first_surface + surfaces) power += states_of(solver)[i].power;
  }
  return power;
}
