/* One variant's kernels on the CPU. The build compiles this file once for each, and names it WHORL_VARIANT. */
#include "cpu/launch.h"
#include "cpu/sweep.h"

#include "kernels/variant.h"

static void sweep(Stream stream __attribute__((unused)), const StepArguments *a) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return SWEEP_NAME(64)(a);
  if (__builtin_cpu_supports("avx2")) return SWEEP_NAME(32)(a);
#endif
  SWEEP_NAME(16)(a);
}

const Kernels VARIANT_NAME(cpu_kernels_) = VARIANT_KERNELS(1, sweep);
