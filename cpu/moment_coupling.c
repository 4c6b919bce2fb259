/* The coupling of levels for moment storage, with a cell in each lane of a vector. */
#include "cpu/launch.h"
#include "cpu/moment_kernels.h"

#include "kernels/level_coupling.h"

#define DEFINE_KERNEL(name)                                                                                            \
  void OF_WIDTH(cpu_##name, WHORL_VECTOR_BYTES)(size_t count, const CouplingArguments *a) {                            \
    CouplingArguments counted = *a;                                                                                    \
    counted.count = count;                                                                                             \
    name(NULL, divide_up(count, LANES), &counted);                                                                     \
  }

DEFINE_KERNEL(pack_interface_cells)
DEFINE_KERNEL(fill_from_donors)
DEFINE_KERNEL(fill_from_children)
