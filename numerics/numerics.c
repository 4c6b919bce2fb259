#include "numerics/numerics.h"

#include "case/extensions.h"
#include "case/formula_sampling.h"
#include "case/materials.h"
#include "case/model.h"
#include "numerics/case_ranges.h"
#include "numerics/settling.h"
#include "numerics/time_step.h"
#include "numerics/wall_model.h"
#include "operators/registry.h"

#define MAX_AXIS_CELLS 1e6
#define MAX_HISTORY_ROWS 1e6
/* A shorter time step can cope with a Mach number or an excess density up to these. Beyond them, the value or the
 * reference is taken to be in the wrong unit. */
#define MOST_PLAUSIBLE_MACH 100
#define MOST_PLAUSIBLE_EXCESS 1000
/* Above this cell Reynolds number D3Q19 is barely stable. */
#define D3Q19_CELL_REYNOLDS 30
#define MOST_REFINED_ODD_TAU 8
/* Sparse storage is the fastest below these shares of fluid cells. The limit is higher with a voxel image, whose walls
 * cost sparse storage nothing but slow the other storages a lot. */
#define SPARSE_SHARE 0.3
#define SPARSE_SHARE_WITH_IMAGE 0.8
enum { CYCLE_ROWS = 200, PERMEABILITY_ROW_STEPS = 50 };

size_t numerics_state_bytes(const Numerics *n) {
  if (n->variant.storage != STORAGE_MOMENTS) return (size_t)n->variant.directions * numerics_scalar_bytes(n);
  return (size_t)numerics_moments(n) * (n->variant.precision == PRECISION_FIXED16 ? 2 : 4);
}

int64_t next_multiple(int64_t step, double every) {
  if (every <= 1) return step + 1;
  double count = floor((double)step / every);
  while (round(count * every) <= (double)step) count++;
  return (int64_t)MIN(round(count * every), 2 * MAX_STEPS);
}

int64_t first_multiple(int64_t step, double every) {
  return every > 0 ? next_multiple(MAX(step - 1, 0), every) : INT64_MAX;
}

static bool choose_grid(Numerics *n, const Case *c, GPtrArray *warnings, Error *error) {
  n->cells[2] = 1;
  for (int a = 0; a < c->dimensions; a++) {
    const double exact = c->domain.size.at[a] / c->domain.spacing, count = round(exact);
    if (count < 1)
      return node_fail(c->root, "domain.spacing", error,
                       "the domain is less than a cell long along %c; give a smaller spacing, in m", 'x' + a);
    if (count > MAX_AXIS_CELLS)
      return node_fail(c->root, "domain.spacing", error,
                       "this makes %.3g cells along %c, and the limit is a million; give a larger spacing, in m", count,
                       'x' + a);
    if (ldexp(count, c->finest_level) > MAX_AXIS_CELLS)
      return node_fail(
          c->root, "refine", error,
          "the domain is %.3g cells of level %d long along %c, and the limit is a million; use fewer levels",
          ldexp(count, c->finest_level), c->finest_level, 'x' + a);
    n->cells[a] = (int)count;
    if (fabs(exact - count) < 1e-3 || case_wall_offset(c, a) != 0) continue;
    if (c->domain.periodic >> a & 1)
      return node_fail(c->root, "domain.spacing", error,
                       "the periodic axis %c is %.6g cells long; make that whole, as with \"%.12g/%d\"", 'x' + a, exact,
                       c->domain.size.at[a], n->cells[a]);
    add_line(warnings, "the face %s moves from %.6g to %.6g m to fit %d cells; choose a spacing that divides the size",
             face_names[2 * a + 1], c->domain.origin.at[a] + c->domain.size.at[a],
             c->domain.origin.at[a] + count * c->domain.spacing, n->cells[a]);
  }
  return true;
}

