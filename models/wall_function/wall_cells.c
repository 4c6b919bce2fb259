#include "models/wall_function/wall_cells.h"

#include "models/wall_function/apertures.h"

/* Walls at a sharper angle than this cosine form a corner, and the fluid slips only along it. */
#define CORNER_TURN 0.5
#define FLAT_ENOUGH 0.9 /* a cell's walls count as one plane if their mean normal has this length */
/* Links all round a cell have M = 2. Along a direction with more than this, too few are open to tell the velocity. */
#define MOST_CLOSED 1.4
#define LEAST_WALL_AREA 0.3
#define LEAST_WEDGE_AREA 1.1
#define CLOSED_GAP 1.7
#define ONE_SIDED 1.8 /* links to one side have M below this times their area */
#define TRAPPED_DAMPING 0.5F
#define LEAST_CROSSED_AREA 0.5 /* links that cover less would need a very large slip to take their mass */
/* The mass that crosses the staircase changes the wall's pressure, and that the slip which drives the mass. The step
 * does not solve this loop, so it is opened where its gain is above this. Smooth walls reach 3. */
#define MOST_GAIN 4
enum { SMOOTHING_SWEEPS = 32 };

/* A wall cell, while its apertures are found. */
typedef struct {
  WallCell cell;
  Vec wall;
  Vec tangent[3];                 /* the rows of the projection onto the directions along its walls */
  Vec smoothed[3];                /* and of that onto the directions in which its piece of wall must not face */
  GArray *apertures;              /* DraftAperture */
  guint first_beside, end_beside; /* its range in the list of Beside */
} DraftCell;

/* A wall cell at the other end of an open link. */
typedef struct {
  guint patch; /* its first */
  float weight;
} Beside;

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

/* Returns the first of a cell's patches that lies under it, or NULL if the cell is past the edges of all. */
static const NearPatch *patch_under(const NearPatch *first, const NearPatch *end) {
  while (first < end && first->is_past_edge) first++;
  return first < end ? first : NULL;
}

/* Whether two open links join a cell to its neighbour, as they do round the end of a thin wall. */
static bool has_detour(int stencil, const NearPatch *from, const NearPatch *to, const int offset[3]) {
  for (int i = 0; i < stencil; i++) {
    int back[3], length = 0;
    for (int a = 0; a < 3; a++) {
      back[a] = stencil_velocity(stencil, i, a) - offset[a];
      length += back[a] * back[a];
    }
    if (from->cut >> i & 1 || length > (stencil == 19 ? 2 : 3)) continue;
    if (!(to->cut >> stencil_direction(stencil, back[0], back[1], back[2]) & 1)) return true;
  }
  return false;
}

/* Ghost cells lack some of their apertures, so only leaves are listed. Nor are cells round a corner, or the stream
 * would be led round it. */
static void list_beside(const NearPatches *near, DraftCell *draft, GArray *beside) {
  const int stencil = near->grid->numerics.variant.directions;
  const NearPatch *own = near_patch(near, draft->cell.first_patch), *end;
  near_patches_at(near, own, (int[3]){0}, &end);
  const NearPatch *under = patch_under(own, end);
  draft->first_beside = beside->len;
  for (int i = 0; i < stencil && own->is_leaf; i++) {
    const int offset[3] = {stencil_velocity(stencil, i, 0), stencil_velocity(stencil, i, 1),
                           stencil_velocity(stencil, i, 2)};
    const NearPatch *other = near_patches_at(near, own, offset, &end);
    if (other == end || other == own || !other->is_leaf) continue;
    if (own->cut >> i & 1 && (other->mirrored || !has_detour(stencil, own, other, offset))) continue;
    const NearPatch *under_other = patch_under(other, end);
    if (under && under_other && fabs(vec_dot(under->normal, under_other->normal)) < CORNER_TURN) continue;
    const Beside found = {(guint)(other - near_patch(near, 0)),
                          (float)(stencil_weight(stencil, i) / (1 - stencil_weight(stencil, stencil / 2)))};
    g_array_append_val(beside, found);
  }
  draft->end_beside = beside->len;
}

