/* Integrals over the fluid and over boundaries. */
#pragma once
#include "kernels/link_rules.h"
#include "operators/statistics.h"

OPERATOR void sum_flow_cell(const CellSumArguments *a, size_t item, Tally *tally) {
  /* Running over whole columns, halo included, saves computing each cell's coordinates. */
  const uint8_t mask = a->view.mask[item];
  if (STORES_POPULATIONS && a->view.sparse.words && !mask_is_fluid(mask)) return;
  const Flow flow = flow_of(load_moments(&a->view, (uint32_t)item));
  if (!mask_is_own_fluid(mask)) return;
  const Relaxation r = relaxation_at(&a->view, (uint32_t)item, a->view.features);
  tally_flow(tally, &flow, &r);
}
PARALLEL_SUM(sum_flow, CellSumArguments, sum_flow_cell)

/* Sums the excess density, and finds its greatest magnitude. It leaves out cells that have diverged. */
OPERATOR void sum_density_cell(const CellSumArguments *a, size_t item, Tally *tally) {
  if (!mask_is_own_fluid(a->view.mask[item])) return;
  const scalar excess = load_moments(&a->view, (uint32_t)item).of[DENSITY];
  if (!(excess > R(-3) && excess < R(3))) return;
  tally->sum[0] += to_fixed_point(excess);
  tally_peak(tally, excess < 0 ? -excess : excess);
}
PARALLEL_SUM(sum_density, CellSumArguments, sum_density_cell)

OPERATOR void sum_hash_cell(const CellSumArguments *a, size_t item, Tally *tally) {
  const Block *block = &a->view.block;
  const uint8_t mask = a->view.mask[item];
  if (!mask_is_own_fluid(mask)) return;
  int at[3];
  block_coordinates(block, (uint32_t)item, at);
  scalar numbers[STATE_NUMBERS];
  load_state(&a->view, (uint32_t)item, numbers);
  uint64_t hash = mix_bits(block_global_index(block, at[0], at[1], at[2]) + 1);
  UNROLLED(k, STATE_NUMBERS) hash = mix_bits(hash + double_bits((double)numbers[k] + 0.0));
  tally->sum[0] += hash;
}
PARALLEL_SUM(sum_hashes, CellSumArguments, sum_hash_cell)

/* Adds a force that acts at a point of the block. */
OPERATOR void tally_load(const LinkSumArguments *a, const double local[3], const double push[3], Tally *tally) {
  double arm[3];
  UNROLLED(axis, 3) {
    double point = a->view.block.first[axis] + local[axis];
    if (a->period[axis] > 0) point -= a->period[axis] * rint((point - a->middle[axis]) / a->period[axis]);
    arm[axis] = (point - a->center[axis]) * a->arm_scale;
  }
  UNROLLED(axis, 3) {
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    tally->sum[WALL_FORCE + axis] += to_fixed_point(push[axis]);
    tally->sum[WALL_MOMENT + axis] += to_fixed_point(arm[u] * push[v] - arm[v] * push[u]);
  }
}

/* Momentum exchange (Ladd 1994): a link gives its boundary the momentum c (f_sent + f_returned), at the point where it
 * is cut. On a moving wall, u_wall (f_sent - f_returned) is subtracted, so that the force is the same in any frame
 * of reference (Wen and others 2014). */
