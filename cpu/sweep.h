/* Chooses a variant's kernels for this processor. Each is compiled for vectors of 16, 32 and 64 bytes. */
#pragma once
#include "lattice/variants.h"

enum { TILE_WIDTH = 256, TILE_HEIGHT = 16 };
#define TILE_LIMITS                                                                                                    \
  { MOST_BRICK_TILE_WIDTH, TILE_HEIGHT, 32 }

#define OF_WIDTH(name, bytes) VARIANT_NAME(JOIN(name, JOIN(bytes, _)))
#define DECLARE_WIDTHS(Function, name) Function OF_WIDTH(name, 16), OF_WIDTH(name, 32), OF_WIDTH(name, 64)
#ifdef __x86_64__
#define WIDEST(name)                                                                                                   \
  (__builtin_cpu_supports("avx512f") ? OF_WIDTH(name, 64)                                                              \
   : __builtin_cpu_supports("avx2")  ? OF_WIDTH(name, 32)                                                              \
                                     : OF_WIDTH(name, 16))
#else
#define WIDEST(name) OF_WIDTH(name, 16)
#endif

typedef void Sweep(const StepArguments *a);
DECLARE_WIDTHS(Sweep, cpu_sweep);

static inline void widest_sweep(Stream stream __attribute__((unused)), const StepArguments *a) { WIDEST(cpu_sweep)(a); }
