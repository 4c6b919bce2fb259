/* Chooses a variant's masked sweep for this processor. Each is compiled for vectors of 16, 32 and 64 bytes. */
#pragma once
#include "lattice/variants.h"

enum { TILE_WIDTH = 128, TILE_HEIGHT = 16 };
#define TILE_LIMITS                                                                                                    \
  { TILE_WIDTH, TILE_HEIGHT, 32 }

#define SWEEP_NAME(bytes) VARIANT_NAME(JOIN(cpu_sweep, JOIN(bytes, _)))

void SWEEP_NAME(16)(const StepArguments *a);
void SWEEP_NAME(32)(const StepArguments *a);
void SWEEP_NAME(64)(const StepArguments *a);

static inline void widest_sweep(Stream stream __attribute__((unused)), const StepArguments *a) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return SWEEP_NAME(64)(a);
  if (__builtin_cpu_supports("avx2")) return SWEEP_NAME(32)(a);
#endif
  SWEEP_NAME(16)(a);
}
