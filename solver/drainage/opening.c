#include "solver/drainage/opening.h"

/* Squared distances to the solid's centres, one axis after another (Saito and Toriwaki 1994). */
float *opening_radii(const PoreSpace *s) {
  const float farthest = (float)MAX(s->size[0], MAX(s->size[1], s->size[2]));
  float *squares = g_new(float, s->count);
  for (size_t pore = 0; pore < s->count; pore++) squares[pore] = farthest * farthest;
  for (int axis = 0; axis < 3; axis++) {
    g_autofree float *before = g_memdup2(squares, s->count * sizeof *squares);
#pragma omp parallel for schedule(dynamic, 4096)
    for (size_t pore = 0; pore < s->count; pore++) {
      int at[3];
      pore_space_locate(s, pore, at);
      for (int k = 1; k <= s->size[axis] && (float)k * (float)k < squares[pore]; k++)
        for (int d = -k; d <= k; d += 2 * k) {
          const uint32_t other =
              pore_space_at(s, at[0] + (axis == 0) * d, at[1] + (axis == 1) * d, at[2] + (axis == 2) * d);
          squares[pore] = fminf(squares[pore], (float)k * (float)k + (other == PORE_WALL ? 0 : before[other]));
        }
    }
  }
  for (size_t pore = 0; pore < s->count; pore++) squares[pore] = sqrtf(squares[pore]) - 0.5f;
  return squares;
}

double opening_throat(const PoreSpace *s, const float *radii) {
  g_autofree bool *fits = g_new(bool, s->count), *is_reached = g_new(bool, s->count);
  const size_t slice_pores = s->first_inside / INLET_SLICES,
               last_slice = pore_space_cells(s) - (size_t)s->size[0] * (size_t)s->size[1];
  float passes = 0.5f, sticks = 0;
  for (size_t pore = 0; pore < slice_pores; pore++) sticks = fmaxf(sticks, radii[pore] + 0.01f);
  while (sticks - passes > 0.01f * passes) {
    const float radius = (passes + sticks) / 2;
    for (size_t pore = 0; pore < s->count; pore++) {
      fits[pore] = radii[pore] >= radius;
      is_reached[pore] = fits[pore] && pore < slice_pores;
    }
    pore_space_flood(s, fits, is_reached);
    bool arrives = false;
    for (size_t pore = 0; pore < s->count; pore++) arrives |= is_reached[pore] && s->cell[pore] >= last_slice;
    *(arrives ? &passes : &sticks) = radius;
  }
  return passes;
}

/* The share falls to a half at the ball's surface, about as it does in an interface. */
static void fill_ball(const PoreSpace *s, const int at[3], double radius, float *shares) {
  const int reach = (int)radius, reach_y = s->dimensions == 2 ? 0 : reach;
  for (int z = -reach; z <= reach; z++)
    for (int y = -reach_y; y <= reach_y; y++)
      for (int x = -reach; x <= reach; x++) {
        const double depth = radius - sqrt(x * x + y * y + z * z);
        const uint32_t pore = depth < 0 ? PORE_WALL : pore_space_at(s, at[0] + x, at[1] + y, at[2] + z);
        if (pore != PORE_WALL) shares[pore] = MAX(shares[pore], (float)MIN(1, 0.5 + SEGREGATION / 2 * depth));
      }
}

bool opening_invade(const PoreSpace *s, const float *radii, double radius, float *shares) {
  g_autofree bool *is_new = g_new(bool, s->count), *is_reached = g_new(bool, s->count);
#pragma omp parallel for
  for (size_t pore = 0; pore < s->count; pore++) {
    is_new[pore] = radii[pore] >= radius && shares[pore] < 0.5f;
    is_reached[pore] = radii[pore] >= radius && !is_new[pore];
  }
  pore_space_flood(s, is_new, is_reached);
  bool has_changed = false;
  for (size_t pore = 0; pore < s->count; pore++) {
    if (!is_new[pore] || !is_reached[pore]) continue;
    has_changed = true;
    shares[pore] = 1;
    /* The balls about the outermost centres cover those about the others. */
    int at[3];
    pore_space_locate(s, pore, at);
    if (radii[pore] < radius + 1) fill_ball(s, at, radius, shares);
  }
  return has_changed;
}
