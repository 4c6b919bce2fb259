/* The coefficients of a wall cell's balance, which kernels_walls.h solves in every step. */
#include "models/wall_function/draft_cell.h"

#define FLAT_ENOUGH 0.9 /* a cell's walls count as one plane if their mean normal has this length */
/* Links all round a cell have M = 2. Along a direction with more than this, too few are open to tell the velocity. */
#define MOST_CLOSED 1.4
#define SMOOTH_BEND 0.87 /* the cosine of the sharpest bend between two cells that is no edge */
#define CLOSED_GAP 1.7
#define ONE_SIDED 1.8 /* links to one side have M below this times their area */
#define TRAPPED_DAMPING 0.5F
#define LEAST_CROSSED_AREA 0.5 /* links that cover less would need a very large slip to take their mass */
/* The mass that crosses the staircase changes the wall's pressure. That changes the slip, which drives the mass.
 * This feedback is unstable at a high gain, so above this one the links take none of that mass. Smooth walls reach 3.
 */
#define MOST_GAIN 4
#define MOST_OPEN_AREA 0.8 /* a cell whose apertures add up to more is unstable unless it is damped */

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
  const bool is_too_open = vec_length(vec_sub(area, wall)) > MOST_OPEN_AREA;
  cell->damping = free_directions < 1.5 || is_gap || is_too_open ? TRAPPED_DAMPING : 0;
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
  const NearPatch *first = near_patch(near, cell->first_patch), *end = near_patch(near, cell->end_patch);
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

/* Fits the change of the normal to the cells around, by least squares. Edges are left out. */
static void set_curvature(const NearPatches *near, WallCell *cell) {
  const NearPatch *own = near_patch(near, cell->first_patch), *end;
  const Vec normal = vec(cell->normal[0], cell->normal[1], cell->normal[2]);
  double spread[4][4] = {{0}, {0}, {0}, {0, 0, 0, 1}}, turn[3][3] = {0};
  for (int k = 0; k < 27 && vec_length(normal) > 0; k++) {
    const int offset[3] = {k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1};
    const Vec step = vec_along(vec_of_ints(offset), normal, -vec_dot(vec_of_ints(offset), normal));
    for (const NearPatch *other = near_patches_at(near, own, offset, &end); other < end; other++) {
      if (vec_dot(other->normal, normal) < SMOOTH_BEND) continue;
      for (int i = 0; i < 9; i++) {
        spread[i / 3][i % 3] += step.at[i / 3] * step.at[i % 3];
        turn[i / 3][i % 3] += (other->normal.at[i / 3] - normal.at[i / 3]) * step.at[i % 3];
      }
    }
  }
  for (int a = 0; a < 3; a++) spread[a][a] += 0.1;
  invert(spread);
  for (int i = 0; i < 27; i++)
    cell->curvature[i / 9][i / 3 % 3] += (float)(turn[i / 9][i % 3] * spread[i % 3][i / 3 % 3]);
}

void wall_equations_set(const NearPatches *near, const DraftCell *draft, WallCell *cell) {
  set_equations(near->grid->numerics.variant.directions, draft, cell);
  set_profile(near, cell);
  set_curvature(near, cell);
  DraftAperture all = {0};
  for (guint i = 0; i < draft->apertures->len; i++)
    aperture_merge(&all, &g_array_index(draft->apertures, DraftAperture, i));
  cell->anisotropy = all.anisotropy;
}
