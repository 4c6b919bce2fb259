#include "comm/decomposition.h"

#include "lattice/bricks.h"

/* A cell on a cut between ranks is handled from a list and also sent, on both sides. */
#define CUT_COST 10.0
/* All ranks wait for the slowest, and the errors of successive cuts add up. So with many ranks, a cut's unevenness
 * beyond a small share counts many times. A few ranks gain more from a cut that drops solid cells. */
#define UNEVEN_SHARE 0.005
#define UNEVEN_WEIGHT 30
enum { MANY_RANKS = 16 };

/* The counts and bounding box of the fluid cells in some region. A zeroed struct means no fluid. */
typedef struct {
  uint64_t cells, near_wall, ghosts;
  Box bounds;
} Fluid;

typedef struct {
  Decomposition *d;
  const World *world;
  const Block *block;
  const uint8_t *mask;
  double uneven_weight;
} Splitter;

static inline void join(Fluid *fluid, Fluid more) {
  if (!more.cells) return;
  if (!fluid->cells) fluid->bounds = more.bounds;
  fluid->cells += more.cells;
  fluid->near_wall += more.near_wall;
  fluid->ghosts += more.ghosts;
  fluid->bounds = box_around(fluid->bounds, more.bounds);
}

static double cost_of(const Decomposition *d, const Fluid *fluid) {
  return (double)fluid->cells + d->costs.solid * (box_cells(fluid->bounds) - (double)fluid->cells) +
         d->costs.wall * (double)fluid->near_wall + d->costs.ghost * (double)fluid->ghosts;
}

/* Adds a box of cells, one plane thick, to the counts of the layers. Each of its rows has these masks, or if they are
 * NULL is plain fluid. */
static void count_rows(Fluid *layers[3], const int first[3], Box rows, const uint8_t *masks) {
  const uint64_t height = (uint64_t)(rows.high[1] - rows.low[1]);
  Fluid row = {0};
  for (int x = rows.low[0]; x < rows.high[0]; x++) {
    const uint8_t mask = masks ? masks[x - rows.low[0]] : DYNAMICS_BULK;
    if (!mask_is_fluid(mask)) continue;
    Fluid cell = {1, (mask & MASK_LINKED) != 0, mask_is_copy(mask), rows};
    cell.bounds.low[0] = x;
    cell.bounds.high[0] = x + 1;
    join(&row, cell);
    join(&layers[0][x - first[0]], (Fluid){height, height * cell.near_wall, height * cell.ghosts, cell.bounds});
  }
  for (int y = rows.low[1]; y < rows.high[1]; y++) {
    row.bounds.low[1] = y;
    row.bounds.high[1] = y + 1;
    join(&layers[1][y - first[1]], row);
    join(&layers[2][rows.low[2] - first[2]], row);
  }
}

/* Adds the fluid in this rank's block to the counts of each layer of `box`. */
static void count_own_layers(const Splitter *s, Box box, Fluid *layers[3]) {
  const Block *block = s->block;
  const Box own = box_overlap(box, box_of_block(block));
  const int *first = block->first;
  for (int z = own.low[2]; z < own.high[2] && box_cells(own) > 0; z++)
    for (int y = own.low[1], rows = 1; y < own.high[1]; y += rows)
      FOR_EACH_SEGMENT(segment, block, own.low[0] - first[0], own.high[0] - first[0], y - first[1], z - first[2]) {
        /* Without bricks most rows equal the next one, so a run of equal rows is counted at once. */
        const uint8_t *mask = &s->mask[segment.cell];
        rows = 1;
        while (!block_has_bricks(block) && y + rows < own.high[1] &&
               !memcmp(mask, mask + (size_t)rows * block->stride[1], (size_t)segment.count))
          rows++;
        const int x = first[0] + segment.x;
        count_rows(layers, box.low, (Box){{x, y, z}, {x + segment.count, y + rows, z + 1}}, mask);
      }
}

/* The same for the live cells. The ranks take the rows in turn. */
static void count_live_layers(const Splitter *s, Box box, Fluid *layers[3]) {
  for (int z = box.low[2]; z < box.high[2]; z++)
    for (int y = box.low[1] + world_rank(s->world); y < box.high[1]; y += world_size(s->world))
      FOR_EACH_RUN(run, s->d->live, y, z)
        count_rows(layers, box.low, box_overlap(box, (Box){{run->low, y, z}, {run->high, y + 1, z + 1}}), NULL);
}

