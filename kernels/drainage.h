/* Stokes flow on a list of pores with TRT, and the colour-gradient model of two fluids on top of it. Include the back
 * end's launch header first.
 *
 * With the non-wetting fluid's share φ, the capillary energy is the sum over the pores of
 *   σ |∇φ| + σ cos θ (wall area) φ - P_c φ.
 * Its derivative μ by a cell's φ gives the force μ ∇φ: that of Brackbill, Kothe and Zemach (1992), with Young's angle
 * at the walls. The last term takes each fluid's pressure relative to that of its own reservoir. */
#pragma once
#include "lattice/drainage.h"
#include "lattice/stencil.h"

#define COLOUR_WEIGHT (1.0f / 9) /* of a moving direction of D3Q7, whose squared speed of sound is twice this */
#define FLAT_GRADIENT 1e-6f      /* a smaller gradient is rounding error, and has no direction */

OPERATOR int pore_velocity(int direction, int axis) { return stencil_velocity(PORE_DIRECTIONS, direction, axis); }
OPERATOR float pore_weight(int direction) { return (float)stencil_weight(PORE_DIRECTIONS, direction); }

OPERATOR uint32_t pore_neighbour(const DrainageArguments *a, size_t pore, int direction) {
  return a->neighbours[(size_t)(direction - (direction > PORE_REST)) * a->stride + pore];
}

OPERATOR int bounces(uint32_t neighbour) { return (neighbour & PORE_BOUNCES) != 0; }

OPERATOR void load_neighbours(const DrainageArguments *a, size_t pore, uint32_t neighbours[PORE_DIRECTIONS]) {
  UNROLLED(i, PORE_DIRECTIONS) neighbours[i] = i == PORE_REST ? (uint32_t)pore : pore_neighbour(a, pore, i);
}

OPERATOR float along_direction(int direction, const float vector[3]) {
  float sum = -0.0f;
  UNROLLED(axis, 3) {
    if (pore_velocity(direction, axis)) sum += (float)pore_velocity(direction, axis) * vector[axis];
  }
  return sum;
}

OPERATOR void add_along_direction(float vector[3], int direction, float value) {
  UNROLLED(axis, 3) {
    if (pore_velocity(direction, axis)) vector[axis] += (float)pore_velocity(direction, axis) * value;
  }
}

/* Streams, with bounce-back at walls. A mirror image of the same sign closes the ends. One of the opposite sign holds
 * them at zero pressure, and lets the flow through. */
OPERATOR void pull_populations(const DrainageArguments *a, const uint32_t neighbours[PORE_DIRECTIONS],
                               float mirror_sign, float f[PORE_DIRECTIONS]) {
  UNROLLED(i, PORE_DIRECTIONS) {
    const int opposite = PORE_DIRECTIONS - 1 - i,
              mirrored =
                  stencil_direction(PORE_DIRECTIONS, pore_velocity(i, 0), pore_velocity(i, 1), -pore_velocity(i, 2));
    const uint32_t behind = neighbours[opposite];
    const int is_mirrored = pore_velocity(i, 2) && behind & PORE_MIRRORED,
              column = i + bounces(behind) * (opposite - i) + is_mirrored * (mirrored - i);
    const float value = a->populations[(size_t)column * a->stride + (behind & PORE_INDEX)];
    f[i] = is_mirrored ? mirror_sign * value : value;
  }
}

/* TRT with a linear equilibrium (Ginzburg, Verhaeghe and d'Humières 2008). A share `exchange_rate` of the density's
 * excess goes to the reservoir. Sets the velocity, which holds half of the force. */
