/* The masked sweep of moment storage on the CPU. A thread takes a tile of cells with a ring of neighbours around it,
 * and marches along z. It rebuilds a plane's populations in its cache, pulls them into their cells, and carries the
 * partial sums on to the next plane. */
#include "cpu/launch.h"
#include "cpu/sweep.h"
#include "kernels/moment_state.h"

enum { ROW = 128, WIDTH = ROW - 2, HEIGHT = 12, DEPTH = 32, VECTORS = ROW / LANES };

typedef struct {
  int x, y, width, height;
  scalar f[Q][HEIGHT + 2][ROW + LANES];
  Layer rising[HEIGHT][VECTORS];    /* the sums of the populations that move up into the next plane */
  Moments waiting[HEIGHT][VECTORS]; /* partial moments, which lack only the populations that come from above */
} Tile;

/* Collides a vector of cells, all with the dynamics of one mask byte. */
OPERATOR void send_lanes(const LatticeView *view, Moments m, CellFields fields, uint8_t mask, real f[Q]) {
  if (is_silent(mask, view->features)) {
    FOR_EACH_DIRECTION(i) f[i] = to_real(0);
    return;
  }
  const Relaxation r = with_fields(cell_relaxation(view, mask, view->features), view, fields);
  const Hermite relaxed = relax_moments(m, &r);
  expand_relaxed(uses_cumulant(view), &relaxed, f);
}

/* Collides a vector of cells of plane z, and puts their populations in the tile. `row` and `first` count the ring. */
static void send_vector(const LatticeView *view, Tile *tile, int row, int first, int z) {
  Moments m;
  CellFields fields = {{0}, {0}};
  uint8_t dynamics[LANES];
  unsigned kinds = 0;
  for (int lane = 0; lane < LANES; lane++) {
    const int x = first + lane <= tile->width + 1 ? first + lane - 1 : tile->width;
    const uint32_t cell = block_index(&view->block, tile->x + x, tile->y + row - 1, z);
    const StoredCell stored = load_stored(&view->state, cell);
    float decoded[MOMENTS];
    decode_cell(&view->fixed, &stored, decoded);
    UNROLLED(k, MOMENTS) m.of[k][lane] = decoded[k];
    dynamics[lane] = view->features & FEATURE_DISPATCH ? view->mask[cell] & MASK_DYNAMICS : DYNAMICS_BULK;
    if (is_silent(view->mask[cell], view->features)) dynamics[lane] = DYNAMICS_SOLID;
    gather_fields(view, cell, lane, &fields);
    kinds |= 1U << dynamics[lane];
  }
  /* There is one pass for each kind of dynamics. The first fills all lanes, and later ones overwrite their own. */
  for (bool first_pass = true; kinds; kinds &= kinds - 1, first_pass = false) {
    const uint8_t kind = (uint8_t)__builtin_ctz(kinds);
    real f[Q];
    send_lanes(view, m, fields, kind, f);
    if (first_pass)
      FOR_EACH_DIRECTION(i) *(UnalignedReal *)&tile->f[i][row][first] = f[i];
    for (int lane = 0; lane < LANES && !first_pass; lane++)
      for (int i = 0; i < Q && dynamics[lane] == kind; i++) tile->f[i][row][first + lane] = f[i][lane];
  }
}

static void store_vector(const StepArguments *a, const Moments *m, int x, int count, int y, int z) {
  const uint32_t cell = block_index(&a->view.block, x, y, z), seed = dither_seed(&a->view);
  const uint32_t global_cell = (uint32_t)block_global_index(&a->view.block, x, y, z);
  for (uint32_t lane = 0; lane < (uint32_t)count; lane++) {
    if (a->view.mask[cell + lane] & MASK_SKIP) continue;
    float one[MOMENTS];
    UNROLLED(k, MOMENTS) one[k] = m->of[k][lane];
    store_cell(&a->view.fixed, &a->next, cell + lane, one, global_cell + lane, seed);
  }
}

/* Pulls the populations that plane z sends. That completes the plane below, or in 2D the plane itself. */
static void receive_vector(const StepArguments *a, Tile *tile, int row, int first, int z, int planes_before) {
  real f[Q];
  FOR_EACH_DIRECTION(i)
    f[i] = *(const UnalignedReal *)&tile->f[i][row + 1 - velocity(i, 1)][first + 1 - velocity(i, 0)];
  Layer *rising = &tile->rising[row][first / LANES];
  Moments *waiting = &tile->waiting[row][first / LANES];
  if (D == 2 || planes_before >= 2) {
    const Moments m = D == 2 ? moments_of(f) : add_layer(*waiting, layer_sums(f, 2 - D), -1);
    const int count = tile->width - first < LANES ? tile->width - first : LANES;
    store_vector(a, &m, tile->x + first, count, tile->y + row, z - (D == 3));
  }
  if (D == 2) return;
  if (planes_before >= 1) *waiting = add_layer(add_layer(no_moments(), *rising, 1), layer_sums(f, 0), 0);
  *rising = layer_sums(f, D - 2);
}

static void update_tile(const StepArguments *a, Tile *tile, int z_first, int z_end) {
  const int reach = D == 3;
  for (int z = z_first - reach; z < z_end + reach; z++) {
    for (int row = 0; row < tile->height + 2; row++)
      for (int first = 0; first < tile->width + 2; first += LANES) send_vector(&a->view, tile, row, first, z);
    /* The last vector of a row may read past what was sent, into lanes that are not stored. */
    for (int row = 0; row < tile->height; row++)
      for (int first = 0; first < tile->width; first += LANES) receive_vector(a, tile, row, first, z, z - z_first + 1);
  }
}

static int least(int a, int b) { return a < b ? a : b; }

void SWEEP_NAME(WHORL_VECTOR_BYTES)(const StepArguments *a) {
  int low[3] = {0, 0, 0}, high[3] = {a->view.block.size[0], a->view.block.size[1], 1};
  low[D - 1] = a->first;
  high[D - 1] = a->first + a->count;
#pragma omp parallel
  {
    const unsigned mode = flush_subnormals();
    Tile tile;
#pragma omp for collapse(3) schedule(static) nowait
    for (int z = low[2]; z < high[2]; z += DEPTH)
      for (int y = low[1]; y < high[1]; y += HEIGHT)
        for (int x = low[0]; x < high[0]; x += WIDTH) {
          tile.x = x;
          tile.y = y;
          tile.width = least(WIDTH, high[0] - x);
          tile.height = least(HEIGHT, high[1] - y);
          Box box = {{x, y, z}, {x + tile.width, y + tile.height, least(z + DEPTH, high[2])}};
          if (active_tiles_narrow(&a->view.active_tiles, &box)) update_tile(a, &tile, box.low[2], box.high[2]);
        }
    restore_subnormals(mode);
  }
}
