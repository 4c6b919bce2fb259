#include "models/wall_function/matching_points.h"

#include "models/wall_function/lee.h"
#include "setup/laminar_bodies.h"

/* In cells. The first cell is too coarse for the profile that it holds, so the law is applied above it (Kawai and
 * Larsson 2012). */
#define MATCHING_HEIGHT 2.0
/* A gap of fewer cells than this has no room for a matching point, so each cell is its own. */
#define NARROWEST_GAP 2
#define LEAST_HEIGHT 0.25
#define LEAST_WEIGHT 0.05

/* Returns how far it is from a cell along its wall's normal to the next wall, up to `reach`. */
static double gap_along(const GridSetup *grid, Vec start, Vec normal, double reach) {
  Hits hits = no_hits();
  scene_trace(grid->scene, start, normal, 1e-6, reach, &hits);
  const Boundary *met = isfinite(hits.first) ? scene_surface(grid->scene, hits.first_surface)->boundary : NULL;
  double gap = met && boundary_is_open(met) ? reach : MIN(reach, hits.first);
  for (int a = 0; a < grid->c->dimensions; a++) {
    const int face = 2 * a + (normal.at[a] > 0);
    bool is_closed = !grid->voxels.block.periodic[a] && fabs(normal.at[a]) > 0.01;
    for (guint i = 0; i < grid->c->boundaries->len; i++) {
      const Boundary *b = case_boundary(grid->c, i);
      is_closed &= !(b->faces >> face & 1 && boundary_is_open(b));
    }
    if (is_closed) gap = MIN(gap, (face % 2 * grid->voxels.block.domain[a] - 0.5 - start.at[a]) / normal.at[a]);
  }
  return gap;
}

/* The cells around the points, each requested once. Points that lie among the same cells share their rows. */
typedef struct {
  const GridSetup *grid;
  CellRequests requests;
  GHashTable *corners_of; /* by the cell_key of the first corner: where its rows begin, plus 1 */
  GArray *rows;           /* it holds indices of `requests` until the exchange is planned */
} Cells;

static uint32_t request_cell(Cells *cells, CellRequest cell) {
  const int *counts = cells->grid->voxels.block.domain;
  for (int a = 0; a < 3; a++) cell.at[a] = (cell.at[a] + 8 * counts[a]) % counts[a];
  return cell_requests_add(&cells->requests, cell.at);
}

static CellRequest corner_of(const int first[3], int corner) {
  return (CellRequest){{first[0] + (corner & 1), first[1] + (corner >> 1 & 1), first[2] + (corner >> 2)}};
}

static uint32_t request_corners(Cells *cells, const int first[3]) {
  guint start = GPOINTER_TO_UINT(g_hash_table_lookup(cells->corners_of, cell_key(first)));
  if (start) return start - 1;
  start = cells->rows->len;
  g_hash_table_insert(cells->corners_of, cell_key(first), GUINT_TO_POINTER(start + 1));
  for (int corner = 0; corner < 1 << cells->grid->c->dimensions; corner++) {
    const uint32_t request = request_cell(cells, corner_of(first, corner));
    g_array_append_val(cells->rows, request);
  }
  return start;
}

static MatchingPoint place_point(Cells *cells, const ModelledPatch *patch) {
  const GridSetup *grid = cells->grid;
  const Voxels *voxels = &grid->voxels;
  const Surface *surface = scene_surface(grid->scene, voxels->surfaces[patch->group.link]);
  int own[3];
  patch_coordinates(grid, patch, own);
  const Vec normal = patch->group.normal, foot = vec_along(vec_of_ints(own), normal, -patch->group.height);
  const double gap =
      patch->group.height + gap_along(grid, vec_of_ints(own), normal, 2 * MATCHING_HEIGHT - patch->group.height);
  MatchingPoint point = {
      .motion = patch->motion,
      .normal = {(float)normal.at[0], (float)normal.at[1], (float)normal.at[2]},
      .height = (float)(gap / 2),
      .roughness = (float)(surface_roughness(surface) / grid->numerics.units.spacing),
      .cell_height = (float)patch->group.height,
      .area = (float)-vec_dot(links_area(grid->numerics.variant.directions, patch->group.directions), normal),
      .is_permeable = surface->boundary && patch->motion};
  if (gap < NARROWEST_GAP) return point;
  if (surface->body && body_is_laminar_at(surface->body, &grid->numerics.units, foot, normal))
    point.laminar_run = (float)body_run_at(surface->body, &grid->numerics.units, foot);
  const Vec place = vec_along(foot, normal, point.height);
  int first[3];
  for (int a = 0; a < 3; a++) {
    first[a] = (int)floor(place.at[a]);
    point.fraction[a] = (float)(place.at[a] - first[a]);
  }
  point.corners = request_corners(cells, first);
  for (int corner = 0; corner < 1 << grid->c->dimensions; corner++) {
    const CellRequest cell = corner_of(first, corner);
    bool counts = vec_dot(vec_sub(vec_of_ints(cell.at), foot), normal) > 0;
    for (int a = 0; a < 3; a++)
      counts &= voxels->block.periodic[a] || (cell.at[a] >= 0 && cell.at[a] < voxels->block.domain[a]);
    point.used |= (uint16_t)(counts << corner);
  }
  return point;
}

