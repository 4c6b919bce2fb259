/* The random force of Leith (1990). Once in a time T it adds the curl of a random potential to the velocity, so it adds
 * neither mass nor momentum, and makes no sound. With the strain rate S, the potential's size is C S sqrt(S T). */
#pragma once
#include "kernels/apply_force.h"
#include "kernels/cell_parameters.h"
#include "models/backscatter/kernels.h"

/* C. It was chosen on the sphere at Re 1e5. Twice this begins to trip that sphere's boundary layer. */
#define BACKSCATTER_CONSTANT R(0.12)
/* The force rises from none to full between these values of S / nu, where nu includes the transported eddy viscosity.
 * In a logarithmic layer S / nu is 1 / (kappa y)^2, or 6 at one cell from the wall, so such a layer is left alone. */
enum { QUIET_REYNOLDS = 6, STIRRED_REYNOLDS = 18 };
/* In cells. The lattice would damp smaller eddies before a shear layer could amplify them. */
enum { NODE_SPACING = 4 };
/* A potential's three components share a word, as whole multiples of this unit. Their differences are then exact. */
#define POTENTIAL_UNIT R(0x1p-14)
enum { COMPONENT_BITS = 10, MOST_UNITS = (1 << (COMPONENT_BITS - 1)) - 1 };

/* Finds a smooth random vector at a cell. It is interpolated between the nodes of a coarser lattice, which moves with
 * each draw. The nodes have a variance of 1, and take their values from their global coordinates, so those do not
 * depend on the ranks. */
OPERATOR void smooth_noise(const int at[3], uint64_t seed, scalar noise[3]) {
  int node[3];
  scalar share[3];
  UNROLLED(a, 3) {
    const int shifted = at[a] + (int)(seed >> 8 * a & 0xffU);
    const scalar t = (R(shifted % NODE_SPACING) + R(0.5)) * R(1.0 / NODE_SPACING);
    node[a] = shifted / NODE_SPACING;
    share[a] = t * t * (R(3) - R(2) * t);
    noise[a] = 0;
  }
  UNROLLED(corner, 8) {
    uint64_t key = seed;
    scalar part = R(3.4641); /* sqrt(12) */
    UNROLLED(a, 3) {
      key += (uint64_t)(node[a] + (corner >> a & 1)) << 21 * a;
      part *= corner >> a & 1 ? share[a] : R(1) - share[a];
    }
    const uint64_t bits = mix_bits(key);
    UNROLLED(a, 3) noise[a] += part * (R((uint32_t)(bits >> 16 * a) & 0xffffU) * R(1.0 / 0xffff) - R(0.5));
  }
}

OPERATOR scalar potential_size(const BackscatterArguments *a, uint32_t cell) {
  const LatticeView *view = &a->view;
  const Flow flow = flow_of(load_moments(view, cell));
  const Relaxation r = relaxation_at(view, cell, view->features);
  const scalar strain = R(1.5) * square_root(R(2) * stress_squared(&flow)) * viscous_rate(&flow, &r);
  const scalar reynolds = strain * reciprocal(molecular_viscosity(view) + r.eddy_viscosity);
  const scalar share =
      lesser(R(1), positive_part(reynolds - R(QUIET_REYNOLDS)) * R(1.0 / (STIRRED_REYNOLDS - QUIET_REYNOLDS)));
  return BACKSCATTER_CONSTANT * share * strain * square_root(R(BACKSCATTER_STEPS) * strain);
}

OPERATOR uint32_t random_potential(const BackscatterArguments *a, uint32_t cell) {
  const scalar units = potential_size(a, cell) * (R(1) / POTENTIAL_UNIT);
  if (!(units > R(0.5))) return 0;
  int at[3];
  block_coordinates(&a->view.block, cell, at);
  UNROLLED(axis, 3) at[axis] += a->view.block.first[axis];
  scalar noise[3];
  smooth_noise(at, mix_bits(*a->draws + 1), noise);
  uint32_t word = 0;
  UNROLLED(axis, 3) {
    const int whole = (int)greater(R(-MOST_UNITS), lesser(R(MOST_UNITS), units * noise[axis]));
    word |= ((uint32_t)whole & ((1U << COMPONENT_BITS) - 1)) << COMPONENT_BITS * axis;
  }
  return word;
}

/* The potential is zero in cells with links, so no fluid is pushed across a boundary. */
OPERATOR void draw_cell(const BackscatterArguments *a, size_t item) {
  const uint8_t mask = a->view.mask[item];
  if (mask_is_own_fluid(mask) && !(mask & MASK_LINKED)) a->potential[item] = random_potential(a, (uint32_t)item);
}
PARALLEL_FOR_WIDE(draw_potential, BackscatterArguments, draw_cell)

OPERATOR int component_of(uint32_t word, int axis) {
  return (int32_t)(word << (32 - COMPONENT_BITS * (axis + 1))) >> (32 - COMPONENT_BITS);
}

/* Adds the curl of the potential to a cell's velocity. The first item also counts the draw. */
OPERATOR void stir_cell(const BackscatterArguments *a, size_t item) {
  const uint32_t cell = (uint32_t)item;
  if (item == 0) ++*a->draws;
  if (!mask_is_own_fluid(a->view.mask[cell])) return;
  const Neighbours around = block_neighbours(&a->view.block, cell);
  int curl[3] = {0, 0, 0};
  FOR_EACH_AXIS(axis)
    UNROLLED(end, 2) {
      const int side = 2 * end - 1, next = (axis + 1) % 3, last = (axis + 2) % 3;
      const uint32_t word = a->potential[neighbour_across(&around, 2 * axis + end)];
      curl[last] += side * component_of(word, next);
      curl[next] -= side * component_of(word, last);
    }
  if (!(curl[0] | curl[1] | curl[2])) return;
  scalar change[D];
  FOR_EACH_AXIS(axis) change[axis] = R(0.5) * POTENTIAL_UNIT * R(curl[axis]);
  const Flow flow = flow_of(load_moments(&a->view, cell));
  push_cell(&a->view, cell, &flow, change);
}
PARALLEL_FOR_WIDE(add_curl, BackscatterArguments, stir_cell)
