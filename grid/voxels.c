#include "grid/voxels.h"

#include "geometry/interior.h"
#include "lattice/bricks.h"

enum { IN_HALO = DYNAMICS_BULK | MASK_COPY | MASK_SKIP };

/* The coordinates along one axis at which a block's cells, and optionally its halo, lie within some bounds. */
typedef struct {
  int count;
  int *local, *global;
} Span;

static Span span_create(const Block *block, int axis, Bounds bounds, bool with_halo) {
  const int halo = with_halo ? block->halo[axis] : 0;
  Span span = {0, g_new(int, block->size[axis] + 2), g_new(int, block->size[axis] + 2)};
  for (int local = -halo; local < block->size[axis] + halo; local++) {
    const int global = block_global_coordinate(block, axis, local);
    if (global < 0 || global < bounds.low.at[axis] || global > bounds.high.at[axis]) continue;
    span.local[span.count] = local;
    span.global[span.count++] = global;
  }
  return span;
}

/* The cells of a block that lie within some bounds. */
typedef struct {
  Span along[3];
} Region;

static Region region_create(const Block *block, Bounds bounds, bool with_halo) {
  Region region;
  for (int a = 0; a < 3; a++) region.along[a] = span_create(block, a, bounds, with_halo);
  return region;
}

static void region_free(Region *region) {
  for (int a = 0; a < 3; a++) {
    g_free(region->along[a].local);
    g_free(region->along[a].global);
  }
}

/* Returns the region with only that part of one row along x which the block may store. */
static Region region_of_row(const Region *region, const Block *block, int y, int z) {
  Region row = *region;
  Span *span = &row.along[0];
  int low = -1, high = block->size[0] + 1;
  block_narrow_row(block, region->along[1].local[y], region->along[2].local[z], &low, &high);
  if (low >= high) span->count = 0;
  while (span->count && span->local[0] < low) *span = (Span){span->count - 1, span->local + 1, span->global + 1};
  while (span->count && span->local[span->count - 1] >= high) span->count--;
  return row;
}

static uint8_t *mask_at(const Voxels *voxels, const Region *region, const int place[3]) {
  const Span *s = region->along;
  return &voxels->mask[block_index(&voxels->block, s[0].local[place[0]], s[1].local[place[1]], s[2].local[place[2]])];
}

static Vec point_at(const Region *region, const int place[3]) {
  const Span *s = region->along;
  return vec(s[0].global[place[0]], s[1].global[place[1]], s[2].global[place[2]]);
}

/* Sets inside[x] for a row of the region, as mesh_interior does. A cell whose centre is on a shape's surface is
 * solid. */
static void find_inside(const Obstacle *obstacle, const Region *region, int dimensions, int y, int z,
                        uint16_t *inside) {
  const Span *row = &region->along[0];
  if (obstacle->mesh && !obstacle->passage) {
    const Vec start = point_at(region, (int[]){0, y, z});
    mesh_interior(obstacle->mesh, dimensions, start, row->global, row->count, inside);
    return;
  }
  for (int x = 0; x < row->count; x++) {
    const Vec centre = point_at(region, (int[]){x, y, z});
    if (obstacle->passage)
      inside[x] = caps_enclose(obstacle, centre);
    else if (obstacle->image)
      inside[x] = image_is_solid(obstacle->image, centre);
    else
      inside[x] = obstacle_shape_is_solid(obstacle, centre, 1e-9) != obstacle->holds_fluid;
  }
}

/* Marks the cells that an obstacle makes solid. Returns how many of this block's own cells are inside the body. */
static uint64_t mark_solid(Voxels *voxels, const Obstacle *obstacle) {
  Region region =
      region_create(&voxels->block, bounds_grown(obstacle->bounds, obstacle->holds_fluid ? INFINITY : 1e-3), true);
  const int dimensions = 2 + voxels->block.halo[2];
  uint64_t count = 0;
#pragma omp parallel for collapse(2) schedule(dynamic, 16) reduction(+ : count)
  for (int z = 0; z < region.along[2].count; z++)
    for (int y = 0; y < region.along[1].count; y++) {
      const Region row = region_of_row(&region, &voxels->block, y, z);
      const int length = row.along[0].count;
      g_autofree uint16_t *inside = g_new(uint16_t, length);
      if (length) find_inside(obstacle, &row, dimensions, y, z, inside);
      for (int x = 0; x < length; x++) {
        uint8_t *mask = mask_at(voxels, &row, (int[]){x, y, z});
        if (!block_stores(&voxels->block, (uint32_t)(mask - voxels->mask))) continue;
        if (!inside[x] == obstacle->holds_fluid) *mask = (*mask & MASK_COPY) | MASK_OF_SOLID;
        if (!inside[x] || mask_is_copy(*mask)) continue;
        count++;
        if (obstacle->surfaces > 1 && voxels->surface_cells)
          __atomic_fetch_add(&voxels->surface_cells[obstacle->first_surface + inside[x] - 1], 1, __ATOMIC_RELAXED);
      }
    }
  region_free(&region);
  return count;
}

