/* The sweep of sparse storage on the GPU, with one thread for each fluid cell. */
#pragma once

/* Loads a value and prefetches its whole cache line, since the next warps will need the rest. */
OPERATOR float load_with_line(const float *place) {
  float value;
  asm volatile("ld.global.L2::128B.f32 %0, [%1];" : "=f"(value) : "l"(place));
  return value;
}
OPERATOR double load_with_line(const double *place) { return *place; }

template <int COLLISION, int FEATURES, int THREADS, int RESIDENT, bool WHOLE_LINES>
static __global__
__launch_bounds__(THREADS,
                  blocks_that_fit(THREADS, RESIDENT)) void hot_sparse(const __grid_constant__ LatticeView view) {
  constexpr unsigned blocks = SPARSE_CHUNK / THREADS;
  const uint32_t sparse_index =
      view.sparse.order[blockIdx.x / blocks] * SPARSE_CHUNK + blockIdx.x % blocks * THREADS + threadIdx.x;
  if (sparse_index >= view.sparse.count) return;
  const int features = features_in_use(&view, FEATURES);
  Places places = places_of_sparse_cell(&view, sparse_index);
  scalar f[Q];
  FOR_EACH_DIRECTION(i) {
    const scalar *place = held_by_sparse_cell(&view, &places, i);
    f[i] = WHOLE_LINES ? load_with_line(place) : *place;
  }
  const Relaxation r =
      bulk_relaxation_at(&view, features & FEATURES_OF_FIELDS ? view.sparse.cells[sparse_index] : 0, features);
  const Flow flow = flow_of(moments_of(f));
  collide(COLLISION, f, &flow, &r);
  /* The addresses are worked out again, since keeping them would take twice the registers. */
  FOR_EACH_PAIR(i) asm volatile("" : "+r"(places.edge[i])::"memory");
  if (places.edge[0] & EDGE_LISTED) return;
  FOR_EACH_DIRECTION(i) *held_by_sparse_cell(&view, &places, opposite(i)) = f[i];
}

template <int COLLISION, int FEATURES, int THREADS, int RESIDENT>
static void launch_sparse(Stream stream, const StepArguments *a) {
  const auto kernel = a->shape ? hot_sparse<COLLISION, FEATURES, THREADS, RESIDENT, (sizeof(scalar) == 4)>
                               : hot_sparse<COLLISION, FEATURES, THREADS, RESIDENT, false>;
  const size_t blocks = divide_up(a->view.sparse.count, SPARSE_CHUNK) * (SPARSE_CHUNK / THREADS);
  if (blocks) kernel<<<(unsigned)blocks, THREADS, 0, cuda_stream(stream)>>>(a->view);
}

/* TRT with a uniform force, which measures a rock's permeability, has a specialised kernel. */
template <int COLLISION> static void sweep_sparse(Stream stream, const StepArguments *a) {
  constexpr bool light = sizeof(scalar) == 4 && Q <= 19;
  if constexpr (light && COLLISION == COLLISION_trt)
    if (a->view.features == FEATURE_FORCE) return launch_sparse<COLLISION, FEATURE_FORCE, 512, 2>(stream, a);
  launch_sparse<COLLISION, ALL_FEATURES, 128, light ? 5 : sizeof(scalar) == 4 ? 4 : 2>(stream, a);
}
