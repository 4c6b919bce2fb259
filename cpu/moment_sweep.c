/* The masked sweep of moment storage on the CPU. A thread takes a tile of cells with a ring of neighbours around it,
 * and marches along z. It rebuilds the populations of three rows at a time in its cache, pulls them into their cells,
 * and carries the partial sums on to the next plane. */
#include "cpu/launch.h"
#include "cpu/mask_lanes.h"
#include "cpu/moment_kernels.h"
#include "kernels/moment_lanes.h"

enum { WIDTH = TILE_WIDTH, HEIGHT = TILE_HEIGHT, VECTORS = WIDTH / LANES, ROW = LANES + WIDTH + LANES };

enum { CACHED_CELLS = 1 << 19 }; /* a larger block leaves the cache before its next step reads it */

typedef scalar Row[Q][ROW]; /* the tile's first cell has the index LANES */

/* What a vector of cells carries from one plane to the next. */
typedef struct {
  Layer rising;    /* the sums of the populations that move up into the next plane */
  Moments waiting; /* partial moments, which lack only the populations that come from above */
} Carried;

typedef struct {
  Row rows[3];
  Carried carried[HEIGHT * VECTORS];
  scalar ends[Q][2 * (HEIGHT + 2) + LANES]; /* the populations of the ring's two cells in each row of a plane */
  uint32_t cells[3][HEIGHT + 2][VECTORS];   /* each vector's first cell in three planes in turn, ring included */
  int x, y, width, height, vectors;
} Tile;

OPERATOR const uint32_t *cells_of_row(const Tile *tile, int row, int z) { return tile->cells[(z + 3) % 3][row]; }

static void find_cells(const Block *block, Tile *tile, int z) {
  for (int row = 0; row < tile->height + 2; row++) {
    uint32_t *cells = tile->cells[(z + 3) % 3][row];
    const int y = tile->y + row - 1, plane = z < block->size[2] + block->halo[2] ? z : z - 1;
    for (int v = 0; v < tile->vectors; v++)
      cells[v] = v && (!block_has_bricks(block) || v * LANES % BRICK_LENGTH)
                     ? cells[v - 1] + LANES
                     : block_index(block, tile->x + v * LANES, y, plane);
  }
}

/* What a sweep is compiled for. */
typedef struct {
  int features;
  bool cumulant;
} Physics;

OPERATOR bool are_zero(LaneBytes bytes) {
  uint64_t words[2] = {0, 0};
  memcpy(words, &bytes, sizeof bytes);
  return !(words[0] | words[1]);
}

OPERATOR void collide_kind(const LatticeView *view, Physics p, Moments m, CellFields fields, uint8_t kind, real f[Q]) {
  const Relaxation r = with_fields(cell_relaxation(view, kind, p.features), view, fields);
  const Hermite relaxed = relax_moments(m, &r);
  expand_relaxed(p.cumulant, &relaxed, f);
}

/* There is one pass for the bulk, and one for each layer of a sponge that a lane lies in. */
OPERATOR void collide_lanes(const LatticeView *view, Physics p, Moments m, CellFields fields, LaneBytes masks,
                            real f[Q]) {
  const LaneBytes kinds = masks & MASK_DYNAMICS;
  collide_kind(view, p, m, fields, DYNAMICS_BULK, f);
  unsigned others = 0;
  for (int lane = 0; lane < LANES && p.features & FEATURE_DISPATCH; lane++) others |= 1U << kinds[lane];
  for (others &= ~0U << DYNAMICS_SPONGE; others; others &= others - 1) {
    const uint8_t kind = (uint8_t)__builtin_ctz(others);
    real damped[Q];
    collide_kind(view, p, m, fields, kind, damped);
    FOR_EACH_DIRECTION(i) f[i] = select_lanes((LaneBytes)(kinds == kind), damped[i], f[i]);
  }
  if (!sends_nothing(DYNAMICS_SOLID, p.features) || are_zero((LaneBytes)(kinds == DYNAMICS_SOLID))) return;
  FOR_EACH_DIRECTION(i) f[i] = select_lanes(kinds, f[i], to_real(0));
}

/* Collides cells that need not lie in a row, and stores their populations `stride` scalars apart. */
static void send_listed(const LatticeView *view, const uint32_t cells[LANES], scalar *sent, size_t stride) {
  const Moments m = gather_moments(view, cells);
  CellFields fields = {{0}, {0}};
  LaneBytes masks = {0};
  for (int lane = 0; lane < LANES && view->features & (FEATURE_DISPATCH | FEATURE_EDDY_FIELD | FEATURE_BUOYANCY);
       lane++) {
    gather_fields(view, cells[lane], lane, &fields);
    masks[lane] = view->mask[cells[lane]];
  }
  real f[Q];
  collide_lanes(view, (Physics){view->features, uses_cumulant(view)}, m, fields, masks, f);
  FOR_EACH_DIRECTION(i) *(UnalignedReal *)(sent + (size_t)i * stride) = f[i];
}

