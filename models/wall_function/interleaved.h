/* Arrays of large records, stored so that a warp reads one member of neighbouring records in one access. The records
 * lie in groups of 32, and a group holds the first words of all its records, then the second words, and so on. */
#pragma once
#include "base/portable.h"

enum { INTERLEAVED = 32 };

PORTABLE size_t interleaved_bytes(size_t records, size_t record_bytes) {
  return round_up(records, INTERLEAVED) * record_bytes;
}

/* Returns the offset of a record's first word, in words. */
PORTABLE size_t interleaved_start(size_t index, size_t record_bytes) {
  return index / INTERLEAVED * INTERLEAVED * (record_bytes / 4) + index % INTERLEAVED;
}

/* With a constant size, the compiler drops the loads of members that are not used. */
PORTABLE void interleaved_load(const uint32_t *array, size_t index, void *record, size_t bytes) {
  const uint32_t *first = array + interleaved_start(index, bytes);
  UNROLLED(word, (int)(bytes / 4)) {
    const uint32_t value = first[(size_t)word * INTERLEAVED];
    memcpy((char *)record + 4 * (size_t)word, &value, 4);
  }
}

PORTABLE void interleaved_store(uint32_t *array, size_t index, const void *record, size_t bytes) {
  uint32_t *first = array + interleaved_start(index, bytes);
  UNROLLED(word, (int)(bytes / 4)) {
    uint32_t value;
    memcpy(&value, (const char *)record + 4 * (size_t)word, 4);
    first[(size_t)word * INTERLEAVED] = value;
  }
}

/* Records in two parts: see shared_records.h. */
typedef struct {
  const uint32_t *own, *shared;
} Records;

enum { MOST_OWN_WORDS = 8 };

PORTABLE void records_load(Records records, size_t index, void *record, size_t own_bytes, size_t bytes) {
  uint32_t own[MOST_OWN_WORDS];
  interleaved_load(records.own, index, own, own_bytes + 4);
  UNROLLED(word, (int)(own_bytes / 4)) memcpy((char *)record + 4 * (size_t)word, &own[word], 4);
  interleaved_load(records.shared, own[own_bytes / 4], (char *)record + own_bytes, bytes - own_bytes);
}
