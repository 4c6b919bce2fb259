/* The masked sweep of population storage on the CPU, a vector of cells at a time. A skipped cell in a vector is written
 * back unchanged. */
#include "cpu/launch.h"
#include "cpu/mask_lanes.h"
#include "cpu/sparse_sweep.h"
#include "cpu/sweep.h"
#include "operators/collide.h"
#include "operators/statistics.h"

enum { RUN = 1024, PREFETCH_CELLS = 256 / sizeof(scalar) };

static void tally_lanes(Tally *tally, const CellStatistics *cells, const uint8_t *mask) {
  for (int lane = 0; lane < LANES; lane++) {
    if (mask[lane] & MASK_SKIP) continue;
    scalar u[D];
    FOR_EACH_AXIS(a) u[a] = cells->velocity[a][lane];
    tally_cell(tally, cells->excess[lane], u, cells->speed_squared[lane], cells->dissipation[lane]);
  }
}

OPERATOR bool all_skipped(const uint8_t *mask) {
  for (int lane = 0; lane < LANES; lane++)
    if (!(mask[lane] & MASK_SKIP)) return false;
  return true;
}

OPERATOR void collide_run(const StepArguments *a, size_t first, int collision, int features, Tally *tally) {
  const Relaxation common = relaxation_of(&a->view, &a->view.bulk, features);
  const uint8_t *mask = a->view.mask;
  scalar *column[Q];
  FOR_EACH_DIRECTION(i) column[i] = (scalar *)a->view.state.column[i];
  for (size_t cell = first; cell < first + RUN; cell += LANES) {
    if (a->view.has_idle_cells && all_skipped(mask + cell)) continue;
    real f[Q];
    FOR_EACH_DIRECTION(i) {
      f[i] = *(const UnalignedReal *)(column[i] + cell);
      __builtin_prefetch(column[i] + cell + PREFETCH_CELLS, 1);
    }
    const Relaxation r = with_fields(common, &a->view, fields_at(&a->view, (uint32_t)cell, features));
    const Flow flow = flow_of(moments_of(f));
    if (tally) {
      const CellStatistics cells = cell_statistics(&flow, &r);
      tally_lanes(tally, &cells, mask + cell);
    }
    collide(collision, f, &flow, &r);
    const LaneBytes skip = *(const LaneBytes *)(mask + cell) & MASK_SKIP;
    FOR_EACH_DIRECTION(i) {
      UnalignedReal *stored = (UnalignedReal *)(column[i] + cell);
      *stored = select_lanes(skip, *stored, f[i]);
    }
  }
}

/* A plain run, without features or totals, gets a loop that is compiled for its collision alone. */
static void collide_any_run(const StepArguments *a, size_t first) {
  const int collision = a->view.bulk.collision, features = a->view.features & ~FEATURE_DISPATCH;
  if (!features && !a->totals) {
#define PLAIN_RUN(name)                                                                                                \
  if (collision == COLLISION_##name) collide_run(a, first, COLLISION_##name, 0, NULL);
    FOR_EACH_COLLISION(PLAIN_RUN)
    return;
  }
  Tally tally = {0};
  collide_run(a, first, collision, features, a->totals ? &tally : NULL);
  if (a->totals) totals_add(a->totals, &tally);
}

void OF_WIDTH(cpu_sweep, WHORL_VECTOR_BYTES)(const StepArguments *a) {
  const size_t length = a->view.sparse.words ? a->view.sparse.count : a->view.block.length;
#pragma omp parallel if (length > (size_t)4 * RUN)
  {
    const unsigned mode = flush_subnormals();
#pragma omp for schedule(static) nowait
    for (size_t first = 0; first < length; first += RUN) {
      if (a->view.sparse.words)
        collide_sparse(&a->view, (uint32_t)first, (uint32_t)(first + RUN < length ? first + RUN : length));
      else
        collide_any_run(a, first);
    }
    restore_subnormals(mode);
  }
}
