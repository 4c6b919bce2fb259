/* Scan, sort and compaction on the CPU. Each splits its items into a fixed number of parts, counts within each part,
 * scans the counts, and then writes. */
#include "cpu/backend.h"
#include "cpu/launch.h"
#include "kernels/bounding_box.h"

enum { PARTS = 64, DIGITS = 256, WORTH_THREADS = 1 << 15 };

static size_t part_start(size_t count, int part) { return count * (size_t)part / PARTS; }

/* Replaces each count by the sum of those before it, and returns the total. */
static uint32_t scan_counts(uint32_t *counts, int length) {
  uint32_t total = 0;
  for (int i = 0; i < length; i++) {
    const uint32_t count = counts[i];
    counts[i] = total;
    total += count;
  }
  return total;
}

static size_t scratch_bytes(Utility utility, size_t count) {
  if (utility == UTILITY_REDUCE) return reduce_scratch_bytes(count);
  return sizeof(uint32_t) * (utility == UTILITY_SORT ? (size_t)PARTS * DIGITS + 2 * count : PARTS);
}

static void scan(Stream stream __attribute__((unused)), const uint32_t *in, uint32_t *out, size_t count,
                 void *scratch) {
  uint32_t *before = scratch;
#pragma omp parallel for if (count > WORTH_THREADS)
  for (int part = 0; part < PARTS; part++) {
    uint32_t sum = 0;
    for (size_t i = part_start(count, part); i < part_start(count, part + 1); i++) sum += in[i];
    before[part] = sum;
  }
  out[count] = scan_counts(before, PARTS);
#pragma omp parallel for if (count > WORTH_THREADS)
  for (int part = 0; part < PARTS; part++) {
    uint32_t sum = before[part];
    for (size_t i = part_start(count, part); i < part_start(count, part + 1); i++) {
      out[i] = sum;
      sum += in[i];
    }
  }
}

typedef struct {
  uint32_t *keys, *values;
} Pairs;

static void sort_by_digit(Pairs from, Pairs to, size_t count, int shift, uint32_t *places) {
#pragma omp parallel for if (count > WORTH_THREADS)
  for (int part = 0; part < PARTS; part++) {
    uint32_t counts[DIGITS] = {0};
    for (size_t i = part_start(count, part); i < part_start(count, part + 1); i++)
      counts[from.keys[i] >> shift & 0xff]++;
    for (int digit = 0; digit < DIGITS; digit++) places[digit * PARTS + part] = counts[digit];
  }
  scan_counts(places, DIGITS * PARTS);
#pragma omp parallel for if (count > WORTH_THREADS)
  for (int part = 0; part < PARTS; part++) {
    uint32_t next[DIGITS];
    for (int digit = 0; digit < DIGITS; digit++) next[digit] = places[digit * PARTS + part];
    for (size_t i = part_start(count, part); i < part_start(count, part + 1); i++) {
      const uint32_t place = next[from.keys[i] >> shift & 0xff]++;
      to.keys[place] = from.keys[i];
      if (from.values && to.values) to.values[place] = from.values[i];
    }
  }
}

/* A radix sort by bytes, lowest first. After the four passes the pairs are back in their own arrays. */
// NOLINTNEXTLINE(readability-non-const-parameter): they are written through `given`
static void sort(Stream stream __attribute__((unused)), uint32_t *keys, uint32_t *values, size_t count, void *scratch) {
  uint32_t *places = scratch, *spare = places + (size_t)PARTS * DIGITS;
  const Pairs given = {keys, values}, other = {spare, values ? spare + count : NULL};
  for (int shift = 0; shift < 32; shift += 16) {
    sort_by_digit(given, other, count, shift, places);
    sort_by_digit(other, given, count, shift + 8, places);
  }
}

static void compact(Stream stream __attribute__((unused)), const uint8_t *flags, uint8_t bits, size_t count,
                    uint32_t first, uint32_t *out, uint32_t *out_count, void *scratch) {
  uint32_t *before = scratch;
#pragma omp parallel for if (count > WORTH_THREADS)
  for (int part = 0; part < PARTS; part++) {
    uint32_t found = 0;
    for (size_t i = part_start(count, part); i < part_start(count, part + 1); i++) found += (flags[i] & bits) != 0;
    before[part] = found;
  }
  *out_count = scan_counts(before, PARTS);
  if (!out) return;
#pragma omp parallel for if (count > WORTH_THREADS)
  for (int part = 0; part < PARTS; part++) {
    uint32_t place = before[part];
    for (size_t i = part_start(count, part); i < part_start(count, part + 1); i++)
      if (flags[i] & bits) out[place++] = first + (uint32_t)i;
  }
}

const Utilities cpu_utilities = {scratch_bytes, scan, sort, compact, bounding_box};
