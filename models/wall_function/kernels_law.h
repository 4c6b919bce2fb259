/* Applies the law of the wall before a step: it finds each patch's friction, and guesses the slip of each wall cell. */
#pragma once
#include <assert.h>

#include "kernels/link_rules.h"
#include "models/wall_function/separation.h"
#include "models/wall_function/spalart_allmaras.h"
#include "operators/cumulant.h"
#include "operators/wall_law.h"

/* In a thin channel the eddy viscosity at the matching point has fallen to this share of kappa u_tau y. */
#define GROWN_SHARE 0.7

/* What leaves a cell in one step. */
typedef struct {
  scalar mass, momentum[3];
} Outflow;

/* What a wall cell's step is begun with. It has GUESS_SCALARS scalars. */
typedef struct {
  Outflow taken;      /* by the modelled links */
  scalar excess;      /* the density of the cell, less 1 */
  scalar velocity[3]; /* of the cell, before the step */
  scalar slip[3];     /* the velocity of the modelled links */
  scalar shear[3];    /* the rise of the velocity with the height above the wall */
  scalar friction[3]; /* the force on the wall */
  scalar brake[3];    /* see separation.h */
  scalar blown;       /* the mass that leaves through a wall that moves across itself */
  /* The moments of the populations that swept links return. The flow's step leaves those out, so that it need not wait
   * for the wall, nor treat the cell apart from the others. */
  scalar returned[9];
} Guess;
static_assert(sizeof(Guess) == GUESS_SCALARS * sizeof(scalar), "the host allocates these");

#define DEFINE_LOAD(Record, name, array, own_bytes)                                                                    \
  OPERATOR Record name(const WallArguments *a, size_t index) {                                                         \
    Record record;                                                                                                     \
    records_load(a->array, index, &record, own_bytes, sizeof record);                                                  \
    return record;                                                                                                     \
  }
DEFINE_LOAD(WallCell, load_wall_cell, cells, OWN_CELL_BYTES)
DEFINE_LOAD(MatchingPoint, load_point, points, OWN_POINT_BYTES)
DEFINE_LOAD(Aperture, load_aperture, apertures, OWN_APERTURE_BYTES)

OPERATOR Guess load_guess(const WallArguments *a, size_t index) {
  Guess guess;
  interleaved_load(a->guesses, index, &guess, sizeof guess);
  return guess;
}

OPERATOR void pack_velocity(const WallArguments *a, size_t item) {
  const uint32_t cell = a->send_list[item];
  if (!mask_is_fluid(a->view.mask[cell])) return;
  const Flow flow = flow_of(load_moments(&a->view, cell));
  const Relaxation r = bulk_relaxation_at(&a->view, cell, a->view.features & ~FEATURE_EDDY_FIELD);
  FOR_EACH_AXIS(axis) ((scalar *)a->velocities.column[axis])[item] = fluid_velocity(&flow, &r, axis);
  ((scalar *)a->velocities.column[D])[item] = ((const scalar *)a->view.eddy_viscosity)[cell];
}
PARALLEL_FOR(pack_velocities, WallArguments, pack_velocity)

/* Finds the velocity at a matching point, and returns the eddy viscosity there. */
OPERATOR scalar interpolate_flow(const WallArguments *a, const MatchingPoint *point, scalar u[D]) {
  scalar sum = 0, eddy = 0;
  FOR_EACH_AXIS(axis) u[axis] = 0;
  UNROLLED(corner, 1 << D) {
    if (!(point->used >> corner & 1)) continue;
    scalar share = 1;
    FOR_EACH_AXIS(axis) share *= corner >> axis & 1 ? R(point->fraction[axis]) : R(1) - R(point->fraction[axis]);
    const uint32_t row = a->rows[point->corners + corner];
    FOR_EACH_AXIS(axis) u[axis] += share * ((const scalar *)a->velocities.column[axis])[row];
    eddy += share * ((const scalar *)a->velocities.column[D])[row];
    sum += share;
  }
  FOR_EACH_AXIS(axis) u[axis] *= reciprocal(sum);
  return eddy * reciprocal(sum);
}