static void choose_units(Numerics *n, Case *c, GPtrArray *reasons) {
  const double dx = c->domain.spacing, nu = c->fluid.kinematic_viscosity, speed = c->reference.velocity;
  const double dt = time_step_choose(c, n->cells, reasons);
  n->units = (Units){dx, dt, MAX(c->fluid.density, c->needs.second_density), 0, c->domain.origin, c->dimensions};
  const CaseRanges ranges = case_ranges(c, 0);
  n->units.pressure_level = ranges.pressure_level;
  n->units.hydrostatic = ranges.hydrostatic;
  n->units.datum = ranges.datum;
  n->initial_gradient = ranges.initial_gradient;
  if (vec_length(ranges.hydrostatic) > 0)
    add_line(reasons, "hydrostatic pressure: it balances the force outside the lattice, and the results include it");
  n->tau = 0.5 + 3 * nu * dt / (dx * dx);
  n->lattice_velocity = speed * dt / dx;
  n->flow_speed = case_flow_speed(c) * dt / dx;
  n->flow_reynolds = case_flow_speed(c) * c->reference.length / nu;
  n->mach = n->flow_speed * sqrt(3);
  n->reynolds = speed * c->reference.length / nu;
  for (int a = 0; a < 3; a++)
    n->acceleration[a] = ranges.hydrostatic.at[a] == c->fluid.density * c->acceleration.at[a]
                             ? 0
                             : (c->acceleration.at[a] - ranges.hydrostatic.at[a] / c->fluid.density) * dt * dt / dx;
  n->mean_velocity = vec_scale(c->mean_velocity, dt / dx);
}

static bool choose_times(Numerics *n, Case *c, GPtrArray *reasons, GPtrArray *warnings, Error *error) {
  const double dt = n->units.time_step;
  settling_choose(n, c, reasons);
  n->ramp_steps = c->time.ramp / dt;
  const double steps =
      node_given(c->root, "time.steps") ? c->time.steps : settling_limit_steps(n, c, round(c->time.end / dt), warnings);
  if (!(steps <= MAX_STEPS))
    return node_fail(c->root, "time.end", error,
                     "this takes %.3g steps, and the limit is 1e12; end sooner, or give a larger spacing", steps);
  n->steps = (int64_t)steps;
  n->average_from = (int64_t)MIN(steps, node_given(c->root, "time.average_from") ? round(c->time.average_from / dt)
                                                                                 : floor(steps / 2));
  const double cycle = c->period / dt;
  const bool by_cycles = cycle > 0 && steps >= round(cycle);
  if (c->time.average_from > (steps + 0.5) * dt)
    add_line(warnings, "time.average_from is after the end, so the statistics are of the last step alone; lower it");
  if (steps > 0 && n->ramp_steps > steps)
    add_line(warnings, "time.ramp is longer than the run, so the boundaries never reach their values; shorten it");
  if (steps == 0 && !node_given(c->root, "time.steps") && c->time.end > 0)
    add_line(warnings, "time.end is less than one step of %.3g s; raise it", dt);
  /* Waves and impacts have their own times. A falling liquid crosses a cell or two in 20 steps. */
  const double row_steps = !c->needs.phase              ? MAX(n->flow_through_time / 20 - 1e-6, 50)
                           : vec_length(c->gravity) > 0 ? 20
                                                        : 50;
  n->history_every = ceil(MAX(MIN(row_steps, floor(steps / 10)), MAX(steps / 1e5, 1)));
  if (by_cycles) {
    const double rows = round(cycle / (c->needs.phase ? n->history_every : MAX(n->history_every, 200)));
    n->history_every = MAX(cycle / MAX(CYCLE_ROWS, rows), MAX(steps / 1e5, 1));
  }
  n->history_every /= sampling_divisor(c, n->history_every * dt, MAX(steps / 1e5, 1) * dt, steps * dt);
  if (!by_cycles) n->history_every = ceil(n->history_every);
  if (case_measures_permeability(c))
    n->history_every = MAX(MAX(PERMEABILITY_ROW_STEPS, n->cells[c->sample.axis] / 2), ceil(steps / 1e5));
  if (node_given(c->root, "time.history_every")) n->history_every = MAX(1, c->time.history_every / dt);
  /* The first row of the last cycle repeats its last row, so the average starts just after it. */
  if (by_cycles && !node_given(c->root, "time.average_from"))
    n->average_from = (int64_t)MIN(steps, steps - cycle + n->history_every / 2 + 0.5);
  if (steps / n->history_every > MAX_HISTORY_ROWS)
    return node_fail(c->root, "time.history_every", error, "this makes more than a million rows; give at least %.3g",
                     steps * dt / MAX_HISTORY_ROWS);
  return true;
}

