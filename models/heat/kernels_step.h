/* A step of the advection-diffusion lattices at one cell, or a vector of them. It follows the flow's step: each cell
 * pulls from its neighbours, and collides with the flow that is now there. */
#pragma once
#include "kernels/cell_parameters.h"
#include "models/heat/kernels.h"
#include "models/heat/upwind.h"

/* Lattice 0 is the carrier. Component 0 is the value, and the others are the flux. */
OPERATOR scalar *advected_column(const AdvectionView *view, const void *state, int lattice, int component) {
  return (scalar *)state + (size_t)(lattice * (1 + D) + component) * view->column_length;
}

OPERATOR real advected_at(const AdvectionView *view, int lattice, int component, uint32_t cell) {
  return *(const UnalignedReal *)(advected_column(view, view->state, lattice, component) + cell);
}

enum { CARRIER, TEMPERATURE };

/* A cell and its neighbour beyond each face. */
typedef struct {
  uint32_t cell, beyond[FACES];
} Star;

/* For a cell at x in a row, if the block has no bricks. That spares a division. */
OPERATOR Star star_in_row(const Block *block, uint32_t cell, int x) {
  Star star;
  star.cell = cell;
  star.beyond[0] = cell + (uint32_t)(block_wrap_x(block, x - 1) - x);
  star.beyond[1] = cell + (uint32_t)(block_wrap_x(block, x + 1) - x);
  UNROLLED(face, FACES - 2) star.beyond[face + 2] = cell + (face % 2 ? 1 : ~0U) * block->stride[1 + face / 2];
  return star;
}

OPERATOR Star star_at(const Block *block, uint32_t cell) {
  const Neighbours around = block_neighbours(block, cell);
  Star star;
  star.cell = cell;
  FOR_EACH_FACE(face) star.beyond[face] = neighbour_across(&around, face);
  return star;
}

/* What the advection-diffusion lattices need of the flow at a cell. */
typedef struct {
  real momentum[D]; /* without the half step of buoyancy, which carrier_flux adds */
  real eddy_viscosity;
} AdvectingFlow;

OPERATOR AdvectingFlow advecting_flow_of(Moments m, const Relaxation *r) {
  const Flow flow = flow_of(m);
  AdvectingFlow advecting;
  FOR_EACH_AXIS(a) advecting.momentum[a] = FMA(R(0.5), r->acceleration[a], flow.momentum[a]);
  advecting.eddy_viscosity =
      r->features & FEATURES_OF_EDDIES ? (viscous_time(&flow, r) - molecular_time(&flow, r)) * R(1.0 / 3) : to_real(0);
  return advecting;
}

/* In a modelled boundary layer, an eddy loses some of its heat by conduction on its way (Kays 1994):
 *   Pr_t = Pr_t0 + 0.7 alpha / nu_t. */
OPERATOR real whole_diffusivity(const AdvectionView *view, int quantity, real eddy_viscosity) {
  const real molecular = to_real(NUMBER(view->diffusivity[quantity]));
  if (view->flow.features & FEATURE_EDDY_FIELD)
    eddy_viscosity *= eddy_viscosity * reciprocal(FMA(R(0.7) * NUMBER(view->eddy_share[quantity]), molecular,
                                                      eddy_viscosity + R(1e-30)));
  return FMA(NUMBER(view->eddy_share[quantity]), eddy_viscosity, molecular);
}

OPERATOR real diffusivity_of(const AdvectionView *view, int quantity, const AdvectingFlow *advecting) {
  return whole_diffusivity(view, quantity, advecting->eddy_viscosity);
}

OPERATOR real carrier_flux(const AdvectionView *view, const AdvectingFlow *advecting, real excess, real temperature,
                           int axis) {
  const real lift = R(0.5) * NUMBER(view->flow.buoyancy.acceleration[axis]) * temperature;
  return NUMBER(view->stride) * (R(1) + excess) * (lift + advecting->momentum[axis]);
}

OPERATOR void store_advected(const AdvectionView *view, void *state, int lattice, int component, uint32_t cell,
                             real value) {
  *(UnalignedReal *)(advected_column(view, state, lattice, component) + cell) = value;
}

