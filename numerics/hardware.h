/* Which back end and device each rank uses. */
#pragma once
#include "comm/world.h"
#include "lattice/backend.h"

/* What CUDA itself takes on a card for each process. */
#define CONTEXT_BYTES 6e8

typedef struct {
  const Backend *backend;
  int device;
  int sharers;                /* the ranks that use it */
  size_t memory, host_memory; /* that this rank can count on */
  double bandwidth;           /* the device's, roughly */
  char name[128];
  char choice[256];   /* what was chosen and why, in words */
  char warning[256];  /* or empty */
  bool only_planning; /* so a case that would not fit is worth a warning, not a refusal */
} Hardware;

/* `wanted` is "auto", "cpu" or "cuda". Each rank takes the GPU of its rank on its machine, in turn. With
 * `only_planning` no device is opened, and "cuda" needs none. It also shares the cores among the ranks. Collective. */
bool hardware_choose(Hardware *hardware, const World *world, const char *wanted, bool only_planning, Error *error);

/* The ranks on this machine that have this very card. Under Slurm each may see only its own, as device 0. Collective.
 */
int hardware_count_sharers(const World *world, const DeviceInfo *own);

static inline const char *hardware_memory_name(const Hardware *h) { return h->backend->is_host ? "host" : "GPU"; }

/* NULL in a build without it. */
const Backend *hardware_cuda(void);

/* Bytes read and written in a second by all ranks together, over memory far larger than the caches. Collective. */
double hardware_bandwidth(const Hardware *hardware, const World *world, Error *error);
