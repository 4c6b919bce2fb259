/* Steady diffusion through pores on the CPU. */
#include "cpu/launch.h"

#include "kernels/diffusion.h"

const DiffusionKernels cpu_diffusion = DIFFUSION_KERNELS;
