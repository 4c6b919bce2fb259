/* The sweeps of two fluids on the CPU. A thread takes a tile with a ring of neighbours around it, and marches along z.
 * It keeps what the last three planes have sent. The build compiles this file for each variant and width of vector. */
#include "models/second_fluid/sweep_cpu.h"

#if defined(WHORL_MOMENTS) && !defined(WHORL_FIXED16)
#include <stdlib.h>

#include "cpu/launch.h"
#include "kernels/moment_lanes.h"
#include "models/second_fluid/mixture.h"

enum { ROW = 128, TILE_WIDTH = ROW - 2, TILE_HEIGHT = D == 2 ? 24 : 12, TILE_DEPTH = 32, PLANES = D == 2 ? 1 : 3 };
enum { LEAST_SHARED_CELLS = 4096 }; /* fewer are not worth waking the threads */

/* What a row of a tile has sent. Entry 0 is the ring's. A vector may reach past the row's end. */
typedef struct {
  float passed[Q][ROW + LANES], share[Q][ROW + LANES], reflected[MOMENTS][ROW + LANES], density[ROW + LANES];
} SentRow;

typedef SentRow SentPlane[TILE_HEIGHT + 2];

OPERATOR void put(float *to, real value) { *(UnalignedReal *)to = value; }

/* This runs through halo cells and cells with links too, whose values are replaced afterwards. */
void INTERFACE_NAME(WHORL_VECTOR_BYTES)(const FluidArguments *a) {
  const Block *block = &a->view.block;
  const uint32_t first = block->origin,
                 end = block_index(block, block->size[0], block->size[1] - 1, block->size[2] - 1);
#pragma omp parallel if (block->length > LEAST_SHARED_CELLS)
  {
    const unsigned mode = flush_subnormals();
#pragma omp for schedule(static) nowait
    for (uint32_t cell = first; cell < end; cell += LANES) find_open_interface(a, cell);
    restore_subnormals(mode);
  }
}

OPERATOR MixedCell load_mixture_lanes(const FluidArguments *a, uint32_t cell) {
  const LatticeView *view = &a->view;
  MixedCell loaded = {.share = column_at(a->share, cell), .interface = load_interface(a, cell)};
  const bool fits = cell + LANES <= view->block.length;
  if (fits) loaded.moments = load_lanes(&view->state, cell);
  if (fits && !(view->features & FEATURE_DISPATCH)) return loaded;
  uint32_t cells[LANES];
  for (uint32_t lane = 0; lane < LANES; lane++) {
    cells[lane] = cell + lane < view->block.length ? cell + lane : cell;
    loaded.sponge[lane] = sponge_at(view, cells[lane]);
  }
  if (!fits) loaded.moments = gather_moments(view, cells);
  return loaded;
}

OPERATOR void send_lanes(const FluidArguments *a, uint32_t cell, SentRow *row, int x) {
  const MixedCell loaded = load_mixture_lanes(a, cell);
  const Sender s = collide_mixture(a, &loaded);
  real f[Q], shares[Q];
  const Moments reflected = is_pure(&loaded.interface) ? cross_links(a, &s, cell, true, f, shares)
                                                       : cross_links(a, &s, cell, false, f, shares);
  FOR_EACH_DIRECTION(i) {
    put(row->passed[i] + x, f[i]);
    put(row->share[i] + x, shares[i]);
  }
  UNROLLED(k, MOMENTS) put(row->reflected[k] + x, reflected.of[k]);
  put(row->density + x, s.density);
}

/* `rows` are the cells' own row in the plane below, in their own and in the one above. `count` lanes are in the tile.
 */
OPERATOR void receive_lanes(const FluidArguments *a, uint32_t cell, SentRow *const rows[3], int x, int count) {
  uint8_t skips = count < LANES ? MASK_SKIP : 0;
  for (int lane = 0; lane < LANES && count >= LANES; lane++) skips |= a->view.mask[cell + (uint32_t)lane];
  real f[Q], share = EMPTY_SUM;
  FOR_EACH_DIRECTION(i) {
    const SentRow *from = rows[1 - velocity(i, 2)] - velocity(i, 1);
    f[i] = column_at(from->passed[i], x - velocity(i, 0));
    share += column_at(from->share[i], x - velocity(i, 0));
  }
  Moments m;
  UNROLLED(k, MOMENTS) m.of[k] = column_at(rows[1]->reflected[k], x);
  m = with_pressure(add_arrivals(m, f), column_at(rows[1]->density, x));
  const real distance = distance_of(share);
  if (!(skips & MASK_SKIP)) {
    store_lanes(&a->next, cell, m, false);
    put(a->next_share + cell, share);
    put(a->distance + cell, distance);
    return;
  }
  float of_lane[LANES][MOMENTS];
  separate_cells(m, of_lane);
  for (uint32_t lane = 0; lane < LANES && (int)lane < count; lane++) {
    if (a->view.mask[cell + lane] & MASK_SKIP) continue;
    store_at(&a->view, &a->next, cell + lane, of_lane[lane]);
    a->next_share[cell + lane] = share[lane];
    a->distance[cell + lane] = distance[lane];
  }
}

static void sweep_tile(const FluidArguments *a, Box tile, SentPlane *planes) {
  const Block *block = &a->view.block;
  const int width = tile.high[0] - tile.low[0], height = tile.high[1] - tile.low[1], ring = D == 3;
  for (int z = tile.low[2] - ring; z < tile.high[2] + ring; z++) {
    for (int y = 0; y < height + 2; y++) {
      const uint32_t first = block_index(block, tile.low[0] - 1, tile.low[1] + y - 1, z);
      for (int x = 0; x < width + 2; x += LANES) send_lanes(a, first + (uint32_t)x, &planes[(z + 1) % PLANES][y], x);
    }
    const int done = z - ring;
    for (int y = 0; y < height && done >= tile.low[2]; y++) {
      const uint32_t first = block_index(block, tile.low[0], tile.low[1] + y, done);
      SentRow *rows[3];
      UNROLLED(k, 3) rows[k] = &planes[(done + k) % PLANES][y + 1];
      for (int x = 0; x < width; x += LANES) receive_lanes(a, first + (uint32_t)x, rows, x + 1, width - x);
    }
  }
}

void MIXTURE_NAME(WHORL_VECTOR_BYTES)(const FluidArguments *a) {
  const int *size = a->view.block.size;
#pragma omp parallel if (a->view.block.length > LEAST_SHARED_CELLS)
  {
    static _Thread_local SentPlane *planes; /* too large for a thread's stack; it lasts as long as the program */
    if (!planes) planes = calloc(PLANES, sizeof *planes);
    if (!planes) abort();
    const unsigned mode = flush_subnormals();
#pragma omp for collapse(3) schedule(static) nowait
    for (int z = 0; z < size[2]; z += TILE_DEPTH)
      for (int y = 0; y < size[1]; y += TILE_HEIGHT)
        for (int x = 0; x < size[0]; x += TILE_WIDTH) {
          Box tile = {{x, y, z}, {x + TILE_WIDTH, y + TILE_HEIGHT, z + TILE_DEPTH}};
          UNROLLED(axis, 3) tile.high[axis] = tile.high[axis] < size[axis] ? tile.high[axis] : size[axis];
          sweep_tile(a, tile, planes);
        }
    restore_subnormals(mode);
  }
}
#endif
