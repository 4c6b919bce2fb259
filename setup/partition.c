#include "setup/partition.h"

#include "lattice/bricks.h"
#include "setup/checks/memory.h"

/* Bricks cost a little in every kernel, so they are used if they store less than this share of the box. A thin grid has
 * so few live cells that it is sure to gain. */
#define BRICKS_SHARE 0.9
#define THIN_SHARE 0.6

/* Only moments can lie in bricks: populations stream by shifting whole columns. */
static bool wants_bricks(const GridSetup *grid, bool saves_memory) {
  const char *forced = g_getenv("WHORL_BRICKS");
  return grid->numerics.variant.storage == STORAGE_MOMENTS && !grid->c->needs.phase &&
         (forced ? g_str_equal(forced, "1") : saves_memory);
}

static bool is_thin(const Grid *grid) {
  return !grid_is_unrefined(grid) && grid->live.cells < THIN_SHARE * box_cells(grid->extent);
}

/* Collective. */
static bool bricks_save_memory(const Voxels *voxels, const World *world) {
  uint64_t cells[] = {bricks_cells_by_mask(&voxels->block, voxels->mask), voxels->block.length};
  world_sum(world, cells, 2);
  return is_thin(voxels->grid) || (double)cells[0] < BRICKS_SHARE * (double)cells[1];
}

/* A sweep of a whole box reads a solid cell but does not write it. Sparse storage bounces most links in its sweep. */
static CellCosts costs_of(const GridSetup *grid) {
  if (numerics_is_sparse(&grid->numerics)) return (CellCosts){0};
  return (CellCosts){grid->has_bricks ? 0 : 0.5, grid->numerics.wall_model ? 12 : 4, 3};
}

static bool divide(const GridSetup *grid, Decomposition *d, int ranks, Error *error) {
  const Box box = d->extent;
  return decomposition_choose(d, ranks, grid->world, &grid->voxels.block, grid->voxels.mask) ||
         node_fail(grid->c->root, "domain.spacing", error,
                   "the fluid in %d x %d x %d cells cannot be shared by %d ranks; use fewer ranks",
                   box.high[0] - box.low[0], box.high[1] - box.low[1], box.high[2] - box.low[2], ranks);
}

static bool choose_block(GridSetup *grid, Block *block, Error *error) {
  const Numerics *n = &grid->numerics;
  /* Rows of moments that no other rank shares wrap round, so they stay aligned without padding. The sweeps of two
   * fluids find all neighbours by fixed strides. */
  grid->decomposition.rows_wrap =
      n->variant.storage == STORAGE_MOMENTS && !grid->has_bricks && grid->c->needs.second_density == 0;
  grid->decomposition.costs = costs_of(grid);
  if (!divide(grid, &grid->decomposition, world_size(grid->world), error)) return false;
  *block = decomposition_block(&grid->decomposition, world_rank(grid->world));
  block_lay_out(block, n->variant.storage == STORAGE_MOMENTS ? 8 : 1);
  return !world_any(grid->world, (double)block->length > MAX_BLOCK_CELLS) ||
         error_set(error, STATUS_RESOURCES, "a rank's box can span 4 billion cells; use more ranks");
}

static Voxels voxelise(const GridSetup *grid, Block block) {
  if (grid->has_bricks && grid->decomposition.live) bricks_lay_out_around(&block, grid->decomposition.live);
  return voxels_create(grid->scene, grid->voxels.grid, &block);
}

static bool refuse_grid_without_fluid(const GridSetup *grid, Error *error) {
  const Grid *shape = grid->voxels.grid;
  if (shape->level)
    return node_fail(node_find(grid->c->root, "refine"), shape->region, error,
                     "level %d has no fluid here; move the region out of the body, or remove it", shape->level);
  return node_fail(grid->c->root, "refine", error,
                   "this leaves no fluid on level 0; halve domain.spacing and lower each level by one, or refine less");
}

bool partition_equally(GridSetup *grid, const Hardware *hardware, Error *error) {
  const Scene *scene = grid->scene;
  Decomposition *d = &grid->decomposition;
  Voxels *voxels = &grid->voxels;
  const Grid *shape = voxels->grid;
  for (int a = 0; a < 3; a++) {
    d->cells[a] = grid->numerics.cells[a];
    d->periodic[a] = grid->c->domain.periodic >> a & 1;
  }
  d->extent = shape->extent;
  d->live = grid_is_unrefined(shape) ? NULL : &shape->live;
  grid->has_bricks = d->live && wants_bricks(grid, is_thin(shape));
  d->keeps_solids = grid->c->needs.solids_conduct;
  d->flat = grid->c->dimensions == 2;
  Block block;
  if (!memory_may_fit(grid, hardware, error) || !choose_block(grid, &block, error)) return false;
  scene_load_images(scene, &block, error);
  if (!world_agree(grid->world, error)) return false;
  *voxels = voxelise(grid, block);
  world_sum(grid->world, &voxels->fluid_cells, 1);
  world_sum(grid->world, voxels->body_cells, (size_t)scene->count + 1);
  world_sum(grid->world, voxels->surface_cells, scene->surfaces->len);
  return true;
}

