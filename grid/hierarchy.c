#include "grid/hierarchy.h"

#include "grid/voxels.h"

/* The margin around a finer grid, in its parent's cells. The coupling reads up to three cells beyond the finer grid,
 * and none of them may be a ghost of the parent or belong to another grid. */
enum { MARGIN = 4 };
#define PARALLEL_COSINE 0.95

typedef struct {
  const Case *c;
  Scene *const *scenes;
  const Units *units;
  Frame frame; /* of level 0 */
  double most_cells;
  bool models_walls;
  GArray *grids;
} Builder;

static Grid *grid_at(const Builder *b, guint index) { return &g_array_index(b->grids, Grid, index); }

static Frame frame_of_level(const Builder *b, int level) {
  Frame frame = b->frame;
  for (int a = 0; a < frame.dimensions; a++) frame.cells[a] <<= level;
  return frame;
}

/* Returns the cells that overlap `bounds`, which are in lattice coordinates. */
static Box cells_in(const Frame *frame, Bounds bounds) {
  Box box = box_of_domain(frame->cells);
  for (int a = 0; a < frame->dimensions; a++) {
    box.low[a] = (int)CLAMP(floor(bounds.low.at[a] + 0.5 + 1e-6), 0, frame->cells[a]);
    box.high[a] = (int)CLAMP(ceil(bounds.high.at[a] + 0.5 - 1e-6), 0, frame->cells[a]);
  }
  return box;
}

/* Returns the cells of a body that lie well away from any fluid. A passage that is narrower than a cell has no fluid
 * cell yet, so the body's own surface counts too. */
static CellRuns core_of(const Obstacle *obstacle, const Block *block, const CellRuns *body) {
  g_auto(CellRuns) grown = cell_runs_grown(body, 1, false), surface = cell_runs_without(&grown, body);
  g_autofree uint8_t *mask = voxels_mask_of_surface(obstacle, block);
  g_auto(CellRuns) near_walls = cell_runs_of_mask(body->frame, block, mask);
  cell_runs_replace(&surface, cell_runs_union(&surface, &near_walls));
  g_auto(CellRuns) shell = cell_runs_grown(&surface, MARGIN, false);
  return cell_runs_without(body, &shell);
}

/* Returns a body's cells and those within `distance` cells of it. The cells flagged as near its surface already reach
 * at least half a cell from it, so they are grown by that much less. Unless `whole` is set, its core is left out. */
static CellRuns band_around(const Obstacle *obstacle, Frame frame, Box box, double distance, bool whole, Error *error) {
  Block block = {.halo = {1, 1, frame.dimensions == 3}};
  for (int a = 0; a < 3; a++) {
    block.domain[a] = frame.cells[a];
    block.first[a] = box.low[a];
    block.size[a] = MAX(box.high[a] - box.low[a], 0);
  }
  block_lay_out(&block, 1);
  if (obstacle->image && box_cells(box) > 0 && !image_load(obstacle->image, &block, error))
    return cell_runs_of_box(frame, box);
  g_autofree uint8_t *mask = voxels_mask_of_obstacle(obstacle, &block);
  if (obstacle->image) image_unload(obstacle->image);
  g_auto(CellRuns) body = cell_runs_of_mask(frame, &block, mask);
  CellRuns band = cell_runs_grown(&body, (int)MIN(ceil(distance - 0.5), vec_length(vec_of_ints(frame.cells))), true);
  if (whole || body.cells == 0) return band;
  g_auto(CellRuns) core = core_of(obstacle, &block, &body);
  cell_runs_replace(&band, cell_runs_without(&band, &core));
  return band;
}

static bool add_region(Builder *b, const Refinement *region, Error *error) {
  const int level = (int)region->level;
  const Frame frame = frame_of_level(b, level - 1);
  const Units units = units_of_level(b->units, level - 1);
  const Obstacle *obstacle = b->scenes[level - 1]->obstacles;
  Bounds bounds = {units_to_lattice(&units, region->min), units_to_lattice(&units, region->max)};
  if (region->around) {
    while (!g_str_equal(obstacle->body->is.name, region->around)) obstacle++;
    bounds = bounds_grown(obstacle->bounds, obstacle->holds_fluid ? INFINITY : 2);
  }
  const double distance = region->distance / units.spacing;
  const double cells = ldexp(box_cells(cells_in(&frame, bounds_grown(bounds, distance))), frame.dimensions);
  const Box box = cells_in(&frame, bounds);
  if (cells > b->most_cells || (region->around && box_cells(box) > MAX_BLOCK_CELLS / 2)) {
    node_fail(region->is.node, "level", error,
              "the box around this region has %.3g cells, far too many for the memory; lower the level, or make the "
              "region smaller",
              cells);
    error->status = STATUS_RESOURCES;
    return false;
  }
  const bool whole = b->c->found.began_in_format_1 || (region->around && obstacle->image);
  const Grid grid = {level, -1, region->is.name,
                     .cover = region->around ? band_around(obstacle, frame, box, distance, whole, error)
                                             : cell_runs_of_box(frame, box)};
  g_array_append_val(b->grids, grid);
  if (grid.cover.cells > 0) return error_ok(error);
  return node_fail(region->is.node, NULL, error,
                   "%s lies outside the domain; give it in m, in the domain's coordinates",
                   region->around ? "its body" : "this");
}

