/* Chooses the back end and the device that each rank uses. */
#pragma once
#include "comm/world.h"
#include "lattice/backend.h"

/* The memory that CUDA itself takes on a card for each process. */
#define CONTEXT_BYTES 6e8

typedef struct {
  const Backend *backend;
  int device;
  int sharers;                /* the number of ranks that use this device */
  size_t memory, host_memory; /* the bytes that this rank can count on */
  double bandwidth;           /* the device's approximate memory bandwidth, in bytes/s */
  char name[128];
  char choice[256];   /* what was chosen and why, in words */
  char warning[256];  /* empty if there is no warning */
  bool only_planning; /* nothing will run, so a case that does not fit gets a warning and not a refusal */
  bool is_crowded;    /* other runs of this process use the device at the same time */
  int planned_ranks;  /* if it is not 0, the set-up also works out how evenly this many ranks would share the work */
} Hardware;

/* Chooses the hardware, and shares the cores among the ranks. `wanted` is "auto", "cpu" or "cuda". The ranks on a
 * machine take its GPUs in turn. With `only_planning`, no device is opened, and "cuda" works without a GPU.
 * Collective. */
bool hardware_choose(Hardware *hardware, const World *world, const char *wanted, bool only_planning, Error *error);

/* Returns the CPU, with the threads that it already has. */
Hardware hardware_host(const World *world);

/* Counts the ranks on this machine that use the same card, by its UUID. Device numbers cannot tell, because under Slurm
 * each rank may see only its own card, as device 0. Collective. */
int hardware_count_sharers(const World *world, const DeviceInfo *own);

static inline const char *hardware_memory_name(const Hardware *h) { return h->backend->is_host ? "host" : "GPU"; }

/* Returns the CUDA back end, or NULL in a build without CUDA. */
const Backend *hardware_cuda(void);

/* Measures the bytes that all ranks together read and write in a second, over memory far larger than the caches.
 * Collective. */
double hardware_bandwidth(const Hardware *hardware, const World *world, Error *error);
