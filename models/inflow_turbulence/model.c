/* Turbulence in an inflow. Before each step a kernel adds the velocity of synthetic eddies to what the inlet's links
 * impose (kernels_eddies.h). */
#include "models/inflow_turbulence/settings.h"
#include "models/inflow_turbulence/spectrum.h"
#include "solver/model_kernels.h"

DEFINE_MODEL_KERNELS(InflowKernels, inflow_turbulence)

#define MOST_LENGTH_ERROR 0.25

/* One inlet on one grid. */
typedef struct {
  Eddies eddies;
  GArray *cells, *links, *envelopes; /* see InflowArguments */
} InflowPlan;

typedef struct {
  GArray *inlets; /* InflowPlan */
} InflowPlans;

typedef struct {
  InflowArguments *inlets;
} Inflows;

static InflowPlans *plans_of(const GridSetup *grid) { return grid->model_plans[model_row(&inflow_turbulence_model)]; }
static guint inlet_count(const GridSetup *grid) { return plans_of(grid)->inlets ? plans_of(grid)->inlets->len : 0; }
static InflowPlan *plan_at(const GridSetup *grid, guint i) {
  return &g_array_index(plans_of(grid)->inlets, InflowPlan, i);
}
static Inflows *state_of(const Lattice *lattice) { return lattice->model_states[model_row(&inflow_turbulence_model)]; }

static bool is_used(const GridSetup *grid) {
  for (guint i = 0; i < grid->c->boundaries->len; i++)
    if (boundary_is_turbulent(grid->c, i)) return true;
  return false;
}

/* Each link gets a value of its own, for the kernel to set. Its former value stays, and gives the mean. */
static void plan_grid(GridSetup *grid, const Inlet *inlet, const Spectrum *spectrum, Error *error) {
  const InflowPlan plan = {spectrum_eddies(spectrum, &grid->numerics.units),
                           g_array_new(false, false, sizeof(InflowCell)), g_array_new(false, false, sizeof(InflowLink)),
                           g_array_new(false, false, sizeof(Envelope))};
  const GArray *cells = inlet->cells[grid_index(grid)];
  g_autofree double *row = inlet_table_row(grid, inlet->time);
  for (guint i = 0; i < cells->len; i++) {
    const InletCell *from = &g_array_index(cells, InletCell, i);
    Envelope envelopes[MAX_OCTAVES];
    const Vec place = spectrum_at(spectrum, from, envelopes);
    InflowCell cell = {{(float)place.at[0], (float)place.at[1], (float)place.at[2]}, 0, plan.links->len};
    FOR_EACH_LINK(l, from->listed) {
      Link *link = &grid->voxels.links[l];
      if (grid->voxels.surfaces[l] != inlet->surface || !link->value) continue;
      const uint32_t mean = link->value;
      const Vec u = boundary_values_velocity(&grid->values, link, row);
      cell.full_speed += (float)vec_length(u);
      boundary_values_set(&grid->values, link, (LinkValue){.target = {u.at[0], u.at[1], u.at[2]}, .column = -1},
                          from->point, error);
      g_array_append_vals(plan.links, &(InflowLink){link->value, mean}, 1);
    }
    cell.end_link = plan.links->len;
    g_array_append_val(plan.cells, cell);
    g_array_append_vals(plan.envelopes, envelopes, (guint)spectrum->octaves);
  }
  g_array_append_val(plans_of(grid)->inlets, plan);
}

static void warn_of_length(Setup *setup, const Boundary *b, double asked, double given) {
  if (fabs(given / asked - 1) > MOST_LENGTH_ERROR)
    add_line(setup->warnings, "the turbulence of `%s` has a length of %.3g m in place of %.3g, since %s", b->is.name,
             given, asked,
             given > asked ? "the cells hold no smaller eddies; use a smaller domain.spacing"
                           : "no larger eddies fit; widen the inlet");
}

