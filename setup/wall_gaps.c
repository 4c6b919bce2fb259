/* As many links leave a set of cells along a direction as against it. So what the walls' links lack is what the links
 * across the interface fail to cancel, and away from walls they cancel for each coarse cell. */
#include "setup/wall_gaps.h"

enum { REACH = 2 }; /* in coarse cells, from a wall cell */

enum { PAIRS = MAX_DIRECTIONS / 2 };

/* A leaf with a body's links that lies at the interface. It takes the gaps around it. */
typedef struct {
  int is_fine, at[3], surface;
} Seed;

/* A coarse leaf near the seeds. */
typedef struct {
  int at[3];
  guint seed;
  double distance;
} Site;

static bool is_covered(const GridSetup *fine, const int coarse[3]) {
  int at[3] = {coarse[0], coarse[1], coarse[2]};
  return block_wrap(&grid_parent(fine)->voxels.block, at) && cell_runs_holds(&fine->voxels.grid->cover, at);
}

static void parent_of(const int at[3], bool is_fine, int parent[3]) {
  for (int a = 0; a < 3; a++) parent[a] = is_fine ? (at[a] + 8) / 2 - 4 : at[a];
}

/* Returns whether the step `c` leads from a leaf to the other level, and sets the coarse cell where it ends. */
static bool crosses(const GridSetup *fine, bool is_fine, const int at[3], const int c[3], int end[3]) {
  int next[3] = {at[0] + c[0], at[1] + c[1], at[2] + c[2]};
  if (!block_wrap(&(is_fine ? fine : grid_parent(fine))->voxels.block, next)) return false;
  parent_of(next, is_fine, end);
  return is_covered(fine, end) != is_fine;
}

static void add_seeds(const GridSetup *fine, bool is_fine, GArray *seeds) {
  const GridSetup *grid = is_fine ? fine : grid_parent(fine);
  const Voxels *voxels = &grid->voxels;
  const uint32_t *start = grid->surface_start + grid->scene->surfaces->len;
  for (uint32_t i = start[0], last = UINT32_MAX; i < start[grid->scene->count]; i++) {
    const uint32_t l = grid->links_by_surface[i];
    if (voxels->links[l].cell == last) continue;
    last = voxels->links[l].cell;
    Seed seed = {is_fine, .surface = voxels->surfaces[l]};
    block_coordinates(&voxels->block, last, seed.at);
    for (int a = 0; a < 3; a++) seed.at[a] += voxels->block.first[a];
    bool is_at_this_interface = false;
    for (int k = 0, end[3]; k < 27; k++)
      is_at_this_interface |= crosses(fine, is_fine, seed.at, (int[]){k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1}, end);
    if (is_at_this_interface) g_array_append_val(seeds, seed);
  }
}

static int by_bytes(const void *a, const void *b) { return memcmp(a, b, sizeof(Seed)); }

/* Lists the coarse leaves around the seeds, each with its nearest seed. */
static GArray *find_sites(const GridSetup *fine, const Seed *seeds, size_t count) {
  enum { SIDE = 2 * REACH + 1 };
  const Block *coarse = &grid_parent(fine)->voxels.block;
  GArray *sites = g_array_new(false, false, sizeof(Site));
  g_autoptr(GHashTable) site_of = g_hash_table_new(NULL, NULL); /* by global index: the index in `sites`, plus 1 */
  for (guint i = 0; i < count; i++)
    for (int k = 0; k < SIDE * SIDE * SIDE; k++) {
      const int offset[3] = {k % SIDE - REACH, k / SIDE % SIDE - REACH, k / SIDE / SIDE - REACH};
      Site site = {.seed = i};
      parent_of(seeds[i].at, seeds[i].is_fine, site.at);
      for (int a = 0; a < 3; a++) {
        site.at[a] += offset[a];
        const bool is_halved = seeds[i].is_fine && a < fine->c->dimensions;
        site.distance += pow(site.at[a] - (is_halved ? seeds[i].at[a] / 2.0 - 0.25 : seeds[i].at[a]), 2);
      }
      if (!block_wrap(coarse, site.at) || is_covered(fine, site.at)) continue;
      void *key = GSIZE_TO_POINTER(box_place(box_of_domain(coarse->domain), site.at));
      const guint known = GPOINTER_TO_UINT(g_hash_table_lookup(site_of, key));
      if (!known) g_hash_table_insert(site_of, key, GUINT_TO_POINTER(g_array_append_val(sites, site)->len));
      if (known && site.distance < g_array_index(sites, Site, known - 1).distance)
        g_array_index(sites, Site, known - 1) = site;
    }
  return sites;
}

