/* A liquid with a free surface. The gas above it has only a pressure. */
#include <xxhash.h>

#include "models/liquid/bubbles.h"
#include "models/liquid/start.h"
#include "solver/state_io.h"

enum { REGROUPING_STEPS = 16 };

static bool is_used(const GridSetup *grid) { return case_has_liquid(grid->c); }

static void step_flow(Lattice *lattice) {
  liquid_list_cells(lattice);
  liquid_stream(lattice);
}

/* Finding the bubbles takes long in a large domain, where a pocket of a few cells matters less. */
static bool seeks_bubbles(const Lattice *lattice, int64_t step) {
  const int *cells = lattice->grid->numerics.cells;
  const int64_t regroupings = 1 + MAX(cells[0], MAX(cells[1], cells[2])) / 128;
  return case_liquid(lattice->grid->c)->traps_gas && step % (regroupings * REGROUPING_STEPS) == 0;
}

/* This follows the moving bodies' stage, which completes the step of the cells beside them. */
static void move_surface(Lattice *lattice) {
  const int64_t step = lattice->step + 1;
  liquid_convert(lattice);
  bubbles_compress(lattice);
  if (seeks_bubbles(lattice, step)) bubbles_find(lattice);
  if (step % REGROUPING_STEPS == 0) liquid_regroup(lattice, true);
}

/* The host needs the length of each step's list. */
static bool can_replay(const Lattice *lattice G_GNUC_UNUSED) { return false; }

static void serialise(Lattice *lattice, Archive *archive) {
  Liquid *liquid = liquid_of(lattice);
  const LiquidArguments *a = &liquid->arguments;
  if (!archive_loads(archive)) liquid_collect_spare(lattice);
  serialise_cells(
      archive, "liquid", lattice,
      (Columns){{(char *)a->fill, (char *)a->mass, (char *)a->wet.bubble, (char *)a->wet.kind}, {4, 4, 2, 1}, 4});
  archive_replicated(archive, "liquid.spare", sizeof liquid->saved, 1, &liquid->saved);
  archive_replicated(archive, "bubbles", sizeof liquid->bubbles.count, 1, &liquid->bubbles.count);
  liquid->bubbles.count = CLAMP(liquid->bubbles.count, 1, MOST_BUBBLES);
  archive_replicated(archive, "bubbles.excess", sizeof(float), liquid->bubbles.count, liquid->bubbles.excess);
  archive_replicated(archive, "bubbles.stiffness", sizeof(float), liquid->bubbles.count, liquid->bubbles.stiffness);
}

static uint64_t hash(Lattice *lattice) {
  const Bubbles *bubbles = &liquid_of(lattice)->bubbles;
  const Totals totals = liquid_sum_surplus(lattice);
  return XXH3_64bits_withSeed(bubbles->excess, bubbles->count * sizeof(float), totals_integer(&totals, SURPLUS_HASH));
}

/* The lattice's liquid is slightly compressible. Its volume is reported as its mass over its density, which is what an
 * incompressible one would keep. */
static double volume_beyond_fill(Lattice *lattice) {
  const Totals totals = liquid_sum_surplus(lattice);
  liquid_collect_spare(lattice);
  const Liquid *liquid = liquid_of(lattice);
  return totals_value(&totals, SURPLUS_MASS) + (double)liquid->saved.spare / MASS_UNIT - liquid->saved.compression;
}

static void create(Lattice *lattice) {
  liquid_create(lattice);
  lattice->phase_beyond_field = volume_beyond_fill;
}

const Model liquid_model = {.name = "liquid",
                            .settings_bytes = sizeof(LiquidSettings),
                            .plan_bytes = sizeof(LiquidPlan),
                            .state_bytes = sizeof(Liquid),
                            .keys = liquid_keys,
                            .imply_flow = liquid_imply_flow,
                            .check = liquid_check,
                            .limit_step = liquid_limit_step,
                            .choose = liquid_choose,
                            .is_used = is_used,
                            .plan = liquid_plan,
                            .free_plan = liquid_free_plan,
                            .create = create,
                            .free = liquid_free,
                            .start = liquid_start,
                            .step_flow = step_flow,
                            .after_flow = {"surface", move_surface},
                            .can_replay = can_replay,
                            .serialise = serialise,
                            .hash = hash};