static Box box_with_margin(const CellRuns *cover) {
  g_auto(CellRuns) grown = cell_runs_grown(cover, MARGIN / 2, false);
  return grown.bounds;
}

/* Merges any two grids, from index `first` on, whose boxes would come within MARGIN cells of each other. */
static void join_neighbours(Builder *b, guint first) {
  g_autoptr(GArray) boxes = g_array_new(false, false, sizeof(Box));
  while (first + boxes->len < b->grids->len) {
    const guint next = first + boxes->len;
    const Box box = box_with_margin(&grid_at(b, next)->cover);
    guint met = 0;
    while (met < boxes->len && box_cells(box_overlap(box, g_array_index(boxes, Box, met))) == 0) met++;
    if (met == boxes->len) {
      g_array_append_val(boxes, box);
      continue;
    }
    CellRuns *earlier = &grid_at(b, first + met)->cover;
    cell_runs_replace(&grid_at(b, next)->cover, cell_runs_union(earlier, &grid_at(b, next)->cover));
    cell_runs_free(earlier);
    g_array_remove_index(b->grids, first + met);
    g_array_remove_index(boxes, met);
  }
}

/* Adds the cells round an opening to a cover that comes near it. Returns whether that changed the cover. */
static bool take_in_opening(CellRuns *cover, const Opening *opening) {
  Bounds bounds = bounds_empty();
  for (guint i = 0; i < opening->rim->len; i++) bounds_include(&bounds, g_array_index(opening->rim, Vec, i));
  g_auto(CellRuns) near = cell_runs_of_box(cover->frame, cells_in(&cover->frame, bounds_grown(bounds, 2))),
                   missing = cell_runs_without(&near, cover);
  if (missing.cells == 0 || missing.cells == near.cells) return false;
  cell_runs_replace(cover, cell_runs_union(cover, &near));
  return true;
}

/* An oblique opening on two levels loses mass and is not stable, so a level has all of an opening or none. */
static void keep_openings_whole(Builder *b, int level, guint first) {
  const Scene *scene = b->scenes[level - 1];
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (guint surface = 0; surface < scene->surfaces->len; surface++)
      for (guint i = first; i < b->grids->len && scene_surface(scene, (int)surface)->opening; i++)
        has_grown |= take_in_opening(&grid_at(b, i)->cover, scene_surface(scene, (int)surface)->opening);
  }
}

typedef struct {
  const CellRuns *cover;
  const Scene *scene;
} Covered;

/* Returns whether a cell beside the cover faces a wall across just one layer of fine cells. */
static bool faces_covered_wall(const int at[3], const void *context) {
  const Covered *covered = context;
  for (int face = 0; face < 2 * covered->cover->frame.dimensions; face++) {
    int next[3] = {at[0], at[1], at[2]};
    next[face / 2] += face % 2 ? 1 : -1;
    if (!cell_runs_holds(covered->cover, next)) continue;
    const Vec start = vec_of_ints(at), step = vec_sub(vec_of_ints(next), start);
    Hits hits = no_hits();
    scene_trace(covered->scene, start, step, 1e-6, 1.3, &hits);
    if (hits.first < 1 || hits.first > hits.last) continue;
    const Vec normal = scene_normal(covered->scene, hits.first_surface, vec_along(start, step, hits.first), step);
    if (fabs(vec_dot(normal, step)) > PARALLEL_COSINE * vec_length(normal)) return true;
  }
  return false;
}

/* A modelled wall is unstable under a single layer of fine cells, so there the interface moves out by a cell. */
static void keep_off_walls(CellRuns *cover, const Scene *scene) {
  g_auto(CellRuns) grown = cell_runs_grown(cover, 1, false), shell = cell_runs_without(&grown, cover),
                   added = cell_runs_where(&shell, faces_covered_wall, &(Covered){cover, scene});
  cell_runs_replace(cover, cell_runs_union(cover, &added));
}

