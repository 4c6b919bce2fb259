/* The boundary rules of the links, given the populations that they need. Each storage supplies those in its own way. */
#pragma once
#include "kernels/cell_parameters.h"
#include "operators/opening.h"
#include "operators/outlet.h"
#include "operators/wall.h"

OPERATOR scalar target_value(const LatticeView *view, const LinkValue *value, int entry) {
  if (value->column < 0) return R(value->target[entry]);
  const double *row = view->links.table + view->now->row + value->column;
  return R(value->is_factor ? value->target[entry] * (row[0] + value->share * (row[1] - row[0])) : row[entry]);
}

OPERATOR scalar imposed_value(const LatticeView *view, const LinkValue *value, int entry) {
  if (value->skips_ramp) return target_value(view, value, entry) + NUMBER(view->now->ramp) * R(value->target[entry]);
  return R(value->start[entry]) + NUMBER(view->now->ramp) * (target_value(view, value, entry) - R(value->start[entry]));
}

/* Returns the index in Links.cells of a cell that has MASK_LINKED. */
OPERATOR uint32_t linked_index(const Links *links, uint32_t cell) {
  uint32_t low = 0, high = links->cell_count - 1;
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    if (links->cells[middle].cell < cell)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Returns a bit for each direction in which a boundary cuts a cell's link. */
OPERATOR uint32_t fixed_links(const LatticeView *view, uint32_t cell) {
  return view->mask[cell] & MASK_LINKED ? view->links.cells[linked_index(&view->links, cell)].cut : 0;
}

OPERATOR scalar link_distance(Link link) { return R(link.distance) * R(1.0 / WHOLE_LINK); }

/* A wall's velocity. The alignment lets one instruction load what the wall function has set. */
typedef struct __attribute__((aligned(16))) {
  scalar velocity[3];
  scalar friction; /* the friction velocity of a modelled wall; if it is laminar, that with the same heat transfer */
} Slip;

/* What the wall function finds for a patch, besides its Slip. */
typedef struct __attribute__((aligned(16))) {
  scalar momentum[3]; /* each link's share of the force on its cell's walls, without the pressure on the links */
  scalar mass;        /* each link's share of the mass that enters through the wall */
  scalar stress[3];   /* the shear stress on the wall */
  scalar excess;      /* the density of the wall's pressure, less that of the cell */
} WallLoad;

OPERATOR WallLoad *load_of(const LatticeView *view, Link link) { return (WallLoad *)view->links.loads + link.value; }

OPERATOR Slip wall_of_value(const LatticeView *view, uint32_t index) {
  Slip wall = {{0}};
  if (!index) return wall;
  const LinkValue *value = &view->links.values[index];
  FOR_EACH_AXIS(a) wall.velocity[a] = imposed_value(view, value, a) * (R(1) + R(value->area_correction));
  return wall;
}

OPERATOR Slip wall_at(const LatticeView *view, Link link) {
  if (link.modelled) return ((const Slip *)view->links.slips)[link.value];
  return wall_of_value(view, link.value);
}

/* Returns c.u, where c is the link's direction and u is the wall's velocity. It includes the transpiration. */
OPERATOR scalar wall_speed(const LatticeView *view, Link link) {
  scalar along = link.transpires ? NUMBER(view->now->transpiration) : 0;
  if (!link.value) return along;
  const Slip wall = wall_at(view, link);
  FOR_EACH_AXIS(a) along += R(velocity(link.direction, a)) * wall.velocity[a];
  return along;
}

/* A modelled wall bounces halfway, and its sources account for where it really lies. */
OPERATOR scalar wall_link(const LatticeView *view, Link link, scalar sent, scalar other) {
  return bounce_back(link.modelled ? R(0.5) : link_distance(link), sent, other, weight(link.direction),
                     wall_speed(view, link));
}

/* Returns the population that comes back along a pressure link. `beside` is the neighbour's (see Link.across).
 * `leaving` and `behind` are the entries of `sent` and `arrived` in the link's direction. */
OPERATOR scalar pressure_link(const LatticeView *view, Link link, scalar beside, scalar leaving, scalar behind,
                              const scalar sent[Q], const scalar arrived[Q]) {
  LinkValue *outlet = &view->links.values[link.value];
  scalar target = imposed_value(view, outlet, 0) + NUMBER(view->now->outlet_excess);
  const scalar correction =
      outlet->correction_column < 0 ? 0 : R(view->links.table[view->now->row + (uint32_t)outlet->correction_column]);
  if (!outlet->side) return through_opening(outlet, link.direction, sent, leaving, beside, behind, target, correction);
  outlet->drift += (double)view->now->outflow_gain;
  const OutletCell cell = outlet_cell(sent, arrived, outlet);
  if (cell.outflow < 0) target -= R(3) * R(outlet->loss) * cell.outflow * cell.outflow;
  const scalar on_face = outlet_density(&cell, outlet, target + correction),
               pair_weight = R(2) * weight(link.direction);
  const scalar returned = pass_through(beside, weight(link.direction), cell.excess, on_face);
  outlet->pressure_error =
      (float)(outlet->relaxation > 0 ? pair_weight * (on_face - target)
                                     : leaving + returned - pair_weight * (flow_terms(sent, link.direction) + target));
  return returned;
}