OPERATOR real pull_carrier(const AdvectionView *view, const Star *star, int face) {
  return carrier_entering(face, advected_at(view, CARRIER, 0, star->beyond[face]),
                          advected_at(view, CARRIER, 1 + face / 2, star->beyond[face]));
}

/* A face whose `beyond` is the cell itself is left for its boundary to complete. */
OPERATOR Arrivals pull_advected(const AdvectionView *view, const Star *star, const Carrier *carrier, int lattice,
                                real value) {
  Arrivals in;
  FOR_EACH_AXIS(a) in.flux[a] = in.variation[a] = EMPTY_SUM;
  FOR_EACH_FACE(face) {
    const real flux = advected_at(view, lattice, 1 + face / 2, star->beyond[face]);
    const real difference = advected_at(view, lattice, 0, star->beyond[face]) - value;
    in.net_flux[face] = net_flux_entering(face, carrier->arrived[face], difference, flux);
    in.variation[face / 2] += absolute(difference);
    in.flux[face / 2] += R(0.5) * flux;
  }
  return in;
}

OPERATOR bool is_bounded(const AdvectionView *view, int quantity) { return view->bounded >> quantity & 1; }

/* The two cells at a face must agree on its diffusivity, so each stores its eddy viscosity after the last lattice. */
OPERATOR void share_eddies(const AdvectionView *view, void *state, uint32_t cell, const AdvectingFlow *advecting) {
  if (view->shares_eddies) store_advected(view, state, 1 + view->count, 0, cell, advecting->eddy_viscosity);
}

/* Stores the carrier, and sets its flux `j`. This runs with the first quantity, since that may be the temperature,
 * whose buoyancy `j` needs. */
OPERATOR void finish_carrier(const AdvectionArguments *a, uint32_t cell, const AdvectingFlow *advecting,
                             const Carrier *carrier, real temperature, real j[D]) {
  store_advected(&a->view, a->next, CARRIER, 0, cell, carrier->excess);
  FOR_EACH_AXIS(axis) {
    j[axis] = carrier_flux(&a->view, advecting, carrier->excess, temperature, axis);
    store_advected(&a->view, a->next, CARRIER, 1 + axis, cell, j[axis]);
  }
}

/* Collides and stores one quantity. */
OPERATOR void finish_advected(const AdvectionArguments *a, uint32_t cell, int quantity, const AdvectingFlow *advecting,
                              const Carrier *carrier, const Arrivals *in, real value, real j[D]) {
  const AdvectionView *view = &a->view;
  if (quantity == 0) finish_carrier(a, cell, advecting, carrier, value + in->change, j);
  const real tau = diffusive_time(diffusivity_of(view, quantity, advecting));
  store_advected(view, a->next, 1 + quantity, 0, cell, value + in->change);
  FOR_EACH_AXIS(axis)
    store_advected(view, a->next, 1 + quantity, 1 + axis, cell, collide_advected(in, carrier, j, tau, axis));
}

OPERATOR void advect_quantity(const AdvectionArguments *a, const Star *star, int quantity,
                              const AdvectingFlow *advecting, const Carrier *carrier, real j[D]) {
  const real value = advected_at(&a->view, 1 + quantity, 0, star->cell);
  Arrivals in = pull_advected(&a->view, star, carrier, 1 + quantity, value);
  in.change = total_net_flux(&in) * reciprocal(R(1) + carrier->excess);
  finish_advected(a, star->cell, quantity, advecting, carrier, &in, value, j);
}

OPERATOR real stored_at(const AdvectionView *view, const void *state, int lattice, int component, uint32_t cell) {
  return *(const UnalignedReal *)(advected_column(view, state, lattice, component) + cell);
}

OPERATOR LinearProfile profile_at(const AdvectionView *view, const void *state, int quantity, uint32_t cell) {
  LinearProfile profile;
  profile.mean = stored_at(view, state, 1 + quantity, 0, cell);
  profile.drift = to_real(0);
  FOR_EACH_AXIS(a) {
    profile.slope[a] = stored_at(view, state, 1 + quantity, 1 + a, cell);
    profile.drift = FMA(R(-0.5) * stored_at(view, state, CARRIER, 1 + a, cell), profile.slope[a], profile.drift);
  }
  profile.eddy_viscosity = view->shares_eddies ? stored_at(view, state, 1 + view->count, 0, cell) : to_real(0);
  return profile;
}

