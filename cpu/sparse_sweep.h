/* The sweep of sparse storage on the CPU. Populations are gathered and scattered one by one, and collide as vectors. */
#pragma once
#include "kernels/cell_parameters.h"
#include "operators/collide.h"

enum { SPARSE_BATCH = 128, LINE_CELLS = 16 };
typedef struct {
  union {
    real vectors[Q][SPARSE_BATCH / LANES];
    scalar of[Q][SPARSE_BATCH];
  };
  int32_t offset[Q][SPARSE_BATCH]; /* of each population, from the column of the lower of its two opposite directions */
} SparseBatch;

typedef int32_t Offsets __attribute__((vector_size(WHORL_VECTOR_BYTES), aligned(4), may_alias));

/* Computes where the populations of a batch of cells are stored, as incoming_address does for one. */
static void locate_sparse(const LatticeView *view, uint32_t first, SparseBatch *batch) {
  enum { WIDTH = sizeof(Offsets) / sizeof(int32_t) };
  for (uint32_t k = 0; k < SPARSE_BATCH; k++) batch->offset[REST][k] = (int32_t)(first + k);
  for (int i = 0; i < REST; i++) {
    const uint32_t *edges = view->sparse.edges + (size_t)i * view->sparse.edge_stride + first;
    const int32_t apart = (int32_t)((scalar *)view->state.column[opposite(i)] - (scalar *)view->state.column[i]);
    const int32_t turn = view->state.swapped ? apart : 0;
    for (uint32_t k = 0; k < SPARSE_BATCH; k += WIDTH) {
      const Offsets edge = *(const Offsets *)(edges + k);
      __builtin_prefetch(edges + SPARSE_BATCH + k);
      *(Offsets *)&batch->offset[i][k] =
          *(Offsets *)&batch->offset[REST][k] + (((edge & (int32_t)EDGE_AHEAD_BOUNCES) != 0) & turn);
      *(Offsets *)&batch->offset[opposite(i)][k] =
          (edge & (int32_t)EDGE_PLACE) + apart - (((edge & (int32_t)EDGE_BEHIND_BOUNCES) != 0) & turn);
    }
  }
}

/* Whether the populations of direction i are contiguous, so that one memcpy moves them. */
static bool is_contiguous(const LatticeView *view, int i) { return i == REST || (i < REST && !view->state.swapped); }

static void gather_sparse(const LatticeView *view, uint32_t count, SparseBatch *restrict batch) {
  for (int i = 0; i < Q; i++) {
    const scalar *column = (const scalar *)view->state.column[i < REST ? i : opposite(i)];
    const int32_t *offset = batch->offset[i];
    for (uint32_t k = 0; k < count; k += LINE_CELLS) __builtin_prefetch(column + offset[k] + SPARSE_BATCH, 1);
    if (is_contiguous(view, i)) {
      memcpy(batch->of[i], column + *offset, count * sizeof(scalar));
      continue;
    }
#pragma GCC unroll 8
    for (size_t k = 0; k < count; k++) batch->of[i][k] = column[offset[k]];
  }
}

/* Each outgoing population replaces the one that arrived along the same edge. */
static void scatter_sparse(const LatticeView *view, size_t from, size_t to, const SparseBatch *restrict batch) {
  for (int i = 0; i < Q; i++) {
    scalar *column = (scalar *)view->state.column[i < REST ? i : opposite(i)];
    const int32_t *offset = batch->offset[i];
    if (is_contiguous(view, i)) {
      memcpy(column + offset[from], batch->of[opposite(i)] + from, (to - from) * sizeof(scalar));
      continue;
    }
#pragma GCC unroll 8
    for (size_t k = from; k < to; k++) column[offset[k]] = batch->of[opposite(i)][k];
  }
}

static void collide_sparse(const LatticeView *view, uint32_t start, uint32_t end) {
  const Relaxation common = relaxation_of(view, &view->bulk, view->features);
  SparseBatch batch;
  memset(batch.of, 0, sizeof batch.of);
  for (uint32_t first = start; first < end; first += SPARSE_BATCH) {
    const uint32_t count = end - first < SPARSE_BATCH ? end - first : SPARSE_BATCH;
    locate_sparse(view, first, &batch);
    gather_sparse(view, count, &batch);
    for (uint32_t k = 0; k < count; k += LANES) {
      real f[Q];
      CellFields fields = {{0}, {0}};
      for (uint32_t lane = 0; lane < LANES && k + lane < count && view->sparse.cells; lane++)
        gather_fields(view, view->sparse.cells[first + k + lane], (int)lane, &fields);
      FOR_EACH_DIRECTION(i) f[i] = batch.vectors[i][k / LANES];
      const Relaxation r = with_fields(common, view, fields);
      const Flow flow = flow_of(moments_of(f));
      collide(view->bulk.collision, f, &flow, &r);
      FOR_EACH_DIRECTION(i) batch.vectors[i][k / LANES] = f[i];
    }
    /* Listed cells are updated elsewhere, so only the runs between them are written back. */
    for (uint32_t from = 0, to; from < count; from = to + 1) {
      for (to = from; to < count && !(view->sparse.edges[first + to] & EDGE_LISTED);) to++;
      if (to > from) scatter_sparse(view, from, to, &batch);
    }
  }
}