/* Adds a level's grids: one for each of its regions, and one around each grid of the next finer level. Levels are added
 * from the finest down. */
static bool add_level(Builder *b, int level, Error *error) {
  const guint first = b->grids->len;
  for (guint i = 0; i < b->c->refinements->len; i++)
    if (case_refinement(b->c, i)->level == level && !add_region(b, case_refinement(b->c, i), error)) return false;
  for (guint i = 0; i < first; i++) {
    if (grid_at(b, i)->level != level + 1) continue;
    g_auto(CellRuns) with_margin = cell_runs_grown(&grid_at(b, i)->cover, MARGIN, false);
    const Grid around = {level, -1, grid_at(b, i)->region, .cover = cell_runs_coarser(&with_margin)};
    g_array_append_val(b->grids, around);
  }
  keep_openings_whole(b, level, first);
  join_neighbours(b, first);
  if (!b->models_walls) return true;
  for (guint i = first; i < b->grids->len; i++) keep_off_walls(&grid_at(b, i)->cover, b->scenes[level - 1]);
  join_neighbours(b, first);
  return true;
}

static void find_own_cells(Grid *grid, Frame root) {
  if (!grid->level) {
    grid->leaves = cell_runs_of_box(root, grid->extent);
    grid->live = cell_runs_of_box(root, grid->extent);
    return;
  }
  g_auto(CellRuns) with_ghosts = cell_runs_grown(&grid->cover, 1, false);
  grid->leaves = cell_runs_finer(&grid->cover);
  grid->live = cell_runs_finer(&with_ghosts);
  grid->extent = grid->live.bounds;
}

/* Takes the cells that a child covers out of its parent's leaves. Their outermost layer stays live, as ghosts. */
static void remove_covered_cells(Grid *parent, const Grid *child) {
  g_auto(CellRuns) grown = cell_runs_grown(&child->cover, 1, false),
                   outer_layer = cell_runs_without(&grown, &child->cover);
  g_auto(CellRuns) near_outer_layer = cell_runs_grown(&outer_layer, 1, false),
                   core = cell_runs_without(&child->cover, &near_outer_layer);
  cell_runs_replace(&parent->leaves, cell_runs_without(&parent->leaves, &child->cover));
  cell_runs_replace(&parent->live, cell_runs_without(&parent->live, &core));
}

bool hierarchy_create(Hierarchy *hierarchy, const Case *c, Scene *const *scenes, const Units *units, const int cells[3],
                      double most_cells, bool models_walls, Error *error) {
  Builder b = {c,
               scenes,
               units,
               {.dimensions = c->dimensions},
               most_cells,
               models_walls && !c->found.began_in_format_1,
               g_array_new(false, false, sizeof(Grid))};
  for (int a = 0; a < 3; a++) {
    b.frame.cells[a] = cells[a];
    b.frame.periodic[a] = c->domain.periodic >> a & 1;
  }
  for (int level = c->finest_level; level > 0; level--)
    if (!add_level(&b, level, error)) break;
  *hierarchy = (Hierarchy){g_new(Grid, b.grids->len + 1), (int)b.grids->len + 1};
  hierarchy->grids[0] = (Grid){0, -1, .extent = box_of_domain(cells)};
  for (int i = 1; i < hierarchy->count; i++) hierarchy->grids[i] = *grid_at(&b, b.grids->len - (guint)i);
  g_array_unref(b.grids);
  for (int i = 0; i < hierarchy->count && hierarchy->count > 1 && error_ok(error); i++) {
    Grid *grid = &hierarchy->grids[i];
    find_own_cells(grid, b.frame);
    for (int above = 0; above < i; above++) {
      Grid *parent = &hierarchy->grids[above];
      if (parent->level != grid->level - 1 || !box_holds(parent->extent, grid->cover.bounds.low)) continue;
      grid->parent = above;
      remove_covered_cells(parent, grid);
    }
  }
  return error_ok(error);
}

void hierarchy_free(Hierarchy *hierarchy) {
  for (Grid *grid = hierarchy->grids; grid && grid < hierarchy->grids + hierarchy->count; grid++) {
    cell_runs_free(&grid->cover);
    cell_runs_free(&grid->leaves);
    cell_runs_free(&grid->live);
  }
  g_free(hierarchy->grids);
}
