/* The sweeps of two fluids on the GPU. As in cuda/moment_sweep.cuh, a thread block takes a tile with a ring of
 * neighbours, and marches along z. The populations and the shares that cross the links stream along x and y through
 * shared memory, and along z as partial sums in registers. */
#pragma once
#include "models/second_fluid/kernels_cells.h"

enum { TILE_WIDTH = 32, TILE_HEIGHT = Q == 27 ? 8 : 13, TILE_DEPTH = 32, ROW = TILE_WIDTH + 2 };
enum { TILE_THREADS = ROW * (TILE_HEIGHT + 2), IN_PLANE = D == 2 ? Q - 1 : Q - 3 };

OPERATOR bool moves_in_plane(int i) { return velocity(i, 0) || velocity(i, 1); }

OPERATOR void find_cell_interface(const FluidArguments *a, size_t cell) {
  const uint8_t mask = a->view.mask[cell];
  if (mask_is_own_fluid(mask) && !(mask & MASK_LINKED)) find_open_interface(a, (uint32_t)cell);
}
KERNEL_LOOP(find_interfaces, FluidArguments, find_cell_interface, LOOP_THREADS, 4)

static void find_interface(Stream stream, const FluidArguments *a) { find_interfaces(stream, a->view.block.length, a); }

/* Returns a thread's cell in the tile; the ring starts at (-1, -1). The rows come first, so that their warps are whole
 * and aligned, and then their ends. */
OPERATOR int2 place_in_tile(int thread) {
  const int end = thread - TILE_WIDTH * (TILE_HEIGHT + 2);
  if (end < 0) return {thread % TILE_WIDTH, thread / TILE_WIDTH - 1};
  return {end % 2 ? TILE_WIDTH : -1, end / 2 - 1};
}

OPERATOR float sum_of_layer(const float shares[Q], int z) {
  float sum = EMPTY_SUM;
  FOR_EACH_DIRECTION(i)
    if (velocity(i, 2) == z) sum += shares[i];
  return sum;
}

/* The tiles are numbered with x fastest. Threads beyond the block's halo repeat its last cell, and store nothing. */
static __global__ __launch_bounds__(TILE_THREADS, D == 2 ? 2 : 1) void hot_mixture(const __grid_constant__ FluidArguments a) {
  extern __shared__ float2 streamed[];
  const Block *block = &a.view.block;
  const int along_x = (int)divide_up(block->size[0], TILE_WIDTH), along_y = (int)divide_up(block->size[1], TILE_HEIGHT);
  const int2 place = place_in_tile(threadIdx.x);
  const int x = (int)blockIdx.x % along_x * TILE_WIDTH + place.x, y = (int)blockIdx.x / along_x % along_y * TILE_HEIGHT + place.y,
            z = (int)blockIdx.x / along_x / along_y * TILE_DEPTH;
  const bool inside = (unsigned)place.x < TILE_WIDTH && (unsigned)place.y < TILE_HEIGHT && x < block->size[0] && y < block->size[1];
  const int planes = D == 2 ? 1 : min((int)TILE_DEPTH, block->size[2] - z) + 2;
  const uint32_t stride = D == 2 ? 0 : block->stride[2];
  float2 *const own = streamed + (place.y + 1) * ROW + place.x + 1;

  uint32_t cell = block->origin + min(x, block->size[0]) + min(y, block->size[1]) * block->stride[1] + (z - 1) * stride;
  MixedCell next = load_mixture(&a, cell);
  /* A plane reads the shares of the next, so those are loaded a plane earlier, and are in the cache by then. */
  float share_ahead = a.share[cell + stride];
  /* What has arrived for the cell below, and for this one from there. */
  Moments waiting = {};
  Layer rising = {};
  float waiting_share = 0, rising_share = 0, waiting_density = 0;
#pragma unroll 1
  for (int plane = 0; plane < planes; plane++, cell += stride) {
    const Sender s = collide_mixture(&a, &next);
    const bool pure = __all_sync(__activemask(), is_pure(&next.interface));
    const bool stores = inside && (D == 2 || plane >= 2) && !(a.view.mask[cell - stride] & MASK_SKIP);
    if (plane + 1 < planes) {
      next = load_mixture(&a, cell + stride);
      next.share = share_ahead;
      share_ahead = (a.share + cell + stride)[stride];
    }
    float f[Q], shares[Q];
    const Moments reflected = pure ? cross_links(&a, &s, cell, true, f, shares) : cross_links(&a, &s, cell, false, f, shares);

    if (D == 3) __syncthreads();
    int column = 0;
    FOR_EACH_DIRECTION(i)
      if (moves_in_plane(i)) own[TILE_THREADS * column++] = {f[i], shares[i]};
    __syncthreads();
    if (!inside) continue;
    column = 0;
    FOR_EACH_DIRECTION(i) {
      if (!moves_in_plane(i)) continue;
      const float2 arrived = own[TILE_THREADS * column++ - ROW * velocity(i, 1) - velocity(i, 0)];
      f[i] = arrived.x;
      shares[i] = arrived.y;
    }

    if (D == 2) {
      if (stores) store_mixture(&a, cell, with_pressure(add_arrivals(reflected, f), s.density), sum_of_layer(shares, 0));
      continue;
    }
    if (stores)
      store_mixture(&a, cell - stride, with_pressure(add_layer(waiting, layer_sums(f, 2 - D), -1), waiting_density),
                    waiting_share + sum_of_layer(shares, -1));
    waiting = add_layer(add_layer(reflected, rising, 1), layer_sums(f, 0), 0);
    waiting_share = rising_share + sum_of_layer(shares, 0);
    waiting_density = s.density;
    rising = layer_sums(f, D - 2);
    rising_share = sum_of_layer(shares, 1);
  }
}

static void sweep_mixture(Stream stream, const FluidArguments *a) {
  constexpr int shared_bytes = IN_PLANE * TILE_THREADS * sizeof(float2);
  static const cudaError_t fits = cudaFuncSetAttribute(hot_mixture, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  cuda_note(fits);
  const int *size = a->view.block.size;
  const size_t tiles = divide_up(size[0], TILE_WIDTH) * divide_up(size[1], TILE_HEIGHT) * divide_up(size[2], TILE_DEPTH);
  hot_mixture<<<(unsigned)tiles, TILE_THREADS, shared_bytes, cuda_stream(stream)>>>(*a);
}