/* Returns how much of the site's link a fine link cancels, which goes from `from` along c into the coarse cell `end`.
 * Along an axis on which it stays within one coarse cell, it lies halfway between two coarse links, and counts half for
 * each. */
static int parts_of_site(const GridSetup *fine, const int from[3], const int c[3], const int end[3], const Site *site) {
  int parts = 0;
  for (int halves = 0; halves < 8; halves++) {
    int at[3];
    for (int a = 0; a < 3; a++) at[a] = end[a] + (halves >> a & 1 && (c[a] > 0) != (from[a] & 1) ? c[a] : 0);
    const bool is_site = block_wrap(&grid_parent(fine)->voxels.block, at) && !is_covered(fine, at);
    parts += !memcmp(is_site ? at : end, site->at, sizeof at);
  }
  return parts * GAP_PARTS / 8 >> (fine->c->dimensions - 1);
}

/* Adds a leaf's uncut links across the interface to a site's, if this rank holds the leaf. */
static void add_crossings(const GridSetup *fine, bool is_fine, const int global[3], const Site *site,
                          int64_t links[PAIRS]) {
  const Voxels *voxels = &(is_fine ? fine : grid_parent(fine))->voxels;
  const int directions = fine->numerics.variant.directions;
  int at[3], end[3];
  if (!block_locate(&voxels->block, global, at)) return;
  const uint32_t cell = block_index(&voxels->block, at[0], at[1], at[2]);
  if (!mask_is_own_fluid(voxels->mask[cell])) return;
  const ListedCell *listed = voxels_linked_cell(voxels, cell);
  for (int i = 0; i < directions; i++) {
    const int c[3] = {stencil_velocity(directions, i, 0), stencil_velocity(directions, i, 1),
                      stencil_velocity(directions, i, 2)};
    if ((listed && listed->cut >> i & 1) || !crosses(fine, is_fine, global, c, end)) continue;
    const int parts = is_fine ? parts_of_site(fine, global, c, end, site) : GAP_PARTS;
    links[MIN(i, stencil_opposite(directions, i))] += i < directions / 2 ? parts : -parts;
  }
}

static void find_gaps(GridSetup *fine) {
  g_autoptr(GArray) own = g_array_new(false, false, sizeof(Seed));
  for (int is_fine = 0; is_fine < 2; is_fine++) add_seeds(fine, is_fine, own);
  size_t count;
  g_autofree Seed *seeds = world_all_gather(fine->world, own->data, own->len * sizeof(Seed), &count);
  count /= sizeof(Seed);
  if (!count) return;
  qsort(seeds, count, sizeof(Seed), by_bytes);
  g_autoptr(GArray) sites = find_sites(fine, seeds, count);
  g_autofree int64_t(*links)[PAIRS] = g_malloc0_n(count, sizeof *links);
  for (const Site *site = (const Site *)(void *)sites->data; site < &g_array_index(sites, Site, sites->len); site++) {
    add_crossings(fine, false, site->at, site, links[site->seed]);
    Box around = box_of_domain((int[]){1, 1, 1});
    for (int a = 0; a < fine->c->dimensions; a++) {
      around.low[a] = 2 * site->at[a] - 2;
      around.high[a] = 2 * site->at[a] + 4;
    }
    for (int z = around.low[2]; z < around.high[2]; z++)
      for (int y = around.low[1]; y < around.high[1]; y++)
        for (int x = around.low[0]; x < around.high[0]; x++)
          add_crossings(fine, true, (int[]){x, y, z}, site, links[site->seed]);
  }
  world_sum(fine->world, (uint64_t *)links, PAIRS * count);
  for (size_t i = 0; i < count; i++) {
    GridSetup *grid = seeds[i].is_fine ? fine : grid_parent(fine);
    if (!box_holds(box_of_block(&grid->voxels.block), seeds[i].at)) continue;
    WallGap gap = {block_index_of_global(&grid->voxels.block, seeds[i].at), (uint32_t)seeds[i].surface};
    for (int k = 0; k < PAIRS; k++)
      gap.links[k] = (int16_t)(links[i][k] * (seeds[i].is_fine ? 2 * (fine->c->dimensions - 1) : 1));
    g_array_append_val(grid->wall_gaps, gap);
  }
}

static int by_surface(const void *a, const void *b) {
  return (int)((const WallGap *)a)->surface - (int)((const WallGap *)b)->surface;
}

void wall_gaps_find(Setup *setup) {
  FOR_EACH_GRID(grid, setup) {
    grid->wall_gaps = g_array_new(false, false, sizeof(WallGap));
    if (grid_parent(grid) && !setup->c->found.began_in_format_1) find_gaps(grid);
  }
  FOR_EACH_GRID(grid, setup) g_array_sort(grid->wall_gaps, by_surface);
}