OPERATOR real face_diffusivity(const AdvectionView *view, int quantity, const LinearProfile *own,
                               const LinearProfile *other) {
  const real sum = whole_diffusivity(view, quantity, R(0.5) * (own->eddy_viscosity + other->eddy_viscosity));
  return lesser(sum, to_real(MOST_FACE_DIFFUSIVITY));
}

/* Returns the net inflow of the carrier through a face. */
OPERATOR real face_flow(const AdvectionView *view, const void *state, const Star *star, int face) {
  const uint32_t other = star->beyond[face];
  return carrier_entering(face, stored_at(view, state, CARRIER, 0, other),
                          stored_at(view, state, CARRIER, 1 + face / 2, other)) -
         carrier_leaving(face, stored_at(view, state, CARRIER, 0, star->cell),
                         stored_at(view, state, CARRIER, 1 + face / 2, star->cell));
}

/* Sums what crosses the faces whose bits are set. */
OPERATOR Balance balance_faces(const AdvectionView *view, const void *state, const Star *star, unsigned faces,
                               int quantity, const LinearProfile *own) {
  Balance balance = empty_balance();
  FOR_EACH_FACE(face) {
    if (!(faces >> face & 1)) continue;
    const LinearProfile other = profile_at(view, state, quantity, star->beyond[face]);
    cross_face(&balance, face, own, &other, face_flow(view, state, star, face),
               face_diffusivity(view, quantity, own, &other));
  }
  return balance;
}

/* Limits and stores one bounded quantity. */
OPERATOR void finish_bounded(const AdvectionArguments *a, uint32_t cell, int quantity, const AdvectingFlow *advecting,
                             const Carrier *carrier, const LinearProfile *own, const Balance *balance, real change,
                             real j[D]) {
  if (quantity == 0) finish_carrier(a, cell, advecting, carrier, own->mean + change, j);
  const real steepest = steepest_slope(balance, change, j);
  store_advected(&a->view, a->next, 1 + quantity, 0, cell, own->mean + change);
  FOR_EACH_AXIS(axis)
    store_advected(&a->view, a->next, 1 + quantity, 1 + axis, cell,
                   greater(-steepest, lesser(steepest, own->slope[axis] + balance->slope_change[axis])));
}

OPERATOR void advect_bounded(const AdvectionArguments *a, const Star *star, int quantity,
                             const AdvectingFlow *advecting, const Carrier *carrier, real j[D]) {
  const AdvectionView *view = &a->view;
  const LinearProfile own = profile_at(view, view->state, quantity, star->cell);
  const Balance balance = balance_faces(view, view->state, star, ~0U, quantity, &own);
  finish_bounded(a, star->cell, quantity, advecting, carrier, &own, &balance,
                 balance.net_flux * reciprocal(R(1) + carrier->excess), j);
}

/* Updates a cell that has no boundary. `bounded` is view.bounded, or a constant 0 that compiles the bounded scheme out
 * of a kernel. The first quantity is outside the loop, so that its loads are issued with the carrier's. */
OPERATOR void advect_open_cell(const AdvectionArguments *a, const Star *star, const AdvectingFlow *advecting,
                               unsigned bounded) {
  real entering[FACES], j[D];
  FOR_EACH_FACE(face) entering[face] = pull_carrier(&a->view, star, face);
  const Carrier carrier = stream_carrier(advected_at(&a->view, CARRIER, 0, star->cell), entering);
  FOR_EACH_AXIS(axis) j[axis] = to_real(0);
  if (!(bounded & 1)) advect_quantity(a, star, 0, advecting, &carrier, j);
  for (int quantity = !(bounded & 1); quantity < a->view.count; quantity++) {
    if (bounded >> quantity & 1)
      advect_bounded(a, star, quantity, advecting, &carrier, j);
    else
      advect_quantity(a, star, quantity, advecting, &carrier, j);
  }
  if (bounded) share_eddies(&a->view, a->next, star->cell, advecting);
}
