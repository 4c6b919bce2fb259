/* The boundary conditions of the advection-diffusion lattices. A side returns what left through it, and adds a flux.
 * For a fixed value, that flux uses the gradient to the true surface, which is second order (Gibou and others 2002). It
 * also uses the cell's new value, which keeps it stable however near the surface is. */
#pragma once
#include "kernels/link_rules.h"
#include "models/heat/kernels_step.h"

#define LEAST_WALL_DISTANCE R(0.01)

OPERATOR AdvectingFlow advecting_flow_at(const AdvectionView *view, uint32_t cell, int features) {
  Relaxation r = relaxation_of(&view->flow, &view->flow.bulk, features);
  r.eddy_viscosity = fields_at(&view->flow, cell, features & FEATURE_EDDY_FIELD).eddy_viscosity;
  return advecting_flow_of(load_moments(&view->flow, cell), &r);
}

/* Returns the area of the true surface that a side stands for, as a fraction of a cell's face. */
OPERATOR scalar side_area(const Side *side) { return R(fabsf(side->normal[side->face / 2])); }

/* Returns the carrier that comes in by a side. Beyond an opening, m is 1 and the flux is the cell's own. */
OPERATOR scalar side_inflow(const AdvectionView *view, const Side *side) {
  const Link link = view->flow.links.links[side->link];
  if (side->kind != SIDE_PRESSURE && (side->kind != SIDE_IMPOSED || wall_speed(&view->flow, link) == 0)) return 0;
  return inward(side->face) * advected_at(view, CARRIER, 1 + side->face / 2, link.cell) -
         FACE_WEIGHT * advected_at(view, CARRIER, 0, link.cell);
}

/* Besides what the carrier brings at the cell's own value T, a side lets in   given + conductance (target - T). */
typedef struct {
  scalar given, conductance, target;
  scalar resistance; /* between the cell and the surface */
  scalar entering;   /* the carrier that brings the target */
  int face;
} SideFlux;

/* Returns the temperature T+ at a height y+, from the conductive sublayer into the logarithmic one (Kader 1981). */
OPERATOR scalar kader_temperature(scalar y_plus, scalar prandtl) {
  const scalar peclet = prandtl * y_plus, root = R(3.85) * SCALAR_FUNCTION(cbrt)(prandtl) - R(1.3);
  const scalar blend =
      R(0.01) * peclet * peclet * peclet * peclet * reciprocal(R(1) + R(5) * prandtl * prandtl * peclet);
  const scalar logarithmic = R(2.12) * SCALAR_FUNCTION(log)((R(1) + y_plus) * prandtl) + root * root;
  return peclet * SCALAR_FUNCTION(exp)(-blend) + logarithmic * SCALAR_FUNCTION(exp)(-reciprocal(blend));
}

/* At a modelled wall the temperature follows Kader's law down to WALL_LAYER_HEIGHT. Below that the lattice has one
 * diffusivity, so the resistance from there to the cell is taken off. A layer that is thinner than a
 * cell has no eddy diffusivity yet, and then the law gives that resistance too. */
OPERATOR scalar wall_resistance(const AdvectionView *view, int quantity, const AdvectingFlow *advecting,
                                scalar distance, scalar area, scalar friction) {
  distance = greater(distance, LEAST_WALL_DISTANCE);
  const scalar resistivity = reciprocal(diffusivity_of(view, quantity, advecting));
  if (friction == 0) return distance * resistivity;
  const scalar viscosity = molecular_viscosity(&view->flow),
               prandtl = viscosity * reciprocal(NUMBER(view->diffusivity[quantity]));
  const scalar y_plus = R(WALL_LAYER_HEIGHT) * friction * reciprocal(viscosity);
  if (!(y_plus * prandtl > R(0.01) && area > R(1e-6))) return distance * resistivity;
  const scalar whole = kader_temperature(y_plus, prandtl) * reciprocal(friction),
               lower_half = kader_temperature(R(0.5) * y_plus, prandtl) * reciprocal(friction);
  const scalar slope = lesser(resistivity, positive_part(whole - lower_half) * R(2 / WALL_LAYER_HEIGHT));
  return distance * slope + positive_part(whole - R(WALL_LAYER_HEIGHT) * slope) * reciprocal(area);
}

OPERATOR Condition condition_of(const AdvectionArguments *a, uint32_t side, int quantity) {
  return a->conditions[(size_t)side * (size_t)a->view.count + (size_t)quantity];
}

