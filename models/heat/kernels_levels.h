/* Couples the advection-diffusion lattices of two levels. Ghost cells are interpolated. The flux across the interface
 * is summed on the fine side, and replaces the coarse leaves' own flux (the refluxing of Berger and Colella 1989). */
#pragma once
#include "models/heat/kernels_cells.h"

OPERATOR scalar *advected_in_row(const GhostArguments *a, int lattice, uint32_t row) {
  return (scalar *)a->packed.column[lattice] + row;
}

OPERATOR void pack_advected_cell(const GhostArguments *a, size_t item) {
  for (int lattice = 0; lattice <= a->view.count; lattice++)
    *advected_in_row(a, lattice, (uint32_t)item) = advected_at(&a->view, lattice, 0, a->send_list[item]);
}
PARALLEL_FOR(pack_advected, GhostArguments, pack_advected_cell)

/* On entry the gradient is per cell of the level that was packed. */
OPERATOR void fill_advected_ghost(const GhostArguments *a, uint32_t cell, int lattice, const AdvectingFlow *advecting,
                                  scalar value, scalar gradient[D]) {
  store_advected(&a->view, a->view.state, lattice, 0, cell, value);
  FOR_EACH_AXIS(axis) gradient[axis] *= NUMBER(a->cell_ratio);
  if (lattice != CARRIER) settle_quantity(&a->view, cell, lattice - 1, advecting, gradient);
}

OPERATOR void advect_from_donor(const GhostArguments *a, size_t item) {
  const Donor donor = a->donors[item];
  for (uint32_t t = donor.first_target; t < a->donors[item + 1].first_target; t++) {
    const Target target = a->targets[t];
    const AdvectingFlow advecting = advecting_flow_at(&a->view, target.cell, a->view.flow.features);
    for (int lattice = 0; lattice <= a->view.count; lattice++) {
      const scalar centre = *advected_in_row(a, lattice, donor.row);
      scalar value = centre, gradient[D];
      FOR_EACH_AXIS(axis) {
        const uint32_t below = donor.beside[axis][0], above = donor.beside[axis][1];
        const scalar rise = above == NO_ROW ? 0 : *advected_in_row(a, lattice, above) - centre;
        const scalar fall = below == NO_ROW ? 0 : centre - *advected_in_row(a, lattice, below);
        const bool both = below != NO_ROW && above != NO_ROW;
        const bool bounded = lattice != CARRIER && is_bounded(&a->view, lattice - 1);
        const scalar slope = bounded ? minmod(rise, fall) : (both ? R(0.5) : R(1)) * (rise + fall);
        const scalar offset = R(0.25) * R(target.offset[axis]);
        value += offset * slope; /* linear, so that the children's mean equals their parent */
        gradient[axis] = slope + (both && !bounded ? offset * (rise - fall) : 0);
      }
      fill_advected_ghost(a, target.cell, lattice, &advecting, value, gradient);
    }
    settle_carrier(&a->view, target.cell, &advecting);
  }
}
PARALLEL_FOR_WIDE(advect_from_donors, GhostArguments, advect_from_donor)

OPERATOR void restrict_advected(const GhostArguments *a, size_t item) {
  const Restriction restriction = a->restrictions[item];
  const AdvectingFlow advecting = advecting_flow_at(&a->view, restriction.cell, a->view.flow.features);
  for (int lattice = 0; lattice <= a->view.count; lattice++) {
    const scalar first = *advected_in_row(a, lattice, restriction.row[0]);
    scalar rise = 0, gradient[D] = {0};
    UNROLLED(child, 1 << D) {
      const scalar share = R(1.0 / (1 << D)) * (*advected_in_row(a, lattice, restriction.row[child]) - first);
      rise += share;
      FOR_EACH_AXIS(axis) gradient[axis] += (child >> axis & 1 ? R(2) : R(-2)) * share;
    }
    fill_advected_ghost(a, restriction.cell, lattice, &advecting, first + rise, gradient);
  }
  settle_carrier(&a->view, restriction.cell, &advecting);
}
PARALLEL_FOR_WIDE(advect_from_children, GhostArguments, restrict_advected)

/* Returns the amount that a step from `state` brings into a cell through the faces whose bits are set. */
OPERATOR scalar face_flux(const AdvectionView *view, const void *state, const Star *star, unsigned faces, int lattice) {
  const scalar *excess = advected_column(view, state, CARRIER, 0), *value = advected_column(view, state, lattice, 0);
  const uint32_t cell = star->cell;
  scalar sum = 0;
  if (lattice != CARRIER && is_bounded(view, lattice - 1)) {
    const LinearProfile own = profile_at(view, state, lattice - 1, cell);
    FOR_EACH_FACE(face) sum += faces >> face & 1 ? face_flow(view, state, star, face) : 0;
    return sum * own.mean + balance_faces(view, state, star, faces, lattice - 1, &own).net_flux;
  }
  FOR_EACH_FACE(face) {
    if (!(faces >> face & 1)) continue;
    const uint32_t other = star->beyond[face];
    const scalar *j = advected_column(view, state, CARRIER, 1 + face / 2);
    const scalar *q = advected_column(view, state, lattice, 1 + face / 2);
    const scalar in = carrier_entering(face, excess[other], j[other]),
                 net = in - carrier_leaving(face, excess[cell], j[cell]);
    sum += lattice == CARRIER ? net
                              : net * value[cell] + net_flux_entering(face, FACE_WEIGHT + in,
                                                                      value[other] - value[cell], q[other] + q[cell]);
  }
  return sum;
}

OPERATOR void register_cell_fluxes(const RefluxArguments *a, size_t item) {
  const AdvectionView *view = &a->levels.view;
  const Star star = star_at(&view->flow.block, a->levels.send_list[item]);
  for (int lattice = 0; lattice <= view->count; lattice++)
    *advected_in_row(&a->levels, lattice, (uint32_t)item) +=
        face_flux(view, view->state, &star, a->faces[item], lattice);
}
PARALLEL_FOR(register_fluxes, RefluxArguments, register_cell_fluxes)

/* Replaces the flux that a coarse leaf took across the interface by the flux that the fine grid registered. */
OPERATOR void reflux_cell(const RefluxArguments *a, size_t item) {
  const AdvectionView *view = &a->levels.view;
  const RefluxCell refluxed = a->reflux_cells[item];
  const Star star = star_at(&view->flow.block, refluxed.restriction.cell);
  scalar more_carrier = 0;
  for (int lattice = 0; lattice <= view->count; lattice++) {
    scalar more = -face_flux(view, a->before, &star, refluxed.faces, lattice);
    UNROLLED(child, 1 << D)
      more += R(1.0 / (1 << D)) * *advected_in_row(&a->levels, lattice, refluxed.restriction.row[child]);
    scalar *value = advected_column(view, view->state, lattice, 0) + star.cell;
    if (lattice == CARRIER)
      *value += more_carrier = more;
    else
      *value += (more - more_carrier * *value) * reciprocal(R(1) + advected_at(view, CARRIER, 0, star.cell));
  }
}
PARALLEL_FOR(reflux, RefluxArguments, reflux_cell)
