#include "grid/active_tiles.h"

static bool tile_is_active(const Voxels *voxels, int x, int y, int z) {
  const Block *block = &voxels->block;
  for (int k = z; k < MIN(z + ACTIVE_TILE_SIDE, block->size[2]); k++)
    for (int j = y; j < MIN(y + ACTIVE_TILE_SIDE, block->size[1]); j++) {
      const uint8_t *row = &voxels->mask[block_index(block, 0, j, k)];
      for (int i = x; i < MIN(x + ACTIVE_TILE_LENGTH, block->size[0]); i++)
        if (!(row[i] & MASK_SKIP)) return true;
    }
  return false;
}

ActiveTiles active_tiles_find(const Voxels *voxels, Device *device) {
  ActiveTiles tiles = {0};
  for (int a = 0; a < 3; a++)
    tiles.count[a] = (int)divide_up((size_t)voxels->block.size[a], a ? ACTIVE_TILE_SIDE : ACTIVE_TILE_LENGTH);
  const int layer = tiles.count[0] * tiles.count[1], count = layer * tiles.count[2];
  g_autofree uint32_t *active = g_new0(uint32_t, count + layer);
  int idle = 0;
  /* Bit k of a tile's word tells whether the tile k above it along z is active. */
#pragma omp parallel for reduction(+ : idle)
  for (int column = 0; column < layer; column++)
    for (int z = tiles.count[2] - 1; z >= 0; z--) {
      const bool is_busy = tile_is_active(voxels, column % tiles.count[0] * ACTIVE_TILE_LENGTH,
                                          column / tiles.count[0] * ACTIVE_TILE_SIDE, z * ACTIVE_TILE_SIDE);
      active[z * layer + column] = active[(z + 1) * layer + column] << 1 | is_busy;
      idle += !is_busy;
    }
  if (idle > count / 20) tiles.active = device_upload(device, active, (size_t)count * sizeof *active);
  return tiles;
}
