#include "lattice/bricks.h"

enum { STORED = SHARED_BRICKS, UNKNOWN };

static const uint8_t shared_masks[SHARED_BRICKS] = {MASK_OF_ABSENT, MASK_OF_SOLID, MASK_OF_SOLID | MASK_COPY};

static int bricks_along(const Block *block, int axis) {
  return 1 + (axis ? (block->size[axis] + block->halo[axis]) / BRICK_SIDE : 1 + block->size[0] / BRICK_LENGTH);
}

static size_t row_count(const Block *block) { return (size_t)bricks_along(block, 1) * (size_t)bricks_along(block, 2); }

/* Returns the local cells of a brick that lie in the block or its halo. */
static Box cells_of_brick(const Block *block, int x, int y, int z) {
  const int corner[3] = {(x - 1) * BRICK_LENGTH, y * BRICK_SIDE - 1, z * BRICK_SIDE - block->halo[2]};
  Box box;
  for (int a = 0; a < 3; a++) {
    box.low[a] = MAX(corner[a], -block->halo[a]);
    box.high[a] = MIN(corner[a] + (a ? BRICK_SIDE : BRICK_LENGTH), block->size[a] + block->halo[a]);
  }
  return box;
}

/* Sets the kind of each brick of a row: STORED, or the number of a shared brick. `kinds` comes zeroed. */
typedef void (*Classifier)(const Block *block, const void *context, int y, int z, uint8_t *kinds);

/* Fills each row's range, and returns the kinds within it, row by row. */
static uint8_t **classify(const Block *block, Classifier classifier, const void *context, BrickRow *rows) {
  const int length = bricks_along(block, 0), side = bricks_along(block, 1);
  uint8_t **kept = g_new0(uint8_t *, row_count(block));
#pragma omp parallel for schedule(dynamic, 8)
  for (size_t row = 0; row < row_count(block); row++) {
    g_autofree uint8_t *kinds = g_malloc0((size_t)length);
    classifier(block, context, (int)(row % (size_t)side), (int)(row / (size_t)side), kinds);
    int low = 0, high = length;
    while (low < high && kinds[low] == ABSENT_BRICK) low++;
    while (low < high && kinds[high - 1] == ABSENT_BRICK) high--;
    rows[row] = (BrickRow){0, low, high - low};
    kept[row] = g_memdup2(kinds + low, (size_t)(high - low));
  }
  return kept;
}

static void find_neighbours(Block *block) {
  Bricks *bricks = &block->bricks;
  uint32_t *around = g_new0(uint32_t, 27 * (size_t)bricks->count);
#pragma omp parallel for
  for (uint32_t brick = SHARED_BRICKS; brick < bricks->count; brick++)
    for (int k = 0; k < 27; k++) {
      const int *corner = bricks->corners[brick].at;
      const int x = corner[0] / BRICK_LENGTH + k % 3, y = (corner[1] + 1) / BRICK_SIDE + k / 3 % 3 - 1,
                z = (corner[2] + block->halo[2]) / BRICK_SIDE + k / 9 - 1;
      if (y >= 0 && y < bricks_along(block, 1) && z >= 0 && z < bricks_along(block, 2))
        around[27 * (size_t)brick + (size_t)k] = brick_start(bricks, x, y, z);
    }
  bricks->around = around;
}

/* Numbers the stored bricks in order of z, y and x. */
static void lay_out(Block *block, Classifier classifier, const void *context) {
  BrickRow *rows = g_new(BrickRow, row_count(block));
  g_autofree uint8_t **kinds = classify(block, classifier, context, rows);
  const int side = bricks_along(block, 1);
  GArray *starts = g_array_new(false, false, sizeof(uint32_t)),
         *corners = g_array_new(false, false, sizeof(BrickCorner));
  const BrickCorner nowhere = {{-BRICK_LENGTH, -BRICK_LENGTH, -BRICK_LENGTH}};
  while (corners->len < SHARED_BRICKS) g_array_append_val(corners, nowhere);
  for (size_t row = 0; row < row_count(block); row++) {
    rows[row].first = starts->len;
    for (int i = 0; i < rows[row].count; i++) {
      const uint32_t start = (kinds[row][i] == STORED ? corners->len : kinds[row][i]) << brick_bits(block);
      const BrickCorner corner = {{(rows[row].low + i - 1) * BRICK_LENGTH, (int)(row % (size_t)side) * BRICK_SIDE - 1,
                                   (int)(row / (size_t)side) * BRICK_SIDE - block->halo[2]}};
      g_array_append_val(starts, start);
      if (kinds[row][i] == STORED) g_array_append_val(corners, corner);
    }
    g_free(kinds[row]);
  }
  const uint32_t count = corners->len, start_count = starts->len;
  /* Loops over a column run in whole vectors and thread blocks, past the last brick. */
  block->length = round_up((size_t)count << brick_bits(block), 1024);
  while (corners->len < block->length >> brick_bits(block)) g_array_append_val(corners, nowhere);
  block->origin = 0;
  memset(block->stride, 0, sizeof block->stride);
  block->bricks = (Bricks){.rows = rows,
                           .starts = (uint32_t *)(void *)g_array_free(starts, false),
                           .corners = (BrickCorner *)(void *)g_array_free(corners, false),
                           .rows_along_y = side,
                           .count = count,
                           .start_count = start_count};
  find_neighbours(block);
}

