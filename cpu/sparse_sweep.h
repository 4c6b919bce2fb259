/* The collision and streaming of sparse storage. Populations move one at a time, and collide a vector at a time. */
#pragma once
#include "kernels/cell_parameters.h"
#include "operators/collide.h"

static __attribute__((noinline)) void gather_cells(const LatticeView *view, uint32_t first, real f[Q]) {
  for (uint32_t lane = 0; lane < LANES; lane++) {
    const uint32_t slot = slot_of(&view->slots, first + lane);
    for (int i = 0; i < Q; i++) {
      const Berth berth = berth_arriving(&view->slots, view->state.swapped, slot, Q, i);
      f[i][lane] = ((const scalar *)view->state.column[berth.column])[berth.place];
    }
  }
}

enum { SLOT_BATCH = 128, LINE_SLOTS = 16 };
typedef struct {
  union {
    real vectors[Q][SLOT_BATCH / LANES];
    scalar of[Q][SLOT_BATCH];
  };
  int32_t offset[Q][SLOT_BATCH]; /* of each population, from the start of the lower direction's column */
} SlotBatch;

typedef int32_t Offsets __attribute__((vector_size(WHORL_VECTOR_BYTES), aligned(4), may_alias));

static void locate_slots(const LatticeView *view, uint32_t first, SlotBatch *batch) {
  enum { WIDTH = sizeof(Offsets) / sizeof(int32_t) };
  for (uint32_t k = 0; k < SLOT_BATCH; k++) batch->offset[REST][k] = (int32_t)(first + k);
  for (int i = 0; i < REST; i++) {
    const uint32_t *edges = view->slots.edges + (size_t)i * view->slots.edge_stride + first;
    const int32_t apart = (int32_t)((scalar *)view->state.column[opposite(i)] - (scalar *)view->state.column[i]);
    const int32_t turn = view->state.swapped ? apart : 0;
    for (uint32_t k = 0; k < SLOT_BATCH; k += WIDTH) {
      const Offsets edge = *(const Offsets *)(edges + k);
      __builtin_prefetch(edges + SLOT_BATCH + k);
      *(Offsets *)&batch->offset[i][k] =
          *(Offsets *)&batch->offset[REST][k] + (((edge & (int32_t)EDGE_AHEAD_BOUNCES) != 0) & turn);
      *(Offsets *)&batch->offset[opposite(i)][k] =
          (edge & (int32_t)EDGE_PLACE) + apart - (((edge & (int32_t)EDGE_BEHIND_BOUNCES) != 0) & turn);
    }
  }
}

static bool lies_in_a_row(const LatticeView *view, int i) { return i == REST || (i < REST && !view->state.swapped); }

static void gather_slots(const LatticeView *view, uint32_t count, SlotBatch *restrict batch) {
  for (int i = 0; i < Q; i++) {
    const scalar *column = (const scalar *)view->state.column[i < REST ? i : opposite(i)];
    const int32_t *offset = batch->offset[i];
    for (uint32_t k = 0; k < count; k += LINE_SLOTS) __builtin_prefetch(column + offset[k] + SLOT_BATCH, 1);
    if (lies_in_a_row(view, i)) {
      memcpy(batch->of[i], column + *offset, count * sizeof(scalar));
      continue;
    }
#pragma GCC unroll 8
    for (size_t k = 0; k < count; k++) batch->of[i][k] = column[offset[k]];
  }
}

/* What leaves takes the place of what came along the same edge. */
static void scatter_slots(const LatticeView *view, size_t from, size_t to, const SlotBatch *restrict batch) {
  for (int i = 0; i < Q; i++) {
    scalar *column = (scalar *)view->state.column[i < REST ? i : opposite(i)];
    const int32_t *offset = batch->offset[i];
    if (lies_in_a_row(view, i)) {
      memcpy(column + offset[from], batch->of[opposite(i)] + from, (to - from) * sizeof(scalar));
      continue;
    }
#pragma GCC unroll 8
    for (size_t k = from; k < to; k++) column[offset[k]] = batch->of[opposite(i)][k];
  }
}

static void collide_slots(const LatticeView *view, uint32_t start, uint32_t end) {
  const Relaxation common = relaxation_of(view, &view->bulk, view->features);
  SlotBatch batch;
  memset(batch.of, 0, sizeof batch.of);
  for (uint32_t first = start; first < end; first += SLOT_BATCH) {
    const uint32_t count = end - first < SLOT_BATCH ? end - first : SLOT_BATCH;
    locate_slots(view, first, &batch);
    gather_slots(view, count, &batch);
    for (uint32_t k = 0; k < count; k += LANES) {
      real f[Q], temperature = {0};
      for (uint32_t lane = 0; lane < LANES && k + lane < count && view->slots.cells; lane++)
        temperature[lane] =
            advected_column(view, view->advected.state, TEMPERATURE, 0)[view->slots.cells[first + k + lane]];
      FOR_EACH_DIRECTION(i) f[i] = batch.vectors[i][k / LANES];
      const Relaxation r = with_buoyancy(common, view, temperature);
      const Flow flow = flow_of(moments_of(f));
      collide(view->bulk.collision, f, &flow, &r);
      FOR_EACH_DIRECTION(i) batch.vectors[i][k / LANES] = f[i];
    }
    for (uint32_t from = 0, to; from < count; from = to + 1) {
      for (to = from; to < count && !(view->slots.edges[first + to] & EDGE_LISTED);) to++;
      if (to > from) scatter_slots(view, from, to, &batch);
    }
  }
}
