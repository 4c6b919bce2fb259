/* Steady diffusion through pores on the GPU. */
#include "cuda/launch.cuh"

#include "kernels/diffusion.h"

const DiffusionKernels cuda_diffusion = DIFFUSION_KERNELS;