/* Combines the layers' counts and bounds over all ranks. Lower bounds are negated, so one maximum finds both ends. */
static void join_ranks(const World *world, Fluid *layers, size_t count) {
  g_autofree uint64_t(*sums)[3] = g_malloc_n(count, sizeof *sums);
  g_autofree double(*extremes)[6] = g_malloc_n(count, sizeof *extremes);
  for (size_t i = 0; i < count; i++) {
    sums[i][0] = layers[i].cells;
    sums[i][1] = layers[i].near_wall;
    sums[i][2] = layers[i].ghosts;
    for (int a = 0; a < 3; a++) {
      extremes[i][a] = layers[i].cells ? -layers[i].bounds.low[a] : -INT32_MAX;
      extremes[i][3 + a] = layers[i].bounds.high[a];
    }
  }
  world_sum(world, *sums, 3 * count);
  world_max_each(world, *extremes, 6 * count);
  for (size_t i = 0; i < count; i++) {
    const double *r = extremes[i];
    layers[i] = (Fluid){
        sums[i][0], sums[i][1], sums[i][2], {{(int)-r[0], (int)-r[1], (int)-r[2]}, {(int)r[3], (int)r[4], (int)r[5]}}};
  }
}

/* Counts the fluid in each layer of a box, along each axis. The caller frees layers[0], which holds all three
 * arrays. */
static void count_layers(const Splitter *s, Box box, Fluid *layers[3]) {
  size_t count = 0;
  for (int a = 0; a < 3; a++) count += (size_t)(box.high[a] - box.low[a]);
  layers[0] = g_new0(Fluid, count);
  for (int a = 1; a < 3; a++) layers[a] = layers[a - 1] + (box.high[a - 1] - box.low[a - 1]);
  if (s->mask || s->d->live) {
    (s->mask ? count_own_layers : count_live_layers)(s, box, layers);
    return join_ranks(s->world, layers[0], count);
  }
  for (int a = 0; a < 3; a++)
    for (int at = box.low[a]; at < box.high[a]; at++) {
      Box layer = box;
      layer.low[a] = at;
      layer.high[a] = at + 1;
      layers[a][at - box.low[a]] = (Fluid){(uint64_t)box_cells(layer), 0, 0, layer};
    }
}

/* Lists the part of `box` outside `kept` as dropped, in up to six boxes. */
static void drop_around(Decomposition *d, Box box, Box kept) {
  for (int a = 0; a < 3; a++) {
    Box below = box, above = box;
    below.high[a] = kept.low[a];
    above.low[a] = kept.high[a];
    box.low[a] = kept.low[a];
    box.high[a] = kept.high[a];
    if (box_cells(below) > 0) g_array_append_val(d->dropped, below);
    if (box_cells(above) > 0) g_array_append_val(d->dropped, above);
  }
}

typedef struct {
  int axis, at, lower_ranks;
  double cost;
  Fluid lower, upper;
} Cut;

/* Updates `best` with the cheapest cut across an axis. A cut's cost is the time of its slower side, times the number of
 * ranks, plus the cost of exchanging the cut's area. A cut lies between whole layers, so with many ranks their numbers
 * on the two sides are fitted to it. */
static void consider_cuts(const Splitter *s, Box box, const Fluid *layers, int axis, int ranks, Cut *best) {
  const Decomposition *d = s->d;
  /* The relative cost of exchanging a face. One across x is scattered in memory, and one across z is contiguous. */
  static const double face_cost[3] = {3, 1.05, 1};
  const int count = box.high[axis] - box.low[axis], leeway = ranks < MANY_RANKS ? 0 : ranks / 6;
  const double area = (d->periodic[axis] && count == d->cells[axis] ? 2 : 1) * box_cells(box) / count;
  g_autofree Fluid *upper = g_new0(Fluid, count + 1);
  for (int i = count - 1; i > 0; i--) {
    upper[i] = upper[i + 1];
    join(&upper[i], layers[i]);
  }
  Fluid lower = layers[0];
  const double fluid_fraction = (double)(lower.cells + upper[1].cells) / box_cells(box);
  for (int i = 1; i < count; i++) {
    const double below = cost_of(d, &lower), above = cost_of(d, &upper[i]);
    const int lower_ranks =
                  CLAMP((int)lround(ranks * below / (below + above)), ranks / 2 - leeway, (ranks + 1) / 2 + leeway),
              upper_ranks = ranks - lower_ranks;
    const double time = ranks * MAX(below / lower_ranks, above / upper_ranks);
    const double cost = time + s->uneven_weight * MAX(time - (1 + UNEVEN_SHARE) * (below + above), 0) +
                        CUT_COST * face_cost[axis] * area * fluid_fraction;
    if (lower.cells >= (uint64_t)lower_ranks && upper[i].cells >= (uint64_t)upper_ranks && cost < best->cost)
      *best = (Cut){axis, box.low[axis] + i, lower_ranks, cost, lower, upper[i]};
    join(&lower, layers[i]);
  }
}

