#include "comm/decomposition.h"

/* Costs, in units of one plain fluid cell's update. A sweep reads a solid cell but does not write it. A cell near a
 * wall is handled from a list. A cell on a cut between ranks is handled from a list and also sent, on both sides. */
#define SOLID_COST 0.5
#define WALL_COST 4.0
#define CUT_COST 10.0

/* The count and bounding box of the fluid cells in some region. A zeroed struct means no fluid. */
typedef struct {
  uint64_t cells, near_wall;
  Box bounds;
} Fluid;

typedef struct {
  Decomposition *d;
  const World *world;
  const Block *block;
  const uint8_t *mask;
} Splitter;

static inline void join(Fluid *fluid, Fluid more) {
  if (!more.cells) return;
  if (!fluid->cells) fluid->bounds = more.bounds;
  fluid->cells += more.cells;
  fluid->near_wall += more.near_wall;
  fluid->bounds = box_around(fluid->bounds, more.bounds);
}

static double cost_of(const Decomposition *d, const Fluid *fluid) {
  if (d->by_fluid) return (double)fluid->cells;
  return (1 - SOLID_COST) * (double)fluid->cells + SOLID_COST * box_cells(fluid->bounds) +
         WALL_COST * (double)fluid->near_wall;
}

/* Adds the fluid in this rank's block to the counts of each layer of `box`. */
static void count_own_layers(const Splitter *s, Box box, Fluid *layers[3]) {
  const Box own = box_overlap(box, box_of_block(s->block));
  const int *first = s->block->first, width = own.high[0] - own.low[0];
  if (box_cells(own) == 0) return;
  for (int z = own.low[2]; z < own.high[2]; z++)
    for (int y = own.low[1], rows; y < own.high[1]; y += rows) {
      /* Most rows equal the next one, so a run of equal rows is counted at once. */
      const uint8_t *mask = &s->mask[block_index(s->block, own.low[0] - first[0], y - first[1], z - first[2])];
      rows = 1;
      while (y + rows < own.high[1] && !memcmp(mask, mask + (size_t)rows * s->block->stride[1], (size_t)width)) rows++;
      Fluid row = {0};
      for (int x = own.low[0]; x < own.high[0]; x++, mask++) {
        if (!mask_is_fluid(*mask)) continue;
        const uint64_t near_wall = (*mask & MASK_LINKED) != 0;
        const Fluid column = {(uint64_t)rows, near_wall * (uint64_t)rows, {{x, y, z}, {x + 1, y + rows, z + 1}}};
        join(&layers[0][x - box.low[0]], column);
        join(&layers[2][z - box.low[2]], column);
        join(&row, (Fluid){1, near_wall, column.bounds});
      }
      for (int at = y; at < y + rows; at++) {
        row.bounds.low[1] = at;
        row.bounds.high[1] = at + 1;
        join(&layers[1][at - box.low[1]], row);
      }
    }
}

/* Combines the layers' counts and bounds over all ranks. Lower bounds are negated, so one maximum finds both ends. */
static void join_ranks(const World *world, Fluid *layers, size_t count) {
  g_autofree uint64_t(*sums)[2] = g_malloc_n(count, sizeof *sums);
  g_autofree double(*extremes)[6] = g_malloc_n(count, sizeof *extremes);
  for (size_t i = 0; i < count; i++) {
    sums[i][0] = layers[i].cells;
    sums[i][1] = layers[i].near_wall;
    for (int a = 0; a < 3; a++) {
      extremes[i][a] = layers[i].cells ? -layers[i].bounds.low[a] : -INT32_MAX;
      extremes[i][3 + a] = layers[i].bounds.high[a];
    }
  }
  world_sum(world, *sums, 2 * count);
  world_max_each(world, *extremes, 6 * count);
  for (size_t i = 0; i < count; i++) {
    const double *r = extremes[i];
    layers[i] =
        (Fluid){sums[i][0], sums[i][1], {{(int)-r[0], (int)-r[1], (int)-r[2]}, {(int)r[3], (int)r[4], (int)r[5]}}};
  }
}

/* Counts the fluid in each layer of a box, along each axis. The caller frees layers[0], which holds all three
 * arrays. */
