/* The listed cells of moment storage on the GPU. A thread collides each neighbour again for the one population that it
 * needs of it. */
#pragma once
#include "kernels/moment_state.h"

struct Senders {
  const LatticeView *view;
  uint32_t cell;
  Neighbours around;
  int features;
  bool cumulant;
};

OPERATOR Hermite relaxed_cell(const Senders *senders, uint32_t cell) {
  const Relaxation r = relaxation_at(senders->view, cell, senders->features);
  return relax_moments(load_moments(senders->view, cell), &r);
}

OPERATOR void sent_by_own_cell(const Senders *senders, scalar sent[Q]) {
  const Hermite own = relaxed_cell(senders, senders->cell);
  expand_relaxed(senders->cumulant, &own, sent);
}

OPERATOR scalar sent_by_neighbour(const Senders *senders, int out, int across, int mirrored) {
  const uint32_t source = neighbour_at(&senders->around, across & 1 ? 0 : velocity(out, 0),
                                       across & 2 ? 0 : velocity(out, 1), across & 4 ? 0 : velocity(out, 2));
  const Hermite sender = hermite_mirrored(relaxed_cell(senders, source), mirrored & stencil_axes(Q, out));
  scalar sent[Q]; /* the compiler drops the work for all directions but one */
  expand_relaxed(senders->cumulant, &sender, sent);
  return sent[opposite(out)];
}

#include "kernels/listed_moments.h"

OPERATOR void pull_listed(const StepArguments *a, size_t item, int features, bool cumulant, bool mostly_modelled) {
  const ListedCell listed = a->cells[item];
  const Senders senders = {&a->view, listed.cell, block_neighbours(&a->view.block, listed.cell), features, cumulant};
  pull_cell(a, listed, &senders, mostly_modelled);
}

OPERATOR void pull_plain_cell(const StepArguments *a, size_t item) { pull_listed(a, item, 0, false, false); }
PARALLEL_FOR_HEAVY(pull_plain, StepArguments, pull_plain_cell)

OPERATOR void pull_general_cell(const StepArguments *a, size_t item) {
  pull_listed(a, item, a->view.features, false, false);
}
PARALLEL_FOR_HEAVY(pull_general, StepArguments, pull_general_cell)

OPERATOR void pull_cumulant_cell(const StepArguments *a, size_t item) {
  pull_listed(a, item, a->view.features, true, false);
}
PARALLEL_FOR_HEAVY(pull_cumulant, StepArguments, pull_cumulant_cell)

OPERATOR void pull_turbulent_cell(const StepArguments *a, size_t item) {
  pull_listed(a, item, FEATURES_OF_EDDIES, true, true);
}
PARALLEL_FOR_HEAVY(pull_turbulent, StepArguments, pull_turbulent_cell)

static void update_listed(Stream stream, size_t count, const StepArguments *a) {
  if (is_plainly_turbulent(&a->view)) return pull_turbulent(stream, count, a);
  (uses_cumulant(&a->view) ? pull_cumulant : a->view.features ? pull_general : pull_plain)(stream, count, a);
}
