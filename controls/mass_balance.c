/* Holds the mass of a closed domain with refinement.
 *
 * Two levels do not quite agree on the mass that crosses their interface, nor on where a wall lies. An opening takes up
 * the difference, but in a closed domain it would add up. So it is read from the total mass and put back evenly, in the
 * coarse cells along the interfaces. Berger and Colella (1989) correct each face; only the sum over all faces
 * drifts. */
#include "controls/pi_control.h"
#include "solver/reductions.h"

enum { PERIOD = 16 }; /* steps of level 0 */

static void *create(Solver *solver) {
  return solver->setup->hierarchy.count > 1 && case_is_closed(solver->setup->c) ? g_new0(Feedback, 1) : NULL;
}

static void reset(void *self, const Solver *solver G_GNUC_UNUSED) { *(Feedback *)self = (Feedback){0}; }

static int64_t next_step(const void *self G_GNUC_UNUSED, int64_t step) { return next_multiple(step, PERIOD); }

static void update(void *self, Solver *solver) {
  Feedback *balance = self;
  double interface_volume = 0;
  FOR_EACH_GRID(fine, solver->setup)
    if (grid_parent(fine))
      interface_volume += (double)fine->interface.cell_count * numerics_cell_share(&grid_parent(fine)->numerics);
  sums_gather_flow(solver, TOTALS_FEEDBACK);
  const double excess = sums_take_flow(solver, TOTALS_FEEDBACK).excess;
  if (solver_step(solver) == 0) balance->start = excess;
  if (interface_volume > 0)
    feedback_correct(
        balance, (balance->start - excess) * setup_cell_counts(solver->setup).fluid_volume / interface_volume, PERIOD);
}

static void serialise(void *self, Archive *archive) {
  archive_replicated(archive, "balance", sizeof(double), sizeof(Feedback) / sizeof(double), self);
}

static void apply(const void *self, const Solver *solver G_GNUC_UNUSED, ControlValues *values) {
  values->mass_source = ((const Feedback *)self)->push;
}

const Controller mass_balance_controller = {create, reset, next_step, update, serialise, .apply = apply};
