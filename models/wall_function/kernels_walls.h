/* Makes a modelled wall take exactly the momentum that the law of the wall asks for, and no mass.
 *
 * Links alone cannot. On a staircase, a stream along the wall enters and leaves through them with hundreds of times the
 * momentum that friction takes, so their smallest error swamps it. So each wall cell is balanced as a cut cell of a
 * finite-volume method: what leaves through its links must be what crosses its apertures to other wall cells, plus
 * the pressure and the friction on its piece of the true wall. Each aperture's flux leaves one cell and enters another.
 *
 * The links bounce halfway from a wall that moves with the fluid, and a source in the cell returns what they still take
 * too much. The two do no work on the lattice's undamped modes only if the links' velocity is the cell's own halfway
 * through that source, and the wall's pressure is the one that the links exert. So the step uses a guess, and is
 * corrected once the cell has streamed. */
#pragma once
#include <assert.h>

#include "kernels/apply_force.h"
#include "kernels/link_rules.h"
#include "models/wall_function/spalart_allmaras.h"
#include "models/wall_function/wall_law.h"
#include "operators/cumulant.h"

#define APERTURE_DIFFUSION R(0.05)
/* In a thin channel the eddy viscosity at the matching point has fallen to this share of kappa u_tau y. */
#define GROWN_SHARE 0.7
#define ALTERNATION_DAMPING R(0.1)

enum { RELIEVED = 1 + D }; /* the last column of WallArguments.states */

/* What leaves a cell in one step. */
typedef struct {
  scalar mass, momentum[3];
} Outflow;

/* What a wall cell's step is begun with. It has GUESS_SCALARS scalars. */
typedef struct {
  Outflow taken;      /* by the modelled links */
  scalar excess;      /* the density of the cell, less 1 */
  scalar velocity[3]; /* the cell's own */
  scalar slip[3];     /* the velocity of those links */
  scalar shear[3];    /* the rise of the velocity with the height above the wall */
  scalar friction[3]; /* the force on the wall */
  scalar blown;       /* the mass that leaves through a wall that moves across itself */
} Guess;
static_assert(sizeof(Guess) == GUESS_SCALARS * sizeof(scalar), "the host allocates these");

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
OPERATOR scalar *state_in(const WallArguments *a, int column, uint32_t row) {
  return (scalar *)a->states.column[column] + row;
}

OPERATOR void project_along(const WallCell *cell, scalar v[D]) {
  scalar whole[D];
  FOR_EACH_AXIS(a) whole[a] = v[a];
  FOR_EACH_AXIS(a) {
    v[a] = 0;
    FOR_EACH_AXIS(b) v[a] += R(cell->along[a][b]) * whole[b];
  }
}

OPERATOR void add_anisotropic_flux(const Anisotropy *t, const scalar u[D], scalar momentum[D]) {
  FOR_EACH_AXIS(a) {
    UNROLLED(k, 2) {
      const int b = (a + 1 + k) % 3;
      if (b >= D) continue;
      const scalar part = R(t->twice[a][k]) * u[b];
      momentum[a] += part * u[b];
      momentum[b] += R(2) * part * u[a];
    }
    if (D == 3) momentum[a] += R(2) * R(t->xyz) * u[(a + 1) % D] * u[(a + 2) % D];
  }
}

/* Turns a velocity into the part of it that slides along a wall. */
OPERATOR void slide_along(const MatchingPoint *point, const Slip *wall, scalar u[D]) {
  scalar across = 0;
  FOR_EACH_AXIS(axis) u[axis] -= wall->velocity[axis];
  FOR_EACH_AXIS(axis) across += u[axis] * R(point->normal[axis]);
  FOR_EACH_AXIS(axis) u[axis] -= across * R(point->normal[axis]);
}

/* Returns the friction velocity, or less where the layer is too thin to have slowed the wall cell. Eddy viscosity would
 * there act on the outer flow, and add drag at a nose. A grown layer has the slope 0.6 to 0.85 u_tau / kappa between
 * the cell and the matching point, so this limit leaves it alone. */