/* Bisects some fluid among `ranks` ranks, recursively. Returns false if there is too little to share. */
static bool split(const Splitter *s, Fluid fluid, int ranks) {
  const Box box = fluid.bounds;
  if (ranks == 1) {
    const double work = cost_of(s->d, &fluid);
    g_array_append_val(s->d->work, work);
    g_array_append_val(s->d->boxes, box);
    return true;
  }
  Fluid *layers[3];
  count_layers(s, box, layers);
  Cut cut = {.cost = INFINITY};
  for (int axis = 0; axis < 3; axis++) consider_cuts(s, box, layers[axis], axis, ranks, &cut);
  g_free(layers[0]);
  if (isinf(cut.cost)) return false;
  Box lower = box, upper = box;
  lower.high[cut.axis] = cut.at;
  upper.low[cut.axis] = cut.at;
  if (s->d->keeps_solids) {
    cut.lower.bounds = lower;
    cut.upper.bounds = upper;
  }
  drop_around(s->d, lower, cut.lower.bounds);
  drop_around(s->d, upper, cut.upper.bounds);
  return split(s, cut.lower, cut.lower_ranks) && split(s, cut.upper, ranks - cut.lower_ranks);
}

bool decomposition_choose(Decomposition *d, int ranks, const World *world, const Block *block, const uint8_t *mask) {
  decomposition_free(d);
  d->boxes = g_array_new(false, false, sizeof(Box));
  d->work = g_array_new(false, false, sizeof(double));
  d->dropped = g_array_new(false, false, sizeof(Box));
  const Splitter splitter = {d, world, block, mask, ranks < MANY_RANKS ? 0 : UNEVEN_WEIGHT};
  Fluid *layers[3], all = {0};
  count_layers(&splitter, d->extent, layers);
  for (int x = 0; x < d->extent.high[0] - d->extent.low[0]; x++) join(&all, layers[0][x]);
  g_free(layers[0]);
  if (d->keeps_solids) all.bounds = d->extent;
  drop_around(d, d->extent, all.bounds);
  return split(&splitter, all, ranks);
}

void decomposition_free(Decomposition *d) {
  g_clear_pointer(&d->boxes, g_array_unref);
  g_clear_pointer(&d->work, g_array_unref);
  g_clear_pointer(&d->dropped, g_array_unref);
}

Block decomposition_block(const Decomposition *d, int rank) {
  const Box box = decomposition_box(d, rank);
  Block block = {.extent = d->extent};
  for (int a = 0; a < 3; a++) {
    block.domain[a] = d->cells[a];
    block.periodic[a] = d->periodic[a];
    block.first[a] = box.low[a];
    block.size[a] = box.high[a] - box.low[a];
  }
  block.halo[0] = !d->rows_wrap || block.size[0] < d->cells[0];
  block.halo[1] = 1;
  block.halo[2] = !d->flat;
  return block;
}

int decomposition_place_in_row(const Decomposition *d, int rank, int *places) {
  /* Two boxes that share a row were separated by a cut across x, so the one at lower x has the lower rank. */
  g_autofree int *place = g_new0(int, d->boxes->len);
  *places = 1;
  for (int later = 0; later < (int)d->boxes->len; later++) {
    Box rows = decomposition_box(d, later);
    rows.low[0] = 0;
    for (int earlier = 0; earlier < later; earlier++)
      if (box_cells(box_overlap(rows, decomposition_box(d, earlier))) > 0)
        place[later] = MAX(place[later], place[earlier] + 1);
    *places = MAX(*places, place[later] + 1);
  }
  return place[rank];
}

int decomposition_holder(const Decomposition *d, const int at[3], int likely) {
  const int ranks = (int)d->boxes->len;
  if (likely < ranks && box_holds(decomposition_box(d, likely), at)) return likely;
  int rank = 0;
  while (rank < ranks && !box_holds(decomposition_box(d, rank), at)) rank++;
  return rank;
}
