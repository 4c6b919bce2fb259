/* The collision of a cell that holds two fluids, and what crosses each of its links.
 *
 * The populations are those of the velocity-based scheme (Fakhari and others 2017): their sum is 3 p / rho, and their
 * first moment the velocity. That scheme adds forces for the gradient of the density. Here each link is instead a
 * junction of two fluids, at which the flux of volume is continuous and the stress jumps by Laplace's pressure
 * (Ginzburg 2007). So a part of each population is reflected, as sound is at a change of impedance. No flow then
 * depends on the level of the pressure, and the surface tension is balanced by the pressure on the same links.
 *
 * The share c obeys the conservative Allen-Cahn equation (Chiu and Lin 2011), by finite volumes over those links:
 *   dc/dt + div(c u) = div(mobility (INTERFACE_SCALE grad c - c (1 - c) n)). */
#pragma once
#include "kernels/cell_parameters.h"
#include "models/second_fluid/interface.h"
#include "operators/hermite.h"

#define MOST_MOBILITY 0.25 /* the explicit diffusion is stable up to this */
/* Makes up for the error of the differences, so that the profile has its nominal width. */
#define SHARPENING (1 + 1 / (24 * INTERFACE_SCALE * INTERFACE_SCALE))

/* What a step reads of a cell. The density of its moments is 3 p. */
typedef struct {
  Moments moments;
  real share;
  Interface interface;
  real sponge; /* what a sponge adds to tau */
} MixedCell;

/* A cell after its collision. */
typedef struct {
  Hermite series;
  real share, portion, density;
  real laplace;       /* 3 sigma kappa */
  real diffusion;     /* 3 mobility INTERFACE_SCALE */
  real sharpening[D]; /* 3 mobility sqrt(c (1 - c)) n */
} Sender;

/* What a cell puts on one link. */
typedef struct {
  real passed, reflected; /* the parts of its population */
  real share;             /* the share that it hands to the neighbour */
} Crossing;

/* Returns the second fluid's portion in the properties: a smooth step from one pure fluid to the other. */
OPERATOR real portion_of(real share) {
  const real x = clamp_to_unit(FMA(share, R(1 / (1 - 2 * PURE_MARGIN)), R(-PURE_MARGIN / (1 - 2 * PURE_MARGIN))));
  return x * x * FMA(R(-2), x, R(3));
}

/* The two terms are positive, so a light fluid's density keeps its precision. */
OPERATOR real density_of(const Fluids *fluids, real portion) {
  return FMA(portion, fluids->density + fluids->density_step, (R(1) - portion) * fluids->density);
}

OPERATOR real root_of_mixing(real share) { return square_root(positive_part(FMA(-share, share, share))); }

OPERATOR real to_share_steps(real flux) { return (flux + R(0x1.8p23 * SHARE_STEP)) - R(0x1.8p23 * SHARE_STEP); }

/* A light cell that fills with the heavy fluid keeps its velocity, and so a disturbance gains energy. This viscosity,
 * like that of an upwind scheme, hands it the heavy fluid's velocity in time. It spares a flow along the interface. */
OPERATOR real front_viscosity(const Fluids *fluids, const MixedCell *cell, const Flow *flow) {
  return fluids->upwinding * root_of_mixing(cell->share) * absolute(dot(flow->velocity, cell->interface.normal));
}

/* The harmonic mean of the viscosities passes a shear stress as a sharp interface does. */
OPERATOR real mixture_rate(const FluidArguments *a, const Flow *flow, real portion, real density, real added) {
  const real fluidity = FMA(portion, a->fluids.fluidity_step, a->fluids.fluidity);
  const real tau = R(0.5) + reciprocal(fluidity * density) + added;
  if (!(a->view.features & FEATURE_EDDIES)) return reciprocal(tau);
  const Relaxation r = relaxation_of(&a->view, &a->view.bulk, FEATURE_EDDIES);
  return R(2) * reciprocal(tau + square_root(FMA(tau, tau, eddy_term(flow, &r))));
}

/* A slow flow would stop gaining speed once a step added less than half a unit of fp32's last place. So each step
 * changes the velocity by a random share of a few such units, with a mean of zero. */
OPERATOR scalar dither_of(const StepValues *now) { return R((int32_t)now->dither_seed) * R(0x1p-52); }

OPERATOR Sender collide_mixture(const FluidArguments *a, const MixedCell *cell) {
  Sender s;
  s.share = cell->share;
  s.portion = portion_of(s.share);
  s.density = density_of(&a->fluids, s.portion);
  Flow flow = flow_of(cell->moments);
  const real keep = R(1) - mixture_rate(a, &flow, s.portion, s.density,
                                        FMA(R(3), front_viscosity(&a->fluids, cell, &flow), cell->sponge));
  flow.excess *= reciprocal(s.density);
  FOR_EACH_AXIS(axis)
    flow.velocity[axis] += FMA(flow.velocity[axis], dither_of(a->view.now), NUMBER(a->view.now->acceleration[axis]));
  s.series = hermite_of(&flow, keep);
  /* The profile holds if the mobility exceeds the speed (Mirjalili, Ivey and Mani 2020). */
  const real mobility =
      lesser(a->fluids.mobility + square_root(dot(flow.velocity, flow.velocity)), to_real(R(MOST_MOBILITY)));
  const real sharpening = R(3 * SHARPENING) * mobility * root_of_mixing(s.share);
  FOR_EACH_AXIS(axis) s.sharpening[axis] = sharpening * cell->interface.normal[axis];
  s.diffusion = R(3 * INTERFACE_SCALE) * mobility;
  s.laplace = R(3) * a->fluids.tension * cell->interface.curvature;
  return s;
}

