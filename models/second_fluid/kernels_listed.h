/* Updates the cells that the sweep skips: those with links, and those beside another rank. Each collides its neighbours
 * again, for the one population that it needs of each. */
#pragma once
#include "models/second_fluid/kernels_cells.h"
#include "models/second_fluid/outlets.h"

/* Returns what a cell puts on its link in direction i. Bit a of `mirrored` first reflects it along axis a. */
OPERATOR Crossing crossing_from(const FluidArguments *a, uint32_t cell, int i, int mirrored, scalar share_beyond) {
  const MixedCell loaded = load_mixture(a, cell);
  Sender s = collide_mixture(a, &loaded);
  s.series = hermite_mirrored(s.series, mirrored);
  FOR_EACH_AXIS(axis) s.sharpening[axis] = mirrored >> axis & 1 ? -s.sharpening[axis] : s.sharpening[axis];
  scalar f[Q]; /* the compiler drops the work for all directions but one */
  hermite_expand(&s.series, f);
  return cross_link(&a->fluids, &s, i, f[i], share_beyond);
}

/* Returns 3 w c.g, by which the populations of a fluid at rest change in a step. */
OPERATOR scalar pushed_by(const LatticeView *view, int i) {
  scalar acceleration[D];
  FOR_EACH_AXIS(axis) acceleration[axis] = NUMBER(view->now->acceleration[axis]);
  return R(3) * weight(i) * project(i, acceleration);
}

/* With that change added to the second population of the interpolation, a pool stays still on any wall. */
OPERATOR scalar mixture_wall(const FluidArguments *a, Link link, const scalar sent[Q], const scalar arrived[Q]) {
  const int out = link.direction;
  const scalar other = (link.distance < HALF_LINK ? arrived[out] : sent[opposite(out)]) + pushed_by(&a->view, out);
  return bounce_back(link_distance(link), sent[out], other, weight(out),
                     a->is_settling ? 0 : wall_speed(&a->view, link));
}

/* Returns what the capillary stress, sigma |grad H| (I - n n), adds to the pair of populations on a wall's link. Its
 * sum is the pull of the contact line. */
OPERATOR scalar capillary_pair(const FluidArguments *a, uint32_t cell, int i) {
  const Interface interface = load_interface(a, cell);
  const scalar share = a->share[cell], along = project(i, interface.normal);
  const scalar x = clamp_to_unit((share - R(PURE_MARGIN)) * R(1 / (1 - 2 * PURE_MARGIN)));
  const scalar steepness = R(6 / (1 - 2 * PURE_MARGIN) / INTERFACE_SCALE) * x * (R(1) - x) * share * (R(1) - share);
  const scalar length = R(count_bits((uint32_t)stencil_axes(Q, i)));
  /* The Hermite series of the momentum flux n n - I. */
  const scalar series = R(9) * (along * along - length) + R(3 * D - 3);
  return a->fluids.tension * steepness * weight(i) * series;
}

/* Observers take a load from the sum of a link's two records, and a flow rate from their difference. */
OPERATOR void record_link(const FluidArguments *a, uint32_t l, const Sender *own, scalar sent, scalar returned) {
  const Link link = a->view.links.links[l];
  const bool is_open = a->link_flows[l] != LINK_CLOSED;
  scalar pair = own->density * (sent + returned);
  if (is_open)
    pair += R(2) * (R(1) - own->density) * convective_part(own->series.velocity, link.direction);
  else
    pair += own->density * (R(2) * link_distance(link) - R(1)) * pushed_by(&a->view, link.direction) +
            capillary_pair(a, link.cell, link.direction);
  const scalar outflow = is_open ? sent - returned : 0;
  ((scalar *)a->view.links.sent)[l] = R(0.5) * (pair + outflow);
  ((scalar *)a->view.links.returned)[l] = R(0.5) * (pair - outflow);
}

/* Applies the rules of a cell's links, and returns the share that leaves through them. What an interpolated wall would
 * leak is given back, since it would count as one of the fluids. */
OPERATOR scalar apply_mixture_links(const FluidArguments *a, ListedCell listed, const Sender *own, const scalar sent[Q],
                                    scalar arrived[Q]) {
  scalar leak = 0, first_outflow = 0, second_outflow = 0;
  for (uint32_t l = listed.first_link; l < listed.first_link + (uint32_t)count_bits(listed.cut); l++) {
    const Link link = a->view.links.links[l];
    const int out = link.direction, back = opposite(out);
    if (link.rule == RULE_WALL) arrived[back] = mixture_wall(a, link, sent, arrived);
    if (link.rule == RULE_PRESSURE) arrived[back] = mixture_outlet(a, link, own, sent, arrived);
    const scalar outflow = sent[out] - arrived[back];
    if (a->link_flows[l] == LINK_BRINGS_FIRST) first_outflow += outflow;
    if (a->link_flows[l] == LINK_BRINGS_SECOND) second_outflow += outflow;
    if (a->link_flows[l] == LINK_CLOSED && link.rule == RULE_WALL) leak += outflow;
    if (a->record) record_link(a, l, own, sent[out], arrived[back]);
  }
  arrived[REST] += leak;
  if (a->is_settling) return 0;
  const scalar filling = a->fluids.filling_share;
  return to_share_steps(first_outflow * ((first_outflow > 0 ? own->share : 0) - filling) +
                        second_outflow * ((second_outflow > 0 ? own->share : 1) - filling));
}

OPERATOR void update_listed_mixture(const FluidArguments *a, size_t item) {
  const ListedCell listed = a->cells[item];
  const Block *block = &a->view.block;
  const MixedCell loaded = load_mixture(a, listed.cell);
  const Sender own = collide_mixture(a, &loaded);
  scalar sent[Q], arrived[Q], reflected[Q], share = own.share;
  hermite_expand(&own.series, sent);
  uint32_t next_link = listed.first_link;
  FOR_EACH_DIRECTION(out) {
    const int back = opposite(out);
    arrived[back] = sent[out];
    reflected[back] = 0;
    if (out == REST) continue;
    pin_loads(); /* all the neighbours at once would not fit in registers */
    int across = 0, rule = RULE_SLIP;
    if (listed.cut >> out & 1) {
      const Link link = a->view.links.links[next_link++];
      across = link.across;
      rule = link.rule;
    }
    if (rule == RULE_WALL) continue;
    uint32_t beyond = listed.cell;
    FOR_EACH_AXIS(axis) beyond += across >> axis & 1 ? 0 : (uint32_t)velocity(out, axis) * block->stride[axis];
    const Crossing leaving = cross_link(&a->fluids, &own, out, sent[out], a->share[beyond]);
    const Crossing coming =
        crossing_from(a, beyond, back, rule == RULE_SLIP ? across & stencil_axes(Q, out) : 0, own.share);
    arrived[back] = coming.passed;
    reflected[back] = leaving.reflected;
    if (rule == RULE_SLIP) share += coming.share - leaving.share;
  }
  if (!listed.cut)
    return store_mixture(a, listed.cell, with_pressure(add_arrivals(moments_of(reflected), arrived), own.density),
                         share);
  FOR_EACH_DIRECTION(i) arrived[i] += reflected[i];
  share -= apply_mixture_links(a, listed, &own, sent, arrived);
  store_mixture(a, listed.cell, with_pressure(moments_of(arrived), own.density), share);
}
PARALLEL_FOR_BULKY(update_listed_mixtures, FluidArguments, update_listed_mixture)
