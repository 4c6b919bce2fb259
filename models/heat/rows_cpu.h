/* The step of the advection-diffusion lattices on the CPU. Threads share the rows, and use the widest vectors. */
#pragma once
#include "lattice/segments.h"
#include "models/heat/kernels_walls.h"
#include "models/heat/sweep_cpu.h"

static bool advect_vectors(const AdvectionArguments *a, uint32_t first, int count) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") && ADVECT_NAME(64)(a, first, count)) return true;
  if (__builtin_cpu_supports("avx2") && ADVECT_NAME(32)(a, first, count)) return true;
#endif
  return ADVECT_NAME(16)(a, first, count);
}

/* Vectors take the cells on either side in memory as neighbours. So the ends of a brick, or of a row that wraps onto
 * itself, are updated again cell by cell. So are segments shorter than a vector. */
static void advect_segment(const AdvectionArguments *a, Segment segment) {
  const Block *block = &a->view.flow.block;
  const int wraps = !block->halo[0];
  const bool done = advect_vectors(a, segment.cell + (uint32_t)wraps, segment.count - 2 * wraps);
  if (done && !wraps && !block_has_bricks(block)) return;
  for (int x = 0; x < segment.count; x += done ? segment.count - 1 : 1) {
    if (!mask_is_fluid(a->view.flow.mask[segment.cell + (uint32_t)x])) continue;
    const Star star = star_at(block, segment.cell + (uint32_t)x);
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
      for (int y = 0; y < block->size[1]; y++)
        FOR_EACH_SEGMENT(segment, block, 0, block->size[0], y, z) advect_segment(a, segment);
    restore_subnormals(mode);
  }
}