static const char *cure_for_speed(const Case *c) {
  return node_given(c->root, "numerics.tau") ? "remove or lower numerics.tau"
         : time_step_is_fixed(c)             ? "remove or lower numerics.lattice_velocity"
                                             : "raise reference.velocity";
}

bool numerics_check_speed(const Numerics *n, const Case *c, double speed, const Node *node, GPtrArray *warnings,
                          Error *error) {
  const double mach = speed / units_velocity(&n->units) * sqrt(3);
  if (!time_step_is_fixed(c) && mach < MOST_PLAUSIBLE_MACH) return true;
  if (!(mach < 1))
    return node_fail(node, NULL, error, "%.4g m/s is Mach %.2g on the lattice; %s", speed, mach, cure_for_speed(c));
  if (mach > 0.3)
    add_line(warnings, "%.4g m/s is Mach %.2g on the lattice, so compressibility will show; %s", speed, mach,
             cure_for_speed(c));
  return true;
}

static bool check_speeds(Numerics *n, const Case *c, GPtrArray *warnings, Error *error) {
  const CaseRanges ranges = case_ranges(c, (double)n->steps * n->units.time_step);
  n->peak_speed = ranges.speed.value / units_velocity(&n->units);
  n->peak_excess = ranges.pressure_offset.value / units_pressure(&n->units);
  const char *cure = cure_for_speed(c);
  if (!numerics_check_speed(n, c, ranges.speed.value, ranges.speed.node, warnings, error)) return false;
  const bool is_initial = ranges.pressure_offset.node == node_find(c->root, "initial.pressure");
  if (n->peak_excess > (time_step_is_fixed(c) || is_initial ? 0.5 : MOST_PLAUSIBLE_EXCESS))
    return node_fail(ranges.pressure_offset.node, NULL, error,
                     "this is %.4g Pa from the level of %.6g Pa, more than the lattice can hold; give all pressures on "
                     "one scale, or %s",
                     ranges.pressure_offset.value, ranges.pressure_level, cure);
  const double finest_tau = numerics_of_level(n, c->finest_level).tau;
  if (finest_tau > 2 && n->collision != COLLISION_trt)
    add_line(warnings,
             "tau is %.3g%s, at which walls slip; lower numerics.tau or lattice_velocity, or set collision = \"trt\"",
             finest_tau, c->finest_level ? " on the finest level" : "");
  return true;
}

/* At a wall the corner links of D3Q27 add a friction that does not shrink with the viscosity. It spoils the laminar
 * flow along a straight pipe or duct, where D3Q19 is stable. */
static bool is_laminar_duct(const Numerics *n, const Case *c) {
  return c->dimensions == 3 && case_is_plain_passage(c) && n->flow_reynolds <= LAMINAR_REYNOLDS &&
         numerics_cell_reynolds(n) < 120 &&
         (!case_is_closed(c) || vec_length(c->acceleration) + vec_length(c->mean_velocity) > 0);
}