OPERATOR scalar mixing_speed(const MatchingPoint *point, const Slip *wall, const scalar own[D], const scalar u[D],
                             scalar friction) {
  scalar rise = 0;
  FOR_EACH_AXIS(axis) rise += (u[axis] + wall->velocity[axis] - own[axis]) * u[axis];
  const scalar run = square_root(dot(u, u)) * greater(R(point->height - point->cell_height), R(0.25)) + R(1e-20);
  return point->used ? lesser(friction, R(2 * KARMAN) * positive_part(rise) * reciprocal(run)) : friction;
}

/* Sets a patch's stress, and adds the patch to its cell's guess. `per_area` is 1 over the area of the cell's patches.
 * Returns the patch's share of N over the height, in the cell. */
OPERATOR scalar apply_law(const WallArguments *a, uint32_t patch, const scalar own[D], scalar per_area, Guess *guess) {
  const MatchingPoint point = a->points[patch];
  const Slip wall = wall_of_value(&a->view, point.motion);
  scalar u[D];
  FOR_EACH_AXIS(axis) u[axis] = own[axis];
  const scalar eddy = point.used ? interpolate_flow(a, &point, u) : 0;
  slide_along(&point, &wall, u);
  const scalar speed = square_root(dot(u, u)), viscosity = molecular_viscosity(&a->view);
  const scalar drag = wall_drag(a->law, speed, R(point.height), viscosity, R(point.roughness)),
               friction = square_root(drag * speed);
  slip_of(a, patch)->friction = friction;
  FOR_EACH_AXIS(axis) patch_load(a, patch)->stress[axis] = drag * u[axis];
  const scalar mixing = viscosity + eddy_viscosity_of(R(KARMAN * WALL_LAYER_HEIGHT) * friction, viscosity);
  /* A layer that is younger or thinner than the law assumes has less eddy viscosity at the point, and less shear. */
  const scalar developed = viscosity + eddy_viscosity_of(R(KARMAN) * R(point.height) * friction, viscosity);
  const scalar grown =
      point.used ? lesser(R(1), (viscosity + eddy * R(1 / GROWN_SHARE)) * reciprocal(developed)) : R(1);
  const scalar shear =
      R(point.area) * per_area * grown * drag * reciprocal(greater(mixing, R(point.cell_height) * drag));
  scalar crossing = 0;
  FOR_EACH_AXIS(axis) crossing += point.is_permeable ? R(point.normal[axis]) * wall.velocity[axis] : 0;
  guess->blown -= R(point.area) * crossing;
  FOR_EACH_AXIS(axis) {
    guess->slip[axis] += R(point.area) * per_area * crossing * R(point.normal[axis]);
    guess->shear[axis] += shear * u[axis];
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

/* Returns what the cell's modelled links will take in this step. */
OPERATOR Outflow link_outflow(const LatticeView *view, const WallCell *cell, const Flow *flow, const Relaxation *r,
                              const scalar slip[D]) {
  const Hermite relaxed = relax_regularized(flow, r);
  scalar sent[Q];
  expand_relaxed(uses_cumulant(view), &relaxed, sent);
  Outflow out = {0, {0}};
  FOR_EACH_DIRECTION(i) {
    if (i == REST || !(cell->modelled >> i & 1)) continue;
    add_link_slip(&out, i, slip);
    FOR_EACH_AXIS(axis) out.momentum[axis] = add_signed(out.momentum[axis], velocity(i, axis), R(2) * sent[i]);
  }
  return out;
}

/* The links slip with the fluid at the level of the wall. In other directions they are at rest, even on
 * sliding walls, since the corner that those form stays in place. Only a permeable wall moves across itself. */
OPERATOR void guess_cell(const WallArguments *a, size_t item) {
  const LatticeView *view = &a->view;
  const WallCell *cell = &a->cells[item];
  const Flow flow = flow_of(load_moments(view, cell->cell));
  const Relaxation r = relaxation_at(view, cell->cell, view->features);
  Guess guess = {{0}, flow.excess};
  scalar own[D], area = R(1e-12);
  FOR_EACH_AXIS(axis) own[axis] = fluid_velocity(&flow, &r, axis);
  FOR_EACH_AXIS(axis) guess.velocity[axis] = flow.velocity[axis];
  for (uint32_t patch = cell->first_patch; patch < cell[1].first_patch; patch++) area += R(a->points[patch].area);
  scalar slope = 0;
  for (uint32_t patch = cell->first_patch; patch < cell[1].first_patch; patch++)
    slope += apply_law(a, patch, own, reciprocal(area), &guess);
  ((scalar *)a->next_working)[cell->cell] = slope * greater(R(a->distance[cell->cell]), LEAST_DISTANCE);
  FOR_EACH_AXIS(axis) own[axis] -= R(cell->height) * guess.shear[axis] + guess.slip[axis];
  project_along(cell, own);
  FOR_EACH_AXIS(axis) guess.slip[axis] += own[axis];
  for (uint32_t patch = cell->first_patch; patch < cell[1].first_patch; patch++)
    FOR_EACH_AXIS(axis) slip_of(a, patch)->velocity[axis] = guess.slip[axis];
  guess.taken = link_outflow(view, cell, &flow, &r, guess.slip);
  ((Guess *)a->guesses)[item] = guess;
}
PARALLEL_FOR_WIDE(guess_cells, WallArguments, guess_cell)

/* Finds a cell's wall pressure, and its velocity halfway through its source, as if its neighbours had the same.
 * WallCell.solve has the equations. A cell that several ranks need fills several rows. A ghost cell may have streamed
 * from absent cells, so it keeps its guess. */
OPERATOR void solve_cell(const WallArguments *a, size_t item) {
  const WallCell *cell = &a->cells[a->send_walls[item]];
  const Guess guess = ((const Guess *)a->guesses)[a->send_walls[item]];
  const Moments streamed = load_moments(&a->view, cell->cell);
  const bool is_ghost = mask_is_copy(a->view.mask[cell->cell]);
  scalar flux = guess.blown, known[1 + D], by_links = 0, pushed = 0;
  FOR_EACH_AXIS(axis) flux += R(cell->open[axis]) * guess.slip[axis];
  scalar carried[D];
  FOR_EACH_AXIS(axis) carried[axis] = flux * guess.slip[axis];
  add_anisotropic_flux(&cell->anisotropy, guess.slip, carried);
  FOR_EACH_AXIS(axis) {
    const scalar force = guess.taken.momentum[axis] - carried[axis] - guess.friction[axis];
    known[1 + axis] =
        streamed.of[MOMENTUM + axis] - R(cell->height) * guess.shear[axis] - guess.slip[axis] + R(0.5) * force;
    by_links += R(cell->across[axis]) * R(cell->open[axis] + cell->wall[axis]);
    pushed += R(3) * R(cell->across[axis]) * force;
  }
  known[0] = pushed + (R(1) - by_links) * (streamed.of[DENSITY] + R(0.5) * (guess.taken.mass - flux));
  UNROLLED(row, 1 + D) {
    scalar value = row ? guess.slip[row - 1] : 0;
    UNROLLED(column, 1 + D) value += R(cell->solve[row][column]) * known[column];
    *state_in(a, row, (uint32_t)item) = is_ghost ? (row ? guess.slip[row - 1] : guess.excess) : value;
  }
}
PARALLEL_FOR_WIDE(solve_cells, WallArguments, solve_cell)

/* Returns the mass that must cross the staircase, beyond what the links take as they slip along the wall. That happens
 * where the stream slows or speeds up, since the staircase is not where the wall is. */
OPERATOR scalar crossing_mass(const WallArguments *a, const WallCell *cell, scalar blown) {
  scalar mass = blown;
  FOR_EACH_AXIS(axis) {
    const scalar own = *state_in(a, 1 + axis, cell->row);
    mass -= R(cell->wall[axis]) * own;
    for (uint32_t k = cell->first_aperture; k < cell[1].first_aperture; k++)
      mass += R(0.5) * R(a->apertures[k].area[axis]) * (*state_in(a, 1 + axis, a->apertures[k].row) - own);
  }
  return mass;
}

/* The links let that mass through, or they would push against it and lose total pressure. This relieves the wall. */
OPERATOR void relieve_cell(const WallArguments *a, size_t item) {
  const WallCell *cell = &a->cells[a->send_walls[item]];
  const scalar mass = mask_is_copy(a->view.mask[cell->cell])
                          ? 0
                          : crossing_mass(a, cell, ((const Guess *)a->guesses)[a->send_walls[item]].blown);
  *state_in(a, RELIEVED, (uint32_t)item) = *state_in(a, 0, (uint32_t)item) - R(cell->relief) * mass;
}
PARALLEL_FOR(relieve_cells, WallArguments, relieve_cell)

/* Returns what must leave a cell through its modelled links. A little mass diffuses through each aperture, which damps
 * the sound that the fluxes would otherwise feed. The momentum that they carry is added to `carried`. */
OPERATOR Outflow wanted_outflow(const WallArguments *a, const WallCell *cell, const Guess *guess, scalar carried[D]) {
  const scalar excess = *state_in(a, RELIEVED, cell->row);
  scalar own[D];
  Outflow out = {guess->blown, {0}};
  FOR_EACH_AXIS(axis) {
    own[axis] = *state_in(a, 1 + axis, cell->row);
    out.momentum[axis] = R(1.0 / 3) * excess * R(cell->wall[axis]) + guess->friction[axis] + guess->blown * own[axis];
  }
  for (uint32_t k = cell->first_aperture; k < cell[1].first_aperture; k++) {
    const Aperture aperture = a->apertures[k];
    const scalar other = *state_in(a, RELIEVED, aperture.row),
                 drop = *state_in(a, 0, cell->row) - *state_in(a, 0, aperture.row);
    scalar mean[D], area[D];
    FOR_EACH_AXIS(axis) {
      mean[axis] = R(0.5) * (own[axis] + *state_in(a, 1 + axis, aperture.row));
      area[axis] = R(aperture.area[axis]);
    }
    const scalar flux = dot(area, mean) + APERTURE_DIFFUSION * square_root(dot(area, area)) * drop;
    out.mass += flux;
    FOR_EACH_AXIS(axis) out.momentum[axis] += R(1.0 / 6) * (excess + other) * area[axis];
    FOR_EACH_AXIS(axis) carried[axis] += flux * mean[axis];
    add_anisotropic_flux(&aperture.anisotropy, mean, carried);
  }
  FOR_EACH_AXIS(axis) out.momentum[axis] += carried[axis];
  return out;
}

/* A link bounces at its middle, where the shear makes the fluid faster or slower than at the wall. Without this the
 * stress would jump from cell to cell. It is left out where it would carry mass up the steps, which the apertures do.
 */
OPERATOR void shear_at_links(const WallCell *cell, const Guess *guess, scalar shear[D]) {
  scalar climbing = 0;
  FOR_EACH_AXIS(axis) climbing += guess->shear[axis] * R(cell->climb[axis]);
  FOR_EACH_AXIS(axis) shear[axis] = guess->shear[axis] - climbing * R(cell->climb[axis]);
  project_along(cell, shear);
}

/* Moves the links faster by `more_slip` and by the shear, and finds the populations that they then return. */
OPERATOR void correct_links(const WallCell *cell, const Guess *guess, const scalar more_slip[D], Outflow *taken,
                            scalar returned[Q]) {
  scalar shear[D], normal[D];
  shear_at_links(cell, guess, shear);
  FOR_EACH_AXIS(axis) normal[axis] = R(cell->normal[axis]);
  const scalar height = dot(normal, normal) * R(cell->height);
  FOR_EACH_DIRECTION(i) {
    returned[opposite(i)] = 0;
    if (i == REST || !(cell->modelled >> i & 1)) continue;
    const scalar middle = height - R(0.5) * absolute(project(i, normal));
    scalar u[D];
    FOR_EACH_AXIS(axis) u[axis] = more_slip[axis] + middle * shear[axis];
    returned[opposite(i)] = -add_link_slip(taken, i, u);
  }
}

/* The lattice has a velocity mode that changes sign in every step, and no viscosity damps it. A stream that meets a
 * wall feeds it. So the velocity across the wall keeps a share of its last value, which leaves a steady flow as it is.
 */
OPERATOR void damp_alternation(const WallCell *cell, const scalar change[D], scalar source[D]) {
  scalar sliding[D];
  FOR_EACH_AXIS(axis) sliding[axis] = change[axis];
  project_along(cell, sliding);
  FOR_EACH_AXIS(axis) source[axis] -= ALTERNATION_DAMPING * (change[axis] - sliding[axis]);
}

OPERATOR void correct_cell(const WallArguments *a, size_t item) {
  const WallCell *cell = &a->cells[item];
  const Guess guess = ((const Guess *)a->guesses)[item];
  scalar carried[D] = {0};
  const Outflow wanted = wanted_outflow(a, cell, &guess, carried);
  Outflow taken = guess.taken;
  scalar more_slip[D], source[D], more[Q];
  const scalar crossing = crossing_mass(a, cell, guess.blown);
  FOR_EACH_AXIS(axis)
    more_slip[axis] = *state_in(a, 1 + axis, cell->row) - guess.slip[axis] + crossing * R(cell->across[axis]);
  scalar slipped[Q];
  correct_links(cell, &guess, more_slip, &taken, slipped);
  FOR_EACH_AXIS(axis) source[axis] = taken.momentum[axis] - wanted.momentum[axis];
  const Flow flow = flow_of(load_moments(&a->view, cell->cell));
  /* Between two walls, a velocity would bounce to and fro undamped, and the stream past it would feed it. */
  scalar trapped[D];
  FOR_EACH_AXIS(axis) trapped[axis] = R(cell->damping) * (flow.velocity[axis] - guess.slip[axis]);
  FOR_EACH_AXIS(axis) source[axis] += trapped[axis];
  project_along(cell, source);
  FOR_EACH_AXIS(axis) source[axis] -= trapped[axis];
  scalar added[D], change[D];
  FOR_EACH_AXIS(axis) added[axis] = guess.taken.momentum[axis] - taken.momentum[axis];
  FOR_EACH_AXIS(axis) change[axis] = flow.velocity[axis] + added[axis] + source[axis] - guess.velocity[axis];
  damp_alternation(cell, change, source);
  populations_of_push(&flow, source, more);
  FOR_EACH_DIRECTION(i) more[i] += slipped[i] + weight(i) * (taken.mass - wanted.mass);
  add_populations(&a->view, cell->cell, more);
  const scalar excess = *state_in(a, RELIEVED, cell->row) - (flow.excess + guess.taken.mass - wanted.mass);
  /* What the apertures carry stays in the fluid, so it counts towards no surface. */
  const scalar share = reciprocal(R(count_bits(cell->modelled)));
  for (uint32_t patch = cell->first_patch; patch < cell[1].first_patch; patch++) {
    patch_load(a, patch)->excess = excess;
    patch_load(a, patch)->mass = share * (guess.taken.mass - guess.blown);
    FOR_EACH_AXIS(axis) patch_load(a, patch)->momentum[axis] = share * (added[axis] + source[axis] + carried[axis]);
  }
}
PARALLEL_FOR_WIDE(correct_cells, WallArguments, correct_cell)
