/* What a processor must offer to run Whorl. Work is queued on streams; the CPU's streams run it at once. */
#pragma once
#include "base/error.h"
#include "lattice/kernels.h"
#include "lattice/labelling.h"
#include "lattice/utilities.h"

typedef struct EventHandle *Event;
typedef struct GraphHandle *Graph;

typedef enum {
  MEMORY_DEVICE,
  MEMORY_CYCLIC, /* on the device, mapped twice in a row: bytes i and i + size are the same */
  MEMORY_PINNED  /* on the host, for copies that overlap other work */
} MemoryKind;

typedef struct {
  char name[128];
  char uuid[16];    /* identifies a card, which different ranks may know by different numbers */
  size_t memory;    /* in bytes */
  double bandwidth; /* in bytes per second, from the specification or a rule of thumb */
} DeviceInfo;

/* An allocation's name, by which another process on this machine can open it. */
typedef struct {
  char bytes[64];
} MemoryHandle;

typedef struct Backend {
  const char *name;
  bool is_host;
  bool closes_rows;      /* whether the sweep fills the halo at the ends of rows; see RowEnd */
  size_t cyclic_granule; /* cyclic memory comes in multiples of this many bytes */

  /* These two do not open a device. */
  int (*count_devices)(Error *why_none);
  DeviceInfo (*describe)(int device);
  /* Each thread that uses a device selects it first. */
  void (*select)(int device);
  size_t (*free_memory)(void);
  /* Reports a failure of queued work, at the latest after the next wait. Returns false if there was one. */
  bool (*check)(Error *error);

  void *(*allocate)(MemoryKind kind, size_t bytes); /* zeroed; NULL if there is no room */
  void (*release)(MemoryKind kind, void *memory, size_t bytes);
  void (*copy)(Stream, void *to, const void *from, size_t bytes);
  void (*zero)(Stream, void *memory, size_t bytes);

  /* These let another process on this machine read a whole allocation. They may fail, and are NULL on the CPU. */
  bool (*memory_offer)(void *memory, MemoryHandle *handle);
  void *(*memory_open)(const MemoryHandle *handle);
  void (*memory_close)(void *opened);

  Stream (*stream_create)(bool urgent);
  void (*stream_free)(Stream);
  void (*stream_wait)(Stream);
  void (*stream_after)(Stream, Event); /* the stream's later work waits for the event */
  Event (*event_create)(bool timed);
  void (*event_free)(Event);
  void (*event_record)(Event, Stream);
  bool (*event_done)(Event);
  void (*event_wait)(Event);
  double (*event_seconds)(Event from, Event to);

  /* Graphs record launches for replay, and ranges label work for a profiler. A back end without them has NULL. */
  void (*graph_begin)(Stream);
  Graph (*graph_end)(Stream);
  void (*graph_replay)(Graph, Stream);
  void (*graph_free)(Graph);
  void (*range_begin)(const char *name);
  void (*range_end)(void);

  const Kernels *(*kernels)(Variant variant);
  void (*transfer)(Stream, size_t items, const TransferArguments *);
  void (*touch)(Stream, void *memory, size_t bytes); /* reads and rewrites it all, to measure the bandwidth */
  const Utilities *utilities;
  const Labelling *labelling;
} Backend;