static bool choose_stencil_and_collision(Numerics *n, Case *c, GPtrArray *reasons, Error *error) {
  static const int directions[] = {9, 19, 27};
  const double cell_reynolds = case_flow_speed(c) * c->domain.spacing / c->fluid.kinematic_viscosity;
  int stencil = 0; /* an index into `directions` and stencil_names */
  if (c->dimensions != 2) stencil = cell_reynolds > D3Q19_CELL_REYNOLDS && !is_laminar_duct(n, c) ? 2 : 1;
  if (node_given(c->root, "numerics.stencil"))
    stencil = c->numerics.stencil;
  else if (c->dimensions == 3 && node_given(c->root, "numerics.collision") &&
           c->numerics.collision == COLLISION_cumulant)
    stencil = 2;
  else if (stencil == 1 && cell_reynolds > D3Q19_CELL_REYNOLDS)
    add_line(reasons, "D3Q19: it is the more accurate in laminar flow along a pipe or duct");
  else if (c->dimensions == 3)
    add_line(reasons, "%s: the cell Reynolds number is %.3g, and above %d D3Q27 is the more stable",
             stencil_names[stencil], cell_reynolds, D3Q19_CELL_REYNOLDS);
  n->variant.directions = directions[stencil];
  if (stencil_dimensions(n->variant.directions) != c->dimensions)
    return node_fail(c->root, "numerics.stencil", error, "%s does not fit a %dD case; write %s", stencil_names[stencil],
                     c->dimensions, c->dimensions == 2 ? "D2Q9" : "D3Q19 or D3Q27");
  case_note_default(c, "numerics.stencil", "%s", stencil_names[stencil]);

  const bool unresolved = cell_reynolds > RESOLVED_CELL_REYNOLDS, chosen = node_given(c->root, "numerics.turbulence");
  n->collision = unresolved && n->variant.directions == 27 && c->needs.second_density == 0 ? COLLISION_cumulant
                                                                                           : COLLISION_regularized;
  if (case_measures_permeability(c)) n->collision = COLLISION_trt;
  if (node_given(c->root, "numerics.collision"))
    n->collision = c->numerics.collision;
  else
    add_line(reasons, "%s",
             case_measures_permeability(c)        ? "trt: with it a permeability does not depend on the viscosity"
             : n->collision == COLLISION_cumulant ? "cumulant: the collision for flow that the cells do not resolve"
                                                  : "regularized: more stable than bgk and trt, and as accurate");
  case_note_default(c, "numerics.collision", "%s", collision_names[n->collision]);
  if (n->collision == COLLISION_cumulant && n->variant.directions == 19)
    return node_fail(c->root, "numerics.collision", error,
                     "D3Q19 has too few directions for it; use stencil = \"D3Q27\", or collision = \"regularized\"");
  /* The QR model leaves the shear at a free surface undamped. */
  const Turbulence usual = case_has_free_surface(c) ? TURBULENCE_SMAGORINSKY : TURBULENCE_QR;
  n->turbulence = chosen ? c->numerics.turbulence : unresolved ? (int)usual : TURBULENCE_NONE;
  return true;
}

static void choose_turbulence(Numerics *n, Case *c, GPtrArray *reasons) {
  if (node_given(c->root, "numerics.turbulence")) return;
  if (n->turbulence && node_given(c->root, "numerics.cs")) n->turbulence = TURBULENCE_SMAGORINSKY;
  case_note_default(c, "numerics.turbulence", "%s", turbulence_names[n->turbulence]);
  add_line(reasons, "turbulence %s: the cell Reynolds number is %.3g, and a subgrid model is used above %d%s",
           turbulence_names[n->turbulence], numerics_cell_reynolds(n), RESOLVED_CELL_REYNOLDS,
           n->turbulence == TURBULENCE_QR ? "; this one vanishes in laminar shear" : "");
}

static bool choose_storage(Numerics *n, Case *c, bool on_gpu, GPtrArray *reasons, Error *error) {
  /* In smooth flow, a force below about 100 units of fp32's last place is rounded the same way in every step, which
   * biases it. */
  const double width = c->reference.length / c->domain.spacing;
  /* The force that a slit needs. */
  const double to_hold = 4 * (n->tau - 0.5) * vec_length(n->mean_velocity) / (width * width);
  const double push = hypot(hypot(n->acceleration[0], n->acceleration[1]), n->acceleration[2]) + to_hold;
  const bool wants_moments = node_given(c->root, "numerics.storage")
                                 ? c->numerics.storage == STORAGE_MOMENTS
                                 : node_given(c->root, "numerics.buffers") || c->needs.phase;
  const bool gentle =
      push > 0 && ldexp(push, -c->finest_level) < 1e-5 * n->flow_speed && n->flow_reynolds < 2000 && !wants_moments;
  Precision precision = gentle ? PRECISION_FP64 : PRECISION_FP32;
  if (node_given(c->root, "numerics.precision"))
    precision = (Precision)c->numerics.precision;
  else
    add_line(reasons, "%s",
             gentle ? "fp64: the force of one step is too small for fp32 to resolve"
                    : "fp32: its rounding is far below the error of the grid");
  case_note_default(c, "numerics.precision", "%s", precision_names[precision]);

  const bool expressible = collision_stores_moments(n->collision) && precision != PRECISION_FP64;
  bool moments = wants_moments || precision == PRECISION_FIXED16 || ((on_gpu || c->finest_level) && expressible);
  if (node_given(c->root, "numerics.storage"))
    moments = wants_moments;
  else if (!wants_moments)
    add_line(reasons, "%s",
             moments ? "moments: the same flow as populations, from less than half the memory traffic"
             : on_gpu || c->finest_level
                 ? "populations: moments need the regularized or cumulant collision, in fp32 or fixed16"
                 : "populations: the faster storage on a CPU");
  n->variant.precision = precision;
  n->variant.storage = moments                                 ? STORAGE_MOMENTS
                       : c->numerics.storage == STORAGE_SPARSE ? STORAGE_SPARSE
                                                               : STORAGE_POPULATIONS;
  if (moments && !collision_stores_moments(n->collision))
    return node_fail(
        c->root, "numerics.collision", error,
        "moments cannot express %s; use collision = \"regularized\", or storage = \"populations\" in fp32 or fp64",
        collision_names[n->collision]);
  if (moments && precision == PRECISION_FP64)
    return node_fail(c->root, "numerics.precision", error,
                     "moments are kept in fp32 or fixed16; use one of those, or storage = \"populations\"");
  if (!moments && precision == PRECISION_FIXED16)
    return node_fail(c->root, "numerics.precision", error,
                     "populations are kept in fp32 or fp64; use one of those, or storage = \"moments\"");
  if (!moments && c->numerics.buffers == BUFFERS_SHARED)
    return node_fail(c->root, "numerics.buffers", error,
                     "populations have one copy already; remove this, or use storage = \"moments\"");
  return true;
}

