/* Takes data off the device while the next steps run.
 *
 * The stepping thread reserves a stretch of a ring on the device, queues the kernels that fill it, and submits it. A
 * writer thread waits for those kernels, copies the stretch to the same place in a pinned ring on its own stream, and
 * hands it to a consumer. A stretch is given out again only after its consumer has returned, so nothing is overwritten,
 * and a slow disk holds up `reserve` instead of losing data. Pieces are consumed in order, so consumers may use
 * collectives. */
#pragma once
#include "comm/world.h"
#include "lattice/device.h"

typedef struct AsyncWriter AsyncWriter;

typedef struct {
  size_t ring_bytes;   /* 0 to fit the outputs */
  double writer_delay; /* seconds to sleep before each piece, for tests */
  bool synchronous;    /* consumes each piece as it is submitted */
} AsyncWriterOptions;

/* The communicator and the error that consumers use. */
typedef struct {
  const World *world;
  Error error;
} Writer;

/* A unit of work for the writer: a consumer and the data for it. */
typedef struct Piece {
  void (*consume)(const struct Piece *piece, Writer *writer);
  void *context;
  double time;
  int part; /* the submitter defines what `part`, `first` and `count` mean */
  size_t first, count;
  const void *data; /* on the host, for the consumer */
} Piece;

/* `frame_bytes` is the most that all outputs together may submit at one step. It sets the size of the ring, up to a
 * limit. On a GPU the ring also holds `unhindered_bytes`, so that no step waits for those. */
AsyncWriter *async_writer_create(Device *device, const World *world, AsyncWriterOptions options, size_t frame_bytes,
                                 size_t unhindered_bytes);
/* Waits for the pieces that are left. */
void async_writer_free(AsyncWriter *self);

/* Returns the most bytes that one piece can hold. */
size_t async_writer_piece_bytes(const AsyncWriter *self);
/* Returns room on the device for the next piece, which must be submitted before another is reserved. */
void *async_writer_reserve(AsyncWriter *self, size_t bytes);
/* Hands the reserved piece to the writer. If nothing was reserved, its consumer is called in its turn without data. */
void async_writer_submit(AsyncWriter *self, Piece piece);

/* Returns whether all writing so far has succeeded. With `wait`, it first waits until every piece is consumed. */
bool async_writer_check(AsyncWriter *self, bool wait, Error *error);

/* A few numbers on their way from the device, such as the count of a compaction. */
typedef struct {
  Device *device;
  uint32_t *values;
  Event arrived;
} CountSnapshot;

CountSnapshot count_snapshot_create(Device *device, size_t capacity);
/* Queues the copy behind the work on the main stream. */
void count_snapshot_request(CountSnapshot *snapshot, size_t first, const uint32_t *on_device, size_t count);
const uint32_t *count_snapshot_wait(const CountSnapshot *snapshot);