/* Returns the global coordinate of a local one that may lie two cells outside the block, or -1. */
static int wrapped(const Block *block, int axis, int local) {
  const int global = block->first[axis] + local, count = block->domain[axis];
  return block->periodic[axis] ? (global + 2 * count) % count : global < count ? MAX(global, -1) : -1;
}

static void classify_by_set(const Block *block, const void *set, int y, int z, uint8_t *kinds) {
  const Box box = cells_of_brick(block, 0, y, z);
  for (int k = box.low[2] - block->halo[2]; k < box.high[2] + block->halo[2]; k++)
    for (int j = box.low[1] - 1; j <= box.high[1]; j++)
      FOR_EACH_RUN(run, set, wrapped(block, 1, j), wrapped(block, 2, k))
        for (int image = -block->periodic[0]; image <= block->periodic[0]; image++) {
          const int shift = image * block->domain[0] - block->first[0];
          const int low = MAX(run->low + shift - 1, -1), last = MIN(run->high + shift, block->size[0]);
          for (int x = brick_along_x(low); low <= last && x <= brick_along_x(last); x++) kinds[x] = STORED;
        }
}

void bricks_lay_out_around(Block *block, const CellRuns *set) { lay_out(block, classify_by_set, set); }

typedef struct {
  Block block;
  const uint8_t *mask;
} Source;

/* Beyond the domain the halo is marked as fluid. That matters only where it lies against real fluid. */
static bool is_idle_halo(const Source *source, const int at[3]) {
  const Block *block = &source->block;
  int inside[3];
  bool is_beyond = false;
  for (int a = 0; a < 3; a++) {
    const bool beyond = block_global_coordinate(block, a, at[a]) < 0;
    inside[a] = beyond ? CLAMP(at[a], 0, block->size[a] - 1) : at[a];
    is_beyond |= beyond;
  }
  return is_beyond && !mask_is_fluid(source->mask[block_index(block, inside[0], inside[1], inside[2])]);
}

static int kind_of(const Source *source, Box box) {
  int kind = UNKNOWN, at[3];
  for (at[2] = box.low[2]; at[2] < box.high[2]; at[2]++)
    for (at[1] = box.low[1]; at[1] < box.high[1]; at[1]++) {
      const uint8_t *mask = &source->mask[block_index(&source->block, box.low[0], at[1], at[2])];
      for (at[0] = box.low[0]; at[0] < box.high[0]; at[0]++, mask++) {
        if ((kind != UNKNOWN && *mask == shared_masks[kind]) || is_idle_halo(source, at)) continue;
        const uint8_t *shared = memchr(shared_masks, *mask, SHARED_BRICKS);
        if (!shared || kind != UNKNOWN) return STORED;
        kind = (int)(shared - shared_masks);
      }
    }
  return kind == UNKNOWN ? ABSENT_BRICK : kind;
}

static void classify_by_mask(const Block *block, const void *context, int y, int z, uint8_t *kinds) {
  const Source *source = context;
  for (int x = 0; x < bricks_along(block, 0); x++) {
    const Box box = cells_of_brick(block, x, y, z);
    if (box_cells(box) == 0) continue;
    const uint32_t was =
        block_has_bricks(&source->block) ? brick_start(&source->block.bricks, x, y, z) >> brick_bits(block) : STORED;
    kinds[x] = (uint8_t)(was < SHARED_BRICKS ? (int)was : kind_of(source, box));
  }
}

size_t bricks_cells_by_mask(const Block *block, const uint8_t *mask) {
  Block bricked = *block;
  lay_out(&bricked, classify_by_mask, &(Source){*block, mask});
  bricks_free(&bricked);
  return bricked.length;
}

