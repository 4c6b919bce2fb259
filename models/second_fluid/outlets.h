/* Pressure boundaries in two fluids.
 *
 * The rule of operators/outlet.h has a pressure error of rho c times the change of u over a cell. Two fluids run at so
 * low a Mach number that this can exceed the head. So a face uses anti-bounce-back (Ginzburg, Verhaeghe and d'Humieres
 * 2008), which holds the normal stress on every link. */
#pragma once
#include "kernels/link_rules.h"
#include "models/second_fluid/kernels_cells.h"

/* An opening's rule compares the populations' sum with 3 p, where here it is 3 p / rho. So it is shown populations that
 * are shifted by the difference between the two. */
OPERATOR scalar mixture_opening(const LatticeView *view, Link link, scalar density, const scalar sent[Q],
                                const scalar arrived[Q]) {
  const scalar target = imposed_value(view, &view->links.values[link.value], 0) + NUMBER(view->now->outlet_excess);
  const scalar shift = target - target * reciprocal(density);
  scalar shown_sent[Q], shown_arrived[Q];
  FOR_EACH_DIRECTION(i) {
    shown_sent[i] = sent[i] + weight(i) * shift;
    shown_arrived[i] = arrived[i] + weight(i) * shift;
  }
  const int out = link.direction;
  return pressure_link(view, link, shown_arrived[opposite(out)], shown_sent[out], shown_arrived[out], shown_sent,
                       shown_arrived) -
         weight(out) * shift;
}

/* A boundary's formula has the head of a sharp interface. Returns 3 p by which that of the diffuse one is greater. The
 * polynomial fits the sum of the portions beyond the cell. The last term is what the diagonal links have already. */
OPERATOR scalar diffuse_head(const FluidArguments *a, uint32_t cell, const Sender *own, int face_axis) {
  const Interface interface = load_interface(a, cell);
  scalar gravity = 0;
  FOR_EACH_AXIS(axis)
    if (axis != face_axis) gravity += NUMBER(a->view.now->acceleration[axis]) * interface.normal[axis];
  const scalar minor = lesser(own->portion, R(1) - own->portion);
  return R(3) * a->fluids.density_step * gravity *
         (minor * (R(0.5) + R(1.0 / 3) * minor) - R(1.0 / 3) * positive_part(minor - R(0.25)));
}

/* Returns 3 p / rho on a face, and advances the drift of an absorbing one. */
OPERATOR scalar face_pressure(const FluidArguments *a, Link link, const Sender *own, const OutletCell *cell) {
  const LatticeView *view = &a->view;
  LinkValue *outlet = &view->links.values[link.value];
  outlet->drift += (double)view->now->outflow_gain;
  const scalar sound =
      a->is_settling ? 0 : lesser(own->density, a->fluids.absorbing_density) * outlet_density(cell, outlet, 0);
  outlet->pressure_error = R(2) * weight(link.direction) * sound;
  const scalar pressure = imposed_value(view, outlet, 0) + NUMBER(view->now->outlet_excess) + sound +
                          diffuse_head(a, link.cell, own, outlet->axis);
  const scalar inflow = positive_part(-cell->outflow);
  return pressure * reciprocal(own->density) - R(3) * R(outlet->loss) * inflow * inflow;
}

/* Returns what the cell's shear stress adds to the pair of populations on a link. Without it a face would have no
 * shear, and would bend a channel's profile. */
OPERATOR scalar shear_pair(const FluidArguments *a, Link link, const Sender *own) {
  const MixedCell cell = load_mixture(a, link.cell);
  const Flow flow = flow_of(cell.moments);
  const scalar rate = mixture_rate(a, &flow, own->portion, own->density,
                                   FMA(R(3), front_viscosity(&a->fluids, &cell, &flow), cell.sponge));
  scalar shear = 0;
  FOR_EACH_SHEAR(s)
    shear += R(velocity(link.direction, shear_row(s)) * velocity(link.direction, shear_column(s))) * flow.shear[s];
  return R(9) * weight(link.direction) * (R(2) - rate) * shear;
}

/* Returns the population that comes back along a pressure link. */
OPERATOR scalar mixture_outlet(const FluidArguments *a, Link link, const Sender *own, const scalar sent[Q],
                               const scalar arrived[Q]) {
  const LinkValue *outlet = &a->view.links.values[link.value];
  if (!outlet->side) return mixture_opening(&a->view, link, own->density, sent, arrived);
  const int out = link.direction;
  const OutletCell cell = outlet_cell(sent, arrived, outlet);
  const scalar even = weight(out) * face_pressure(a, link, own, &cell) + convective_part(own->series.velocity, out);
  return R(2) * even + shear_pair(a, link, own) - sent[out];
}
