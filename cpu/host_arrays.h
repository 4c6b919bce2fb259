/* The shared utilities on host arrays, for set-up, where allocating their scratch is no matter. */
#pragma once
#include <glib.h>
#include <stdint.h>

#include "base/vec.h"

/* A new array of 0, 1, 2 and so on. */
uint32_t *host_sequence(size_t count);
void host_sort(uint32_t *keys, uint32_t *values, size_t count);
/* A new array of count + 1 sums. */
uint32_t *host_scan(const uint32_t *values, size_t count);
/* A new list of the places whose flags have one of `bits`. */
uint32_t *host_compact(const uint8_t *flags, uint8_t bits, size_t count, uint32_t *found);
Bounds host_bounds(const Vec *points, size_t count);
