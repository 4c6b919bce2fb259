/* Updates a listed cell of moment storage. It pulls each population from the neighbour that sends it, which the back
 * end collides again, with the same arithmetic as in its sweep. So the back end first defines Senders, and these:
 *
 * sent_by_own_cell(senders, sent) sets the cell's own populations after the collision.
 * sent_by_neighbour(senders, out, across, mirrored) returns the one that comes back against the direction `out`. The
 * last two have a bit for each axis: see Link.across, and hermite_mirrored. */
#pragma once
#include "kernels/link_rules.h"
#include "kernels/moment_state.h"

/* Whether the flow has the cumulant collision, modelled walls, and no other feature. */
PORTABLE bool is_plainly_turbulent(const LatticeView *view) {
  return uses_cumulant(view) && view->features == (int)FEATURES_OF_EDDIES;
}

/* Applies the rules that do more than mirror. On entry, each cut direction of `arrived` holds the population from the
 * neighbour that Link.across names. */
OPERATOR void apply_links(const StepArguments *a, ListedCell listed, const Senders *senders, scalar arrived[Q]) {
  const LatticeView *view = &a->view;
  scalar sent[Q];
  sent_by_own_cell(senders, sent);
  const uint32_t end = listed.first_link + (uint32_t)count_bits(listed.cut);
  for (uint32_t l = listed.first_link; l < end; l++) {
    const Link link = view->links.links[l];
    const int out = link.direction, back = opposite(out);
    if (link.rule == RULE_WALL)
      arrived[back] = wall_link(view, link, sent[out], link.distance < HALF_LINK ? arrived[out] : sent[back]);
    if (link.rule == RULE_PRESSURE)
      arrived[back] = pressure_link(view, link, arrived[back], sent[out], arrived[out], sent, arrived);
    if (!a->record) continue;
    ((scalar *)view->links.sent)[l] = sent[out];
    ((scalar *)view->links.returned)[l] = arrived[back];
  }
}

/* With `mostly_modelled`, modelled links are applied at once, which spares them a collision each and apply_links. */
OPERATOR void pull_cell(const StepArguments *a, ListedCell listed, const Senders *senders, bool mostly_modelled) {
  const LatticeView *view = &a->view;
  scalar f[Q], leaving[Q] = {0};
  if (mostly_modelled) sent_by_own_cell(senders, leaving);
  bool mirrors_only = true, is_swept = false;
  uint32_t next_link = listed.first_link;
  FOR_EACH_DIRECTION(out) {
    if (out % 7 == 0) pin_loads(); /* all the neighbours at once would not fit in registers */
    int across = 0, mirrored = 0;
    if (out != REST && listed.cut >> out & 1) {
      Link link = view->links.links[next_link++];
      link.direction = (uint8_t)out; /* it is so already, but the compiler can fold a constant */
      is_swept = link.swept;
      if (is_swept || (mostly_modelled && link.modelled)) {
        f[opposite(out)] =
            is_swept ? 0 : bounce_back(R(0.5), leaving[out], leaving[out], weight(out), wall_speed(view, link));
        continue;
      }
      across = link.across;
      mirrored = link.rule == RULE_PRESSURE ? 0 : across;
      mirrors_only &= link.value == 0 && link.distance == HALF_LINK;
    }
    f[opposite(out)] = sent_by_neighbour(senders, out, across, mirrored);
  }
  pin_loads();
  if (!mirrors_only || (a->record && listed.cut && !is_swept)) apply_links(a, listed, senders, f);
  store_moments(view, &a->next, listed.cell, moments_of(f));
}
