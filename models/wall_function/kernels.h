/* The wall function's kernel, as the host sees it. */
#pragma once
#include "lattice/kernels.h"

typedef struct {
  void (*set_slips)(Stream, size_t patches, const PatchArguments *);
} WallKernels;
