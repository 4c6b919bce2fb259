/* The kernels of stochastic backscatter, as the host sees them. */
#pragma once
#include "lattice/kernels.h"

/* The random force acts in one of this many steps, in which the flow moves by about a cell. */
enum { BACKSCATTER_STEPS = 16 };

typedef struct {
  LatticeView view;
  uint32_t *potential; /* a word for each cell, halo included */
  uint64_t *draws;     /* the potentials drawn so far; the device counts them, since a graph's arguments are fixed */
} BackscatterArguments;

/* Both run over block.length items. */
typedef struct {
  void (*draw_potential)(Stream, size_t, const BackscatterArguments *);
  void (*add_curl)(Stream, size_t, const BackscatterArguments *);
} BackscatterKernels;