void OF_WIDTH(cpu_collide_gathered, WHORL_VECTOR_BYTES)(const LatticeView *view, const uint32_t *cells, int count,
                                                        scalar (*sent)[Q][GATHERED_CELLS]) {
  for (int first = 0; first < count; first += LANES)
    send_listed(view, cells + first, &sent[first / GATHERED_CELLS][0][first % GATHERED_CELLS], GATHERED_CELLS);
}

static void send_ends(const LatticeView *view, Tile *tile, int z) {
  const int count = 2 * (tile->height + 2);
  for (int first = 0; first < count; first += LANES) {
    uint32_t cells[LANES];
    for (int lane = 0; lane < LANES; lane++) {
      const int end = first + lane < count ? first + lane : 0;
      cells[lane] = block_index(&view->block, tile->x + (end % 2 ? tile->width : -1), tile->y + end / 2 - 1, z);
    }
    send_listed(view, cells, &tile->ends[0][first], sizeof tile->ends[0] / sizeof(scalar));
  }
}

/* `row` counts the ring. A row's last vector may read past its end, into lanes that are not used. */
OPERATOR void send_row(const LatticeView *view, Physics p, Tile *tile, int row, int z) {
  scalar(*sent)[ROW] = tile->rows[row % 3];
  const uint32_t *starts = cells_of_row(tile, row, z), *ahead = row < tile->height
                                                                    ? cells_of_row(tile, row + 2, z)
                                                                    : cells_of_row(tile, row - tile->height, z + 1);
  for (int first = 0; first < tile->width; first += LANES) {
    const uint32_t cell = starts[first / LANES];
    if (!block_stores(&view->block, cell)) {
      FOR_EACH_DIRECTION(i) *(UnalignedReal *)&sent[i][LANES + first] = to_real(0);
      continue;
    }
    if (FIXED16 || cell + LANES > view->block.length) {
      uint32_t cells[LANES];
      for (int lane = 0; lane < LANES; lane++) cells[lane] = cell + (uint32_t)(first + lane < tile->width ? lane : 0);
      send_listed(view, cells, &sent[0][LANES + first], ROW);
      continue;
    }
    prefetch_lanes(&view->state, ahead[first / LANES]);
    __builtin_prefetch(view->mask + ahead[first / LANES], 0, 2);
    if (p.features & FEATURE_EDDY_FIELD)
      __builtin_prefetch((const scalar *)view->eddy_viscosity + ahead[first / LANES], 0, 2);
    if (p.features & FEATURE_BUOYANCY)
      __builtin_prefetch((const scalar *)view->buoyancy.field + ahead[first / LANES], 0, 2);
    real f[Q];
    collide_lanes(view, p, load_lanes(&view->state, cell), fields_at(view, cell, p.features),
                  *(const LaneBytes *)(view->mask + cell), f);
    FOR_EACH_DIRECTION(i) *(UnalignedReal *)&sent[i][LANES + first] = f[i];
  }
  FOR_EACH_DIRECTION(i) {
    if (velocity(i, 0) > 0) sent[i][LANES - 1] = tile->ends[i][row + row];
    if (velocity(i, 0) < 0) sent[i][LANES + tile->width] = tile->ends[i][row + row + 1];
  }
}

static void store_some(const StepArguments *a, Moments m, int x, int count, int y, int z) {
  const uint32_t cell = block_index(&a->view.block, x, y, z), seed = dither_seed(&a->view);
  const uint32_t global_cell = (uint32_t)block_global_index(&a->view.block, x, y, z);
  for (uint32_t lane = 0; lane < (uint32_t)count; lane++) {
    if (a->view.mask[cell + lane] & MASK_SKIP) continue;
    float one[MOMENTS];
    UNROLLED(k, MOMENTS) one[k] = m.of[k][lane];
    store_cell(&a->view.fixed, &a->next, cell + lane, one, global_cell + lane, seed);
  }
}

/* Skipped cells are written back as they are. Nothing else writes them during the sweep. */
OPERATOR void store_unskipped(const StepArguments *a, uint32_t cell, Moments m, bool streams) {
  const LaneBytes skipped = *(const LaneBytes *)(a->view.mask + cell) & MASK_SKIP;
  if (!are_zero(skipped)) {
    if (are_zero(skipped ^ MASK_SKIP)) return;
    const Moments kept = load_lanes(&a->next, cell);
    UNROLLED(k, MOMENTS) m.of[k] = select_lanes(skipped, kept.of[k], m.of[k]);
  }
  store_lanes(&a->next, cell, m, streams);
}

