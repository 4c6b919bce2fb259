#include "models/wall_function/wall_cells.h"

#include "models/wall_function/draft_cell.h"

#define LEAST_WALL_AREA 0.3
#define MOST_HANDED_AREA 0.6 /* above a plane, a cell that hands its links down has up to 0.45 */
#define LEAST_WEDGE_AREA 1.1

/* The arguments are two walls' normals times their areas. Walls that face each other form a wedge, unless they are
 * parallel. A cell just past a trailing edge also meets two such walls, but with little area. */
static bool forms_corner(Vec one, Vec other) {
  const double cosine = vec_dot(vec_unit(one), vec_unit(other));
  return cosine < CORNER_TURN &&
         (cosine > -CORNER_TURN || (cosine > -0.999 && vec_length(one) + vec_length(other) > LEAST_WEDGE_AREA));
}

/* Finds the projection that leaves out the directions across a cell's walls. Nearly parallel walls count as one. */
static void find_tangents(int stencil, const NearPatch *patches, guint count, Vec tangent[3]) {
  Vec across[MAX_DIRECTIONS] = {0};
  int walls = 0;
  for (const NearPatch *patch = patches; patch < patches + count; patch++) {
    if (patch->is_past_edge) continue;
    const double area = vec_length(links_area(stencil, patch->directions)) + 1e-6;
    int k = 0;
    while (k < walls && forms_corner(across[k], vec_scale(patch->normal, area))) k++;
    if (k == walls) across[walls++] = vec(0, 0, 0);
    across[k] = vec_along(across[k], patch->normal, vec_dot(across[k], patch->normal) < 0 ? -area : area);
  }
  const Vec axis = walls ? vec_unit(walls == 1 ? across[0] : vec_cross(across[0], across[1])) : across[0];
  for (int a = 0; a < 3; a++)
    for (int b = 0; b < 3; b++) {
      const double product = axis.at[a] * axis.at[b];
      tangent[a].at[b] = walls < 2 ? (a == b) - product : walls == 2 && isfinite(product) ? product : 0;
    }
}

/* Beside a symmetry plane, a cell's piece of wall includes the part of that plane that closes its apertures. A wall
 * that leans over the plane forms a corner with it. */
static void add_mirrors(const NearPatches *near, DraftCell *draft) {
  const NearPatch *first = near_patch(near, draft->cell.first_patch), *end = near_patch(near, draft->cell.end_patch);
  bool leans = false;
  memcpy(draft->smoothed, draft->tangent, sizeof draft->smoothed);
  for (int face = 0; face < 2 * near->grid->c->dimensions; face++) {
    const int axis = face / 2;
    if (first->at[axis] != face % 2 * (near->grid->voxels.block.domain[axis] - 1) ||
        !face_is_mirror(near->grid->c, face))
      continue;
    for (const NearPatch *patch = first; patch < end; patch++)
      leans |= patch->normal.at[axis] * (face % 2 ? 1 : -1) > CORNER_TURN;
    const Vec away = draft->smoothed[axis];
    for (int a = 0; a < 3 && away.at[axis] > 1e-3; a++)
      draft->smoothed[a] = vec_along(draft->smoothed[a], away, -away.at[a] / away.at[axis]);
  }
  if (leans) memcpy(draft->tangent, draft->smoothed, sizeof draft->tangent);
}

static bool is_one_wall(const NearPatch *patches, guint count) {
  for (guint i = 1; i < count; i++)
    if (vec_dot(patches[i].normal, patches[0].normal) < CORNER_TURN) return false;
  return true;
}

/* A cell that has handed its links to others has no piece of wall to push against, so its fluid moves freely. */
static void find_slip(const NearPatches *near, DraftCell *draft) {
  const NearPatch *first = near_patch(near, draft->cell.first_patch);
  const guint count = draft->cell.end_patch - draft->cell.first_patch;
  const int stencil = near->grid->numerics.variant.directions;
  const bool has_wall = vec_length(draft->wall) > LEAST_WALL_AREA || !is_one_wall(first, count) ||
                        vec_length(links_area(stencil, draft->cell.modelled)) > MOST_HANDED_AREA;
  find_tangents(stencil, first, has_wall ? count : 0, draft->tangent);
  add_mirrors(near, draft);
}

static DraftCell draft_cell(const NearPatches *near, guint first, guint count) {
  const GridSetup *grid = near->grid;
  const ListedCell listed = grid->voxels.cells[grid_patch(grid, first)->listed];
  DraftCell draft = {{listed.cell, .is_swept = grid->voxels.links[listed.first_link].swept, .first_patch = first,
                      .end_patch = first + count},
                     .apertures = g_array_new(false, false, sizeof(DraftAperture))};
  for (guint i = first; i < first + count; i++) {
    apertures_find(near, near_patch(near, i), draft.apertures);
    draft.cell.modelled |= near_patch(near, i)->directions;
  }
  draft.wall = links_area(grid->numerics.variant.directions, draft.cell.modelled);
  for (guint i = 0; i < draft.apertures->len; i++)
    draft.wall = vec_sub(draft.wall, g_array_index(draft.apertures, DraftAperture, i).area);
  find_slip(near, &draft);
  return draft;
}