static void flag_if_fluid(uint8_t *mask) {
  if (mask_is_fluid(*mask)) *mask |= MASK_LINKED;
}

typedef struct {
  const Voxels *voxels;
  Bounds tube; /* around a row of cells, as far as their links reach */
  int y, z;
  int low, high; /* the range of x that may be stored */
} Row;

/* Flags the row's fluid cells whose links may reach the triangle's plane. */
static void flag_near_triangle(const Triangle *triangle, void *context) {
  const Row *row = context;
  const Block *block = &row->voxels->block;
  const Bounds bounds = triangle_bounds(triangle);
  if (!bounds_overlap(&bounds, &row->tube)) return;
  const Vec normal = triangle_area(triangle);
  const double reach = 1.001 * (fabs(normal.at[0]) + fabs(normal.at[1]) + fabs(normal.at[2]));
  const int low = (int)MAX(row->low, floor(bounds.low.at[0] - 1 - block->first[0]));
  const int high = (int)MIN(row->high - 1, ceil(bounds.high.at[0] + 1 - block->first[0]));
  for (int x = low; x <= high; x++) {
    const Vec centre = vec(block->first[0] + x, block->first[1] + row->y, block->first[2] + row->z);
    if (fabs(vec_dot(normal, vec_sub(centre, triangle->corner[0]))) <= reach)
      flag_if_fluid(&row->voxels->mask[block_index(block, x, row->y, row->z)]);
  }
}

static bool touches_solid(const Voxels *voxels, int x, int y, int z) {
  const int reach = voxels->block.halo[2];
  for (int k = -reach; k <= reach; k++)
    for (int j = -1; j <= 1; j++)
      for (int i = -1; i <= 1; i++)
        if (mask_is_wall(
                __atomic_load_n(&voxels->mask[block_index(&voxels->block, x + i, y + j, z + k)], __ATOMIC_RELAXED)))
          return true;
  return false;
}

static bool is_near_shape(const Obstacle *obstacle, Vec point) {
  return obstacle_shape_is_solid(obstacle, point, 1.75) && !obstacle_shape_is_solid(obstacle, point, -1.75);
}

/* Flags as MASK_LINKED the fluid cells whose links may meet an obstacle. */
static void flag_near(Voxels *voxels, const Obstacle *obstacle) {
  const Block *block = &voxels->block;
  Region region = region_create(block, bounds_grown(obstacle->bounds, 1.001), false);
#pragma omp parallel for collapse(2) schedule(dynamic, 16)
  for (int z = 0; z < region.along[2].count; z++)
    for (int y = 0; y < region.along[1].count; y++) {
      Row row = {voxels, .y = region.along[1].local[y], .z = region.along[2].local[z], .high = block->size[0]};
      block_narrow_row(block, row.y, row.z, &row.low, &row.high);
      if (row.low >= row.high) continue;
      const Vec first = vec(block->first[0] + row.low, region.along[1].global[y], region.along[2].global[z]);
      row.tube = bounds_grown((Bounds){first, vec_add(first, vec(row.high - row.low - 1, 0, 0))}, 1.001);
      const Region cells = region_of_row(&region, block, y, z);
      if (obstacle->mesh) mesh_visit(obstacle->mesh, &row.tube, flag_near_triangle, &row);
      /* Across a hole, solid meets fluid with no triangle between them. */
      const bool has_holes = !obstacle->mesh || obstacle->mesh->faults.open_shells || obstacle->passage;
      for (int x = 0; x < cells.along[0].count && has_holes; x++) {
        const int place[3] = {x, y, z};
        if (!mask_is_fluid(*mask_at(voxels, &cells, place))) continue;
        if (obstacle->mesh || obstacle->image ? touches_solid(voxels, cells.along[0].local[x], row.y, row.z)
                                              : is_near_shape(obstacle, point_at(&cells, place)))
          flag_if_fluid(mask_at(voxels, &cells, place));
      }
    }
  region_free(&region);
}

