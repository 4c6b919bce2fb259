/* The pressure of surface tension, from the heights of the surface in columns of cells (Cummins, Francois and Kothe
 * 2005). A paraboloid is fitted through them, and at a wall also to the slope of the contact angle. */
#pragma once
#include "models/liquid/kernels_cells.h"

#define MOST_CURVATURE R(1) /* in 1 / cells */
#define CONTACT_REACH R(2)  /* in cells along the surface; a contact line farther away does not bend it */
#define FLAT_COSINE R(0.8)  /* a surface that meets its wall at a lower angle lies flat */
#define MOST_COSINE R(0.87) /* columns along a wall hold no steeper slope */
enum { FIT_TERMS = D == 2 ? 3 : 6 };

/* Beyond a wall the liquid is taken to go on as it would under a level surface. */
OPERATOR void measure_columns(const LiquidArguments *a, size_t item) {
  const uint32_t cell = a->listed[item];
  if (kind_at(a, cell) != KIND_INTERFACE) return;
  const Site s = site_of(a, cell);
  const scalar own = a->fill[cell];
  FOR_EACH_AXIS(axis) {
    const bool has_lower = is_free(&s, face_direction(2 * axis)), has_upper = is_free(&s, face_direction(2 * axis + 1));
    const scalar lower = has_lower ? a->fill[neighbour_across(&s.around, 2 * axis)] : 0,
                 upper = has_upper ? a->fill[neighbour_across(&s.around, 2 * axis + 1)] : 0;
    a->columns[axis][cell] = lower + own + upper + R(has_lower != has_upper && lower + upper < own);
  }
}
PARALLEL_FOR(find_columns, LiquidArguments, measure_columns)

/* The way that the surface faces: into the gas. */
typedef struct {
  scalar normal[D];
  scalar wall[D], distance;        /* of the wall that it meets here; its normal is zero without one */
  scalar contact[D], cosine, sine; /* the normal that it should have at that wall, and the angle of that */
} Facing;

OPERATOR Facing facing_of(const LiquidArguments *a, const Site *s) {
  const scalar own = a->fill[s->cell];
  Facing f = {{0}, {0}, R(0.5)};
  FOR_EACH_DIRECTION(i) {
    const scalar fall = is_free(s, i) ? own - a->fill[neighbour_of(s, i)] : 0;
    FOR_EACH_AXIS(axis) {
      f.normal[axis] = add_signed(f.normal[axis], velocity(i, axis), weight(i) * fall);
      if (s->moving.cut >> i & 1) f.wall[axis] = add_signed(f.wall[axis], -velocity(i, axis), weight(i));
    }
  }
  if (s->fixed.cut && !s->moving.cut) {
    f.distance = a->walls[s->linked].distance;
    FOR_EACH_AXIS(axis) f.wall[axis] = a->walls[s->linked].normal[0][axis];
  }
  normalise(f.wall);
  scalar along[D];
  FOR_EACH_AXIS(axis) along[axis] = f.normal[axis];
  remove_component(f.wall, along);
  const bool meets_wall = dot(f.wall, f.wall) > 0 && dot(along, along) > R(1e-5);
  /* The cells on the one side of the wall give half of the slope across it. */
  const scalar across = 2 * dot(f.normal, f.wall),
               cosine = across * reciprocal(square_root(across * across + dot(along, along)) + R(1e-12));
  normalise(along);
  /* Columns across the wall serve only once the surface lies flat. */
  const bool is_flat =
      cosine * a->contact_cosine > 0 && absolute(cosine) > FLAT_COSINE && absolute(a->contact_cosine) > R(0.72);
  f.cosine = is_flat ? a->contact_cosine : between(-MOST_COSINE, a->contact_cosine, MOST_COSINE);
  f.sine = square_root(1 - f.cosine * f.cosine);
  FOR_EACH_AXIS(axis) {
    if (!meets_wall) f.wall[axis] = 0;
    f.contact[axis] = f.sine * along[axis] + f.cosine * f.wall[axis];
    if (meets_wall) f.normal[axis] = is_flat ? f.contact[axis] : along[axis];
  }
  return f;
}

/* The equations of a least-squares fit, with their right side in the last column. Only the upper triangle is used. */
typedef struct {
  scalar of[FIT_TERMS][FIT_TERMS + 1];
} Fit;

OPERATOR void fit_add(Fit *fit, const scalar terms[FIT_TERMS + 1], scalar share) {
  UNROLLED(row, FIT_TERMS)
    UNROLLED(column, FIT_TERMS + 1)
      if (column >= row) fit->of[row][column] += share * terms[row] * terms[column];
}

OPERATOR void fit_solve(Fit *fit, scalar solution[FIT_TERMS]) {
  UNROLLED(pivot, FIT_TERMS)
    UNROLLED(row, FIT_TERMS) {
      if (row <= pivot) continue;
      const scalar factor = fit->of[pivot][row] * reciprocal(fit->of[pivot][pivot]);
      UNROLLED(column, FIT_TERMS + 1)
        if (column >= row) fit->of[row][column] -= factor * fit->of[pivot][column];
    }
  UNROLLED(k, FIT_TERMS) {
    const int row = FIT_TERMS - 1 - k;
    scalar rest = fit->of[row][FIT_TERMS];
    UNROLLED(column, FIT_TERMS)
      if (column > row) rest -= fit->of[row][column] * solution[column];
    solution[row] = rest * reciprocal(fit->of[row][row]);
  }
}