/* Shares out the cell's area of true wall among its patches. In a corner, each keeps the area of its links. */
static void set_areas(const NearPatches *near, const DraftCell *draft) {
  const NearPatch *first = near_patch(near, draft->cell.first_patch);
  ModelledPatch *patches = &g_array_index(near->grid->modelled.patches, ModelledPatch, draft->cell.first_patch);
  const guint count = draft->cell.end_patch - draft->cell.first_patch;
  float all = 1e-6F;
  for (guint i = 0; i < count; i++) {
    patches[i].area =
        (float)-vec_dot(links_area(near->grid->numerics.variant.directions, first[i].directions), first[i].normal);
    all += patches[i].area;
  }
  if (!is_one_wall(first, count)) return;
  for (guint i = 0; i < count; i++) patches[i].area *= (float)vec_length(draft->wall) / all;
}

/* The rows are indices of requests at first. A ghost cell is valid before every step only if it lies beside a leaf, and
 * a valid cell stands in for any other itself. */
static void add_cell(const NearPatches *near, const DraftCell *draft, CellRequests *requests, WallCells *walls) {
  const Voxels *voxels = &near->grid->voxels;
  const int *at = near_patch(near, draft->cell.first_patch)->at;
  WallCell cell = draft->cell;
  const guint lane = walls->cells->len % INTERLEAVED;
  cell.first_aperture = cell.end_aperture =
      lane ? g_array_index(walls->cells, WallCell, walls->cells->len - 1).first_aperture + 1 : walls->apertures->len;
  cell.row = cell_requests_add(requests, at);
  for (guint i = 0; i < draft->apertures->len; i++) {
    const DraftAperture *found = &g_array_index(draft->apertures, DraftAperture, i);
    if (aperture_is_closed(found)) continue;
    const bool is_stale =
        !found->to->is_leaf && voxels_any_leaf_around(voxels, at) && !voxels_any_leaf_around(voxels, found->to->at);
    const Aperture aperture = {is_stale ? cell.row : cell_requests_add(requests, found->to->at),
                               {(float)found->area.at[0], (float)found->area.at[1], (float)found->area.at[2]},
                               found->anisotropy};
    g_array_set_size(walls->apertures, MAX(walls->apertures->len, cell.end_aperture - lane + INTERLEAVED));
    g_array_index(walls->apertures, Aperture, cell.end_aperture) = aperture;
    cell.end_aperture += INTERLEAVED;
  }
  g_array_append_val(walls->cells, cell);
}

static int by_cell(const void *cell, const void *wall) {
  const uint32_t one = *(const uint32_t *)cell, other = ((const WallCell *)wall)->cell;
  return (one > other) - (one < other);
}

/* Turns the requests in the cells and the apertures into rows. */
static void find_rows(const GridSetup *grid, const GArray *requests, WallCells *walls) {
  WallCell *cells = (WallCell *)(void *)walls->cells->data;
  walls->states = remote_cells_plan(&grid->decomposition, grid->world, &grid->voxels.block, requests);
  for (guint i = 0; i < walls->cells->len; i++) cells[i].row = walls->states.row_of[cells[i].row];
  for (guint i = 0; i < walls->apertures->len; i++) {
    Aperture *aperture = &g_array_index(walls->apertures, Aperture, i);
    aperture->row = walls->states.row_of[aperture->row];
  }
  for (guint i = 0; i < walls->states.send_list->len; i++) {
    const WallCell *found =
        bsearch(&g_array_index(walls->states.send_list, uint32_t, i), cells, walls->cells->len, sizeof *cells, by_cell);
    const uint32_t index = (uint32_t)(found - cells);
    g_array_append_val(walls->send_walls, index);
  }
}

WallCells wall_cells_find(const GridSetup *grid) {
  NearPatches near = near_patches_gather(grid);
  g_autoptr(GArray) drafts = g_array_new(false, false, sizeof(DraftCell));
  const guint own = grid->modelled.patches->len;
  for (guint first = 0, end = 0; first < own; first = end) {
    while (end < own && grid_patch(grid, end)->listed == grid_patch(grid, first)->listed) end++;
    const DraftCell draft = {{.first_patch = first, .end_patch = end}};
    g_array_append_val(drafts, draft);
  }
  DraftCell *const all = (DraftCell *)(void *)drafts->data;
#pragma omp parallel for schedule(dynamic, 256)
  for (guint i = 0; i < drafts->len; i++)
    all[i] = draft_cell(&near, all[i].cell.first_patch, all[i].cell.end_patch - all[i].cell.first_patch);
  wall_smoothing_apply(&near, drafts);
#pragma omp parallel for schedule(dynamic, 256)
  for (guint i = 0; i < drafts->len; i++) {
    find_slip(&near, &all[i]); /* the smoothing has changed its piece of wall */
    set_areas(&near, &all[i]);
    wall_equations_set(&near, &all[i], &all[i].cell);
  }
  WallCells walls = {g_array_new(false, false, sizeof(WallCell)), g_array_new(false, true, sizeof(Aperture)),
                     .send_walls = g_array_new(false, false, sizeof(uint32_t))};
  CellRequests requests = cell_requests_create();
  for (guint i = 0; i < drafts->len; i++) /* neighbouring cells then have neighbouring rows */
    cell_requests_add(&requests, near_patch(&near, all[i].cell.first_patch)->at);
  for (guint i = 0; i < drafts->len; i++) {
    add_cell(&near, &all[i], &requests, &walls);
    g_array_unref(all[i].apertures);
  }
  find_rows(grid, requests.cells, &walls);
  cell_requests_free(&requests);
  near_patches_free(&near);
  return walls;
}

void wall_cells_free(WallCells *walls) {
  g_clear_pointer(&walls->cells, g_array_unref);
  g_clear_pointer(&walls->apertures, g_array_unref);
  g_clear_pointer(&walls->send_walls, g_array_unref);
  remote_cells_free(&walls->states);
}