/* Flags the cells on the domain's faces, and counts the fluid cells. Periodic faces are flagged only if there are
 * bodies, since one might lie just across. */
static void flag_faces(Voxels *voxels, bool has_bodies) {
  const Block *block = &voxels->block;
  bool on_face[3][2];
  for (int a = 0; a < 3; a++) {
    const bool matters = (a < 2 || block->halo[2]) && (has_bodies || !block->periodic[a]);
    on_face[a][0] = matters && block->first[a] == 0;
    on_face[a][1] = matters && block->first[a] + block->size[a] == block->domain[a];
  }
  uint64_t fluid = 0;
#pragma omp parallel for collapse(2) reduction(+ : fluid)
  for (int z = 0; z < block->size[2]; z++)
    for (int y = 0; y < block->size[1]; y++) {
      const bool whole_row = (on_face[1][0] && y == 0) || (on_face[1][1] && y == block->size[1] - 1) ||
                             (on_face[2][0] && z == 0) || (on_face[2][1] && z == block->size[2] - 1);
      FOR_EACH_SEGMENT(segment, block, 0, block->size[0], y, z) {
        uint8_t *mask = &voxels->mask[segment.cell];
        for (int x = 0; x < segment.count; x++) fluid += mask_is_own_fluid(mask[x]);
        for (int x = 0; x < segment.count && whole_row; x++) flag_if_fluid(&mask[x]);
      }
      if (on_face[0][0]) flag_if_fluid(&voxels->mask[block_index(block, 0, y, z)]);
      if (on_face[0][1]) flag_if_fluid(&voxels->mask[block_index(block, block->size[0] - 1, y, z)]);
    }
  voxels->fluid_cells = fluid;
}

/* Sets the stored cells of a row from local x = `low` up to `high`. */
static void fill_row(Voxels *voxels, int low, int high, int y, int z, uint8_t mask) {
  FOR_EACH_SEGMENT(segment, &voxels->block, low, high, y, z)
    memset(&voxels->mask[segment.cell], mask, (size_t)segment.count);
}

static Voxels all_fluid(const Block *block) {
  Voxels voxels = {.block = *block,
                   .mask = block_mask_create(block, block_has_bricks(block) ? MASK_OF_ABSENT : IN_HALO)};
#pragma omp parallel for collapse(2)
  for (int z = -block->halo[2]; z < block->size[2] + block->halo[2]; z++)
    for (int y = -1; y <= block->size[1]; y++) {
      if (block_has_bricks(block)) fill_row(&voxels, -1, block->size[0] + 1, y, z, IN_HALO);
      if (y >= 0 && y < block->size[1] && z >= 0 && z < block->size[2])
        fill_row(&voxels, 0, block->size[0], y, z, DYNAMICS_BULK);
    }
  return voxels;
}

static void fill_runs(Voxels *voxels, Runs runs, int y, int z, uint8_t mask) {
  const Block *block = &voxels->block;
  for (const Run *run = runs.begin; run < runs.end; run++)
    fill_row(voxels, MAX(run->low - block->first[0], 0), MIN(run->high - block->first[0], block->size[0]), y, z, mask);
}

/* Marks the ghosts and the absent cells of a grid in a refined case. */
static void mark_other_levels(Voxels *voxels) {
  const Block *block = &voxels->block;
  const Grid *grid = voxels->grid;
#pragma omp parallel for collapse(2)
  for (int z = -block->halo[2]; z < block->size[2] + block->halo[2]; z++)
    for (int y = -1; y <= block->size[1]; y++) {
      int at[3] = {0, block_global_coordinate(block, 1, y), block_global_coordinate(block, 2, z)};
      if (at[1] < 0 || at[2] < 0) continue;
      const bool in_halo = y < 0 || y == block->size[1] || z < 0 || z == block->size[2];
      fill_row(voxels, 0, block->size[0], y, z, MASK_OF_ABSENT);
      fill_runs(voxels, cell_runs_row(&grid->live, at[1], at[2]), y, z, in_halo ? IN_HALO : DYNAMICS_BULK | MASK_COPY);
      if (!in_halo) fill_runs(voxels, cell_runs_row(&grid->leaves, at[1], at[2]), y, z, DYNAMICS_BULK);
      for (int x = -1; x <= block->size[0] && block->halo[0]; x += block->size[0] + 1) {
        at[0] = block_global_coordinate(block, 0, x);
        if (at[0] >= 0 && !cell_runs_holds(&grid->live, at)) fill_row(voxels, x, x + 1, y, z, MASK_OF_ABSENT);
      }
    }
}

