/* The masked collision of populations, a cell to a thread. */
#pragma once

/* The mask is loaded beside the populations, not before them, so that a thread waits for memory once. */
OPERATOR void collide_masked(const LatticeView *view, uint32_t cell, int collision, int features, Tally *tally) {
  scalar f[Q];
  const uint8_t mask = view->mask[cell];
  load_populations(view, cell, f);
  pin_loads();
  if (mask & MASK_SKIP) return;
  const Relaxation r = relaxation_of(view, &view->bulk, features);
  const Flow flow = flow_of(moments_of(f));
  if (tally) tally_flow(tally, &flow, &r);
  collide(collision, f, &flow, &r);
  store_populations(view, cell, f);
  close_row(view, cell, f);
}

enum { SHAPES = 3 };

/* As many threads in flight as the registers allow. */
constexpr bool is_light(int collision, int features) {
  return sizeof(scalar) == 4 && Q <= 19 && features == 0 && collision == COLLISION_regularized;
}
constexpr int most_threads(int collision, int features) { return is_light(collision, features) ? 512 : 256; }
constexpr int resident_blocks(int collision, int features) {
  return is_light(collision, features) ? 2 : sizeof(scalar) == 8 ? 1 : features == 0 && Q <= 19 ? 3 : 2;
}

template <int COLLISION, int FEATURES>
static __global__
__launch_bounds__(most_threads(COLLISION, FEATURES),
                  resident_blocks(COLLISION, FEATURES)) void hot_collide(const __grid_constant__ LatticeView view) {
  collide_masked(&view, blockIdx.x * blockDim.x + threadIdx.x, COLLISION, features_in_use(&view, FEATURES), nullptr);
}

OPERATOR void collide_and_tally_cell(const StepArguments *a, size_t cell, Tally *tally) {
  collide_masked(&a->view, (uint32_t)cell, a->view.bulk.collision, a->view.features, tally);
}
PARALLEL_SUM(collide_and_tally, StepArguments, collide_and_tally_cell)

static void sweep(Stream stream, const StepArguments *a) {
  const size_t cells = a->view.block.length;
  if (a->totals) return collide_and_tally(stream, cells, a);
  const int features = a->view.features & ~FEATURE_DISPATCH;
  const unsigned threads = most_threads(a->view.bulk.collision, features) >> a->shape,
                 blocks = (unsigned)(cells / threads);
#define LAUNCH_IF_CHOSEN(name)                                                                                         \
  if (a->view.bulk.collision == COLLISION_##name)                                                                      \
    (features ? hot_collide<COLLISION_##name, ALL_FEATURES>                                                            \
              : hot_collide<COLLISION_##name, 0>)<<<blocks, threads, 0, cuda_stream(stream)>>>(a->view);
  FOR_EACH_COLLISION(LAUNCH_IF_CHOSEN)
}