static Vec matrix_times(const Vec rows[3], Vec v) {
  return vec(vec_dot(rows[0], v), vec_dot(rows[1], v), vec_dot(rows[2], v));
}

/* Beside a symmetry plane, a cell's piece of wall includes the part of that plane that closes its apertures. A wall
 * that leans over the plane forms a corner with it. */
static void add_mirrors(const NearPatches *near, DraftCell *draft) {
  const NearPatch *first = near_patch(near, draft->cell.first_patch), *end;
  near_patches_at(near, first, (int[3]){0}, &end);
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
static DraftCell draft_cell(const NearPatches *near, guint first, guint count) {
  const GridSetup *grid = near->grid;
  const ListedCell listed = grid->voxels.cells[grid_patch(grid, first)->listed];
  DraftCell draft = {{listed.cell, .first_patch = first},
                     .apertures = g_array_new(false, false, sizeof(DraftAperture))};
  for (guint i = first; i < first + count; i++) {
    apertures_find(near, near_patch(near, i), draft.apertures);
    draft.cell.modelled |= near_patch(near, i)->directions;
  }
  draft.wall = links_area(grid->numerics.variant.directions, draft.cell.modelled);
  for (guint i = 0; i < draft.apertures->len; i++)
    draft.wall = vec_sub(draft.wall, g_array_index(draft.apertures, DraftAperture, i).area);
  const bool has_wall = vec_length(draft.wall) > LEAST_WALL_AREA || !is_one_wall(near_patch(near, first), count);
  find_tangents(grid->numerics.variant.directions, near_patch(near, first), has_wall ? count : 0, draft.tangent);
  add_mirrors(near, &draft);
  return draft;
}

/* Turns a symmetric matrix with eigenvalues from 0 to 1 into the projection onto those above 1/2 (McWeeny 1960). */
static void purify(Vec rows[3]) {
  for (int round = 0; round < 40; round++) {
    Vec next[3];
    for (int a = 0; a < 3; a++) {
      const Vec square = matrix_times(rows, rows[a]);
      next[a] = vec_along(vec_scale(square, 3), matrix_times(rows, square), -2);
    }
    memcpy(rows, next, sizeof next);
  }
}

/* The matrix is near the identity, so the elimination needs no pivoting. */
static void invert(double matrix[4][4]) {
  for (int k = 0; k < 4; k++) {
    const double pivot = 1 / matrix[k][k];
    matrix[k][k] = 1;
    for (int column = 0; column < 4; column++) matrix[k][column] *= pivot;
    for (int row = 0; row < 4; row++) {
      const double factor = row == k ? 0 : matrix[row][k];
      if (row != k) matrix[row][k] = 0;
      for (int column = 0; column < 4; column++) matrix[row][column] -= factor * matrix[k][column];
    }
  }
}

/* Returns the square of the mass that the slip of a cell and its neighbours can send across its staircase. */
static double crossing_gain(const DraftCell *draft, const Vec along[3]) {
  Vec sum = vec(0, 0, 0);
  double squares = vec_dot(draft->wall, matrix_times(along, draft->wall));
  for (guint i = 0; i < draft->apertures->len; i++) {
    const Vec area = matrix_times(along, g_array_index(draft->apertures, DraftAperture, i).area);
    sum = vec_add(sum, area);
    squares += vec_dot(area, area);
  }
  return squares + vec_dot(sum, sum);
}

/* The fluid slips along the walls, except in a direction that the links nearly close. */
static void set_equations(int stencil, const DraftCell *draft, WallCell *cell) {
  const Vec area = links_area(stencil, cell->modelled), wall = draft->wall, *tangent = draft->tangent;
  Vec closed[3] = {0}, along[3];
  for (int a = 0; a < 3; a++) {
    for (int i = 0; i < stencil; i++)
      closed[a] = vec_along(closed[a], links_area(stencil, cell->modelled & 1U << i), stencil_velocity(stencil, i, a));
  }
  for (int a = 0; a < 3; a++)
    along[a] = vec_along(tangent[a], matrix_times(tangent, matrix_times(closed, tangent[a])), -0.5 / MOST_CLOSED);
  purify(along);
  double free_directions = 0, closed_across = 0;
  for (int a = 0; a < 3; a++) {
    free_directions += along[a].at[a];
    closed_across += closed[a].at[a] - vec_dot(closed[a], along[a]);
  }
  const Vec by_density = matrix_times(along, area), normal = vec_sub(area, by_density);
  const bool is_gap = closed_across > MIN(CLOSED_GAP, ONE_SIDED * vec_length(normal) + 0.05);
  cell->damping = free_directions < 1.5 || is_gap ? TRAPPED_DAMPING : 0;
  Vec across = vec_scale(normal, 1 / MAX(vec_dot(normal, normal), LEAST_CROSSED_AREA * LEAST_CROSSED_AREA));
  if (3 * vec_dot(across, matrix_times(closed, across)) * crossing_gain(draft, along) > MOST_GAIN)
    cell->damping = TRAPPED_DAMPING;
  if (cell->damping > 0) across = vec(0, 0, 0);
  const Vec relief = vec_scale(matrix_times(closed, across), 3);
  const Vec by_slip = matrix_times(along, vec_along(relief, vec_along(area, wall, -0.5), 1 - vec_dot(across, area)));
  cell->relief = (float)vec_dot(relief, across);
  double matrix[4][4] = {{1}};
  for (int a = 0; a < 3; a++) {
    const Vec response = matrix_times(along, matrix_times(closed, along[a]));
    matrix[0][1 + a] = by_slip.at[a];
    matrix[1 + a][0] = by_density.at[a] / 6;
    for (int b = 0; b < 3; b++) {
      matrix[1 + a][1 + b] = (a == b) - response.at[b] / 2;
      cell->along[a][b] = (float)along[a].at[b];
    }
    cell->across[a] = (float)across.at[a];
    cell->wall[a] = (float)wall.at[a];
    cell->open[a] = (float)(area.at[a] - wall.at[a]);
  }
  invert(matrix);
  for (int row = 0; row < 4; row++) {
    const Vec projected = matrix_times(along, vec(matrix[row][1], matrix[row][2], matrix[row][3]));
    cell->solve[row][0] = (float)matrix[row][0];
    for (int a = 0; a < 3; a++) cell->solve[row][1 + a] = (float)projected.at[a];
  }
}

/* Sets the cell's height above its walls, their normal, and the direction in which they climb the steps. A shear s
 * makes the links take the mass s.sum(6 w c y), where y is the height of a link's middle. */
static void set_profile(const NearPatches *near, WallCell *cell) {
  const int stencil = near->grid->numerics.variant.directions;
  const NearPatch *first = near_patch(near, cell->first_patch), *end;
  near_patches_at(near, first, (int[3]){0}, &end);
  double area = 1e-12, height = 0;
  Vec normal = vec(0, 0, 0), climb = vec(0, 0, 0);
  for (const NearPatch *patch = first; patch < end; patch++) {
    const double share = -vec_dot(links_area(stencil, patch->directions), patch->normal);
    area += share;
    height += share * grid_patch(near->grid, patch->original)->group.height;
    normal = vec_along(normal, patch->normal, share);
  }
  cell->height = (float)(height / area);
  if (vec_length(normal) < FLAT_ENOUGH * area) return;
  normal = vec_unit(normal);
  for (int i = 0; i < stencil; i++) {
    const Vec c = link_velocity(stencil, &(Link){.direction = (uint8_t)i});
    climb =
        vec_along(climb, links_area(stencil, cell->modelled & 1U << i), cell->height - fabs(vec_dot(c, normal)) / 2);
  }
  climb = vec_along(climb, normal, -vec_dot(climb, normal));
  for (int a = 0; a < 3; a++) {
    cell->normal[a] = (float)normal.at[a];
    cell->climb[a] = vec_length(climb) > 1e-5 ? (float)vec_unit(climb).at[a] : 0;
  }
}

static Vec area_towards(const DraftCell *draft, Beside other, const Vec *potentials) {
  return vec_scale(vec_sub(potentials[draft->cell.first_patch], potentials[other.patch]), other.weight);
}

/* At an edge or a tight bend, a cell's piece of wall does not quite face along its normal, and the stream would meet a
 * step there. Such errors come in opposite pairs, so Jacobi's sweeps cancel them by apertures between neighbours. */
static void smooth_walls(const NearPatches *near, GArray *drafts) {
  g_autoptr(GArray) beside = g_array_new(false, false, sizeof(Beside));
  DraftCell *const first = (DraftCell *)(void *)drafts->data, *const end = first + drafts->len;
  g_autofree Vec *potentials = g_new0(Vec, near->patches->len + 1), *errors = g_new0(Vec, drafts->len + 1);
  for (DraftCell *draft = first; draft < end; draft++) list_beside(near, draft, beside);
  for (int sweep = 0; sweep < SMOOTHING_SWEEPS; sweep++) {
#pragma omp parallel for
    for (guint i = 0; i < drafts->len; i++) {
      Vec wall = first[i].wall;
      for (guint k = first[i].first_beside; k < first[i].end_beside; k++)
        wall = vec_sub(wall, area_towards(&first[i], g_array_index(beside, Beside, k), potentials));
      errors[i] = matrix_times(first[i].smoothed, wall);
    }
    for (guint i = 0; i < drafts->len; i++)
      potentials[first[i].cell.first_patch] = vec_add(potentials[first[i].cell.first_patch], errors[i]);
    near_patches_share(near, potentials);
  }
  for (DraftCell *draft = first; draft < end; draft++)
    for (guint k = draft->first_beside; k < draft->end_beside; k++) {
      const Beside other = g_array_index(beside, Beside, k);
      apertures_add(near, draft->apertures,
                    (DraftAperture){near_patch(near, other.patch), area_towards(draft, other, potentials)});
      draft->wall = vec_sub(draft->wall, area_towards(draft, other, potentials));
    }
}

/* The rows are indices of requests at first. A ghost cell is valid before every step only if it lies beside a leaf, and
 * a valid cell stands in for any other itself. */
static void add_cell(const NearPatches *near, const DraftCell *draft, CellRequests *requests, WallCells *walls) {
  const Voxels *voxels = &near->grid->voxels;
  const int *at = near_patch(near, draft->cell.first_patch)->at;
  WallCell cell = draft->cell;
  cell.first_aperture = walls->apertures->len;
  cell.row = cell_requests_add(requests, at);
  set_equations(near->grid->numerics.variant.directions, draft, &cell);
  set_profile(near, &cell);
  DraftAperture all = {0};
  for (guint i = 0; i < draft->apertures->len; i++)
    aperture_merge(&all, &g_array_index(draft->apertures, DraftAperture, i));
  cell.anisotropy = all.anisotropy;
  g_array_append_val(walls->cells, cell);
  for (guint i = 0; i < draft->apertures->len; i++) {
    const DraftAperture *found = &g_array_index(draft->apertures, DraftAperture, i);
    if (aperture_is_closed(found)) continue;
    const bool is_stale =
        !found->to->is_leaf && voxels_any_leaf_around(voxels, at) && !voxels_any_leaf_around(voxels, found->to->at);
    const Aperture aperture = {is_stale ? cell.row : cell_requests_add(requests, found->to->at),
                               {(float)found->area.at[0], (float)found->area.at[1], (float)found->area.at[2]},
                               found->anisotropy};
    g_array_append_val(walls->apertures, aperture);
  }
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
    const DraftCell draft = draft_cell(&near, first, end - first);
    g_array_append_val(drafts, draft);
  }
  smooth_walls(&near, drafts);
  WallCells walls = {g_array_new(false, false, sizeof(WallCell)), g_array_new(false, false, sizeof(Aperture)),
                     .send_walls = g_array_new(false, false, sizeof(uint32_t))};
  CellRequests requests = cell_requests_create();
  for (guint i = 0; i < drafts->len; i++) {
    add_cell(&near, &g_array_index(drafts, DraftCell, i), &requests, &walls);
    g_array_unref(g_array_index(drafts, DraftCell, i).apertures);
  }
  find_rows(grid, requests.cells, &walls);
  const WallCell end = {.first_patch = own, .first_aperture = walls.apertures->len};
  g_array_append_val(walls.cells, end);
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
