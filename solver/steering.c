#include "solver/steering.h"

#include "case/syntax.h"
#include "case/values.h"
#include "case/waveform.h"
#include "solver/step.h"
#include "solver/step_tables.h"

#define MOST_MACH 0.5
#define MOST_EXCESS 0.15

/* The time step and the grid stay as they are, so a change must fit them. */
typedef struct {
  Setup *setup;
  const Node *old;    /* the case's own setting */
  Node *value;        /* the new one, which takes its name for messages */
  Boundary *boundary; /* or NULL */
  int surface;
} Change;

static bool fits_speed(const Change *change, double lattice_speed, Error *error) {
  return lattice_speed * sqrt(3) <= MOST_MACH ||
         node_fail(change->value, NULL, error,
                   "%.4g m/s is Mach %.2g on the lattice; start the case with a reference.velocity of about that",
                   lattice_speed * units_velocity(&change->setup->numerics.units), lattice_speed * sqrt(3));
}

/* The links keep the profile of the case's own flow rate, and take the new one as a factor. */
static bool change_flow_rate(const Change *change, Error *error) {
  const Expression *given = &change->boundary->flow_rate;
  double rate, fastest = 0;
  if (!value_read_number(change->setup->c, change->value, &rate, error)) return false;
  if (given->value == 0 || boundary_flow_changes(change->boundary))
    return node_fail(change->value, NULL, error,
                     "only a steady flow rate can be changed; start the case with one that is not 0");
  for (int commits = 0; commits < 2; commits++) {
    FOR_EACH_GRID(grid, change->setup)
      for (uint32_t l = 0; l < grid->voxels.link_count; l++) {
        if (grid->voxels.surfaces[l] != change->surface) continue;
        LinkValue *value = &g_array_index(grid->values.values, LinkValue, grid->voxels.links[l].value);
        fastest = MAX(fastest, vec_length(vec(value->target[0], value->target[1], value->target[2])));
        if (commits) value->area_correction = (float)(rate / given->value - 1);
      }
    if (!commits && !fits_speed(change, world_max(change->setup->world, fastest) * fabs(rate / given->value), error))
      return false;
  }
  return true;
}

static void shift_pressure_level(Setup *setup, double rise) {
  setup->numerics.units.pressure_level += rise;
  FOR_EACH_GRID(grid, setup) grid->numerics.units.pressure_level += rise;
  if (!node_given(setup->c->root, "reference.pressure")) setup->reference_pressure += rise;
}

/* In an incompressible fluid the only given pressure sets the level of all others, and moves nothing. So the lattice
 * need not hold its change. */
static double rise_of_level(const Change *change, const Expression *pressure) {
  const Case *c = change->setup->c;
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->type == BOUNDARY_PRESSURE && case_boundary(c, i) != change->boundary) return 0;
  return pressure->uses || change->boundary->pressure.uses ? 0 : pressure->value - change->boundary->pressure.value;
}

static bool fits_lattice(const Change *change, Vec largest, Error *error) {
  const Boundary *b = change->boundary;
  world_max_each(change->setup->world, largest.at, 3);
  if (b && g_str_equal(change->old->name, "pressure") && largest.at[0] > MOST_EXCESS)
    return node_fail(change->value, NULL, error,
                     "this is %.4g Pa from the other pressures, more than the lattice can hold; start the case with a "
                     "higher reference.velocity",
                     largest.at[0] * units_pressure(&change->setup->numerics.units));
  if (!b || !g_str_equal(change->old->name, "velocity")) return true;
  for (int a = 0; a < 3; a++)
    if (b->faces >> 2 * a & 3 && largest.at[a] > 0 && !case_has_boundary(change->setup->c, BOUNDARY_PRESSURE))
      return node_fail(change->value, NULL, error,
                       "this would pump fluid that has no way out; add a pressure boundary");
  return fits_speed(change, vec_length(largest), error);
}