OPERATOR Slip *slip_of(const WallArguments *a, uint32_t patch) { return (Slip *)a->view.links.slips + 1 + patch; }
OPERATOR WallLoad *patch_load(const WallArguments *a, uint32_t patch) {
  return (WallLoad *)a->view.links.loads + 1 + patch;
}
OPERATOR void project_along(const WallCell *cell, scalar v[D]) {
  scalar whole[D];
  FOR_EACH_AXIS(a) whole[a] = v[a];
  FOR_EACH_AXIS(a) {
    v[a] = 0;
    FOR_EACH_AXIS(b) v[a] += R(cell->along[a][b]) * whole[b];
  }
}

/* Turns a velocity into the part of it that slides along a wall. */
OPERATOR void slide_along(const MatchingPoint *point, const Slip *wall, scalar u[D]) {
  FOR_EACH_AXIS(axis) u[axis] -= wall->velocity[axis];
  remove_normal(point, u);
}

/* Returns the friction velocity, or less where the layer is too thin to have slowed the wall cell. Eddy viscosity would
 * there act on the outer flow, and add drag at a nose. A developed layer has the slope 0.6 to 0.85 u_tau / kappa
 * between the cell and the matching point, so this limit leaves it alone. */
OPERATOR scalar mixing_speed(const MatchingPoint *point, const Slip *wall, const scalar own[D], const scalar u[D],
                             scalar friction) {
  scalar rise = 0;
  FOR_EACH_AXIS(axis) rise += (u[axis] + wall->velocity[axis] - own[axis]) * u[axis];
  const scalar run = square_root(dot(u, u)) * greater(R(point->height - point->cell_height), R(0.25)) + R(1e-20);
  return point->used ? lesser(friction, R(2 * KARMAN) * positive_part(rise) * reciprocal(run)) : friction;
}

/* Returns 1 if the matching point lies in the straight part of a laminar layer, and less if the layer is thinner. */
OPERATOR scalar resolved_share(scalar height, scalar viscosity, scalar drag) {
  return lesser(R(1), viscosity * reciprocal(height * drag));
}

/* Sets a patch's stress, and adds the patch to its cell's guess. `per_area` is 1 over the area of the cell's patches.
 * Returns the patch's share of dN/dy at the wall, where N is the working variable of Spalart and Allmaras. */
OPERATOR scalar apply_law(const WallArguments *a, const WallCell *cell, uint32_t patch, const scalar own[D],
                          scalar per_area, Guess *guess) {
  const MatchingPoint point = load_point(a, patch);
  const Slip wall = wall_of_value(&a->view, point.motion);
  scalar u[D];
  FOR_EACH_AXIS(axis) u[axis] = own[axis];
  const scalar eddy = point.used ? interpolate_flow(a, &point, u) : 0;
  if (point.lee.edge_share + point.lee.round_share > 0) add_brake(&point, u, R(point.area) * per_area, guess->brake);
  slide_along(&point, &wall, u);
  const scalar speed = square_root(dot(u, u)), viscosity = molecular_viscosity(&a->view);
  const bool is_laminar = point.laminar_run > 0;
  const scalar turbulent = wall_drag(a->law, speed, R(point.height), viscosity, R(point.roughness));
  const scalar drag = is_laminar ? laminar_drag(speed, R(point.height), viscosity, R(point.laminar_run)) : turbulent;
  const scalar friction = is_laminar ? 0 : square_root(drag * speed);
  /* By Reynolds's analogy, a laminar layer's heat transfer falls as its friction does. */
  slip_of(a, patch)->friction = square_root(turbulent * speed) * (is_laminar ? drag * reciprocal(turbulent) : R(1));
  FOR_EACH_AXIS(axis) patch_load(a, patch)->stress[axis] = drag * u[axis];
  const scalar mixing = viscosity + eddy_viscosity_of(R(KARMAN * WALL_LAYER_HEIGHT) * friction, viscosity);
  /* A layer that is younger or thinner than the law assumes has less eddy viscosity at the point, and less shear. */
  const scalar developed = viscosity + eddy_viscosity_of(R(KARMAN) * R(point.height) * friction, viscosity);
  const scalar grown = is_laminar   ? resolved_share(R(point.height), viscosity, drag)
                       : point.used ? lesser(R(1), (viscosity + eddy * R(1 / GROWN_SHARE)) * reciprocal(developed))
                                    : R(1);
  const scalar shear =
      R(point.area) * per_area * grown * drag * reciprocal(greater(mixing, R(point.cell_height) * drag));
  /* Above such a layer the flow is irrotational, and a wall of curvature K shears it by -2 K u. */
  const scalar turning = R(2) * R(point.area) * per_area * (R(1) - grown);
  scalar crossing = 0;
  FOR_EACH_AXIS(axis) crossing += point.is_permeable ? R(point.normal[axis]) * wall.velocity[axis] : 0;
  guess->blown -= R(point.area) * crossing;
  FOR_EACH_AXIS(axis) {
    guess->slip[axis] += R(point.area) * per_area * crossing * R(point.normal[axis]);
    guess->shear[axis] += shear * u[axis];
    FOR_EACH_AXIS(b) guess->shear[axis] -= turning * R(cell->curvature[axis][b]) * u[b];
    guess->friction[axis] += R(point.area) * drag * u[axis];
  }
  return R(point.area) * per_area * R(KARMAN) * mixing_speed(&point, &wall, own, u, friction);
}

