#include "cpu/host_arrays.h"

#include "cpu/backend.h"

static void *scratch_for(Utility utility, size_t count) {
  return g_malloc(cpu_utilities.scratch_bytes(utility, count));
}

uint32_t *host_sequence(size_t count) {
  uint32_t *sequence = g_new(uint32_t, count);
  for (size_t i = 0; i < count; i++) sequence[i] = (uint32_t)i;
  return sequence;
}

void host_sort(uint32_t *keys, uint32_t *values, size_t count) {
  g_autofree void *scratch = scratch_for(UTILITY_SORT, count);
  cpu_utilities.sort(NULL, keys, values, count, scratch);
}

uint32_t *host_scan(const uint32_t *values, size_t count) {
  g_autofree void *scratch = scratch_for(UTILITY_SCAN, count);
  uint32_t *sums = g_new(uint32_t, count + 1);
  cpu_utilities.scan(NULL, values, sums, count, scratch);
  return sums;
}

uint32_t *host_compact(const uint8_t *flags, uint8_t bits, size_t count, uint32_t *found) {
  g_autofree void *scratch = scratch_for(UTILITY_COMPACT, count);
  cpu_utilities.compact(NULL, flags, bits, count, 0, NULL, found, scratch);
  uint32_t *list = g_new(uint32_t, (size_t)*found + 1);
  if (*found) cpu_utilities.compact(NULL, flags, bits, count, 0, list, found, scratch);
  return list;
}

Bounds host_bounds(const Vec *points, size_t count) {
  g_autofree void *scratch = scratch_for(UTILITY_REDUCE, count);
  double box[6];
  cpu_utilities.bounding_box(NULL, (const double *)points, count, box, scratch);
  return (Bounds){vec(box[0], box[1], box[2]), vec(box[3], box[4], box[5])};
}
