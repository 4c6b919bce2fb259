/* The kernels of steady diffusion through pores, on one back end. solver/diffusion/pore_diffusion.c has the method. */
#pragma once
#include "lattice/kernels.h"

/* One item of `collect` is this many consecutive pores. */
enum { COLLECTED_PORES = 16 };

/* Each array has an entry for each pore cell of a block, unless its comment names something else. */
typedef struct {
  size_t pores;
  const uint32_t *cell;       /* its index in the block */
  const uint16_t *box;        /* the cell of the coarse grid that holds it */
  const uint8_t *conductance; /* to its neighbours and to the end faces together: the matrix's diagonal */
  uint32_t stride[3];         /* of the block; 0 along z in 2D */
  double *solution, *residual;
  double *direction;         /* for each cell of the block and its halo; 0 in solids and beyond the domain */
  double *outflow;           /* the matrix times the direction */
  uint64_t *box_residual;    /* for each box, in fixed point */
  double *box_correction;    /* for each box */
  double step, kept;         /* alpha and beta of conjugate gradients */
  double sum_gain, box_gain; /* these lift the sums well above the fixed point's last digit */
  Totals *totals;
} DiffusionArguments;

typedef void (*DiffusionKernel)(Stream, size_t items, const DiffusionArguments *);
typedef struct {
  DiffusionKernel turn, apply, advance, collect;
} DiffusionKernels;

/* The second exists only in a build with the CUDA toolkit. */
extern const DiffusionKernels cpu_diffusion, cuda_diffusion;