static bool share_by_work(GridSetup *grid, Error *error) {
  Voxels *voxels = &grid->voxels;
  Block block = {0};
  if (!choose_block(grid, &block, error)) return false;
  if (!memcmp(block.first, voxels->block.first, sizeof block.first) &&
      !memcmp(block.size, voxels->block.size, sizeof block.size) && block.halo[0] == voxels->block.halo[0] &&
      (grid->has_bricks || block.origin == voxels->block.origin))
    return true;
  g_clear_pointer(&voxels->mask, g_free);
  bricks_free(&voxels->block);
  if (!scene_load_images(grid->scene, &block, error)) return false;
  Voxels moved = voxelise(grid, block);
  voxels->block = moved.block;
  moved.block = block;
  voxels->mask = g_steal_pointer(&moved.mask);
  voxels_free(&moved);
  return true;
}

static void note_work(GridSetup *grid, const Decomposition *d) {
  for (guint rank = 0; rank < d->work->len; rank++) {
    grid->most_work = MAX(grid->most_work, g_array_index(d->work, double, rank));
    grid->mean_work += g_array_index(d->work, double, rank) / d->work->len;
  }
}

static bool plan_ranks(GridSetup *grid, int ranks, Error *error) {
  Decomposition d = grid->decomposition;
  d.boxes = d.work = d.dropped = NULL;
  if (divide(grid, &d, ranks, error)) note_work(grid, &d);
  g_debug("level %d: the busiest has %.0f of work, and the mean is %.0f", grid->numerics.level, grid->most_work,
          grid->mean_work);
  decomposition_free(&d);
  return error_ok(error);
}

static bool select_spanning_pores(GridSetup *grid, Error *error) {
  const int axis = grid->c->sample.axis;
  grid->pores = pores_find(&grid->voxels, grid->world, 1 << axis);
  return grid->voxels.fluid_cells ||
         node_fail(grid->c->root, "sample", error,
                   "no pore spans %c, so the permeability along it is 0; check which value is pore", 'x' + axis);
}

/* The ranks first voxelise equal boxes to find the fluid, and then divide the domain into boxes of equal work. */
bool partition_domain(GridSetup *grid, const Hardware *hardware, Error *error) {
  const Voxels *voxels = &grid->voxels;
  if (!partition_equally(grid, hardware, error)) return false;
  if (!voxels->fluid_cells) return grid_is_unrefined(voxels->grid) || refuse_grid_without_fluid(grid, error);
  numerics_consider_sparse(&grid->numerics, grid->c, (double)voxels->fluid_cells, grid->whole->reasons);
  grid->whole->numerics.variant = grid->numerics.variant;
  const bool is_uneven = grid->scene->count || !grid_is_unrefined(voxels->grid);
  grid->has_bricks = wants_bricks(grid, is_uneven && bricks_save_memory(voxels, grid->world));
  if (is_uneven || grid->has_bricks) share_by_work(grid, error);
  if (grid->has_bricks && error_ok(error)) voxels_keep_needed_bricks(&grid->voxels);
  scene_load_images(grid->scene, NULL, error);
  if (!world_agree(grid->world, error)) return false;
  if (!hardware->planned_ranks) note_work(grid, &grid->decomposition);
  return (!hardware->planned_ranks || plan_ranks(grid, hardware->planned_ranks, error)) &&
         (!case_measures_permeability(grid->c) || select_spanning_pores(grid, error));
}

typedef struct {
  const Setup *setup;
  int body;
  const Mesh *mesh;
} MeshInUse;

/* During a run, no ray is longer than this many cells, or starts outside the rank's cells. */
enum { LONGEST_RAY = 16 };

static bool is_near_own_cells(Bounds bounds, const void *context) {
  const MeshInUse *use = context;
  FOR_EACH_GRID(grid, use->setup) {
    const Mesh *mesh = grid->scene->obstacles[use->body].mesh;
    if (mesh_original(mesh) != use->mesh) continue;
    const Vec low = mesh_from_original(mesh, bounds.low), high = mesh_from_original(mesh, bounds.high);
    Box box = box_of_block(&grid->voxels.block);
    for (int a = 0; a < grid->c->dimensions; a++) {
      box.low[a] = (int)CLAMP(low.at[a] - LONGEST_RAY, box.low[a], box.high[a]);
      box.high[a] = (int)CLAMP(high.at[a] + LONGEST_RAY + 2, box.low[a], box.high[a]);
    }
    if (box_cells(box) > 0 && box_cells(block_narrow_box(&grid->voxels.block, box)) > 0) return true;
  }
  return false;
}

void partition_meshes(Setup *setup) {
  if (world_rank(setup->world) == 0 || setup->c->needs.whole_meshes) return;
  for (int level = 0; level <= setup->c->finest_level; level++)
    for (int body = 0; body < setup->scene->count; body++) {
      Mesh *mesh = setup->scenes[level]->obstacles[body].mesh;
      if (mesh && !mesh->original) mesh_keep_part(mesh, is_near_own_cells, &(MeshInUse){setup, body, mesh});
    }
}
