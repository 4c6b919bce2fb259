/* One variant's kernels on the CPU. The build compiles this file once for each, and names it WHORL_VARIANT. */
#include "cpu/launch.h"
#include "cpu/sweep.h"

#ifdef WHORL_MOMENTS
#include "cpu/listed_moments.h"

#define WIDEST_COUPLING(name)                                                                                          \
  static void name(Stream stream __attribute__((unused)), size_t count, const CouplingArguments *a) {                  \
    WIDEST(cpu_##name)(count, a);                                                                                      \
  }
WIDEST_COUPLING(pack_interface_cells)
WIDEST_COUPLING(fill_from_donors)
WIDEST_COUPLING(fill_from_children)
#else
#include "kernels/level_coupling.h"
#endif
#include "kernels/variant.h"

const Kernels VARIANT_NAME(cpu_kernels_) = VARIANT_KERNELS(1, widest_sweep);