uint8_t *voxels_mask_of_obstacle(const Obstacle *obstacle, const Block *block) {
  Voxels voxels = all_fluid(block);
  if (!obstacle->body->sheet) mark_solid(&voxels, obstacle);
  flag_near(&voxels, obstacle);
  return voxels.mask;
}

uint8_t *voxels_mask_of_surface(const Obstacle *obstacle, const Block *block) {
  Voxels voxels = all_fluid(block);
  flag_near(&voxels, obstacle);
  return voxels.mask;
}

Voxels voxels_create(const Scene *scene, const Grid *grid, const Block *block) {
  Voxels voxels = all_fluid(block);
  voxels.grid = grid;
  voxels.body_cells = g_new0(uint64_t, scene->count + 1);
  voxels.surface_cells = g_new0(uint64_t, scene->surfaces->len);
  if (!grid_is_unrefined(grid)) mark_other_levels(&voxels);
  for (int i = 0; i < scene->count; i++)
    if (!scene->obstacles[i].body->sheet) voxels.body_cells[i] = mark_solid(&voxels, &scene->obstacles[i]);
  if (scene->caps) mark_solid(&voxels, scene->caps);
  for (int i = 0; i < scene->count; i++) flag_near(&voxels, &scene->obstacles[i]);
  if (scene->caps) flag_near(&voxels, scene->caps);
  flag_faces(&voxels, scene->count > 0);
  return voxels;
}

static int by_cell(const void *cell, const void *listed) {
  const uint32_t wanted = *(const uint32_t *)cell, found = ((const ListedCell *)listed)->cell;
  return (wanted > found) - (wanted < found);
}

const ListedCell *voxels_linked_cell(const Voxels *voxels, uint32_t cell) {
  if (!(voxels->mask[cell] & MASK_LINKED)) return NULL;
  return bsearch(&cell, voxels->cells, voxels->cell_count, sizeof(ListedCell), by_cell);
}

void voxels_keep_needed_bricks(Voxels *voxels) {
  Block old = voxels->block;
  g_autofree uint8_t *old_mask = voxels->mask;
  voxels->mask = bricks_lay_out_by_mask(&voxels->block, old_mask);
  bricks_free(&old);
}

void voxels_free(Voxels *voxels) {
  bricks_free(&voxels->block);
  void *arrays[] = {voxels->mask,     voxels->cells,      voxels->links,
                    voxels->surfaces, voxels->body_cells, voxels->surface_cells};
  for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) g_free(arrays[i]);
  *voxels = (Voxels){0};
}

/* Returns whether a cell or one of its 26 neighbours is a leaf or, if `is_leaf` is false, is not one. */
static bool finds_around(const Voxels *voxels, const int at[3], bool is_leaf) {
  for (int i = 0; i < 27; i++) {
    int near[3];
    for (int a = 0; a < 3; a++) near[a] = at[a] + stencil_velocity(27, (i + 13) % 27, a); /* the cell itself first */
    if (block_wrap(&voxels->block, near) && grid_has_leaf(voxels->grid, near) == is_leaf) return true;
  }
  return false;
}

bool voxels_any_leaf_around(const Voxels *voxels, const int at[3]) { return finds_around(voxels, at, true); }
bool voxels_only_leaves_around(const Voxels *voxels, const int at[3]) { return !finds_around(voxels, at, false); }

Block block_around(const Block *whole, Bounds bounds, int dimensions) {
  Block block = *whole;
  for (int a = 0; a < dimensions; a++) {
    const double end = whole->first[a] + whole->size[a];
    block.first[a] = (int)CLAMP(floor(bounds.low.at[a]), whole->first[a], end);
    block.size[a] = (int)CLAMP(ceil(bounds.high.at[a]) + 1, block.first[a], end) - block.first[a];
    block.halo[a] = 1;
  }
  if (block_cells(&block)) block_lay_out(&block, 1);
  return block;
}