OPERATOR scalar side_distance(Link link, Condition condition) {
  if (condition.distance) link.distance = condition.distance;
  return link_distance(link);
}

OPERATOR scalar side_resistance(const AdvectionView *view, const Side *side, Condition condition, int quantity,
                                const AdvectingFlow *advecting) {
  const Link link = view->flow.links.links[side->link];
  return wall_resistance(view, quantity, advecting, side_distance(link, condition), side_area(side),
                         link.modelled ? wall_at(&view->flow, link).friction : 0);
}

/* A warm wall in still fluid has a rising layer that the cells may miss. So it passes at least the heat of Churchill
 * and Chu's (1975) law. Its own cell lies in that layer, so the law takes the difference from the next one, up to twice
 * that from its own. A wall that holds its warm fluid under it has no such layer. `value` is the wall's temperature; or
 * the flux that it would give at the cell's temperature, which falls by `outer` for each kelvin above that. */
OPERATOR scalar with_natural_convection(const AdvectionArguments *a, uint32_t index, scalar resistance, bool is_flux,
                                        scalar value, scalar outer) {
  const AdvectionView *view = &a->view;
  const Side *side = &view->flow.links.sides[index];
  const scalar own = advected_at(view, TEMPERATURE, 0, view->flow.links.links[side->link].cell),
               drive = is_flux ? value : value - own, diffusivity = NUMBER(view->diffusivity[0]),
               viscosity = molecular_viscosity(&view->flow), length = NUMBER(view->plume_length);
  scalar lift[D], facing = 0;
  FOR_EACH_AXIS(axis) lift[axis] = NUMBER(view->flow.buoyancy.acceleration[axis]);
  FOR_EACH_AXIS(axis) facing += lift[axis] * drive * R(side->normal[axis]);
  const scalar strength = square_root(dot(lift, lift));
  if (facing <= R(-0.7) * strength * absolute(drive)) return resistance;
  const scalar scale = NUMBER(view->plume_factor) * length * reciprocal(SCALAR_FUNCTION(cbrt)(viscosity * diffusivity)),
               step = own - advected_at(view, TEMPERATURE, 0, a->outer_cells[index]),
               beyond = positive_part(drive > 0 ? step : -step);
  scalar transfer = reciprocal(resistance), difference = absolute(drive) + lesser(beyond, absolute(drive));
  for (int round = 0; round < (is_flux ? 5 : 1); round++) {
    if (is_flux) difference = (absolute(drive) + outer * beyond) * reciprocal(transfer + outer);
    const scalar root = R(0.825) + square_root(scale * SCALAR_FUNCTION(cbrt)(strength * difference));
    transfer = root * root * diffusivity * reciprocal(length);
  }
  const scalar to_own_cell = greater(R(1) - beyond * reciprocal(difference + R(1e-20)), R(0.5));
  return lesser(resistance, to_own_cell * reciprocal(transfer * side_area(side) + R(1e-20)));
}

OPERATOR RadiationLaw radiation_at(const AdvectionArguments *a, uint32_t side) {
  const RadiationLaw none = {0, 0};
  return a->facets ? a->laws[a->facets[side]] : none;
}

/* At an opening, conduction and inflow combine as in the hybrid scheme of Spalding (1972). A wall of given flux takes
 * the temperature at which the fluid, the radiation and its surroundings together carry that off. */
OPERATOR SideFlux side_flux(const AdvectionArguments *a, uint32_t index, int quantity, const AdvectingFlow *advecting) {
  const AdvectionView *view = &a->view;
  const Side *side = &view->flow.links.sides[index];
  const Condition condition = condition_of(a, index, quantity);
  const scalar value = condition.kind == CONDITION_SOLID
                           ? R(a->surface[condition.value])
                           : imposed_value(&view->flow, &view->flow.links.values[condition.value], 0),
               inflow = side_inflow(view, side);
  SideFlux flux = {
      0, 0, value, side_resistance(view, side, condition, quantity, advecting), positive_part(inflow), side->face};
  const scalar given = condition.transfer > 0 ? 0 : value;
  scalar outer = R(condition.transfer) * NUMBER(view->stride), drive = given;
  if (quantity == 0 && a->facets && condition.kind == CONDITION_FLUX) {
    const RadiationLaw law = radiation_at(a, index);
    flux.target = R(law.target);
    if (outer > 0) flux.target += (value - flux.target) * outer * reciprocal(outer + R(law.transfer));
    outer += R(law.transfer);
  }
  if (outer > 0)
    drive += outer * (flux.target - advected_at(view, TEMPERATURE, 0, view->flow.links.links[side->link].cell));
  if (quantity == 0 && side->kind == SIDE_WALL && NUMBER(view->plume_length) > 0)
    flux.resistance =
        with_natural_convection(a, index, flux.resistance, condition.kind == CONDITION_FLUX, drive, outer);
  if (condition.kind == CONDITION_FLUX) flux.given = given * side_area(side) * NUMBER(view->stride);
  if (outer > 0) {
    const scalar share = reciprocal(R(1) + outer * side_area(side) * flux.resistance);
    flux.given *= share;
    flux.conductance = outer * side_area(side) * share;
  }
  if (condition.kind != CONDITION_FLUX) flux.conductance = positive_part(inflow);
  if (condition.kind == CONDITION_FIXED || condition.kind == CONDITION_SOLID)
    flux.conductance += positive_part(reciprocal(flux.resistance) - R(0.5) * absolute(inflow));
  return flux;
}

