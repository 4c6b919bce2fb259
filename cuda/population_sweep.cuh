/* The masked sweep of population storage on the GPU, with one thread for each cell. */
#pragma once
#include "cuda/sparse_sweep.cuh"

OPERATOR void collide_cell(const LatticeView *view, uint32_t cell, scalar f[Q], int collision, int features,
                           Tally *tally) {
  const Relaxation r = bulk_relaxation_at(view, cell, features);
  const Flow flow = flow_of(moments_of(f));
  if (tally) tally_flow(tally, &flow, &r);
  collide(collision, f, &flow, &r);
  close_row(view, cell, f);
}

/* Streaming has shifted each column by its own amount. A warp whose cells straddle two cache lines loses 15% of its
 * speed. So each thread loads and stores the cell that aligns its warp with a line, and the threads exchange
 * populations through shared memory. */
template <int THREADS> OPERATOR uint32_t aligned_place(const LatticeView *view, int i) {
  return (threadIdx.x - (uint32_t)(uintptr_t)view->state.column[i] % 128 / (uint32_t)sizeof(scalar)) % THREADS;
}

template <int COLLISION, int FEATURES, int THREADS, int RESIDENT>
static __global__
__launch_bounds__(THREADS,
                  blocks_that_fit(THREADS, RESIDENT)) void hot_collide(const __grid_constant__ LatticeView view) {
  __shared__ scalar staged[Q][THREADS];
  __shared__ bool skipped[THREADS];
  const uint32_t own = threadIdx.x, first = blockIdx.x * THREADS;
  constexpr bool has_register = Q < 27 || COLLISION != COLLISION_trt || FEATURES;
  if (has_register && view.has_idle_cells && __syncthreads_and(view.mask[first + own] & MASK_SKIP)) return;
  const bool skip = view.mask[first + own] & MASK_SKIP;
  scalar f[Q];
  FOR_EACH_DIRECTION(i) f[i] = *population(&view, i, first + aligned_place<THREADS>(&view, i));
  FOR_EACH_DIRECTION(i) staged[i][aligned_place<THREADS>(&view, i)] = f[i];
  skipped[own] = skip;
  __syncthreads();
  if (!skip) {
    FOR_EACH_DIRECTION(i) f[i] = staged[i][own];
    collide_cell(&view, first + own, f, COLLISION, features_in_use(&view, FEATURES), nullptr);
    FOR_EACH_DIRECTION(i) staged[i][own] = f[i];
  }
  __syncthreads();
  FOR_EACH_DIRECTION(i) {
    const uint32_t place = aligned_place<THREADS>(&view, i);
    if (!skipped[place]) *population(&view, i, first + place) = staged[i][place];
  }
}

/* The mask is loaded together with the populations, so that a thread waits for memory only once. */
OPERATOR void collide_and_tally_cell(const StepArguments *a, size_t item, Tally *tally) {
  const uint32_t cell = (uint32_t)item;
  scalar f[Q];
  const uint8_t mask = a->view.mask[cell];
  FOR_EACH_DIRECTION(i) f[i] = *population(&a->view, i, cell);
  pin_loads();
  if (mask & MASK_SKIP) return;
  collide_cell(&a->view, cell, f, a->view.bulk.collision, a->view.features, tally);
  FOR_EACH_DIRECTION(i) *population(&a->view, i, cell) = f[i];
}
PARALLEL_SUM(collide_and_tally, StepArguments, collide_and_tally_cell)

enum { SHAPES = 2 };

/* Launches as many resident threads as the registers allow, in blocks that fit 48 KiB of shared memory. */
template <int COLLISION, int FEATURES> static void launch_shape(Stream stream, const StepArguments *a) {
  constexpr bool plain = sizeof(scalar) == 4 && Q <= 19 && FEATURES == 0;
  constexpr int in_flight = plain ? (COLLISION == COLLISION_regularized ? 1024 : 768) : sizeof(scalar) == 8 ? 256 : 512;
  constexpr int most = in_flight == 1024 ? 512 : Q * sizeof(scalar) > 190 ? 128 : 256;
  const auto kernel = a->shape ? hot_collide<COLLISION, FEATURES, most / 2, 2 * in_flight / most>
                               : hot_collide<COLLISION, FEATURES, most, in_flight / most>;
  const unsigned threads = most >> a->shape;
  kernel<<<(unsigned)(a->view.block.length / threads), threads, 0, cuda_stream(stream)>>>(a->view);
}

template <int COLLISION> static void sweep_with(Stream stream, const StepArguments *a) {
  if (a->view.sparse.words) return sweep_sparse<COLLISION>(stream, a);
  if (a->totals) return collide_and_tally(stream, a->view.block.length, a);
  (a->view.features & ~FEATURE_DISPATCH ? launch_shape<COLLISION, ALL_FEATURES> : launch_shape<COLLISION, 0>)(stream,
                                                                                                              a);
}

static void sweep(Stream stream, const StepArguments *a) {
#define LAUNCH_IF_CHOSEN(name)                                                                                         \
  if (a->view.bulk.collision == COLLISION_##name) sweep_with<COLLISION_##name>(stream, a);
  FOR_EACH_COLLISION(LAUNCH_IF_CHOSEN)
}
