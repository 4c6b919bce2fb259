#include "output/async_writer.h"

#include "base/text.h"

enum { JOBS = 1024, LEAST_RING_BYTES = 1 << 16, MOST_RING_BYTES = 1 << 27, HOST_RING_BYTES = 1 << 24 };

typedef struct {
  Piece piece;
  uint64_t end; /* of its stretch, counting all the bytes that ever went round */
  size_t bytes;
  Event filled;
} Job;

struct AsyncWriter {
  Device *device;
  AsyncWriterOptions options;
  const World *world;
  World *own_world; /* the writer's */
  Writer writer;
  Stream copies;
  char *on_device, *on_host;
  size_t ring_bytes;
  uint64_t reserved_end;
  size_t reserved_bytes;
  bool is_reserved;
  Job jobs[JOBS];
  GThread *thread;
  /* The lock guards the rest. */
  GMutex lock;
  GCond changed;
  uint64_t submitted, consumed, released_end;
  bool closing;
  Error error;
};

static size_t offset_of(const AsyncWriter *s, uint64_t end, size_t bytes) {
  return (end - round_up(bytes, 256)) % s->ring_bytes;
}

static void consume_next(AsyncWriter *s) {
  const Backend *backend = s->device->backend;
  Job *job = &s->jobs[s->consumed % JOBS];
  const size_t offset = offset_of(s, job->end, job->bytes);
  if (s->options.writer_delay > 0) g_usleep((gulong)(1e6 * s->options.writer_delay));
  if (job->bytes && !backend->is_host) {
    backend->stream_after(s->copies, job->filled);
    backend->copy(s->copies, s->on_host + offset, s->on_device + offset, job->bytes);
    backend->stream_wait(s->copies);
    backend->check(&s->writer.error);
  }
  job->piece.data = s->on_host + offset;
  job->piece.consume(&job->piece, &s->writer);
  g_mutex_lock(&s->lock);
  s->consumed++;
  s->released_end = job->end;
  if (!error_ok(&s->writer.error)) s->error = s->writer.error;
  g_cond_broadcast(&s->changed);
  g_mutex_unlock(&s->lock);
}

static void *write_until_closed(void *data) {
  AsyncWriter *s = data;
  text_use_plain_locale();
  s->device->backend->select(s->device->index);
  for (;;) {
    g_mutex_lock(&s->lock);
    while (s->consumed == s->submitted && !s->closing) g_cond_wait(&s->changed, &s->lock);
    const bool done = s->consumed == s->submitted;
    g_mutex_unlock(&s->lock);
    if (done) return NULL;
    consume_next(s);
  }
}

AsyncWriter *async_writer_create(Device *device, const World *world, AsyncWriterOptions options, size_t frame_bytes) {
  AsyncWriter *s = g_new0(AsyncWriter, 1);
  const bool is_host = device->backend->is_host;
  const size_t wanted =
      options.ring_bytes ? options.ring_bytes : MIN(2 * frame_bytes, is_host ? HOST_RING_BYTES : MOST_RING_BYTES);
  s->device = device;
  s->options = options;
  s->world = world;
  s->ring_bytes = round_up(MAX(wanted, LEAST_RING_BYTES), 1024);
  s->on_device = device_allocate(device, MEMORY_DEVICE, s->ring_bytes);
  s->on_host = is_host ? s->on_device : device_allocate(device, MEMORY_PINNED, s->ring_bytes);
  for (int i = 0; i < JOBS; i++) s->jobs[i].filled = device_event(device, false);
  g_mutex_init(&s->lock);
  g_cond_init(&s->changed);
  if (device->dry) return s;
  s->copies = device->backend->stream_create(false);
  s->own_world = options.synchronous ? NULL : world_for_thread(world);
  s->writer.world = s->own_world ? s->own_world : world;
  if (s->own_world) s->thread = g_thread_new("writer", write_until_closed, s);
  return s;
}

/* With the lock held. The writer may need this thread to pass its messages on. */
static void wait_for_writer(AsyncWriter *s) {
  enum { PAUSE_MICROSECONDS = 50 };
  if (world_size(s->world) == 1) return g_cond_wait(&s->changed, &s->lock);
  world_serve(s->world);
  g_cond_wait_until(&s->changed, &s->lock, g_get_monotonic_time() + PAUSE_MICROSECONDS);
}

void async_writer_free(AsyncWriter *s) {
  if (!s) return;
  g_mutex_lock(&s->lock);
  while (s->consumed < s->submitted) wait_for_writer(s);
  s->closing = true;
  g_cond_broadcast(&s->changed);
  g_mutex_unlock(&s->lock);
  if (s->thread) g_thread_join(s->thread);
  if (!s->device->dry) s->device->backend->stream_free(s->copies);
  world_free(s->own_world);
  g_mutex_clear(&s->lock);
  g_cond_clear(&s->changed);
  g_free(s);
}

size_t async_writer_piece_bytes(const AsyncWriter *s) { return s->ring_bytes / 4; }

void *async_writer_reserve(AsyncWriter *s, size_t bytes) {
  g_assert(!s->is_reserved && bytes <= async_writer_piece_bytes(s));
  const size_t length = round_up(bytes, 256), left_in_lap = s->ring_bytes - s->reserved_end % s->ring_bytes;
  s->reserved_end += length + (length > left_in_lap ? left_in_lap : 0);
  s->reserved_bytes = bytes;
  s->is_reserved = true;
  g_mutex_lock(&s->lock);
  while (s->reserved_end - s->released_end > s->ring_bytes || s->submitted - s->consumed == JOBS) wait_for_writer(s);
  g_mutex_unlock(&s->lock);
  return s->on_device + offset_of(s, s->reserved_end, bytes);
}

void async_writer_submit(AsyncWriter *s, Piece piece) {
  if (!s->is_reserved) async_writer_reserve(s, 0);
  s->is_reserved = false;
  Job *job = &s->jobs[s->submitted % JOBS];
  *job = (Job){piece, s->reserved_end, s->reserved_bytes, job->filled};
  if (job->bytes) s->device->backend->event_record(job->filled, s->device->main);
  g_mutex_lock(&s->lock);
  s->submitted++;
  g_cond_broadcast(&s->changed);
  g_mutex_unlock(&s->lock);
  if (!s->thread) consume_next(s);
}

bool async_writer_check(AsyncWriter *s, bool wait, Error *error) {
  g_mutex_lock(&s->lock);
  while (wait && s->consumed < s->submitted) wait_for_writer(s);
  if (!error_ok(&s->error)) error_set(error, s->error.status, "%s", s->error.message);
  g_mutex_unlock(&s->lock);
  return error_ok(error);
}

CountSnapshot count_snapshot_create(Device *device, size_t capacity) {
  return (CountSnapshot){device, device_allocate(device, MEMORY_PINNED, capacity * sizeof(uint32_t)),
                         device_event(device, false)};
}

void count_snapshot_request(CountSnapshot *snapshot, size_t first, const uint32_t *on_device, size_t count) {
  const Device *device = snapshot->device;
  device->backend->copy(device->main, snapshot->values + first, on_device, count * sizeof *on_device);
  device->backend->event_record(snapshot->arrived, device->main);
}

static bool count_snapshot_ready(const CountSnapshot *snapshot) {
  return snapshot->device->backend->event_done(snapshot->arrived);
}

const uint32_t *count_snapshot_wait(const CountSnapshot *snapshot) {
  if (!count_snapshot_ready(snapshot)) snapshot->device->backend->event_wait(snapshot->arrived);
  return snapshot->values;
}