OPERATOR scalar moving_value(const MovingArguments *a, int quantity) {
  const LatticeView *flow = &a->advection.view.flow;
  return imposed_value(flow, &flow->links.values[a->conditions[quantity].value], 0);
}

OPERATOR scalar moving_inflow(const MovingArguments *a, const MovingCell *cell, int face) {
  return R(cell->sides[face].inflow) * (R(1) + advected_at(&a->advection.view, CARRIER, 0, cell->cell)) +
         NUMBER(a->transpiration) * R(cell->sides[face].area);
}

/* A moving wall pushes fluid through the face. That has the value of the straight profile there, as far as the cells
 * resolve one. */
OPERATOR SideFlux moving_side_flux(const MovingArguments *a, const MovingCell *cell, int face, int quantity,
                                   const AdvectingFlow *advecting) {
  const MovingSide side = cell->sides[face];
  const scalar value = moving_value(a, quantity),
               resistance = wall_resistance(&a->advection.view, quantity, advecting, R(side.distance), R(side.area),
                                            R(cell->friction)),
               conductance = reciprocal(resistance),
               pushed = cell->friction > 0
                            ? 0
                            : R(0.5) * R(side.inflow) * reciprocal(greater(R(side.distance), LEAST_WALL_DISTANCE));
  SideFlux flux = {0, 0, value, resistance, 0, face};
  const scalar outer = R(a->conditions[quantity].transfer) * R(side.area);
  if (a->conditions[quantity].transfer > 0)
    flux.conductance = outer * reciprocal(R(1) + outer * resistance);
  else if (a->conditions[quantity].kind == CONDITION_FLUX)
    flux.given = value * R(side.area);
  else if (side.area > 0)
    flux.conductance = conductance + greater(-conductance, lesser(conductance, pushed));
  return flux;
}

/* A cell's sides: the fixed ones from `first` up to `end`, and those of a moving wall if it has one. */
typedef struct {
  uint32_t first, end;
  const MovingArguments *wall;
  const MovingCell *moving;
} CellSides;

OPERATOR uint32_t side_count(const CellSides *sides) {
  return sides->end - sides->first + (sides->moving ? (uint32_t)count_bits(sides->moving->closed) : 0);
}

OPERATOR SideFlux flux_of_side(const AdvectionArguments *a, const CellSides *sides, uint32_t k, int quantity,
                               const AdvectingFlow *advecting) {
  if (!sides->moving || sides->first + k < sides->end) return side_flux(a, sides->first + k, quantity, advecting);
  uint32_t faces = sides->moving->closed;
  for (uint32_t skipped = sides->end; skipped < sides->first + k; skipped++) faces &= faces - 1;
  return moving_side_flux(sides->wall, sides->moving, lowest_bit(faces), quantity, advecting);
}

/* Completes the arrivals through the sides, and sets in->change. */
OPERATOR void close_sides(const AdvectionArguments *a, const CellSides *sides, int quantity,
                          const AdvectingFlow *advecting, scalar mass, scalar value, Arrivals *in) {
  scalar conductance[FACES];
  FOR_EACH_FACE(face) conductance[face] = 0;
  for (uint32_t k = 0; k < side_count(sides); k++) {
    const SideFlux flux = flux_of_side(a, sides, k, quantity, advecting);
    FOR_EACH_FACE(face) {
      if (face != flux.face) continue;
      in->net_flux[face] = flux.given + flux.conductance * (flux.target - value) - in->net_flux[face];
      conductance[face] = flux.conductance;
    }
    mass += flux.conductance;
  }
  in->change = total_net_flux(in) * reciprocal(mass);
  FOR_EACH_FACE(face) in->net_flux[face] -= conductance[face] * in->change;
}

