#include "grid/active_tiles.h"

static bool brick_is_busy(const Voxels *voxels, int x, int y, int z) {
  const Block *block = &voxels->block;
  for (int k = z; k < MIN(z + BRICK_SIDE, block->size[2]); k++)
    for (int j = y; j < MIN(y + BRICK_SIDE, block->size[1]); j++) {
      const uint8_t *row = &voxels->mask[block_index(block, 0, j, k)];
      for (int i = x; i < MIN(x + BRICK_LENGTH, block->size[0]); i++)
        if (!(row[i] & MASK_SKIP)) return true;
    }
  return false;
}

Bricks bricks_find(const Voxels *voxels, Device *device) {
  Bricks bricks = {0};
  for (int a = 0; a < 3; a++)
    bricks.count[a] = (int)divide_up((size_t)voxels->block.size[a], a ? BRICK_SIDE : BRICK_LENGTH);
  const int layer = bricks.count[0] * bricks.count[1], count = layer * bricks.count[2];
  g_autofree uint32_t *busy = g_new0(uint32_t, count + layer);
  int idle = 0;
#pragma omp parallel for reduction(+ : idle)
  for (int column = 0; column < layer; column++)
    for (int z = bricks.count[2] - 1; z >= 0; z--) {
      const bool is_busy = brick_is_busy(voxels, column % bricks.count[0] * BRICK_LENGTH,
                                         column / bricks.count[0] * BRICK_SIDE, z * BRICK_SIDE);
      busy[z * layer + column] = busy[(z + 1) * layer + column] << 1 | is_busy;
      idle += !is_busy;
    }
  if (idle > count / 20) bricks.busy = device_upload(device, busy, (size_t)count * sizeof *busy);
  return bricks;
}