/* Leaves out the cells that hold no valid flow, and moves the height to the mean of those that remain. A ghost cell is
 * valid before every step only if it lies beside a leaf. The outer ones serve only each other, in the first step. */
static void settle_point(const Cells *cells, const uint8_t *masks, const ModelledPatch *patch, MatchingPoint *point) {
  const Voxels *voxels = &cells->grid->voxels;
  int own[3];
  patch_coordinates(cells->grid, patch, own);
  double sum = 0, rise = 0;
  for (int corner = 0; corner < 8; corner++) {
    if (!(point->used >> corner & 1)) continue;
    const uint32_t request = g_array_index(cells->rows, uint32_t, point->corners + (uint32_t)corner);
    const bool is_stale =
        mask_is_copy(masks[request]) && voxels_any_leaf_around(voxels, own) &&
        !voxels_any_leaf_around(voxels, g_array_index(cells->requests.cells, CellRequest, request).at);
    if (!mask_is_fluid(masks[request]) || is_stale) {
      point->used &= (uint16_t) ~(1 << corner);
      continue;
    }
    double weight = 1, above = 0;
    for (int a = 0; a < 3; a++) {
      weight *= corner >> a & 1 ? point->fraction[a] : 1 - point->fraction[a];
      above += point->normal[a] * ((corner >> a & 1) - (double)point->fraction[a]);
    }
    sum += weight;
    rise += weight * above;
  }
  if (sum < LEAST_WEIGHT) point->used = 0;
  point->height = (float)MAX(point->used ? point->height + rise / sum : point->cell_height, LEAST_HEIGHT);
}

MatchingPoints matching_points_find(const GridSetup *grid) {
  const Voxels *voxels = &grid->voxels;
  MatchingPoints matching = {g_array_new(false, false, sizeof(MatchingPoint)),
                             g_array_new(false, false, sizeof(uint32_t))};
  g_autoptr(GHashTable) corners_of = cell_table_new();
  Cells cells = {grid, cell_requests_create(), corners_of, matching.rows};
  const GArray *requests = cells.requests.cells;
  for (guint i = 0; i < grid->modelled.patches->len; i++) {
    const MatchingPoint point = place_point(&cells, grid_patch(grid, i));
    g_array_append_val(matching.points, point);
  }
  MatchingPoint *points = (MatchingPoint *)(void *)matching.points->data;
#pragma omp parallel for schedule(dynamic, 256)
  for (guint i = 0; i < matching.points->len; i++)
    if (points[i].used) points[i].lee = lee_find(grid, grid_patch(grid, i));
  g_autofree uint8_t *masks =
      remote_cells_fetch_masks(&grid->decomposition, grid->world, &voxels->block, voxels->mask, requests);
  for (guint i = 0; i < matching.points->len; i++) settle_point(&cells, masks, grid_patch(grid, i), &points[i]);
  matching.cells = remote_cells_plan(&grid->decomposition, grid->world, &voxels->block, requests);
  for (guint i = 0; i < matching.rows->len; i++)
    g_array_index(matching.rows, uint32_t, i) = matching.cells.row_of[g_array_index(matching.rows, uint32_t, i)];
  cell_requests_free(&cells.requests);
  return matching;
}

void matching_points_free(MatchingPoints *matching) {
  g_clear_pointer(&matching->points, g_array_unref);
  g_clear_pointer(&matching->rows, g_array_unref);
  remote_cells_free(&matching->cells);
}
