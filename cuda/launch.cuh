/* Parallel loops as kernels. cpu/launch.h describes them, and gives the same names to loops on the host. */
#pragma once
#include <cuda_runtime.h>

#include "lattice/kernels.h"

constexpr unsigned MOST_BLOCKS = 65535;
enum { BRICK_TILE_WIDTH = 32, BRICK_TILE_HEIGHT = 13 };

/* Limits the resident thread blocks to what a multiprocessor holds: 1024 threads on Turing, 2048 on data-centre cards,
 * and 1536 on later consumer cards. */
constexpr int blocks_that_fit(int threads, int wanted) {
#if __CUDA_ARCH__ == 750
  const int most = 1024 / threads;
#elif __CUDA_ARCH__ == 800 || (__CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1100)
  const int most = 2048 / threads;
#else
  const int most = 1536 / threads;
#endif
  return wanted < most ? wanted : most;
}

/* Records a failure for the back end's next check. */
void cuda_note(cudaError_t status);

static inline cudaStream_t cuda_stream(Stream stream) { return reinterpret_cast<cudaStream_t>(stream); }

OPERATOR void atomic_add(uint64_t *sum, uint64_t value) { atomicAdd((unsigned long long *)sum, value); }
OPERATOR void atomic_max(uint64_t *peak, uint64_t value) { atomicMax((unsigned long long *)peak, value); }
OPERATOR uint32_t atomic_take(uint32_t *count) { return atomicAdd(count, 1U); }
OPERATOR uint32_t atomic_min32(uint32_t *least, uint32_t value) { return atomicMin(least, value); }
OPERATOR uint32_t atomic_load32(const uint32_t *value) { return *(const volatile uint32_t *)value; }
/* The compiler moves no load across this call, in either direction. */
OPERATOR void pin_loads(void) { __syncwarp(__activemask()); }
OPERATOR uint32_t join_low_halves(uint32_t low, uint32_t high) { return __byte_perm(low, high, 0x5410); }

enum { TEAM = 32 };
OPERATOR void team_add(uint64_t *sum, uint64_t value) {
  UNROLLED(level, 5) value += __shfl_xor_sync(~0U, value, 1 << level);
  if (threadIdx.x % TEAM == 0 && value) atomic_add(sum, value);
}

enum { LOOP_THREADS = 256, HEAVY_THREADS = 128, SUM_ITEMS = TALLY_CAPACITY / LOOP_THREADS };

/* Adds a thread block's tallies to the totals. Every one of its LOOP_THREADS threads must call this. */
OPERATOR void totals_add(Totals *totals, const Tally *tally) {
  __shared__ uint64_t of_warp[LOOP_THREADS / 32][TALLY_SUMS + 1];
  UNROLLED(s, TALLY_SUMS + 1) {
    uint64_t value = s < TALLY_SUMS ? tally->sum[s % TALLY_SUMS] : tally->peak;
    UNROLLED(level, 5) {
      const uint64_t other = __shfl_xor_sync(~0U, value, 1 << level);
      value = s < TALLY_SUMS ? value + other : max(value, other);
    }
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32][s] = value;
  }
  __syncthreads();
  const unsigned s = threadIdx.x;
  if (s > TALLY_SUMS) return;
  uint64_t value = 0;
  UNROLLED(warp, LOOP_THREADS / 32) value = s < TALLY_SUMS ? value + of_warp[warp][s] : max(value, of_warp[warp][s]);
  if (value == 0) return;
  if (s == TALLY_SUMS) return atomic_max(&totals->peak, value);
  atomic_add(&totals->low[s], low_half(value));
  atomic_add(&totals->high[s], high_half(value));
}

#define KERNEL_LOOP(name, Arguments, body, threads, resident)                                                          \
  static __global__ __launch_bounds__(threads, blocks_that_fit(threads, resident)) void name##_kernel(                 \
      const __grid_constant__ Arguments arguments, size_t count) {                                                     \
    const size_t item = (size_t)blockIdx.x * (threads) + threadIdx.x;                                                  \
    if (item < count) body(&arguments, item);                                                                          \
  }                                                                                                                    \
  static void name(Stream stream, size_t count, const Arguments *arguments) {                                          \
    if (count)                                                                                                         \
      name##_kernel<<<(unsigned)divide_up(count, threads), threads, 0, cuda_stream(stream)>>>(*arguments, count);      \
  }

#define PARALLEL_FOR(name, Arguments, body) KERNEL_LOOP(name, Arguments, body, LOOP_THREADS, 1)
/* For bodies that need many registers. Smaller thread blocks can run beside other kernels. */
#define PARALLEL_FOR_HEAVY(name, Arguments, body) KERNEL_LOOP(name, Arguments, body, HEAVY_THREADS, 4)
/* For bodies that need all of a thread's registers in fp64 or with 27 populations. */
#define PARALLEL_FOR_WIDE(name, Arguments, body)                                                                       \
  KERNEL_LOOP(name, Arguments, body, HEAVY_THREADS, sizeof(scalar) == 8 || STATE_NUMBERS == 27 ? 2 : 4)

/* For bodies that always compute in double precision. */
#define PARALLEL_FOR_BULKY(name, Arguments, body) KERNEL_LOOP(name, Arguments, body, HEAVY_THREADS, 2)

/* A thread sums several items, but few enough that there are threads to fill the device. */
#define PARALLEL_SUM(name, Arguments, body)                                                                            \
  static __global__ __launch_bounds__(LOOP_THREADS, 1) void name##_kernel(const __grid_constant__ Arguments arguments, \
                                                                          size_t count, size_t per_block) {            \
    Tally tally = {};                                                                                                  \
    const size_t first = blockIdx.x * per_block, end = min(count, first + per_block);                                  \
    _Pragma("unroll 1") for (size_t item = first + threadIdx.x; item < end; item += LOOP_THREADS)                      \
        body(&arguments, item, &tally);                                                                                \
    totals_add(arguments.totals, &tally);                                                                              \
  }                                                                                                                    \
  static void name(Stream stream, size_t count, const Arguments *arguments) {                                          \
    const size_t per_block = LOOP_THREADS * min((size_t)SUM_ITEMS, divide_up(count, 1024 * LOOP_THREADS));             \
    if (count)                                                                                                         \
      name##_kernel<<<(unsigned)divide_up(count, per_block), LOOP_THREADS, 0, cuda_stream(stream)>>>(                  \
          *arguments, count, per_block);                                                                               \
  }