/* The surface is z = c0 + c1 x + c2 x^2 + c3 y + c4 y^2 + c5 x y. z counts along `axis` towards the gas, and x and y
 * along the next two axes. */
OPERATOR void fit_height(Fit *fit, scalar x, scalar y, scalar z, scalar share) {
  const scalar all[6] = {1, x, x * x, y, y * y, x * y};
  scalar terms[FIT_TERMS + 1];
  UNROLLED(k, FIT_TERMS) terms[k] = all[k];
  terms[FIT_TERMS] = z;
  fit_add(fit, terms, share);
}

OPERATOR scalar component(const scalar v[D], int axis) { return axis == 0 ? v[0] : axis == 1 ? v[1] : v[D - 1]; }

/* The contact line lies down the surface from the cell's own height. */
OPERATOR void fit_contact(const Facing *f, int axis, int side, scalar height, Fit *fit) {
  scalar down[D];
  FOR_EACH_AXIS(k) down[k] = f->cosine * f->contact[k] - f->wall[k];
  normalise(down);
  const scalar way =
      positive_part(f->distance + height * R(side) * component(f->wall, axis)) / greater(f->sine, R(0.1));
  const scalar dx = component(down, (axis + 1) % D), dy = D == 3 ? component(down, (axis + 2) % D) : 0, x = way * dx,
               y = way * dy;
  const scalar all[6] = {0, dx, 2 * x * dx, dy, 2 * y * dy, x * dy + y * dx};
  scalar terms[FIT_TERMS + 1];
  UNROLLED(k, FIT_TERMS) terms[k] = all[k];
  terms[FIT_TERMS] = R(side) * component(down, axis);
  fit_add(fit, terms, between(0, 2 * (CONTACT_REACH - way), 1));
}

/* A column of three cells holds the whole surface if its middle cell is about half full. So each column's height is the
 * mean of those that its cells have found, in which such cells count most. Returns false if the column has no height.
 */
OPERATOR bool column_height(const LiquidArguments *a, const Site *s, int axis, int side, int x, int y, scalar *height) {
  scalar sum = 0, weights = 0, fills = 0, cells = 0;
  for (int z = -1; z <= 1; z++) {
    const int place[3] = {z, x, y}, cx = place[(D - axis) % D], cy = place[(D + 1 - axis) % D],
              cz = D == 3 ? place[(5 - axis) % 3] : 0;
    if (Q == 19 && cx && cy && cz ? s->fixed.cut | s->moving.cut
                                  : (cx || cy || cz) && !is_free(s, direction(cx, cy, cz)))
      continue;
    const uint32_t cell = neighbour_at(&s->around, cx, cy, cz);
    fills += a->fill[cell];
    cells++;
    if (kind_at(a, cell) != KIND_INTERFACE) continue;
    const scalar mixed = a->fill[cell] * (1 - a->fill[cell]), share = mixed * mixed + R(1e-6);
    sum += share * (R(side * z) +
                    (axis == 0   ? a->columns[0]
                     : axis == 1 ? a->columns[1]
                                 : a->columns[2])[cell] -
                    R(1.5));
    weights += share;
  }
  /* At a sharp edge the surface leaves the column, which must still pull it back. */
  *height = weights > 0 ? sum / weights : fills > 0 ? R(1.5) : R(-1.5);
  return weights > 0 || (cells == 3 && !(x && y));
}

/* Returns the sum of the two curvatures, which is positive on a drop. */
OPERATOR scalar curvature_at(const LiquidArguments *a, const Site *s) {
  const Facing f = facing_of(a, s);
  int axis = 0;
  FOR_EACH_AXIS(k) axis = absolute(f.normal[k]) > absolute(component(f.normal, axis)) ? k : axis;
  const int side = component(f.normal, axis) < 0 ? -1 : 1;
  Fit fit = {{{0}}};
  /* These make a fit through too few points flat. */
  UNROLLED(k, FIT_TERMS) fit.of[k][k] = R(1e-3);
  fit.of[0][0] = R(1e-9);
  scalar own = 0, c[FIT_TERMS];
  for (int column = 0; column < (D == 2 ? 3 : 9); column++) {
    const int x = column % 3 - 1, y = D == 2 ? 0 : column / 3 - 1;
    scalar height;
    if (column_height(a, s, axis, side, x, y, &height)) fit_height(&fit, R(x), R(y), height, x && y ? R(0.25) : 1);
    if (!x && !y) own = height;
  }
  if (dot(f.wall, f.wall) > 0) fit_contact(&f, axis, side, own, &fit);
  fit_solve(&fit, c);
  const scalar zx = c[1], zxx = 2 * c[2], zy = D == 3 ? c[3 % FIT_TERMS] : 0, zyy = D == 3 ? 2 * c[4 % FIT_TERMS] : 0,
               zxy = D == 3 ? c[5 % FIT_TERMS] : 0, stretch = 1 + zx * zx + zy * zy;
  return (2 * zxy * zx * zy - zxx * (1 + zy * zy) - zyy * (1 + zx * zx)) * reciprocal(stretch * square_root(stretch));
}

OPERATOR void tension_of_cell(const LiquidArguments *a, size_t item) {
  const uint32_t cell = a->listed[item];
  if (kind_at(a, cell) != KIND_INTERFACE) return;
  const Site s = site_of(a, cell);
  a->share[cell] = 3 * a->tension * between(-MOST_CURVATURE, curvature_at(a, &s), MOST_CURVATURE);
}
PARALLEL_FOR_HEAVY(find_tension, LiquidArguments, tension_of_cell)
