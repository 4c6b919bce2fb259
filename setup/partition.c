#include "setup/partition.h"

#include "setup/memory_check.h"

static bool choose_block(GridSetup *setup, const Voxels *cell_counts, Block *block, Error *error) {
  const Numerics *n = &setup->numerics;
  const Box box = setup->decomposition.extent;
  /* Rows of moments that no other rank shares then stay aligned without padding. */
  setup->decomposition.rows_wrap = n->variant.storage == STORAGE_MOMENTS;
  setup->decomposition.by_fluid = numerics_is_sparse(n);
  if (!decomposition_choose(&setup->decomposition, setup->world, &cell_counts->block, cell_counts->mask))
    return node_fail(setup->c->root, "domain.spacing", error,
                     "the fluid in %d x %d x %d cells cannot be shared by %d ranks; use fewer ranks",
                     box.high[0] - box.low[0], box.high[1] - box.low[1], box.high[2] - box.low[2],
                     world_size(setup->world));
  *block = decomposition_block(&setup->decomposition, world_rank(setup->world));
  block_lay_out(block, n->variant.storage == STORAGE_MOMENTS ? 8 : 1);
  return !world_any(setup->world, (double)block->length > MAX_BLOCK_CELLS) ||
         error_set(error, STATUS_RESOURCES, "a rank can hold 4 billion cells; use more ranks");
}

static bool refuse_dry_grid(const GridSetup *setup, Error *error) {
  const Grid *grid = setup->voxels.grid;
  if (grid->level)
    return node_fail(node_find(setup->c->root, "refine"), grid->region, error,
                     "level %d has no fluid here; move the region out of the body, or remove it", grid->level);
  return node_fail(setup->c->root, "refine", error,
                   "this leaves no fluid on level 0; halve domain.spacing and lower each level by one, or refine less");
}

bool partition_equally(GridSetup *setup, const Hardware *hardware, Error *error) {
  const Scene *scene = setup->scene;
  Decomposition *d = &setup->decomposition;
  Voxels *voxels = &setup->voxels;
  const Grid *grid = voxels->grid;
  for (int a = 0; a < 3; a++) {
    d->cells[a] = setup->numerics.cells[a];
    d->periodic[a] = setup->c->domain.periodic >> a & 1;
  }
  d->extent = grid->extent;
  d->flat = setup->c->dimensions == 2;
  Block block;
  if (!may_fit(setup, hardware, error) || !choose_block(setup, voxels, &block, error)) return false;
  scene_load_images(scene, &block, error);
  if (!world_agree(setup->world, error)) return false;
  *voxels = voxels_create(scene, grid, &block);
  world_sum(setup->world, &voxels->fluid_cells, 1);
  world_sum(setup->world, voxels->body_cells, (size_t)scene->count + 1);
  world_sum(setup->world, voxels->surface_cells, scene->surfaces->len);
  return true;
}

static bool share_by_work(GridSetup *setup, Error *error) {
  Voxels *voxels = &setup->voxels;
  Block block = {0};
  if (!choose_block(setup, voxels, &block, error)) return false;
  if (!memcmp(block.first, voxels->block.first, sizeof block.first) &&
      !memcmp(block.size, voxels->block.size, sizeof block.size) &&
      !memcmp(block.stride, voxels->block.stride, sizeof block.stride) && block.origin == voxels->block.origin)
    return true;
  g_clear_pointer(&voxels->mask, g_free);
  if (!scene_load_images(setup->scene, &block, error)) return false;
  Voxels moved = voxels_create(setup->scene, voxels->grid, &block);
  voxels->block = block;
  voxels->mask = g_steal_pointer(&moved.mask);
  voxels_free(&moved);
  return true;
}

static bool keep_spanning_pores(GridSetup *setup, Error *error) {
  const int axis = setup->c->sample.axis;
  setup->pores = pores_find(&setup->voxels, setup->world, 1 << axis);
  return setup->voxels.fluid_cells ||
         node_fail(setup->c->root, "sample", error,
                   "no pore spans %c, so the permeability along it is 0; check which value is pore", 'x' + axis);
}

/* Equal boxes first, to find the fluid; then boxes of equal work. */
bool partition_domain(GridSetup *setup, const Hardware *hardware, Error *error) {
  const Voxels *voxels = &setup->voxels;
  if (!partition_equally(setup, hardware, error)) return false;
  if (!voxels->fluid_cells) return grid_is_unrefined(voxels->grid) || refuse_dry_grid(setup, error);
  numerics_consider_sparse(&setup->numerics, setup->c, (double)voxels->fluid_cells, setup->whole->reasons);
  setup->whole->numerics.variant = setup->numerics.variant;
  if (setup->scene->count || !grid_is_unrefined(voxels->grid)) share_by_work(setup, error);
  scene_load_images(setup->scene, NULL, error);
  return world_agree(setup->world, error) &&
         (!case_measures_permeability(setup->c) || keep_spanning_pores(setup, error));
}
