#include "comm/shared_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#include "base/manifest.h"

enum { BUFFER_BYTES = 1 << 20 };

struct SharedFile {
  const World *world;
  char *path, *partial_path;
  int descriptor;
  Error error;
  uint64_t offset; /* of the buffer */
  size_t buffered;
  char buffer[BUFFER_BYTES];
};

/* The name is new, so no node can have cached its absence. */
bool folder_is_shared(const World *world, const char *folder, Error *error) {
  if (world_size(world) == 1) return true;
  uint64_t token = world_rank(world) == 0 ? (uint64_t)g_random_int() << 32 | g_random_int() : 0;
  world_sum(world, &token, 1);
  g_autofree char *path = g_strdup_printf("%s/.token-%016" G_GINT64_MODIFIER "x", folder, token);
  const int made = world_rank(world) == 0 ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1;
  if (world_rank(world) == 0 && (made < 0 || close(made)))
    error_set(error, STATUS_RESOURCES, "%s: cannot write: %s; make room, or choose another --output", folder,
              g_strerror(errno));
  if (world_agree(world, error) && access(path, F_OK))
    error_set(error, STATUS_BAD_INPUT,
              "%s is not the same folder for rank %d, on %s, as for rank 0; choose an --output on a file system that "
              "all nodes share",
              folder, world_rank(world), g_get_host_name());
  world_agree(world, error);
  if (made >= 0) unlink(path);
  return error_ok(error);
}

static void note_failure(SharedFile *file) {
  error_set(&file->error, STATUS_RESOURCES, "%s: cannot write: %s; make room, or choose another --output", file->path,
            g_strerror(errno));
}

SharedFile *shared_file_open(const World *world, const char *path) {
  SharedFile *file = g_new0(SharedFile, 1);
  file->world = world;
  file->path = g_strdup(path);
  file->partial_path = g_strconcat(path, PARTIAL_SUFFIX, NULL);
  file->descriptor = -1;
  for (int turn = 0; turn < 2; turn++) {
    /* Rank 0 makes a new one before the others come, since the ranks of a killed run may still be writing to the old.
     */
    if (world_rank(world) == 0 && !turn) {
      unlink(file->partial_path);
      manifest_add_growing(file->partial_path, "");
    }
    if ((world_rank(world) > 0) == turn && error_ok(&file->error)) {
      file->descriptor = open(file->partial_path, O_WRONLY | O_CLOEXEC | (turn ? 0 : O_CREAT), 0666);
      if (file->descriptor < 0) note_failure(file);
    }
    world_agree(world, &file->error);
  }
  return file;
}

static void flush(SharedFile *file) {
  for (size_t done = 0; done < file->buffered && error_ok(&file->error);) {
    const ssize_t written =
        pwrite(file->descriptor, file->buffer + done, file->buffered - done, (off_t)(file->offset + done));
    if (written >= 0)
      done += (size_t)written;
    else if (errno != EINTR)
      note_failure(file);
  }
  file->offset += file->buffered;
  file->buffered = 0;
}

void shared_file_write(SharedFile *file, uint64_t offset, const void *data, size_t bytes) {
  if (offset != file->offset + file->buffered) {
    flush(file);
    file->offset = offset;
  }
  for (size_t done = 0; done < bytes;) {
    const size_t part = MIN(bytes - done, BUFFER_BYTES - file->buffered);
    memcpy(file->buffer + file->buffered, (const char *)data + done, part);
    file->buffered += part;
    done += part;
    if (file->buffered == BUFFER_BYTES) flush(file);
  }
}

static void sync_folder(SharedFile *file) {
  g_autofree char *name = g_path_get_dirname(file->path);
  const int folder = open(name, O_RDONLY | O_CLOEXEC);
  if (folder < 0 || (fsync(folder) && errno != EINVAL)) note_failure(file);
  if (folder >= 0) close(folder);
}

static void publish(SharedFile *file, const char *previous) {
  manifest_add_file(file->path, file->partial_path);
  if ((previous && rename(file->path, previous) && errno != ENOENT) || rename(file->partial_path, file->path))
    note_failure(file);
  if (previous) sync_folder(file);
}

bool shared_file_close_durably(SharedFile *file, const char *previous, Error *error) {
  flush(file);
  if (previous && error_ok(&file->error) && fsync(file->descriptor)) note_failure(file);
  if (file->descriptor >= 0 && close(file->descriptor)) note_failure(file);
  if (!error_ok(error)) file->error = *error;
  const bool whole = world_agree(file->world, &file->error);
  if (world_rank(file->world) == 0) {
    if (whole) publish(file, previous);
    if (!error_ok(&file->error)) unlink(file->partial_path);
  }
  world_agree(file->world, &file->error);
  *error = file->error;
  g_free(file->path);
  g_free(file->partial_path);
  g_free(file);
  return error_ok(error);
}

bool shared_file_close(SharedFile *file, Error *error) { return shared_file_close_durably(file, NULL, error); }