/* A link that sends f returns f - 6 w c.u. So it takes the mass 6 w c.u, and the momentum c (2 f - 6 w c.u). This adds
 * the terms in u, and returns that mass. */
OPERATOR scalar add_link_slip(Outflow *out, int i, const scalar u[D]) {
  const scalar taken = R(6) * weight(i) * project(i, u);
  out->mass += taken;
  FOR_EACH_AXIS(axis) out->momentum[axis] = add_signed(out->momentum[axis], -velocity(i, axis), taken);
  return taken;
}

/* Finds what the cell's modelled links will take and return in this step. */
OPERATOR void bounce_links(const LatticeView *view, const WallCell *cell, const Flow *flow, const Relaxation *r,
                           Guess *guess) {
  const Hermite relaxed = relax_regularized(flow, r);
  scalar sent[Q], returned[Q];
  expand_relaxed(uses_cumulant(view), &relaxed, sent);
  Outflow out = {0, {0}};
  FOR_EACH_DIRECTION(i) {
    returned[opposite(i)] = 0;
    if (i == REST || !(cell->modelled >> i & 1)) continue;
    returned[opposite(i)] = sent[i] - add_link_slip(&out, i, guess->slip);
    FOR_EACH_AXIS(axis) out.momentum[axis] = add_signed(out.momentum[axis], velocity(i, axis), R(2) * sent[i]);
  }
  guess->taken = out;
  const Moments m = moments_of(returned);
  UNROLLED(k, MOMENTS) guess->returned[k] = cell->is_swept ? m.of[k] : 0;
}

/* The links slip with the fluid at the level of the wall. In other directions they are at rest, even on
 * sliding walls, since the corner that those form stays in place. Only a permeable wall moves across itself. */
OPERATOR void guess_cell(const WallArguments *a, size_t item) {
  const LatticeView *view = &a->view;
  const WallCell loaded = load_wall_cell(a, item), *cell = &loaded;
  const Flow flow = flow_of(load_moments(view, cell->cell));
  const Relaxation r = relaxation_at(view, cell->cell, view->features);
  Guess guess = {{0}, flow.excess};
  scalar own[D], area = R(1e-12);
  FOR_EACH_AXIS(axis) own[axis] = fluid_velocity(&flow, &r, axis);
  FOR_EACH_AXIS(axis) guess.velocity[axis] = flow.velocity[axis];
  for (uint32_t patch = cell->first_patch; patch < cell->end_patch; patch++) area += R(load_point(a, patch).area);
  scalar slope = 0;
  for (uint32_t patch = cell->first_patch; patch < cell->end_patch; patch++)
    slope += apply_law(a, cell, patch, own, reciprocal(area), &guess);
  if (a->next_working)
    ((scalar *)a->next_working)[cell->cell] = slope * greater(absolute(R(a->distance[cell->cell])), LEAST_DISTANCE);
  FOR_EACH_AXIS(axis) own[axis] -= R(cell->height) * guess.shear[axis] + guess.slip[axis];
  project_along(cell, own);
  FOR_EACH_AXIS(axis) guess.slip[axis] += own[axis];
  for (uint32_t patch = cell->first_patch; patch < cell->end_patch; patch++)
    FOR_EACH_AXIS(axis) slip_of(a, patch)->velocity[axis] = guess.slip[axis];
  bounce_links(view, cell, &flow, &r, &guess);
  interleaved_store(a->guesses, item, &guess, sizeof guess);
}
PARALLEL_FOR_WIDE(guess_cells, WallArguments, guess_cell)
