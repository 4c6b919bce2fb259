/* Scan, sort, compaction and bounding boxes, with the same results on every back end.
 *
 * All pointers are in the back end's memory, and results are there once the stream has run. Nothing is allocated:
 * the caller gives `scratch`, aligned to 256 bytes, of at least scratch_bytes(utility, count). Counts are below 2^31,
 * except in `compact`, which takes any below 2^32. Parallel loops and sums are in the launch headers. */
#pragma once
#include "lattice/kernels.h"

typedef enum { UTILITY_SCAN, UTILITY_SORT, UTILITY_COMPACT, UTILITY_REDUCE } Utility;

typedef struct {
  size_t (*scratch_bytes)(Utility utility, size_t count);

  /* out[i] is the sum of in[0 .. i), and out[count] the total. `out` is not `in`. */
  void (*scan)(Stream, const uint32_t *in, uint32_t *out, size_t count, void *scratch);

  /* Sorts in place, stably. `values` follow their keys, and may be NULL. */
  void (*sort)(Stream, uint32_t *keys, uint32_t *values, size_t count, void *scratch);

  /* Lists first + i, in order, for each i whose flags[i] has one of `bits`. With `out` NULL it only counts. */
  void (*compact)(Stream, const uint8_t *flags, uint8_t bits, size_t count, uint32_t first, uint32_t *out,
                  uint32_t *out_count, void *scratch);

  /* out: the three least coordinates of `count` points, then the three greatest. */
  void (*bounding_box)(Stream, const double *points, size_t count, double *out, void *scratch);
} Utilities;