void numerics_consider_sparse(Numerics *n, const Case *c, double fluid_cells, GPtrArray *reasons) {
  const double share = fluid_cells / numerics_cells(n);
  if (node_given(c->root, "numerics.storage") || node_given(c->root, "numerics.buffers") || c->finest_level ||
      c->needs.phase || n->variant.precision == PRECISION_FIXED16 ||
      share > (case_has_image(c) ? SPARSE_SHARE_WITH_IMAGE : SPARSE_SHARE))
    return;
  for (guint i = 0; i < reasons->len; i++)
    if (g_str_has_prefix(reasons->pdata[i], storage_names[n->variant.storage])) g_ptr_array_remove_index(reasons, i);
  add_line(reasons, "sparse: only %.3g%% of the cells are fluid", 100 * share);
  n->variant.storage = STORAGE_SPARSE;
}

static void check_steady(const Numerics *n, const Case *c, GPtrArray *warnings) {
  static const double noise[] = {[PRECISION_FP64] = 1e-14, [PRECISION_FP32] = 2e-6, [PRECISION_FIXED16] = 3e-3};
  const Precision precision = n->variant.precision;
  if (c->time.steady > 0 && c->time.steady < noise[precision])
    add_line(warnings,
             "time.steady = %g is below the noise of %s, so the run may go on to its end; give %g or more, or a higher "
             "precision",
             c->time.steady, precision_names[precision], noise[precision]);
  if (case_measures_permeability(c) && c->sample.tolerance < noise[precision] / 2)
    add_line(warnings,
             "sample.tolerance = %g is below the noise of %s, so the run may go on to its end; give more, or a higher "
             "precision",
             c->sample.tolerance, precision_names[precision]);
}

/* With a long second relaxation time, the odd part of TRT's populations is barely damped, and the interface between
 * levels feeds it. */
static void check_refined_trt(const Numerics *n, const Case *c, GPtrArray *warnings) {
  const double odd_tau = 0.5 + c->numerics.magic / (n->tau - 0.5);
  if (c->finest_level && n->collision == COLLISION_trt && odd_tau > MOST_REFINED_ODD_TAU)
    add_line(warnings,
             "trt's second relaxation time is %.3g, and above %d it can diverge at the edge of a level; set "
             "numerics.collision = \"regularized\"",
             odd_tau, MOST_REFINED_ODD_TAU);
}

