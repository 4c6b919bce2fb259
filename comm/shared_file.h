/* A file that all ranks write at their own offsets. It has a temporary name until it is whole, since a viewer may open
 * it at any moment. Plain writes are used, as MPI-IO reports success on a full disk. Opening and closing are
 * collective. */
#pragma once
#include "comm/world.h"

/* Refuses a folder that is not the same one for every rank, as on each node's own disk. Collective. */
bool folder_is_shared(const World *world, const char *folder, Error *error);

typedef struct SharedFile SharedFile;

SharedFile *shared_file_open(const World *world, const char *path);
/* Writes that follow one another in the file are joined. A failure is kept for the close. */
void shared_file_write(SharedFile *file, uint64_t offset, const void *data, size_t bytes);
/* On an error, the caller's own included, nothing is left behind. */
bool shared_file_close(SharedFile *file, Error *error);
/* Also waits until it is safe on the disk, and renames the file that it replaces to `previous`. */
bool shared_file_close_durably(SharedFile *file, const char *previous, Error *error);