static void count_layers(const Splitter *s, Box box, Fluid *layers[3]) {
  size_t count = 0;
  for (int a = 0; a < 3; a++) count += (size_t)(box.high[a] - box.low[a]);
  layers[0] = g_new0(Fluid, count);
  for (int a = 1; a < 3; a++) layers[a] = layers[a - 1] + (box.high[a - 1] - box.low[a - 1]);
  if (s->mask) {
    count_own_layers(s, box, layers);
    return join_ranks(s->world, layers[0], count);
  }
  for (int a = 0; a < 3; a++)
    for (int at = box.low[a]; at < box.high[a]; at++) {
      Box layer = box;
      layer.low[a] = at;
      layer.high[a] = at + 1;
      layers[a][at - box.low[a]] = (Fluid){(uint64_t)box_cells(layer), 0, layer};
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
  int axis, at;
  double cost;
  Box lower, upper;
} Cut;

/* Updates `best` with the cheapest cut across an axis. A cut's cost is the time of its slower side, times the number of
 * ranks, plus the cost of exchanging the cut's area. */
static void consider_cuts(const Decomposition *d, Box box, const Fluid *layers, int axis, int ranks, Cut *best) {
  /* The relative cost of exchanging a face. One across x is scattered in memory, and one across z is contiguous. */
  static const double face_cost[3] = {3, 1.05, 1};
  const int count = box.high[axis] - box.low[axis], lower_ranks = ranks / 2, upper_ranks = ranks - lower_ranks;
  const double area = (d->periodic[axis] && count == d->cells[axis] ? 2 : 1) * box_cells(box) / count;
  g_autofree Fluid *upper = g_new0(Fluid, count + 1);
  for (int i = count - 1; i > 0; i--) {
    upper[i] = upper[i + 1];
    join(&upper[i], layers[i]);
  }
  Fluid lower = layers[0];
  const double fluid_fraction = d->by_fluid ? (double)(lower.cells + upper[1].cells) / box_cells(box) : 1;
  for (int i = 1; i < count; i++) {
    const double cost = ranks * MAX(cost_of(d, &lower) / lower_ranks, cost_of(d, &upper[i]) / upper_ranks) +
                        CUT_COST * face_cost[axis] * area * fluid_fraction;
    if (lower.cells >= (uint64_t)lower_ranks && upper[i].cells >= (uint64_t)upper_ranks && cost < best->cost)
      *best = (Cut){axis, box.low[axis] + i, cost, lower.bounds, upper[i].bounds};
    join(&lower, layers[i]);
  }
}

/* Bisects a box among `ranks` ranks, recursively. The box must already be shrunk to its fluid. Returns false if there
 * is too little fluid to share. */
static bool split(const Splitter *s, Box box, int ranks) {
  if (ranks == 1) {
    g_array_append_val(s->d->boxes, box);
    return true;
  }
  Fluid *layers[3];
  count_layers(s, box, layers);
  Cut cut = {.cost = INFINITY};
  for (int axis = 0; axis < 3; axis++) consider_cuts(s->d, box, layers[axis], axis, ranks, &cut);
  g_free(layers[0]);
  if (isinf(cut.cost)) return false;
  Box lower = box, upper = box;
  lower.high[cut.axis] = cut.at;
  upper.low[cut.axis] = cut.at;
  drop_around(s->d, lower, cut.lower);
  drop_around(s->d, upper, cut.upper);
  return split(s, cut.lower, ranks / 2) && split(s, cut.upper, ranks - ranks / 2);
}

bool decomposition_choose(Decomposition *d, const World *world, const Block *block, const uint8_t *mask) {
  decomposition_free(d);
  d->boxes = g_array_new(false, false, sizeof(Box));
  d->dropped = g_array_new(false, false, sizeof(Box));
  const Splitter splitter = {d, world, block, mask};
  Fluid *layers[3], all = {0};
  count_layers(&splitter, d->extent, layers);
  for (int x = 0; x < d->extent.high[0] - d->extent.low[0]; x++) join(&all, layers[0][x]);
  g_free(layers[0]);
  drop_around(d, d->extent, all.bounds);
  return split(&splitter, all.bounds, world_size(world));
}

void decomposition_free(Decomposition *d) {
  g_clear_pointer(&d->boxes, g_array_unref);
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