static void check_spinning_trt(const Numerics *n, const Case *c, GPtrArray *warnings) {
  const double cell_reynolds = case_flow_speed(c) * c->domain.spacing / c->fluid.kinematic_viscosity;
  for (guint i = 0; i < c->bodies->len; i++)
    if (n->collision == COLLISION_trt && case_body(c, i)->spin.rate != 0 && cell_reynolds > 1)
      add_line(warnings,
               "trt can ring beside bodies.%s, which spins, above a cell Reynolds number of 1, and here it is %.3g; "
               "use collision = \"regularized\"",
               case_body(c, i)->is.name, cell_reynolds);
}

/* The default depends on the bodies' shapes, so setup/laminar_bodies.c may still change it. */
static bool choose_backscatter(Numerics *n, Case *c, Error *error) {
  n->backscatter = node_given(c->root, "numerics.backscatter") && c->numerics.backscatter;
  case_note_default(c, "numerics.backscatter", "%s", "false");
  return !n->backscatter || c->dimensions == 3 ||
         node_fail(c->root, "numerics.backscatter", error, "a 2D flow has no small eddies to stand in for; remove it");
}

/* Above a real Mach number of 0.3, the density of air changes by over 5%. */
static void check_real_mach(const Case *c, GPtrArray *warnings) {
  if (!case_has_material(c) || c->fluid.material != MATERIAL_AIR) return;
  const double mach = case_flow_speed(c) / sqrt(1.4 * 287 * c->fluid.temperature);
  if (mach > 0.3)
    add_line(warnings, "this air flows at Mach %.2g, and Whorl takes it as incompressible, which holds only below 0.3",
             mach);
}

/* Returns whether a key of `numerics` differs from its default. node_given cannot tell, because a saved case spells out
 * every default. */
static bool differs_from_default(const char *name, double value) {
  return value != g_ascii_strtod(key_find(key_find(case_keys(), "numerics")->members, name)->fallback, NULL);
}

static void check_unused_keys(const Numerics *n, const Case *c, GPtrArray *warnings) {
  if (differs_from_default("magic", c->numerics.magic) && n->collision != COLLISION_trt)
    add_line(warnings, "numerics.magic does nothing with %s; remove it, or set numerics.collision = \"trt\"",
             collision_names[n->collision]);
  if (differs_from_default("cs", c->numerics.cs) && n->turbulence != TURBULENCE_SMAGORINSKY)
    add_line(warnings, "numerics.cs does nothing here; remove it, or set numerics.turbulence = \"smagorinsky\"");
}

bool numerics_choose(Numerics *n, Case *c, bool on_gpu, GPtrArray *reasons, GPtrArray *warnings, Error *error) {
  *n = (Numerics){0};
  if (!choose_grid(n, c, warnings, error) || !case_take_moving_bodies(c, error)) return false;
  choose_units(n, c, reasons);
  if (!choose_times(n, c, reasons, warnings, error) || !choose_stencil_and_collision(n, c, reasons, error) ||
      !wall_model_choose(n, c, reasons, warnings, error) || !choose_backscatter(n, c, error) ||
      !choose_storage(n, c, on_gpu, reasons, error))
    return false;
  choose_turbulence(n, c, reasons);
  check_steady(n, c, warnings);
  check_refined_trt(n, c, warnings);
  check_spinning_trt(n, c, warnings);
  check_unused_keys(n, c, warnings);
  check_real_mach(c, warnings);
  if (!check_speeds(n, c, warnings, error)) return false;
  FOR_EACH_MODEL(row)
    if (models[row]->choose && !models[row]->choose(c, n, reasons, warnings, error)) return false;
  if (!c->needs.gravity && vec_length(c->gravity) > 0)
    add_line(
        warnings,
        "`gravity` acts only through heat.expansion and on particles and free bodies, so here it does nothing; to push "
        "the fluid, use drive.acceleration");
  return true;
}

Numerics numerics_of_level(const Numerics *root, int level) {
  const int factor = 1 << level;
  Numerics n = *root;
  if (!level) return n;
  n.level = level;
  n.units = units_of_level(&root->units, level);
  n.tau = 0.5 + factor * (root->tau - 0.5);
  n.y_plus /= factor;
  for (int a = 0; a < n.units.dimensions; a++) {
    n.cells[a] *= factor;
    n.acceleration[a] /= factor;
  }
  n.steps *= factor;
  n.average_from *= factor;
  n.ramp_steps *= factor;
  n.history_every *= factor;
  n.flow_through_time *= factor;
  return n;
}
