/* Moves the moments of a vector of cells between their packs in memory and the vector's lanes. */
#pragma once
#include "kernels/moment_state.h"
#ifdef __x86_64__
#include <immintrin.h>
#endif

/* The indices that take every second lane of two vectors, and those that merge the lanes of two again. */
#if WHORL_VECTOR_BYTES == 16
#define EVERY_SECOND(k) (k), (k) + 2, (k) + 4, (k) + 6
#define MERGED(k) (k), (k) + 4, (k) + 1, (k) + 5
#elif WHORL_VECTOR_BYTES == 32
#define EVERY_SECOND(k) (k), (k) + 2, (k) + 4, (k) + 6, (k) + 8, (k) + 10, (k) + 12, (k) + 14
#define MERGED(k) (k), (k) + 8, (k) + 1, (k) + 9, (k) + 2, (k) + 10, (k) + 3, (k) + 11
#else
#define EIGHT_SECONDS(k) (k), (k) + 2, (k) + 4, (k) + 6, (k) + 8, (k) + 10, (k) + 12, (k) + 14
#define FOUR_PAIRS(k) (k), (k) + 16, (k) + 1, (k) + 17, (k) + 2, (k) + 18, (k) + 3, (k) + 19
#define EVERY_SECOND(k) EIGHT_SECONDS(k), EIGHT_SECONDS((k) + 16)
#define MERGED(k) FOUR_PAIRS(k), FOUR_PAIRS((k) + 4)
#endif

/* Two rounds of these transpose four vectors of packs into a vector for each moment, and back. */
OPERATOR void separate_lanes(real v[4]) {
  const real in[4] = {v[0], v[1], v[2], v[3]};
  UNROLLED(pair, 2) {
    v[pair] = __builtin_shufflevector(in[pair + pair], in[pair + pair + 1], EVERY_SECOND(0));
    v[pair + 2] = __builtin_shufflevector(in[pair + pair], in[pair + pair + 1], EVERY_SECOND(1));
  }
}

OPERATOR void merge_lanes(real v[4]) {
  const real in[4] = {v[0], v[1], v[2], v[3]};
  UNROLLED(pair, 2) {
    v[pair + pair] = __builtin_shufflevector(in[pair], in[pair + 2], MERGED(0));
    v[pair + pair + 1] = __builtin_shufflevector(in[pair], in[pair + 2], MERGED(LANES / 2));
  }
}

/* The functions for consecutive cells are for fp32. A tile's rows are too short for the processor to fetch them ahead
 * by itself. */
OPERATOR void prefetch_lanes(const Columns *state, uint32_t cell) {
  UNROLLED(p, PACKS)
    UNROLLED(line, LANES / 4) __builtin_prefetch((const Pack *)state->column[p] + cell + (size_t)line * 4, 0, 2);
  __builtin_prefetch((const scalar *)state->column[PACKS] + cell, 0, 2);
}

OPERATOR Moments load_lanes(const Columns *state, uint32_t cell) {
  Moments m;
  UNROLLED(p, (MOMENTS - 1) / 4) {
    real *four = m.of + (size_t)p * 4;
    UNROLLED(k, 4) four[k] = ((const UnalignedReal *)((const Pack *)state->column[p] + cell))[k];
    UNROLLED(round, 2) separate_lanes(four);
  }
  m.of[MOMENTS - 1] = field_at(state->column[PACKS], cell);
  return m;
}

/* A streaming store goes past the cache, and so spares the reading of the line that it overwrites. */
OPERATOR void stream_vector(real *to, real value) {
#if !defined(__x86_64__)
  *to = value;
#elif WHORL_VECTOR_BYTES == 16
  _mm_stream_ps((float *)to, value);
#elif WHORL_VECTOR_BYTES == 32
  _mm256_stream_ps((float *)to, value);
#else
  _mm512_stream_ps((float *)to, value);
#endif
}

/* Other threads see the streaming stores only after this. */
OPERATOR void finish_streaming(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

OPERATOR void store_lanes(const Columns *state, uint32_t cell, Moments m, bool streams) {
  UNROLLED(p, (MOMENTS - 1) / 4) {
    real *four = m.of + (size_t)p * 4;
    Pack *packs = (Pack *)state->column[p] + cell;
    UNROLLED(round, 2) merge_lanes(four);
    if (streams && (uintptr_t)packs % sizeof(real) == 0)
      UNROLLED(k, 4) stream_vector((real *)packs + k, four[k]);
    else
      UNROLLED(k, 4) ((UnalignedReal *)packs)[k] = four[k];
  }
  *(UnalignedReal *)((scalar *)state->column[PACKS] + cell) = m.of[MOMENTS - 1];
}

OPERATOR Moments gather_moments(const LatticeView *view, const uint32_t cells[LANES]) {
  Moments m = no_moments();
  if (FIXED16) {
    for (int lane = 0; lane < LANES; lane++) {
      const StoredCell stored = load_stored(&view->state, cells[lane]);
      float decoded[MOMENTS];
      decode_cell(&view->fixed, &stored, decoded);
      UNROLLED(k, MOMENTS) m.of[k][lane] = decoded[k];
    }
    return m;
  }
  Pack packs[PACKS][LANES];
  float last[LANES];
  Columns in_a_row;
  UNROLLED(p, PACKS) {
    UNROLLED(lane, LANES) packs[p][lane] = ((const Pack *)view->state.column[p])[cells[lane]];
    in_a_row.column[p] = (char *)packs[p];
  }
  UNROLLED(lane, LANES) last[lane] = ((const float *)view->state.column[PACKS])[cells[lane]];
  in_a_row.column[PACKS] = (char *)last;
  return load_lanes(&in_a_row, 0);
}

OPERATOR void separate_cells(Moments m, float of_lane[LANES][MOMENTS]) {
  UNROLLED(p, (MOMENTS - 1) / 4) {
    real *four = m.of + (size_t)p * 4;
    UNROLLED(round, 2) merge_lanes(four);
    UNROLLED(lane, LANES) memcpy(of_lane[lane] + (size_t)p * 4, (const float *)four + (size_t)lane * 4, 16);
  }
  UNROLLED(lane, LANES) of_lane[lane][MOMENTS - 1] = m.of[MOMENTS - 1][lane];
}