OPERATOR void collide_pore(const DrainageArguments *a, size_t pore, const float f[PORE_DIRECTIONS],
                           const float force[3], float velocity[3]) {
  float density = f[PORE_REST], odd_target[3];
  UNROLLED(axis, 3) velocity[axis] = 0.5f * force[axis];
  UNROLLED(i, PORE_REST) {
    density += f[i] + f[PORE_DIRECTIONS - 1 - i];
    add_along_direction(velocity, i, f[i] - f[PORE_DIRECTIONS - 1 - i]);
  }
  const float even_target = (a->even_rate - a->exchange_rate) * density;
  UNROLLED(axis, 3) odd_target[axis] = 3 * (a->odd_rate * velocity[axis] + (1 - 0.5f * a->odd_rate) * force[axis]);
  float *collided = a->collided + pore;
  collided[PORE_REST * a->stride] = f[PORE_REST] + (pore_weight(PORE_REST) * even_target - a->even_rate * f[PORE_REST]);
  UNROLLED(i, PORE_REST) {
    const int opposite = PORE_DIRECTIONS - 1 - i;
    const float even = pore_weight(i) * even_target - 0.5f * a->even_rate * (f[i] + f[opposite]),
                odd = pore_weight(i) * along_direction(i, odd_target) - 0.5f * a->odd_rate * (f[i] - f[opposite]);
    collided[(size_t)i * a->stride] = f[i] + (even + odd);
    collided[(size_t)opposite * a->stride] = f[opposite] + (even - odd);
  }
}

OPERATOR void step_one_fluid(const DrainageArguments *a, size_t pore) {
  uint32_t neighbours[PORE_DIRECTIONS];
  float f[PORE_DIRECTIONS], velocity[3];
  const float force[3] = {0, 0, a->acceleration};
  load_neighbours(a, pore, neighbours);
  pull_populations(a, neighbours, -1, f);
  collide_pore(a, pore, f, force, velocity);
}

/* The mean of the last two steps cancels the lattice's mode that alternates from step to step. */
OPERATOR void sum_velocity(const DrainageArguments *a, size_t pore, Tally *tally) {
  double momentum = 0;
  UNROLLED(i, PORE_DIRECTIONS) {
    const size_t place = (size_t)i * a->stride + pore;
    if (pore_velocity(i, 2)) momentum += pore_velocity(i, 2) * ((double)a->populations[place] + a->collided[place]);
  }
  tally_wide(tally, 0, (momentum / a->acceleration - 1) / 2);
}

/* Links to walls add nothing, so that the divergence below is exactly the transpose of this gradient. */
OPERATOR void find_gradient(const DrainageArguments *a, size_t pore) {
  uint32_t neighbours[PORE_DIRECTIONS];
  load_neighbours(a, pore, neighbours);
  const float own = a->share[pore];
  float g[3] = {0, 0, 0};
  UNROLLED(i, PORE_DIRECTIONS) {
    const float other = a->share[neighbours[i] & PORE_INDEX];
    add_along_direction(g, i, 3 * pore_weight(i) * (other - own));
  }
  const float length = sqrtf(g[0] * g[0] + g[1] * g[1] + g[2] * g[2]), scale = length > FLAT_GRADIENT ? 1 / length : 0;
  UNROLLED(axis, 3) a->gradient[axis * a->stride + pore] = scale * g[axis];
  a->gradient[3 * a->stride + pore] = length > FLAT_GRADIENT ? length : 0;
}

/* Returns the divergence of the interface's normal over the open links, and sets the vector area of the others. */
OPERATOR float normal_divergence(const DrainageArguments *a, const uint32_t neighbours[PORE_DIRECTIONS],
                                 const float normal[3], float wall[3]) {
  float divergence = 0;
  UNROLLED(i, PORE_DIRECTIONS) {
    if (i == PORE_REST) continue;
    const size_t other = neighbours[i] & PORE_INDEX;
    const float cut = (float)bounces(neighbours[i]) * 3 * pore_weight(i);
    float sum[3] = {0, 0, 0};
    UNROLLED(axis, 3) {
      if (!pore_velocity(i, axis)) continue;
      const float beyond = a->gradient[axis * a->stride + other];
      sum[axis] = normal[axis] + (axis == 2 && neighbours[i] & PORE_MIRRORED ? -beyond : beyond);
    }
    divergence += (3 * pore_weight(i) - cut) * along_direction(i, sum);
    add_along_direction(wall, i, 2 * cut);
  }
  return divergence;
}

