/* Transports the working variable N of Spalart and Allmaras, by finite differences between a cell and its neighbours.
 */
#pragma once
#include "kernels/link_rules.h"
#include "models/wall_function/spalart_allmaras.h"

#define FREE_STREAM_DISTANCE 4 /* in cells */
#define MOST_WORKING R(1)      /* with more viscosity than this the lattice is no longer accurate */

OPERATOR scalar wall_distance(const TransportArguments *a, uint32_t cell) {
  return greater(absolute(R(a->distance[cell])), LEAST_DISTANCE);
}

/* In the wall layer the eddy viscosity is raised, and the lattice's strain lowered, by this factor. */
OPERATOR scalar straightening(scalar distance) { return greater(R(1), R(WALL_LAYER_HEIGHT) * reciprocal(distance)); }

OPERATOR void set_working(const TransportArguments *a, uint32_t cell, scalar working) {
  ((scalar *)a->working)[cell] = working;
  ((scalar *)a->view.eddy_viscosity)[cell] =
      eddy_viscosity_of(working * straightening(wall_distance(a, cell)), molecular_viscosity(&a->view));
}

/* Returns N at the start, and where fluid enters. */
OPERATOR scalar undisturbed_working(const TransportArguments *a, uint32_t cell) {
  const scalar distance = wall_distance(a, cell), height = NUMBER(a->modelled_height);
  const scalar mixed = NUMBER(a->mixing) * distance * (height > 0 ? unresolved_share(distance, height) : R(1));
  return lesser(FREE_STREAM_RATIO * molecular_viscosity(&a->view) + mixed, MOST_WORKING);
}

/* The scheme reads the neighbours across faces and edges, which every stencil has. */
OPERATOR bool is_read(int i) { return !(velocity(i, 0) && velocity(i, 1) && velocity(i, 2)); }

OPERATOR int toward(int a, int step_a, int b, int step_b) {
  return direction((a == 0) * step_a + (b == 0) * step_b, (a == 1) * step_a + (b == 1) * step_b,
                   (a == 2) * step_a + (b == 2) * step_b);
}

OPERATOR void load_around(const TransportArguments *a, uint32_t cell, scalar around[Q]) {
  const Neighbours neighbours = block_neighbours(&a->view.block, cell);
  FOR_EACH_DIRECTION(i) {
    const uint32_t other = neighbour_at(&neighbours, velocity(i, 0), velocity(i, 1), velocity(i, 2));
    around[i] = is_read(i) ? ((const scalar *)a->working)[other] : 0;
  }
}

/* Returns the value at the point from which the fluid came, by the scheme of Lax and Wendroff (1960). It adds no
 * diffusion across the stream, which at a tilted wall would swamp the model's own. It is kept within the neighbours'
 * values (Bermejo and Staniforth 1992). */
OPERATOR scalar advected(const scalar around[Q], const scalar path[D]) {
  const scalar own = around[REST];
  scalar value = own, least = own, most = own;
  FOR_EACH_AXIS(a) {
    const scalar ahead = around[toward(a, 1, a, 0)], behind = around[toward(a, -1, a, 0)];
    value += R(0.5) * path[a] * (behind - ahead + path[a] * (ahead + behind - own - own));
    least = lesser(least, lesser(ahead, behind));
    most = greater(most, greater(ahead, behind));
  }
  FOR_EACH_SHEAR(s) {
    const int a = shear_row(s), b = shear_column(s);
    const scalar twist = around[toward(a, 1, b, 1)] + around[toward(a, -1, b, -1)] - around[toward(a, 1, b, -1)] -
                         around[toward(a, -1, b, 1)];
    value += R(0.25) * path[a] * path[b] * twist;
  }
  return lesser(most, greater(least, value));
}

/* Returns N after TRANSPORT_STEPS. Where diffusion and destruction are too fast for so long a step, the change is
 * scaled down, which leaves a steady state as it is. */
OPERATOR scalar transported(const TransportArguments *a, uint32_t cell, const scalar around[Q]) {
  const LatticeView *view = &a->view;
  const Flow flow = flow_of(load_moments(view, cell));
  const Relaxation r = relaxation_at(view, cell, view->features);
  const scalar own = around[REST], viscosity = molecular_viscosity(view), distance = wall_distance(a, cell);
  const scalar strain = R(1.5) * square_root(R(2) * stress_squared(&flow)) * viscous_rate(&flow, &r);
  const EddyRates rates =
      eddy_rates(own, viscosity, strain * straightening(distance), distance, D == 3, NUMBER(a->modelled_height));
  const scalar production = a->distance[cell] < 0 ? 0 : rates.production;
  scalar path[D], change = (production - rates.destruction) * own, stiffness = R(4) * rates.destruction;
  FOR_EACH_AXIS(axis) {
    const scalar rise = around[toward(axis, 1, axis, 0)] - own, fall = own - around[toward(axis, -1, axis, 0)];
    const scalar ahead = viscosity + own + R(0.5) * rise, behind = viscosity + own - R(0.5) * fall;
    change += SA_INVERSE_SIGMA * (ahead * rise - behind * fall + R(0.25) * SA_CB2 * (rise + fall) * (rise + fall));
    stiffness += R(2) * SA_INVERSE_SIGMA * (ahead + behind);
    path[axis] = R(TRANSPORT_STEPS) * flow.velocity[axis];
  }
  change = R(TRANSPORT_STEPS) * change + advected(around, path) - own;
  return lesser(positive_part(own + change * reciprocal(greater(R(1), R(TRANSPORT_STEPS) * stiffness))), MOST_WORKING);
}