static bool change_formula(const Change *change, double time, Error *error) {
  Setup *setup = change->setup;
  const bool is_vector = change->boundary && g_str_equal(change->old->name, "velocity"),
             is_pressure = change->boundary && g_str_equal(change->old->name, "pressure");
  const Key key = {"", is_vector ? KEY_FIELD_VECTOR : KEY_FIELD, .variables = USES_SPACE | USES_T};
  Expression formulas[3] = {0};
  if (!value_read(setup->c, &key, change->value, formulas, error)) return false;
  if (g_str_equal(change->old->name, "temperature") && !formulas->uses && formulas->value <= 0)
    return node_fail(change->value, NULL, error, "this is not above absolute zero; give it in K");
  const double rise = is_pressure ? rise_of_level(change, formulas) : 0;
  const Units *units = &setup->numerics.units;
  Vec largest = vec(0, 0, 0);
  bool is_imposed = false;
  FOR_EACH_GRID(grid, setup)
    is_imposed |=
        boundary_values_try(&grid->values, change->old, formulas, time, rise / units_pressure(units), &largest, error);
  if (!world_any(setup->world, is_imposed))
    node_fail(change->value, NULL, error,
              "this cannot change during a run; velocities, pressures, flow rates, temperatures, heat and species can");
  if (!world_agree(setup->world, error) || !fits_lattice(change, largest, error)) return false;
  shift_pressure_level(setup, rise);
  if (is_pressure)
    change->boundary->pressure = (Expression){.value = formulas->value, .uses = formulas->uses, .node = change->old};
  FOR_EACH_GRID(grid, setup) boundary_values_replace(&grid->values, change->old, formulas, error);
  return true;
}

/* The device's values also hold the state of the outlets, which stays. */
static void upload_values(Lattice *lattice) {
  const GArray *values = lattice->grid->values.values;
  g_autofree LinkValue *held = g_new(LinkValue, values->len);
  device_download(lattice->device, held, lattice->arguments.view.links.values, values->len * sizeof *held);
  for (guint i = 0; i < values->len; i++) {
    memcpy(held[i].target, g_array_index(values, LinkValue, i).target, sizeof held[i].target);
    held[i].area_correction = g_array_index(values, LinkValue, i).area_correction;
  }
  lattice->device->backend->copy(lattice->device->main, lattice->arguments.view.links.values, held,
                                 values->len * sizeof *held);
  step_tables_fill(lattice, 0);
  lattice_refresh(lattice);
}

bool solver_change(Solver *solver, const char *key, const char *text, Error *error) {
  Setup *setup = solver->setup->grids->whole;
  const Case *c = setup->c;
  const Node *old = node_find(c->root, key);
  if (!old || old->is_default || !g_regex_match_simple("^(boundaries|bodies|sources)\\.[^.]+\\.", key, G_REGEX_RAW, 0))
    return error_set(
        error, STATUS_BAD_INPUT,
        "%s cannot change during a run; only a value that the case gives to a boundary, a body or a source "
        "can, such as boundaries.inlet.velocity",
        key);
  Change change = {setup, old, syntax_read_value(text, "--set", 1, error)};
  if (!change.value) return false;
  change.value->name = g_strdup(old->name);
  change.value->parent = old->parent;
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->is.node == old->parent) {
      change.boundary = c->boundaries->pdata[i];
      change.surface = 1 + (int)i;
    }
  const bool is_rate = change.boundary && g_str_equal(old->name, "flow_rate");
  if (is_rate && !case_has_boundary(c, BOUNDARY_PRESSURE))
    node_fail(change.value, NULL, error, "this would pump fluid that has no way out; add a pressure boundary");
  const bool has_changed = error_ok(error) && (is_rate ? change_flow_rate(&change, error)
                                                       : change_formula(&change, solver_time(solver), error));
  node_free(change.value);
  if (has_changed) solver->frozen = (FrozenFlow){0};
  FOR_EACH_LATTICE(lattice, solver)
    if (has_changed) upload_values(lattice);
  return has_changed;
}