OPERATOR void step_two_fluids(const DrainageArguments *a, size_t pore) {
  uint32_t neighbours[PORE_DIRECTIONS];
  load_neighbours(a, pore, neighbours);
  const float colours[FLUIDS] = {a->colours[pore], a->colours[a->stride + pore]}, share = a->share[pore],
              length = a->gradient[3 * a->stride + pore];
  float force[3] = {0, 0, 0}, segregation[3] = {0, 0, 0};
  if (length > 0) {
    float normal[3], wall[3] = {0, 0, 0}, g[3];
    UNROLLED(axis, 3) normal[axis] = a->gradient[axis * a->stride + pore];
    const float curvature = a->cosine * a->wall_area[pore] - normal_divergence(a, neighbours, normal, wall),
                mixing = SEGREGATION * share * (1 - share);
    UNROLLED(axis, 3) {
      force[axis] = (a->tension * curvature - a->capillary_pressure) * length * normal[axis];
      /* For the recolouring, the interface goes on into the wall at the contact angle. Its slope is 2 β φ (1 - φ). */
      g[axis] = length * normal[axis] - a->cosine * mixing * wall[axis];
    }
    const float scale =
        mixing * (colours[WETTING] + colours[NONWETTING]) / (sqrtf(g[0] * g[0] + g[1] * g[1] + g[2] * g[2]) + 1e-12f);
    UNROLLED(axis, 3) segregation[axis] = scale * g[axis];
  }
  float f[PORE_DIRECTIONS], velocity[3];
  pull_populations(a, neighbours, 1, f);
  collide_pore(a, pore, f, force, velocity);
  UNROLLED(axis, 3) {
    const float carried = velocity[axis] * (0.5f / COLOUR_WEIGHT);
    a->fluxes[axis * a->stride + pore] = colours[WETTING] * carried - segregation[axis];
    a->fluxes[(3 + axis) * a->stride + pore] = colours[NONWETTING] * carried + segregation[axis];
  }
}

/* Each colour moves on D3Q7, recoloured as by Latva-Kokko and Rothman (2005). What one cell loses through a face, the
 * next one gains. The exchange with the reservoirs leaves a cell's share as it is. */
OPERATOR void move_colours(const DrainageArguments *a, size_t pore) {
  float gain[FLUIDS] = {0, 0}, moved[FLUIDS];
  UNROLLED(face, 6) {
    const int axis = face / 2, side = face % 2 ? 1 : -1;
    const uint32_t next = pore_neighbour(
        a, pore, stencil_direction(PORE_DIRECTIONS, axis == 0 ? side : 0, axis == 1 ? side : 0, axis == 2 ? side : 0));
    const size_t other = next & PORE_INDEX;
    const float open = (float)(next <= PORE_INDEX);
    UNROLLED(fluid, FLUIDS) {
      const float *colour = a->colours + fluid * a->stride, *flux = a->fluxes + (3 * fluid + axis) * a->stride;
      gain[fluid] += open * (colour[other] - colour[pore] - (float)side * (flux[other] + flux[pore]));
    }
  }
  UNROLLED(fluid, FLUIDS) moved[fluid] = a->colours[fluid * a->stride + pore] + COLOUR_WEIGHT * gain[fluid];
  if (pore < a->inlet_pores) moved[WETTING] = 0, moved[NONWETTING] = 1;
  const float inverse = 1 / (moved[WETTING] + moved[NONWETTING]), share = moved[NONWETTING] * inverse;
  UNROLLED(fluid, FLUIDS)
    a->moved_colours[fluid * a->stride + pore] = moved[fluid] * (1 + a->exchange_rate * (inverse - 1));
  a->share[pore] = share < 0 ? 0 : share > 1 ? 1 : share;
}

PARALLEL_FOR_HEAVY(drainage_step_one_fluid, DrainageArguments, step_one_fluid)
PARALLEL_SUM(drainage_sum_velocity, DrainageArguments, sum_velocity)
PARALLEL_FOR(drainage_find_gradient, DrainageArguments, find_gradient)
PARALLEL_FOR_HEAVY(drainage_step_two_fluids, DrainageArguments, step_two_fluids)
PARALLEL_FOR(drainage_move_colours, DrainageArguments, move_colours)

#define DRAINAGE_KERNELS                                                                                               \
  {                                                                                                                    \
    drainage_step_one_fluid, drainage_sum_velocity, drainage_find_gradient, drainage_step_two_fluids,                  \
        drainage_move_colours                                                                                          \
  }
