#include "comm/shared_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <unistd.h>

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

static void note_failure(SharedFile *file) {
  error_set(&file->error, STATUS_RESOURCES, "%s: cannot write: %s; make room, or choose another --output", file->path,
            g_strerror(errno));
}

SharedFile *shared_file_open(const World *world, const char *path) {
  SharedFile *file = g_new0(SharedFile, 1);
  file->world = world;
  file->path = g_strdup(path);
  file->partial_path = g_strconcat(path, ".partial", NULL);
  file->descriptor = -1;
  for (int turn = 0; turn < 2; turn++) {
    /* Rank 0 makes a new one before the others come, since the ranks of a killed run may still be writing to the old.
     */
    if (world_rank(world) == 0 && !turn) unlink(file->partial_path);
    if ((world_rank(world) > 0) == turn && error_ok(&file->error)) {
      file->descriptor = open(file->partial_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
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
