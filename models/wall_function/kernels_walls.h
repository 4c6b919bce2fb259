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
#include "kernels/apply_force.h"
#include "models/wall_function/kernels_law.h"

#define APERTURE_DIFFUSION R(0.05)
#define ALTERNATION_DAMPING R(0.1)

enum { RELIEVED = 1 + D, CROSSING }; /* the last columns of WallArguments.states */

OPERATOR scalar *state_in(const WallArguments *a, int column, uint32_t row) {
  return (scalar *)a->states.column[column] + row;
}

OPERATOR Moments streamed_moments(const WallArguments *a, const WallCell *cell, const Guess *guess) {
  Moments m = load_moments(&a->view, cell->cell);
  UNROLLED(k, MOMENTS) m.of[k] += guess->returned[k];
  return m;
}

OPERATOR void finish_cell(const WallArguments *a, const WallCell *cell, Moments streamed, const scalar more[Q]) {
#ifdef WHORL_MOMENTS
  const Moments added = moments_of(more);
  UNROLLED(k, MOMENTS) streamed.of[k] += added.of[k];
  set_moments(&a->view, cell->cell, streamed);
#else
  (void)streamed;
  add_populations(&a->view, cell->cell, more);
#endif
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

/* Finds a cell's wall pressure, and its velocity halfway through its source, as if its neighbours had the same.
 * WallCell.solve has the equations. A cell that several ranks need fills several rows. A ghost cell may have streamed
 * from absent cells, so it keeps its guess. */
OPERATOR void solve_cell(const WallArguments *a, size_t item) {
  const WallCell loaded = load_wall_cell(a, a->send_walls[item]), *cell = &loaded;
  const Guess guess = load_guess(a, a->send_walls[item]);
  const Moments streamed = streamed_moments(a, cell, &guess);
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
  scalar mass = blown, own[D];
  FOR_EACH_AXIS(axis) {
    own[axis] = *state_in(a, 1 + axis, cell->row);
    mass -= R(cell->wall[axis]) * own[axis];
  }
  for (uint32_t k = cell->first_aperture; k < cell->end_aperture; k += INTERLEAVED) {
    const Aperture aperture = load_aperture(a, k);
    FOR_EACH_AXIS(axis) mass += R(0.5) * R(aperture.area[axis]) * (*state_in(a, 1 + axis, aperture.row) - own[axis]);
  }
  return mass;
}

/* The links let that mass through, or they would push against it and lose total pressure. This relieves the wall. */
OPERATOR void relieve_cell(const WallArguments *a, size_t item) {
  const WallCell loaded = load_wall_cell(a, a->send_walls[item]), *cell = &loaded;
  const scalar mass = cell->relief > 0 ? crossing_mass(a, cell, load_guess(a, a->send_walls[item]).blown) : 0;
  const scalar relief = mask_is_copy(a->view.mask[cell->cell]) ? 0 : R(cell->relief) * mass;
  *state_in(a, RELIEVED, (uint32_t)item) = *state_in(a, 0, (uint32_t)item) - relief;
  *state_in(a, CROSSING, (uint32_t)item) = mass;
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
  for (uint32_t k = cell->first_aperture; k < cell->end_aperture; k += INTERLEAVED) {
    const Aperture aperture = load_aperture(a, k);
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

/* Returns the excess density of the pressure that the wall really takes. The source does not act across the wall, so
 * the momentum that the links take `beyond` the balance adds to it. */
OPERATOR scalar wall_excess(const WallArguments *a, const WallCell *cell, const scalar beyond[D]) {
  scalar wall[D];
  FOR_EACH_AXIS(axis) wall[axis] = R(cell->wall[axis]);
  return *state_in(a, RELIEVED, cell->row) + R(3) * dot(beyond, wall) * reciprocal(greater(dot(wall, wall), R(0.25)));
}

OPERATOR void correct_cell(const WallArguments *a, size_t item) {
  const WallCell loaded = load_wall_cell(a, item), *cell = &loaded;
  const Guess guess = load_guess(a, item);
  scalar carried[D] = {0};
  const Outflow wanted = wanted_outflow(a, cell, &guess, carried);
  Outflow taken = guess.taken;
  scalar more_slip[D], source[D], more[Q];
  const scalar crossing = *state_in(a, CROSSING, cell->row);
  FOR_EACH_AXIS(axis)
    more_slip[axis] = *state_in(a, 1 + axis, cell->row) - guess.slip[axis] + crossing * R(cell->across[axis]);
  scalar slipped[Q];
  correct_links(cell, &guess, more_slip, &taken, slipped);
  FOR_EACH_AXIS(axis) source[axis] = taken.momentum[axis] - wanted.momentum[axis];
  const Moments streamed = streamed_moments(a, cell, &guess);
  const Flow flow = flow_of(streamed);
  /* Between two walls, a velocity would bounce to and fro undamped, and the stream past it would feed it. */
  scalar trapped[D];
  FOR_EACH_AXIS(axis) trapped[axis] = R(cell->damping) * (flow.velocity[axis] - guess.slip[axis]);
  FOR_EACH_AXIS(axis) source[axis] += trapped[axis];
  project_along(cell, source);
  scalar braked[D];
  braked_velocity(guess.brake, flow.velocity, braked);
  project_along(cell, braked);
  FOR_EACH_AXIS(axis) source[axis] -= trapped[axis] + braked[axis];
  scalar change[D];
  FOR_EACH_AXIS(axis)
    change[axis] =
        flow.velocity[axis] + guess.taken.momentum[axis] - taken.momentum[axis] + source[axis] - guess.velocity[axis];
  damp_alternation(cell, change, source);
  populations_of_push(&flow, source, more);
  FOR_EACH_DIRECTION(i) more[i] += slipped[i] + weight(i) * (taken.mass - wanted.mass);
  finish_cell(a, cell, streamed, more);
  /* A real shear layer keeps the momentum that the brake takes, so it is no force on the wall. */
  FOR_EACH_AXIS(axis) source[axis] += braked[axis];
  scalar beyond[D];
  FOR_EACH_AXIS(axis) beyond[axis] = taken.momentum[axis] - source[axis] - wanted.momentum[axis];
  const scalar excess = wall_excess(a, cell, beyond);
  /* What the apertures carry stays in the fluid, so it counts towards no surface. */
  scalar force[D];
  FOR_EACH_AXIS(axis)
    force[axis] = taken.momentum[axis] - source[axis] - carried[axis] -
                  R(1.0 / 3) * excess * R(cell->wall[axis] + cell->open[axis]);
  const scalar share = reciprocal(R(count_bits(cell->modelled)));
  for (uint32_t patch = cell->first_patch; patch < cell->end_patch; patch++) {
    patch_load(a, patch)->excess = excess - (flow.excess + guess.taken.mass - wanted.mass);
    patch_load(a, patch)->mass = -share * guess.blown;
    FOR_EACH_AXIS(axis) patch_load(a, patch)->momentum[axis] = share * force[axis];
  }
}
PARALLEL_FOR_WIDE(correct_cells, WallArguments, correct_cell)
