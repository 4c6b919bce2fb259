/* The step of the advection-diffusion lattices on the GPU. A thread block takes a tile and marches a few planes along
 * z, so that its cells find their neighbours in the cache. */
#pragma once

enum { ADVECTION_THREADS = 256 };

/* Returns the most resident thread blocks that leave the kernel the registers that it needs. */
constexpr int advecting_blocks(int features) {
  return sizeof(scalar) == 8 ? (features ? 1 : 2) : features ? 2 : Q == 27 && (int)STATE_NUMBERS == (int)Q ? 3 : 4;
}

template <int FEATURES>
static __global__
__launch_bounds__(ADVECTION_THREADS,
                  advecting_blocks(FEATURES)) void hot_advect(const __grid_constant__ AdvectionArguments a, int depth) {
  const Block *block = &a.view.flow.block;
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= block->size[0] || y >= block->size[1]) return;
  const int features = FEATURES ? a.view.flow.features : a.view.flow.features & FEATURE_FORCE;
#pragma unroll 1
  for (int z = blockIdx.z * depth; z < min((int)(blockIdx.z + 1) * depth, block->size[2]); z++) {
    const Star star = star_in_row(block, block->origin + x + y * block->stride[1] + z * block->stride[2], x);
    if (a.view.flow.has_idle_cells && !mask_is_fluid(a.view.flow.mask[star.cell])) continue;
    const AdvectingFlow advecting = advecting_flow_at(&a.view, star.cell, features);
    advect_open_cell(&a, &star, &advecting, FEATURES ? a.view.bounded : 0);
  }
}

OPERATOR void advect_brick_cell(const AdvectionArguments *a, size_t item) {
  const LatticeView *flow = &a->view.flow;
  if (!mask_is_fluid(flow->mask[item]) || !block_holds(&flow->block, item)) return;
  const Star star = star_at(&flow->block, item);
  const AdvectingFlow advecting = advecting_flow_at(&a->view, star.cell, flow->features);
  advect_open_cell(a, &star, &advecting, a->view.bounded);
}
PARALLEL_FOR_WIDE(advect_bricks, AdvectionArguments, advect_brick_cell)

static void advect(Stream stream, const AdvectionArguments *a) {
  if (block_has_bricks(&a->view.flow.block)) return advect_bricks(stream, a->view.flow.block.length, a);
  const int *size = a->view.flow.block.size;
  const int depth = max(block_cells(&a->view.flow.block) > 4000000 ? 2 : 1, (int)divide_up(size[2], 65535));
  const int width = size[1] > 250000 ? 16 : 64; /* a grid has at most 65535 blocks along y */
  const dim3 threads(width, ADVECTION_THREADS / width);
  const dim3 grid(divide_up(size[0], threads.x), divide_up(size[1], threads.y), divide_up(size[2], depth));
  /* Eddies and the bounded scheme need the general kernel, which uses more registers. */
  const bool is_general = a->view.flow.features & FEATURES_OF_EDDIES || a->view.bounded;
  const auto kernel = is_general ? hot_advect<FEATURE_EDDIES> : hot_advect<0>;
  kernel<<<grid, threads, 0, cuda_stream(stream)>>>(*a, depth);
}
