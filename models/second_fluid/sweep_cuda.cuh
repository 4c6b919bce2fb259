/* The sweeps of two fluids on the GPU. As in cuda/moment_sweep.cuh, a thread block takes a tile with a ring of
 * neighbours, and marches along z. The populations and the shares that cross the links stream along x and y through
 * shared memory, and along z as partial sums in registers. */
#pragma once
#include "models/second_fluid/kernels_cells.h"

enum { TILE_WIDTH = 32, TILE_HEIGHT = Q == 27 ? 8 : 13, TILE_DEPTH = 64, ROW = TILE_WIDTH + 2 };
enum { TILE_THREADS = ROW * (TILE_HEIGHT + 2), IN_PLANE = D == 2 ? Q - 1 : Q - 3 };

OPERATOR bool moves_in_plane(int i) { return velocity(i, 0) || velocity(i, 1); }

/* A thread takes a column of cells along z, so it loads only the nine new distances of each. */
enum { COLUMN_CELLS = D == 2 ? 1 : 8 };
OPERATOR void find_column_interface(const FluidArguments *a, size_t item) {
  const Block *block = &a->view.block;
  const uint32_t stride = block->stride[2], plane = (uint32_t)item / stride * COLUMN_CELLS;
  uint32_t cell = block->origin - block->stride[1] + plane * stride + (uint32_t)item % stride;
  float around[3][9];
  UNROLLED(k, COLUMN_CELLS) {
    if ((int)plane + k >= block->size[2]) return;
    UNROLLED(layer, 3)
      UNROLLED(j, 9)
        if (D == 3 || layer == 1)
          around[layer][j] = k && layer < 2
                                 ? around[(layer + 1) % 3][j]
                                 : column_at(a->distance, (ptrdiff_t)cell + (layer - 1) * (ptrdiff_t)stride +
                                                              (j / 3 - 1) * (ptrdiff_t)block->stride[1] + j % 3 - 1);
    float distance[Q];
    FOR_EACH_DIRECTION(i) distance[i] = around[1 + velocity(i, 2)][4 + 3 * velocity(i, 1) + velocity(i, 0)];
    const uint8_t mask = a->view.mask[cell];
    if (mask_is_own_fluid(mask) && !(mask & MASK_LINKED)) store_interface(a, cell, interface_of(distance));
    cell += stride;
  }
}
KERNEL_LOOP(find_interfaces, FluidArguments, find_column_interface, LOOP_THREADS, 3)

static void find_interface(Stream stream, const FluidArguments *a) {
  find_interfaces(stream, a->view.block.stride[2] * divide_up(a->view.block.size[2], COLUMN_CELLS), a);
}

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
template <int BUFFERS>
static __global__ __launch_bounds__(TILE_THREADS,
                                    D == 2 ? 2 : 1) void hot_mixture(const __grid_constant__ FluidArguments a) {
  extern __shared__ float2 streamed[];
  const Block *block = &a.view.block;
  const int along_x = (int)divide_up(block->size[0], TILE_WIDTH), along_y = (int)divide_up(block->size[1], TILE_HEIGHT);
  const int2 place = place_in_tile(threadIdx.x);
  const int x = (int)blockIdx.x % along_x * TILE_WIDTH + place.x,
            y = (int)blockIdx.x / along_x % along_y * TILE_HEIGHT + place.y,
            z = (int)blockIdx.x / along_x / along_y * TILE_DEPTH;
  const bool inside =
      (unsigned)place.x < TILE_WIDTH && (unsigned)place.y < TILE_HEIGHT && x < block->size[0] && y < block->size[1];
  const int planes = D == 2 ? 1 : min((int)TILE_DEPTH, block->size[2] - z) + 2;
  const uint32_t stride = D == 2 ? 0 : block->stride[2];
  float2 *const first_buffer = streamed + (place.y + 1) * ROW + place.x + 1;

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
    const Moments reflected =
        pure ? cross_links(&a, &s, cell, true, f, shares) : cross_links(&a, &s, cell, false, f, shares);

    float2 *const own = first_buffer + (BUFFERS == 2 && plane % 2 ? IN_PLANE * TILE_THREADS : 0);
    if (D == 3 && BUFFERS == 1) __syncthreads();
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
      if (stores)
        store_mixture(&a, cell, with_pressure(add_arrivals(reflected, f), s.density), sum_of_layer(shares, 0));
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

/* Two buffers of shared memory spare a barrier in each plane. Returns false if the GPU has too little for them. */
template <int BUFFERS> static bool launch_mixture(Stream stream, const FluidArguments *a) {
  constexpr int shared_bytes = BUFFERS * IN_PLANE * TILE_THREADS * sizeof(float2);
  static const cudaError_t fits =
      cudaFuncSetAttribute(hot_mixture<BUFFERS>, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  if (fits != cudaSuccess && BUFFERS == 2) {
    cudaGetLastError();
    return false;
  }
  cuda_note(fits);
  const int *size = a->view.block.size;
  const size_t tiles =
      divide_up(size[0], TILE_WIDTH) * divide_up(size[1], TILE_HEIGHT) * divide_up(size[2], TILE_DEPTH);
  hot_mixture<BUFFERS><<<(unsigned)tiles, TILE_THREADS, shared_bytes, cuda_stream(stream)>>>(*a);
  return true;
}

static void sweep_mixture(Stream stream, const FluidArguments *a) {
  if (Q != 19 || !launch_mixture < Q == 19 ? 2 : 1 > (stream, a)) launch_mixture<1>(stream, a);
}
