/* One variant of an extension on the CPU. */
#include "lattice/extension.h"
#include "cpu/launch.h"

#ifdef WHORL_COLLISION
#include "cpu/sweep.h"
#include "kernels/population_step.h"
#define KERNELS widest_sweep, update_listed, NULL
#define IS_COLLISION true
#else
#include "kernels/post_processor.h"
#define KERNELS NULL, NULL, post_process
#define IS_COLLISION false
#endif

EXTENSION_SYMBOL const ExtensionKernels VARIANT_NAME(whorl_extension_cpu_) = {KERNELS};

/* Every variant defines this symbol. It is weak, so the linker keeps one copy. */
EXTENSION_SYMBOL __attribute__((weak))
const ExtensionFacts whorl_extension = {WHORL_BUILD, WHORL_EXTENSION_NAME, WHORL_EXTENSION_UNIT, IS_COLLISION};
