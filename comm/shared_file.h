/* A file that all ranks write, each at its own offsets. It has a temporary name until it is complete, since a viewer
 * may open it at any moment. Plain writes are used, because MPI-IO reports success on a full disk. Opening and closing
 * are collective. */
#pragma once
#include "comm/world.h"

/* Fails unless all ranks see the same folder, which they do not if it is on each node's own disk. Collective. */
bool folder_is_shared(const World *world, const char *folder, Error *error);

typedef struct SharedFile SharedFile;

SharedFile *shared_file_open(const World *world, const char *path);
/* Buffers a write, and merges it with the previous one if they are adjacent. A failure is reported on closing. */
void shared_file_write(SharedFile *file, uint64_t offset, const void *data, size_t bytes);
/* Closes and frees the file. If anything failed, or if `error` is already set, the new file is removed. */
bool shared_file_close(SharedFile *file, Error *error);
/* Closes as shared_file_close does. Unless `previous` is NULL, also waits until the data is on the disk, and renames
 * the file that is being replaced to `previous`. */
bool shared_file_close_durably(SharedFile *file, const char *previous, Error *error);
