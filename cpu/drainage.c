/* Drainage of pores on the CPU. */
#include "cpu/launch.h"

#include "kernels/drainage.h"

const DrainageKernels cpu_drainage = DRAINAGE_KERNELS;
