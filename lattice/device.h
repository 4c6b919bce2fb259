/* One rank's use of a back end: its streams, and an account of its memory.
 *
 * The first failure is stored in `error`. Later allocations and uploads do nothing, so set-up checks once, at its end.
 * A dry device only counts bytes, which predicts a run's memory without touching the GPU. */
#pragma once
#include <glib.h>

#include "lattice/backend.h"

typedef struct {
  const Backend *backend;
  int index;
  bool dry;
  bool is_crowded; /* other runs use it too, so timing it tells nothing */
  Error error;
  Stream main, side;  /* work on `side` has priority over work on `main` */
  size_t bytes;       /* held on the device */
  size_t allocations; /* the number of allocations and events made so far */
  size_t scratch_bytes;
  char *scratch; /* for work on `main`, valid until the next user's work is queued */
  GArray *held;  /* the allocations that device_free releases */
  GPtrArray *events, *streams;
} Device;

Device *device_create(const Backend *backend, int index, bool dry);
/* Frees all the memory, events and streams that the device gave out. */
void device_free(Device *device);

/* Returns zeroed memory that the device owns. Returns NULL for 0 bytes, on a dry device, or after a failure. */
void *device_allocate(Device *device, MemoryKind kind, size_t bytes);
/* Allocates device memory as device_allocate does, and copies host data into it. */
void *device_upload(Device *device, const void *data, size_t bytes);
static inline void *device_upload_array(Device *device, const GArray *array) {
  return device_upload(device, array->data, (size_t)array->len * g_array_get_element_size((GArray *)array));
}
/* Returns an event that the device owns, or NULL on a dry device. */
Event device_event(Device *device, bool timed);
/* The same for a stream. */
Stream device_stream(Device *device, bool urgent);
/* Copies from the device on the main stream, and waits for that stream. */
void device_download(Device *device, void *to, const void *from, size_t bytes);
/* Waits for the main stream. Returns false, and sets `error`, if anything has failed so far. */
bool device_finish(Device *device, Error *error);

/* Each user of scratch declares its need during set-up; then one area is allocated for them all. */
void device_need_scratch(Device *device, size_t bytes);
void device_allocate_scratch(Device *device);

/* Returns the next array of a scratch area, and advances the cursor. A cursor that starts at 0 measures the area. */
void *scratch_take(uintptr_t *cursor, size_t bytes);
