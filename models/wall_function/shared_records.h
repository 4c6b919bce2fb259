/* Splits records into their own first words and the rest, of which equal ones are stored once. On a plane or along an
 * extrusion most wall cells have the same shape, so the kernels then find it in the cache. Host only. */
#pragma once
#include "lattice/device.h"
#include "models/wall_function/interleaved.h"

typedef struct {
  GArray *own, *shared; /* each of `own` ends with its index in `shared` */
} SplitRecords;

SplitRecords split_records_create(const GArray *records, size_t own_bytes);
void split_records_free(SplitRecords *split);
Records split_records_upload(Device *device, const SplitRecords *split);