OPERATOR void sum_link(const LinkSumArguments *a, size_t item, Tally *tally) {
  const LatticeView *view = &a->view;
  const uint32_t l = a->links[item];
  const Link link = view->links.links[l];
  const double sent = link.modelled ? 0 : crossed_link(view, view->links.sent, l),
               returned = link.modelled ? 0 : crossed_link(view, view->links.returned, l);
  const double pair_weight = 2 * stencil_weight(Q, link.direction);
  const bool moves = link.rule == RULE_WALL && link.value && !link.modelled;
  const Slip wall = wall_at(view, link);
  const WallLoad none = {{0}}, load = link.modelled ? *load_of(view, link) : none;
  int at[3];
  block_coordinates(&view->block, link.cell, at);
  /* Modelled links exchange far more than their wall takes, and their cell returns the rest. So they pass on only the
   * wall's pressure and their share of its other forces, which act at the centre of the cell. */
  const double pair =
      link.modelled ? pair_weight * (load_moments(view, link.cell).of[DENSITY] + load.excess) : sent + returned;
  const double reach = link.modelled ? 0 : link_distance(link);
  double c[3], point[3], push[3];
  UNROLLED(axis, 3) {
    c[axis] = velocity(link.direction, axis);
    push[axis] = c[axis] * pair + load.momentum[axis];
    if (moves) push[axis] -= wall.velocity[axis] * (sent - returned);
    if (a->parts) push[axis] *= a->parts[item] < 0 ? -(-a->parts[item] >> axis & 1) : a->parts[item] >> axis & 1;
    point[axis] = at[axis] + reach * c[axis];
  }
  tally_load(a, point, push, tally);
  if (a->parts) return;
  tally->sum[WALL_INFLOW] += to_fixed_point(returned - sent + load.mass);

  /* The pair's mean is the even part of the equilibrium on the boundary. Without its velocity terms, it gives the
   * density there. */
  const Flow flow = flow_of(load_moments(view, link.cell));
  double along = 0;
  FOR_EACH_AXIS(axis) along += c[axis] * flow.velocity[axis];
  const double moving = 4.5 * along * along - 1.5 * dot(flow.velocity, flow.velocity);
  tally->sum[WALL_DENSITY] += to_fixed_point(link.modelled ? pair : pair - pair_weight * moving);
  tally->sum[WALL_WEIGHT] += to_fixed_point(pair_weight);
}
PARALLEL_SUM(sum_links, LinkSumArguments, sum_link)

/* A missing link would exchange twice the even part of its population. Its stress is the mean of those before and after
 * the collision, and a modelled wall takes none of that. */
OPERATOR void sum_gap(const LinkSumArguments *a, size_t item, Tally *tally) {
  const WallGap gap = a->gaps[item];
  const Flow flow = flow_of(load_moments(&a->view, gap.cell));
  const Relaxation r = relaxation_at(&a->view, gap.cell, a->view.features);
  const double viscous = a->view.features & FEATURE_EDDY_FIELD ? 0 : 1 - 0.5 * viscous_rate(&flow, &r);
  int at[3];
  block_coordinates(&a->view.block, gap.cell, at);
  const double point[3] = {(double)at[0], (double)at[1], (double)at[2]};
  double push[3] = {0, 0, 0};
  FOR_EACH_PAIR(i) {
    scalar stress = 0;
    FOR_EACH_AXIS(axis) stress += R(velocity(i, axis) * velocity(i, axis)) * flow.normal[axis];
    FOR_EACH_SHEAR(s) stress += R(2 * velocity(i, shear_row(s)) * velocity(i, shear_column(s))) * flow.shear[s];
    const double pair = 2 * stencil_weight(Q, i) * (flow.excess + 4.5 * viscous * stress);
    FOR_EACH_AXIS(axis) push[axis] += 1.0 / GAP_PARTS * gap.links[i] * velocity(i, axis) * pair;
  }
  tally_load(a, point, push, tally);
}
PARALLEL_SUM(sum_gaps, LinkSumArguments, sum_gap)

/* Sums the mass that has left through an opening since the last call, and resets it. */
OPERATOR void take_link_outflow(const LinkSumArguments *a, size_t item, Tally *tally) {
  LinkValue *opening = &a->view.links.values[a->view.links.links[a->links[item]].value];
  tally->sum[0] += to_fixed_point(opening->outflow);
  opening->outflow = 0;
}
PARALLEL_SUM(take_link_outflows, LinkSumArguments, take_link_outflow)

OPERATOR void sum_pressure_error(const LinkSumArguments *a, size_t item, Tally *tally) {
  const Link link = a->view.links.links[a->links[item]];
  tally->sum[WALL_DENSITY] += to_fixed_point(a->view.links.values[link.value].pressure_error);
  tally->sum[WALL_WEIGHT] += to_fixed_point(2 * stencil_weight(Q, link.direction));
}
PARALLEL_SUM(sum_pressure_errors, LinkSumArguments, sum_pressure_error)
