#include "comm/shared_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#include "base/manifest.h"

enum { BUFFER_BYTES = 1 << 20 };

typedef struct {
  uint64_t offset, bytes;
} Stretch;

struct SharedFile {
  const World *world;
  char *path, *partial_path;
  int descriptor;
  Error error;
  GArray *stretches; /* Stretch: the parts of the file that the buffer holds, one after another */
  size_t buffered;
  char buffer[BUFFER_BYTES];
};

static bool set_lock(int descriptor, short type, Stretch stretch) {
  const struct flock lock = {
      .l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)stretch.offset, .l_len = (off_t)stretch.bytes};
  while (fcntl(descriptor, F_OFD_SETLKW, &lock))
    if (errno != EINTR) return false;
  return true;
}

/* Rank 0 creates a file, and every rank looks for it. Its name is random, so no node can have cached its absence. */
bool folder_is_shared(const World *world, const char *folder, Error *error) {
  if (world_size(world) == 1) return true;
  uint64_t token = world_rank(world) == 0 ? (uint64_t)g_random_int() << 32 | g_random_int() : 0;
  world_sum(world, &token, 1);
  g_autofree char *path = g_strdup_printf("%s/.token-%016" G_GINT64_MODIFIER "x", folder, token);
  const int made = world_rank(world) == 0 ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1;
  /* NFS gives ENOLCK when its lock service is off. Lustre may have no locks either, but it needs none. */
  if (made >= 0 && world_node_size(world) < world_size(world) && !set_lock(made, F_WRLCK, (Stretch){0, 1}) &&
      errno == ENOLCK)
    error_set(error, STATUS_RESOURCES,
              "%s: files cannot be locked there, so several nodes cannot write one safely; choose another --output",
              folder);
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
  file->stretches = g_array_new(false, false, sizeof(Stretch));
  for (int turn = 0; turn < 2; turn++) {
    /* Rank 0 creates a new file in the first turn, and the others open it in the second. The old file is not reused,
     * since the ranks of a killed run may still be writing to it. */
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

static void write_stretch(SharedFile *file, Stretch stretch, const char *data) {
  for (size_t done = 0; done < stretch.bytes && error_ok(&file->error);) {
    const ssize_t written = pwrite(file->descriptor, data + done, stretch.bytes - done, (off_t)(stretch.offset + done));
    if (written >= 0)
      done += (size_t)written;
    else if (errno != EINTR)
      note_failure(file);
  }
}

static Stretch span_of(const GArray *stretches) {
  uint64_t first = UINT64_MAX, end = 0;
  for (guint i = 0; i < stretches->len; i++) {
    const Stretch stretch = g_array_index(stretches, Stretch, i);
    first = MIN(first, stretch.offset);
    end = MAX(end, stretch.offset + stretch.bytes);
  }
  return (Stretch){first, end - first};
}

/* Writes the buffer out under a lock. Without one, an NFS client widens a write to whole pages, and overwrites other
 * nodes' bytes. Each lock costs a round trip to the server, so one lock covers the whole buffer. */
static void flush(SharedFile *file) {
  const Stretch span = span_of(file->stretches);
  const bool is_locked = file->buffered && world_size(file->world) > 1 && set_lock(file->descriptor, F_WRLCK, span);
  const char *data = file->buffer;
  for (guint i = 0; i < file->stretches->len; i++) {
    write_stretch(file, g_array_index(file->stretches, Stretch, i), data);
    data += g_array_index(file->stretches, Stretch, i).bytes;
  }
  if (is_locked && !set_lock(file->descriptor, F_UNLCK, span)) note_failure(file);
  g_array_set_size(file->stretches, 0);
  file->buffered = 0;
}

void shared_file_write(SharedFile *file, uint64_t offset, const void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const Stretch part = {offset + done, MIN(bytes - done, BUFFER_BYTES - file->buffered)};
    Stretch *last = file->buffered ? &g_array_index(file->stretches, Stretch, file->stretches->len - 1) : NULL;
    if (last && last->offset + last->bytes == part.offset)
      last->bytes += part.bytes;
    else
      g_array_append_val(file->stretches, part);
    memcpy(file->buffer + file->buffered, (const char *)data + done, part.bytes);
    file->buffered += part.bytes;
    done += part.bytes;
    if (file->buffered == BUFFER_BYTES) flush(file);
  }
}

static void sync_folder(SharedFile *file) {
  g_autofree char *name = g_path_get_dirname(file->path);
  const int folder = open(name, O_RDONLY | O_CLOEXEC);
  if (folder < 0 || (fsync(folder) && errno != EINVAL)) note_failure(file);
  if (folder >= 0) close(folder);
}

/* Gives the finished file its final name. */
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
  g_array_unref(file->stretches);
  g_free(file->path);
  g_free(file->partial_path);
  g_free(file);
  return error_ok(error);
}

bool shared_file_close(SharedFile *file, Error *error) { return shared_file_close_durably(file, NULL, error); }