/* Returns the u u part of a population as hermite_expand makes it. It convects, and is no stress. */
OPERATOR real convective_part(const real u[D], int i) {
  const real along = project(i, u), square = dot(u, u);
  if (Q != 19) return FMA(R(4.5) * weight(i) * along, along, R(-1.5) * weight(i) * square);
  real in_plane = EMPTY_SUM;
  FOR_EACH_AXIS(a)
    if (velocity(i, a)) in_plane += u[a] * u[a];
  const int axes = stencil_axes(Q, i);
  if (axes & (axes - 1)) return FMA(R(1.0 / 8) * along, along, R(-1.0 / 24) * in_plane);
  return FMA(R(1.0 / 3), in_plane, R(-1.0 / 6) * square);
}

/* Returns the share that is carried and that diffuses. The neighbour hands back its own half of each flux. */
OPERATOR real carried_share(const Fluids *fluids, const Sender *s, int i, real passed, real share_beyond) {
  return FMA(passed, FMA(R(0.5), s->share + share_beyond, -fluids->filling_share),
             weight(i) * s->diffusion * (s->share - share_beyond));
}

/* `population` leaves in direction i, for a cell that holds `share_beyond`. */
OPERATOR Crossing cross_link(const Fluids *fluids, const Sender *s, int i, real population, real share_beyond) {
  const real portion = portion_of(share_beyond);
  const real mismatch =
      FMA(fluids->density_step, population - convective_part(s->series.velocity, i), -weight(i) * s->laplace);
  Crossing crossing;
  crossing.reflected = (portion - s->portion) * mismatch * reciprocal(s->density + density_of(fluids, portion));
  crossing.passed = population - crossing.reflected;
  crossing.share = to_share_steps(FMA(weight(i) * root_of_mixing(share_beyond), project(i, s->sharpening),
                                      carried_share(fluids, s, i, crossing.passed, share_beyond)));
  return crossing;
}

/* Returns whether cross_pure_link gives the same bits as cross_link. */
OPERATOR bool is_pure(const Interface *interface) {
  return is_zero(dot(interface->normal, interface->normal) + absolute(interface->curvature));
}

OPERATOR Crossing cross_pure_link(const Fluids *fluids, const Sender *s, int i, real population, real share_beyond) {
  const Crossing crossing = {population, to_real(0),
                             to_share_steps(carried_share(fluids, s, i, population, share_beyond))};
  return crossing;
}

/* Returns the moments to store, from those of a cell's new populations and its density in this step. */
OPERATOR Moments with_pressure(Moments m, real density) {
  m.of[DENSITY] *= density;
  return m;
}

/* Adds the populations that arrive to the moments of those that the cell's own links reflect. Every kernel adds them in
 * this order, so a cell's bits do not depend on which one updates it. */
OPERATOR Moments add_arrivals(Moments m, const real f[Q]) {
  if (D == 3) m = add_layer(m, layer_sums(f, 1), 1);
  m = add_layer(m, layer_sums(f, 0), 0);
  if (D == 3) m = add_layer(m, layer_sums(f, -1), -1);
  return m;
}

/* Returns how far the neighbour in direction i lies in the columns. */
OPERATOR ptrdiff_t offset_of(const Block *block, int i) {
  return velocity(i, 0) + velocity(i, 1) * (ptrdiff_t)block->stride[1] + velocity(i, 2) * (ptrdiff_t)block->stride[2];
}

OPERATOR real column_at(const float *column, ptrdiff_t cell) { return *(const UnalignedReal *)(column + cell); }

OPERATOR Interface load_interface(const FluidArguments *a, uint32_t cell) {
  Interface interface;
  FOR_EACH_AXIS(axis) interface.normal[axis] = column_at(a->normal[axis], cell);
  interface.curvature = column_at(a->curvature, cell);
  return interface;
}

OPERATOR void store_interface(const FluidArguments *a, uint32_t cell, Interface interface) {
  FOR_EACH_AXIS(axis) *(UnalignedReal *)(a->normal[axis] + cell) = interface.normal[axis];
  *(UnalignedReal *)(a->curvature + cell) = interface.curvature;
}

OPERATOR void find_open_interface(const FluidArguments *a, uint32_t cell) {
  real distance[Q];
  FOR_EACH_DIRECTION(i) distance[i] = column_at(a->distance, cell + offset_of(&a->view.block, i));
  store_interface(a, cell, interface_of(distance));
}

OPERATOR scalar sponge_at(const LatticeView *view, uint32_t cell) {
  if (!(view->features & FEATURE_DISPATCH)) return 0;
  return NUMBER(dynamics_of(view, view->mask[cell])->tau) - NUMBER(view->bulk.tau);
}

/* Puts all of a cell's populations on their links. The cell at rest keeps its population and the rest of the share.
 * Returns the moments of what is reflected. */
OPERATOR Moments cross_links(const FluidArguments *a, const Sender *s, uint32_t cell, bool pure, real f[Q],
                             real shares[Q]) {
  real reflected[Q];
  hermite_expand(&s->series, f);
  reflected[REST] = to_real(0);
  shares[REST] = s->share;
  FOR_EACH_DIRECTION(i) {
    if (i == REST) continue;
    const real beyond = column_at(a->share, cell + offset_of(&a->view.block, i));
    const Crossing crossing =
        pure ? cross_pure_link(&a->fluids, s, i, f[i], beyond) : cross_link(&a->fluids, s, i, f[i], beyond);
    f[i] = crossing.passed;
    reflected[opposite(i)] = crossing.reflected;
    shares[i] = crossing.share;
    shares[REST] -= crossing.share;
  }
  return pure ? no_moments() : moments_of(reflected);
}
