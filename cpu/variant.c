/* One variant's kernels on the CPU. The build compiles this file once for each, and names it WHORL_VARIANT. */
#include "cpu/launch.h"
#include "cpu/sweep.h"

#include "kernels/variant.h"

const Kernels VARIANT_NAME(cpu_kernels_) = VARIANT_KERNELS(1, widest_sweep);
