/* The step of the advection-diffusion lattices on the CPU. Threads share the rows, and use the widest vectors. */
#pragma once
#include "models/heat/kernels_walls.h"
#include "models/heat/sweep_cpu.h"

static bool advect_vectors(const AdvectionArguments *a, uint32_t row, int first, int end) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") && ADVECT_NAME(64)(a, row, first, end)) return true;
  if (__builtin_cpu_supports("avx2") && ADVECT_NAME(32)(a, row, first, end)) return true;
#endif
  return ADVECT_NAME(16)(a, row, first, end);
}

/* The ends of a row that wraps onto itself, and rows shorter than a vector, are updated cell by cell. */
static void advect_row(const AdvectionArguments *a, uint32_t row) {
  const Block *block = &a->view.flow.block;
  const int first = !block->halo[0], end = block->size[0] - first;
  const bool done = advect_vectors(a, row, first, end);
  for (int x = done && !first ? end : 0; x < block->size[0]; x = done && x < end ? end : x + 1) {
    const Star star = star_of(block, row + (uint32_t)x, x);
    const AdvectingFlow advecting = advecting_flow_at(&a->view, star.cell, a->view.flow.features);
    advect_open_cell(a, &star, &advecting, a->view.bounded);
  }
}

static void advect(Stream stream __attribute__((unused)), const AdvectionArguments *a) {
  const Block *block = &a->view.flow.block;
#pragma omp parallel if (block->length > 4096)
  {
    const unsigned mode = flush_subnormals();
#pragma omp for collapse(2) schedule(static) nowait
    for (int z = 0; z < block->size[2]; z++)
      for (int y = 0; y < block->size[1]; y++) advect_row(a, block_index(block, 0, y, z));
    restore_subnormals(mode);
  }
}
