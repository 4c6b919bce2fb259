/* One variant of a model's kernels on the GPU. WHORL_MODEL names the model's variant.h. */
#include "cuda/launch.cuh"
#include "kernels/state.h"
#include "lattice/variants.h"

#define MODEL_KERNELS(Table, model) extern const Table VARIANT_NAME(model##_cuda_)

#include WHORL_MODEL
