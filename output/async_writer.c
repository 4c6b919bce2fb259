#include "output/async_writer.h"

#include "base/text.h"
#include "cpu/backend.h"

enum { JOBS = 1024, LEAST_RING_BYTES = 1 << 16, MOST_RING_BYTES = 1 << 27, HOST_RING_BYTES = 1 << 24 };

typedef struct {
  Piece piece;
  uint64_t end; /* where its stretch ends, counted over all laps of the ring */
  size_t bytes;
  Event filled;
} Job;

struct AsyncWriter {
  Device *device;
  AsyncWriterOptions options;
  const World *world;
  World *own_world; /* the writer thread's own communicator */
  Writer writer;
  Stream copies;
  char *on_device, *on_host;
  size_t ring_bytes;
  uint64_t reserved_end;
  size_t reserved_bytes;
  bool is_reserved;
  Job jobs[JOBS];
  GThread *thread;
  int threads; /* the stepping thread's share of the cores, which the writer may use too */
  /* The lock guards the rest. */
  GMutex lock;
  GCond changed;
  uint64_t submitted, consumed, released_end;
  bool closing;
  Error error;
};

static size_t offset_of(const AsyncWriter *self, uint64_t end, size_t bytes) {
  return (end - round_up(bytes, 256)) % self->ring_bytes;
}

static void consume_next(AsyncWriter *self) {
  const Backend *backend = self->device->backend;
  Job *job = &self->jobs[self->consumed % JOBS];
  const size_t offset = offset_of(self, job->end, job->bytes);
  if (self->options.writer_delay > 0) g_usleep((gulong)(1e6 * self->options.writer_delay));
  if (job->bytes && !backend->is_host) {
    backend->stream_after(self->copies, job->filled);
    backend->copy(self->copies, self->on_host + offset, self->on_device + offset, job->bytes);
    backend->stream_wait(self->copies);
    backend->check(&self->writer.error);
  }
  job->piece.data = self->on_host + offset;
  job->piece.consume(&job->piece, &self->writer);
  g_mutex_lock(&self->lock);
  self->consumed++;
  self->released_end = job->end;
  if (!error_ok(&self->writer.error)) self->error = self->writer.error;
  g_cond_broadcast(&self->changed);
  g_mutex_unlock(&self->lock);
}

static void *write_until_closed(void *data) {
  AsyncWriter *self = data;
  text_use_plain_locale();
  cpu_set_threads(self->threads);
  self->device->backend->select(self->device->index);
  for (;;) {
    g_mutex_lock(&self->lock);
    while (self->consumed == self->submitted && !self->closing) g_cond_wait(&self->changed, &self->lock);
    const bool done = self->consumed == self->submitted;
    g_mutex_unlock(&self->lock);
    if (done) return NULL;
    consume_next(self);
  }
}

AsyncWriter *async_writer_create(Device *device, const World *world, AsyncWriterOptions options, size_t frame_bytes,
                                 size_t unhindered_bytes) {
  AsyncWriter *self = g_new0(AsyncWriter, 1);
  const bool is_host = device->backend->is_host;
  /* A piece that does not fit the end of a lap wastes up to a quarter of the ring. */
  const size_t most = is_host ? HOST_RING_BYTES : MAX(MOST_RING_BYTES, unhindered_bytes / 3 * 4 + LEAST_RING_BYTES);
  const size_t wanted = options.ring_bytes ? options.ring_bytes : MIN(2 * frame_bytes, most);
  self->device = device;
  self->options = options;
  self->threads = cpu_threads();
  self->world = world;
  self->ring_bytes = round_up(MAX(wanted, LEAST_RING_BYTES), 1024);
  self->on_device = device_allocate(device, MEMORY_DEVICE, self->ring_bytes);
  self->on_host = is_host ? self->on_device : device_allocate(device, MEMORY_PINNED, self->ring_bytes);
  for (int i = 0; i < JOBS; i++) self->jobs[i].filled = device_event(device, false);
  g_mutex_init(&self->lock);
  g_cond_init(&self->changed);
  if (device->dry) return self;
  self->copies = device->backend->stream_create(false);
  self->own_world = options.synchronous ? NULL : world_for_thread(world);
  self->writer.world = self->own_world ? self->own_world : world;
  if (self->own_world) self->thread = g_thread_new("writer", write_until_closed, self);
  return self;
}

/* The caller holds the lock. The writer may need this thread to pass its MPI messages on. */
static void wait_for_writer(AsyncWriter *self) {
  enum { PAUSE_MICROSECONDS = 50 };
  if (world_size(self->world) == 1) return g_cond_wait(&self->changed, &self->lock);
  world_serve(self->world);
  g_cond_wait_until(&self->changed, &self->lock, g_get_monotonic_time() + PAUSE_MICROSECONDS);
}

void async_writer_free(AsyncWriter *self) {
  if (!self) return;
  g_mutex_lock(&self->lock);
  while (self->consumed < self->submitted) wait_for_writer(self);
  self->closing = true;
  g_cond_broadcast(&self->changed);
  g_mutex_unlock(&self->lock);
  if (self->thread) g_thread_join(self->thread);
  if (!self->device->dry) self->device->backend->stream_free(self->copies);
  world_free(self->own_world);
  g_mutex_clear(&self->lock);
  g_cond_clear(&self->changed);
  g_free(self);
}

size_t async_writer_piece_bytes(const AsyncWriter *self) { return self->ring_bytes / 4; }

void *async_writer_reserve(AsyncWriter *self, size_t bytes) {
  g_assert(!self->is_reserved && bytes <= async_writer_piece_bytes(self));
  const size_t length = round_up(bytes, 256), left_in_lap = self->ring_bytes - self->reserved_end % self->ring_bytes;
  self->reserved_end += length + (length > left_in_lap ? left_in_lap : 0);
  self->reserved_bytes = bytes;
  self->is_reserved = true;
  g_mutex_lock(&self->lock);
  while (self->reserved_end - self->released_end > self->ring_bytes || self->submitted - self->consumed == JOBS)
    wait_for_writer(self);
  g_mutex_unlock(&self->lock);
  return self->on_device + offset_of(self, self->reserved_end, bytes);
}

void async_writer_submit(AsyncWriter *self, Piece piece) {
  if (!self->is_reserved) async_writer_reserve(self, 0);
  self->is_reserved = false;
  Job *job = &self->jobs[self->submitted % JOBS];
  *job = (Job){piece, self->reserved_end, self->reserved_bytes, job->filled};
  if (job->bytes) self->device->backend->event_record(job->filled, self->device->main);
  g_mutex_lock(&self->lock);
  self->submitted++;
  g_cond_broadcast(&self->changed);
  g_mutex_unlock(&self->lock);
  if (!self->thread) consume_next(self);
}

bool async_writer_check(AsyncWriter *self, bool wait, Error *error) {
  g_mutex_lock(&self->lock);
  while (wait && self->consumed < self->submitted) wait_for_writer(self);
  if (!error_ok(&self->error)) error_set(error, self->error.status, "%s", self->error.message);
  g_mutex_unlock(&self->lock);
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