static bool plan(Setup *setup, Error *error) {
  const Case *c = setup->c;
  FOR_EACH_GRID(grid, setup) plans_of(grid)->inlets = g_array_new(false, false, sizeof(InflowPlan));
  for (guint i = 0; i < c->boundaries->len; i++) {
    if (!boundary_is_turbulent(c, i)) continue;
    const InflowTurbulence *asked = boundary_turbulence(c, i);
    g_auto(Inlet) inlet = inlet_survey(setup, 1 + (int)i);
    if (!(inlet.inflow > 0 && vec_length(inlet.velocity) > inlet.inflow / 2))
      return node_fail(case_boundary(c, i)->is.node, "turbulence", error,
                       "no stream enters here to carry the eddies; give this to an inflow that runs one way");
    const Spectrum spectrum = boundary_brings_wind(c, i)
                                  ? spectrum_of_wind(setup, &inlet)
                                  : spectrum_of_inflow(setup, &inlet, asked->intensity, asked->length);
    if (!spectrum.air) warn_of_length(setup, case_boundary(c, i), asked->length, spectrum.length);
    add_line(setup->reasons, "eddies in `%s`: radii from %.3g to %.3g m", case_boundary(c, i)->is.name,
             spectrum.radius[spectrum.octaves - 1], spectrum.radius[0]);
    FOR_EACH_GRID(grid, setup) plan_grid(grid, &inlet, &spectrum, error);
  }
  return error_ok(error);
}

static void free_plan(GridSetup *grid) {
  for (guint i = 0; i < inlet_count(grid); i++) {
    g_array_unref(plan_at(grid, i)->cells);
    g_array_unref(plan_at(grid, i)->links);
    g_array_unref(plan_at(grid, i)->envelopes);
  }
  g_clear_pointer(&plans_of(grid)->inlets, g_array_unref);
}

static void create(Lattice *lattice) {
  Device *device = lattice->device;
  state_of(lattice)->inlets = g_new(InflowArguments, inlet_count(lattice->grid));
  for (guint i = 0; i < inlet_count(lattice->grid); i++) {
    const InflowPlan *p = plan_at(lattice->grid, i);
    state_of(lattice)->inlets[i] =
        (InflowArguments){.eddies = device_upload(device, &p->eddies, sizeof p->eddies),
                          .cells = device_upload_array(device, p->cells),
                          .links = device_upload_array(device, p->links),
                          .envelopes = device_upload_array(device, p->envelopes),
                          .steps = device_allocate(device, MEMORY_DEVICE, p->cells->len * sizeof(int64_t))};
  }
}

static void free_state(Lattice *lattice) { g_free(state_of(lattice)->inlets); }

/* The eddies follow from the step, so a checkpoint needs none of this state. */
static void start(Lattice *lattice, bool resumed G_GNUC_UNUSED, Error *error) {
  for (guint i = 0; i < inlet_count(lattice->grid); i++) {
    const guint count = plan_at(lattice->grid, i)->cells->len;
    g_autofree int64_t *steps = g_new(int64_t, count + 1);
    for (guint k = 0; k < count; k++) steps[k] = lattice->step;
    lattice->device->backend->copy(lattice->device->main, state_of(lattice)->inlets[i].steps, steps,
                                   count * sizeof *steps);
    device_finish(lattice->device, error);
  }
}

static void stir(Lattice *lattice) {
  for (guint i = 0; i < inlet_count(lattice->grid); i++) {
    InflowArguments a = state_of(lattice)->inlets[i];
    a.view = lattice_view(lattice);
    kernels_of(lattice)->stir_inflow(lattice->device->main, plan_at(lattice->grid, i)->cells->len, &a);
  }
}

const Model inflow_turbulence_model = {.name = "inflow_turbulence",
                                       .settings_bytes = sizeof(InflowSettings),
                                       .plan_bytes = sizeof(InflowPlans),
                                       .state_bytes = sizeof(Inflows),
                                       .keys = inflow_turbulence_keys,
                                       .check = inflow_turbulence_check,
                                       .is_used = is_used,
                                       .plan = plan,
                                       .free_plan = free_plan,
                                       .create = create,
                                       .free = free_state,
                                       .start = start,
                                       .before_flow = {"inflow", stir, .beside_sweep = true}};
