/* Drainage of pores on the GPU. */
#include "cuda/launch.cuh"

#include "kernels/drainage.h"

const DrainageKernels cuda_drainage = DRAINAGE_KERNELS;
