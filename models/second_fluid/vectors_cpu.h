/* Chooses the widest vectors that the CPU has for the sweeps of two fluids. */
#pragma once
#include "models/second_fluid/sweep_cpu.h"

#ifdef __x86_64__
#define WIDEST_OF(NAME)                                                                                                \
  (__builtin_cpu_supports("avx512f") ? NAME(64) : __builtin_cpu_supports("avx2") ? NAME(32) : NAME(16))
#else
#define WIDEST_OF(NAME) NAME(16)
#endif

static void find_interface(Stream stream __attribute__((unused)), const FluidArguments *a) {
  WIDEST_OF(INTERFACE_NAME)(a);
}
static void sweep_mixture(Stream stream __attribute__((unused)), const FluidArguments *a) {
  WIDEST_OF(MIXTURE_NAME)(a);
}
