/* Updates the listed cells of moment storage. A listed cell pulls each population by colliding the neighbour that sends
 * it again, with the same arithmetic as the back ends' tiled sweeps. */
#pragma once
#include "kernels/link_rules.h"
#include "kernels/moment_state.h"

OPERATOR Hermite relaxed_cell(const LatticeView *view, uint32_t cell, int features) {
  const Relaxation r = relaxation_at(view, cell, features);
  return relax_moments(load_moments(view, cell), &r);
}

/* Applies the rules that do more than mirror. On entry, each cut direction of `arrived` holds the population from the
 * neighbour that Link.across names. */
OPERATOR void apply_links(const StepArguments *a, ListedCell listed, int features, bool cumulant, scalar arrived[Q]) {
  const LatticeView *view = &a->view;
  const Hermite own = relaxed_cell(view, listed.cell, features);
  scalar sent[Q];
  expand_relaxed(cumulant, &own, sent);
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
OPERATOR void pull_cell(const StepArguments *a, size_t item, int features, bool cumulant, bool mostly_modelled) {
  const LatticeView *view = &a->view;
  const ListedCell listed = a->cells[item];
  const Neighbours around = block_neighbours(&view->block, listed.cell);
  scalar f[Q], leaving[Q] = {0};
  if (mostly_modelled) {
    const Hermite own = relaxed_cell(view, listed.cell, features);
    expand_relaxed(cumulant, &own, leaving);
  }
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
    const uint32_t source = neighbour_at(&around, across & 1 ? 0 : velocity(out, 0), across & 2 ? 0 : velocity(out, 1),
                                         across & 4 ? 0 : velocity(out, 2));
    const Hermite sender = hermite_mirrored(relaxed_cell(view, source, features), mirrored & stencil_axes(Q, out));
    scalar sent[Q]; /* the compiler drops the work for all directions but one */
    expand_relaxed(cumulant, &sender, sent);
    f[opposite(out)] = sent[opposite(out)];
  }
  pin_loads();
  if (!mirrors_only || (a->record && listed.cut && !is_swept)) apply_links(a, listed, features, cumulant, f);
  store_moments(view, &a->next, listed.cell, moments_of(f));
}

OPERATOR void pull_plain_cell(const StepArguments *a, size_t item) { pull_cell(a, item, 0, false, false); }
PARALLEL_FOR_HEAVY(pull_plain, StepArguments, pull_plain_cell)

OPERATOR void pull_general_cell(const StepArguments *a, size_t item) {
  pull_cell(a, item, a->view.features, false, false);
}
PARALLEL_FOR_HEAVY(pull_general, StepArguments, pull_general_cell)

OPERATOR void pull_cumulant_cell(const StepArguments *a, size_t item) {
  pull_cell(a, item, a->view.features, true, false);
}
PARALLEL_FOR_HEAVY(pull_cumulant, StepArguments, pull_cumulant_cell)

OPERATOR void pull_turbulent_cell(const StepArguments *a, size_t item) {
  pull_cell(a, item, FEATURES_OF_EDDIES, true, true);
}
PARALLEL_FOR_HEAVY(pull_turbulent, StepArguments, pull_turbulent_cell)

static void update_listed(Stream stream, size_t count, const StepArguments *a) {
  if (Q != 19 && uses_cumulant(&a->view) && a->view.features == (int)FEATURES_OF_EDDIES)
    return pull_turbulent(stream, count, a);
  (uses_cumulant(&a->view) ? pull_cumulant : a->view.features ? pull_general : pull_plain)(stream, count, a);
}