uint8_t *block_mask_create(const Block *block, uint8_t value) {
  uint8_t *mask = g_malloc(block->length);
  memset(mask, value, block->length);
  if (!block_has_bricks(block)) return mask;
  const size_t cells = (size_t)1 << brick_bits(block), end = block->bricks.count * cells;
  for (size_t brick = 0; brick < SHARED_BRICKS; brick++) memset(mask + brick * cells, shared_masks[brick], cells);
  memset(mask + end, MASK_OF_ABSENT, block->length - end);
  return mask;
}

uint8_t *bricks_lay_out_by_mask(Block *block, const uint8_t *mask) {
  const Source source = {*block, mask};
  lay_out(block, classify_by_mask, &source);
  uint8_t *copy = block_mask_create(block, MASK_OF_ABSENT);
#pragma omp parallel for collapse(2)
  for (int z = -block->halo[2]; z < block->size[2] + block->halo[2]; z++)
    for (int y = -1; y <= block->size[1]; y++)
      FOR_EACH_SEGMENT(segment, block, -1, block->size[0] + 1, y, z)
        memcpy(copy + segment.cell, mask + block_index(&source.block, segment.x, y, z), (size_t)segment.count);
  return copy;
}

void bricks_free(Block *block) {
  const void *tables[] = {block->bricks.rows, block->bricks.starts, block->bricks.corners, block->bricks.around};
  for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) g_free((void *)tables[i]);
  block->bricks = (Bricks){0};
}

Block block_upload(Device *device, const Block *block) {
  Block copy = *block;
  const Bricks *bricks = &block->bricks;
  if (!block_has_bricks(block)) return copy;
  copy.bricks.rows = device_upload(device, bricks->rows, row_count(block) * sizeof(BrickRow));
  copy.bricks.starts = device_upload(device, bricks->starts, bricks->start_count * sizeof(uint32_t));
  copy.bricks.corners =
      device_upload(device, bricks->corners, (block->length >> brick_bits(block)) * sizeof(BrickCorner));
  copy.bricks.around = device_upload(device, bricks->around, 27 * sizeof(uint32_t) * bricks->count);
  return copy;
}

void block_narrow_row(const Block *block, int y, int z, int *low, int *high) {
  if (!block_has_bricks(block)) return;
  const BrickRow row = brick_row(&block->bricks, (y + 1) / BRICK_SIDE, (z + block->halo[2]) / BRICK_SIDE);
  *low = MAX(*low, (row.low - 1) * BRICK_LENGTH);
  *high = MIN(*high, (row.low - 1 + row.count) * BRICK_LENGTH);
}

bool block_next_segment(const Block *block, int y, int z, int end, Segment *segment) {
  int x = segment->x + segment->count;
  for (block_narrow_row(block, y, z, &x, &end); x < end; x += segment->count) {
    const int last = block_has_bricks(block) ? MIN(end, brick_along_x(x) * BRICK_LENGTH) : end;
    *segment = (Segment){x, last - x, block_index(block, x, y, z)};
    if (block_stores(block, segment->cell)) return true;
  }
  return false;
}

Box block_narrow_box(const Block *block, Box box) {
  if (!block_has_bricks(block)) return box;
  Box narrow = box;
  narrow.low[0] = box.high[0];
  narrow.high[0] = box.low[0];
  for (int z = box.low[2]; z < box.high[2]; z++)
    for (int y = box.low[1]; y < box.high[1]; y++) {
      int low = box.low[0] - block->first[0], high = box.high[0] - block->first[0];
      block_narrow_row(block, y - block->first[1], z - block->first[2], &low, &high);
      if (low >= high) continue;
      narrow.low[0] = MIN(narrow.low[0], block->first[0] + low);
      narrow.high[0] = MAX(narrow.high[0], block->first[0] + high);
    }
  return narrow;
}

/* Returns the first brick that reaches the layer `at`, or lies above it. */
static size_t first_brick_from(const Block *block, int axis, int at) {
  size_t low = SHARED_BRICKS, high = block->bricks.count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (block->bricks.corners[middle].at[axis] + BRICK_SIDE <= at)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void block_layer_cells(const Block *block, int axis, int first, int last, size_t *begin, size_t *end) {
  if (block_has_bricks(block)) {
    *begin = first_brick_from(block, axis, first) << brick_bits(block);
    *end = first_brick_from(block, axis, last + BRICK_SIDE) << brick_bits(block);
    return;
  }
  *begin = (size_t)(first + 1) * block->stride[axis];
  *end = (size_t)(last + 2) * block->stride[axis];
}