/* Adds the fluxes through the sides to a bounded quantity's balance. Returns the change of its
 * mean. */
OPERATOR scalar balance_sides(const AdvectionArguments *a, const CellSides *sides, int quantity,
                              const AdvectingFlow *advecting, scalar mass, const LinearProfile *own, Balance *balance) {
  const AdvectionView *view = &a->view;
  const scalar diffusivity = face_diffusivity(view, quantity, own, own);
  for (uint32_t k = 0; k < side_count(sides); k++) {
    const SideFlux flux = flux_of_side(a, sides, k, quantity, advecting);
    const scalar difference = flux.conductance > 0 ? flux.target - own->mean : 0;
    const scalar inflow = lesser(flux.conductance, flux.entering);
    const scalar conducted = flux.given + lesser(flux.conductance - inflow, R(4) * diffusivity) * difference;
    balance->net_flux += flux.given + flux.conductance * difference;
    mass += flux.conductance;
    widen_bounds(balance, difference);
    FOR_EACH_FACE(face) {
      if (face != flux.face) continue;
      balance->slope_change[face / 2] += tilt_by_face(face, inflow * (difference - face_excess(own, face)), conducted,
                                                      diffusivity, own->slope[face / 2]);
    }
  }
  return balance->net_flux * reciprocal(mass);
}

OPERATOR void advect_between_sides(const AdvectionArguments *a, uint32_t cell, const CellSides *sides) {
  const AdvectionView *view = &a->view;
  Star star = star_at(&view->flow.block, cell);
  const scalar excess = advected_at(view, CARRIER, 0, cell);
  scalar entering[FACES], j[D];
  unsigned closed = 0;
  FOR_EACH_FACE(face) entering[face] = pull_carrier(view, &star, face);
  for (const Side *side = view->flow.links.sides + sides->first; side < view->flow.links.sides + sides->end; side++) {
    const scalar returned = carrier_leaving(side->face, excess, advected_at(view, CARRIER, 1 + side->face / 2, cell)) +
                            side_inflow(view, side);
    closed |= 1U << side->face;
    FOR_EACH_FACE(face) {
      if (face != side->face) continue;
      entering[face] = returned;
      star.beyond[face] = cell;
    }
  }
  FOR_EACH_FACE(face) {
    if (!sides->moving || !(sides->moving->closed >> face & 1)) continue;
    entering[face] = carrier_leaving(face, excess, advected_at(view, CARRIER, 1 + face / 2, cell)) +
                     moving_inflow(sides->wall, sides->moving, face);
    star.beyond[face] = cell;
    closed |= 1U << face;
  }
  const Carrier carrier = stream_carrier(excess, entering);
  const AdvectingFlow advecting = advecting_flow_at(view, cell, view->flow.features);
  FOR_EACH_AXIS(axis) j[axis] = 0;
  share_eddies(view, a->next, cell, &advecting);
  for (int quantity = 0; quantity < view->count; quantity++) {
    if (is_bounded(view, quantity)) {
      const LinearProfile own = profile_at(view, view->state, quantity, cell);
      Balance balance = balance_faces(view, view->state, &star, ~closed, quantity, &own);
      const scalar change = balance_sides(a, sides, quantity, &advecting, R(1) + carrier.excess, &own, &balance);
      finish_bounded(a, cell, quantity, &advecting, &carrier, &own, &balance, change, j);
      continue;
    }
    const scalar value = advected_at(view, 1 + quantity, 0, cell);
    Arrivals in = pull_advected(view, &star, &carrier, 1 + quantity, value);
    close_sides(a, sides, quantity, &advecting, R(1) + carrier.excess, value, &in);
    finish_advected(a, cell, quantity, &advecting, &carrier, &in, value, j);
  }
}

OPERATOR void advect_linked_cell(const AdvectionArguments *a, size_t item) {
  const Links *links = &a->view.flow.links;
  const CellSides sides = {links->first_side[item], links->first_side[item + 1], NULL, NULL};
  if (sides.first != sides.end) advect_between_sides(a, links->cells[item].cell, &sides);
}
PARALLEL_FOR_WIDE(advect_linked, AdvectionArguments, advect_linked_cell)