/* Pulls the populations that plane z sends. That completes the plane below, or in 2D the plane itself. */
OPERATOR void receive_row(const StepArguments *a, Tile *tile, int row, int z, int planes_before) {
  scalar(*const from[3])[ROW] = {tile->rows[(row + 2) % 3], tile->rows[(row + 1) % 3], tile->rows[row % 3]};
  const int y = tile->y + row, done = z - (D == 3);
  const bool streams = a->view.block.length > CACHED_CELLS;
  const uint32_t *starts = cells_of_row(tile, row + 1, done),
                 *ahead = row + 2 < tile->height ? cells_of_row(tile, row + 3, done)
                                                 : cells_of_row(tile, row + 3 - tile->height, z);
  for (int first = 0; first < tile->width; first += LANES) {
    real f[Q];
    FOR_EACH_DIRECTION(i) f[i] = *(const UnalignedReal *)&from[1 + velocity(i, 1)][i][LANES + first - velocity(i, 0)];
    Carried *carried = &tile->carried[row * tile->vectors + first / LANES];
    Layer *rising = &carried->rising;
    Moments *waiting = &carried->waiting;
    if (D == 2 || planes_before >= 2) {
      const Moments m = D == 2 ? moments_of(f) : add_layer(*waiting, layer_sums(f, 2 - D), -1);
      const uint32_t cell = starts[first / LANES];
      if (!FIXED16 && !streams) prefetch_lanes(&a->next, ahead[first / LANES]);
      if (!FIXED16 && streams) __builtin_prefetch((const scalar *)a->next.column[PACKS] + ahead[first / LANES], 0, 2);
      const int left = tile->width - first;
      if (!FIXED16 && left >= LANES)
        store_unskipped(a, cell, m, streams);
      else
        store_some(a, m, tile->x + first, left < LANES ? left : LANES, y, done);
    }
    if (D == 2) continue;
    if (planes_before >= 1) *waiting = add_layer(add_layer(no_moments(), *rising, 1), layer_sums(f, 0), 0);
    *rising = layer_sums(f, D - 2);
  }
}

OPERATOR void march(const StepArguments *a, Physics p, Tile *tile, int z_first, int z_end) {
  const int reach = D == 3;
  find_cells(&a->view.block, tile, z_first - reach);
  for (int z = z_first - reach; z < z_end + reach; z++) {
    find_cells(&a->view.block, tile, z + 1);
    send_ends(&a->view, tile, z);
    for (int row = 0; row < tile->height + 2; row++) {
      send_row(&a->view, p, tile, row, z);
      if (row >= 2) receive_row(a, tile, row - 2, z, z - z_first + 1);
    }
  }
}

/* A plain flow and a turbulent one each get a loop that is compiled for it alone. */
static void update_tile(const StepArguments *a, Tile *tile, Box box) {
  const Physics physics = {a->view.features, uses_cumulant(&a->view)};
  tile->x = box.low[0];
  tile->y = box.low[1];
  tile->width = box.high[0] - box.low[0];
  tile->vectors = (tile->width + LANES - 1) / LANES;
  tile->height = box.high[1] - box.low[1];
  if (!FIXED16 && !physics.features && !physics.cumulant)
    march(a, (Physics){0, false}, tile, box.low[2], box.high[2]);
  else if (!FIXED16 && Q == 27 && physics.features == FEATURES_OF_EDDIES && physics.cumulant)
    march(a, (Physics){FEATURES_OF_EDDIES, true}, tile, box.low[2], box.high[2]);
  else
    march(a, physics, tile, box.low[2], box.high[2]);
}

static int least(int a, int b) { return a < b ? a : b; }

/* Without bricks, the tiles are a regular division of the layers. Returns their number, and sets the one at `index`. */
static int regular_tile(const StepArguments *a, int index, Box *box) {
  const int most[3] = {WIDTH, HEIGHT, MOST_TILE_DEPTH};
  int count = 1;
  for (int axis = 0; axis < 3; axis++) {
    const int low = axis == D - 1 ? a->first : 0, size = axis == D - 1 ? a->count : a->view.block.size[axis];
    const int along = (size + most[axis] - 1) / most[axis];
    box->low[axis] = low + index / count % along * most[axis];
    box->high[axis] = least(box->low[axis] + most[axis], low + size);
    count *= along;
  }
  return count;
}

void OF_WIDTH(cpu_sweep, WHORL_VECTOR_BYTES)(const StepArguments *a) {
  const bool listed = a->tiles || block_has_bricks(&a->view.block);
  Box box;
  const int count = listed ? a->count : regular_tile(a, 0, &box);
#pragma omp parallel private(box) if (count > 1)
  {
    const unsigned mode = flush_subnormals();
    Tile tile;
#pragma omp for schedule(dynamic) nowait
    for (int index = 0; index < count; index++) {
      if (a->tiles)
        box = a->tiles[a->first + index];
      else
        regular_tile(a, index, &box);
      update_tile(a, &tile, box);
    }
    finish_streaming();
    restore_subnormals(mode);
  }
}
