/* Scan, sort and compaction of host arrays, for set-up. Each call allocates its own scratch memory. The caller frees
 * every returned array with g_free. */
#pragma once
#include <glib.h>
#include <stdint.h>

#include "base/vec.h"

/* Returns the array 0, 1, 2 and so on. */
uint32_t *host_sequence(size_t count);
/* Sorts by key, stably and in place. `values` follow their keys, and may be NULL. */
void host_sort(uint32_t *keys, uint32_t *values, size_t count);
/* Returns count + 1 prefix sums: entry i is the sum of the values before i. */
uint32_t *host_scan(const uint32_t *values, size_t count);
/* Returns the indices whose flags have one of `bits`, and sets `found` to their number. */
uint32_t *host_compact(const uint8_t *flags, uint8_t bits, size_t count, uint32_t *found);
Bounds host_bounds(const Vec *points, size_t count);