/* Whether a cell lies in the free stream, where N is not produced in 3D. Most do, and need no update. */
OPERATOR bool is_in_free_stream(const TransportArguments *a, uint32_t cell) {
  const scalar most = R(1.01) * FREE_STREAM_RATIO * molecular_viscosity(&a->view);
  if (D == 2 || wall_distance(a, cell) < R(FREE_STREAM_DISTANCE)) return false;
  scalar around[Q], greatest = 0;
  load_around(a, cell, around);
  FOR_EACH_AXIS(axis)
    greatest = greater(greatest, greater(around[toward(axis, 1, axis, 0)], around[toward(axis, -1, axis, 0)]));
  return greater(greatest, around[REST]) < most;
}

/* Ghost cells keep what the other level gave them. */
OPERATOR void transport_open_cell(const TransportArguments *a, size_t item) {
  const uint8_t mask = a->view.mask[item];
  if (!mask_is_own_fluid(mask) || mask & MASK_LINKED) return;
  if (is_in_free_stream(a, (uint32_t)item)) {
    ((scalar *)a->next)[item] = ((const scalar *)a->working)[item];
    return;
  }
  scalar around[Q];
  load_around(a, (uint32_t)item, around);
  ((scalar *)a->next)[item] = transported(a, (uint32_t)item, around);
}
PARALLEL_FOR_WIDE(transport_eddies, TransportArguments, transport_open_cell)

/* A cell on a modelled wall gets its N from the law of the wall. At other boundaries, the missing neighbours are 0 in a
 * wall at rest, the free stream's where fluid enters, and otherwise the cell's own value. */
OPERATOR void transport_linked_cell(const TransportArguments *a, size_t item) {
  const LatticeView *view = &a->view;
  const ListedCell listed = view->links.cells[item];
  if (mask_is_copy(view->mask[listed.cell])) return;
  scalar inflow = 0;
  uint32_t walls = 0;
  for (uint32_t l = listed.first_link; l < listed.first_link + (uint32_t)count_bits(listed.cut); l++) {
    const Link link = view->links.links[l];
    if (link.modelled) return;
    if (link.rule == RULE_WALL) {
      walls |= 1U << link.direction;
      inflow -= link.value ? weight(link.direction) * wall_speed(view, link) : 0;
    }
  }
  scalar around[Q];
  load_around(a, listed.cell, around);
  FOR_EACH_DIRECTION(i)
    if (listed.cut >> i & 1) around[i] = walls >> i & 1 ? 0 : around[REST];
  ((scalar *)a->next)[listed.cell] =
      inflow > R(1e-6) ? undisturbed_working(a, listed.cell) : transported(a, listed.cell, around);
}
PARALLEL_FOR_WIDE(transport_linked_eddies, TransportArguments, transport_linked_cell)

/* The distance to a moving wall is not known here, so nothing else would stop its shear from feeding N without end. */
OPERATOR void clear_moving_cell(const TransportArguments *a, size_t item) {
  if (item < *a->moving.count) ((scalar *)a->next)[a->moving.list[item].cell] = 0;
}
PARALLEL_FOR(clear_moving_eddies, TransportArguments, clear_moving_cell)

OPERATOR void finish_eddy_cell(const TransportArguments *a, size_t item) {
  if (!mask_is_own_fluid(a->view.mask[item])) return;
  const scalar next = ((const scalar *)a->next)[item];
  if (next != ((const scalar *)a->working)[item]) set_working(a, (uint32_t)item, next);
}
PARALLEL_FOR(finish_eddies, TransportArguments, finish_eddy_cell)

OPERATOR void start_eddy_cell(const TransportArguments *a, size_t item) {
  const uint32_t cell = (uint32_t)item;
  if (!mask_is_fluid(a->view.mask[cell]) || !block_holds(&a->view.block, cell)) return;
  set_working(a, cell, a->resumed ? ((const scalar *)a->working)[cell] : undisturbed_working(a, cell));
}
PARALLEL_FOR_WIDE(start_eddies, TransportArguments, start_eddy_cell)

OPERATOR void hash_eddy_cell(const TransportArguments *a, size_t item, Tally *tally) {
  if (!mask_is_own_fluid(a->view.mask[item])) return;
  int at[3];
  block_coordinates(&a->view.block, (uint32_t)item, at);
  const uint64_t place = mix_bits(block_global_index(&a->view.block, at[0], at[1], at[2]) + 1);
  tally->sum[0] += mix_bits(place + double_bits((double)((const scalar *)a->working)[item] + 0.0));
}
PARALLEL_SUM(hash_eddies, TransportArguments, hash_eddy_cell)
