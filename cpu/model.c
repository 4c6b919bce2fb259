/* One variant of a model's kernels on the CPU. WHORL_MODEL names the model's variant.h. */
#include "cpu/launch.h"
#include "kernels/state.h"
#include "lattice/variants.h"

#define MODEL_KERNELS(Table, model) const Table VARIANT_NAME(model##_cpu_)

#include WHORL_MODEL
