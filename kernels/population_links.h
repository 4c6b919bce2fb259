/* Applies the links of population storage after streaming, and copies sparse cells to and from records. */
#pragma once
#include "kernels/link_rules.h"
#include "kernels/population_step.h"

/* After streaming, a population lies in the cell that it was sent to, even if that is solid or in the halo. */
OPERATOR scalar sent_by(const LatticeView *view, uint32_t cell, int i) {
  if (!view->sparse.words) return *population(view, i, cell + link_offset(&view->block, i, 7));
  const PopulationAddress address =
      outgoing_address(&view->sparse, view->state.swapped, sparse_index_of(&view->sparse, cell), Q, i);
  return *population(view, address.column, address.place);
}

/* Returns the population from the neighbour that Link.across names. With sparse storage, the exchange has already put
 * it in the link's own place. */
OPERATOR scalar sent_beside(const LatticeView *view, Link link) {
  if (view->sparse.words) return *arriving_at(view, link.cell, opposite(link.direction));
  return sent_by(view, link.cell + link_offset(&view->block, link.direction, ~link.across),
                 link_source_direction(Q, link));
}

OPERATOR scalar returning_from_wall(const LatticeView *view, Link link, scalar sent) {
  const bool central = view->links.central && link.distance != HALF_LINK;
  const scalar behind = central || link.distance < HALF_LINK ? *arriving_at(view, link.cell, link.direction) : 0;
  const scalar back = central || link.distance > HALF_LINK ? sent_by(view, link.cell, opposite(link.direction)) : 0;
  if (central)
    return bounce_back_central(link_distance(link), sent, behind - back, weight(link.direction),
                               wall_speed(view, link));
  return wall_link(view, link, sent, link.distance < HALF_LINK ? behind : back);
}

OPERATOR scalar returning_population(const LatticeView *view, Link link, scalar sent) {
  if (link.rule == RULE_WALL) return returning_from_wall(view, link, sent);
  const scalar beside = sent_beside(view, link);
  if (link.rule != RULE_PRESSURE) return link.rule == RULE_END ? -beside : beside;
  scalar all_sent[Q], arrived[Q];
  FOR_EACH_DIRECTION(i) all_sent[i] = sent_by(view, link.cell, i);
  load_populations(view, link.cell, arrived);
  return pressure_link(view, link, beside, sent, *arriving_at(view, link.cell, link.direction), all_sent, arrived);
}

/* All links are read before any is written: across a thin wall, one link's source is another's target. */
OPERATOR void read_link(const StepArguments *a, size_t item) {
  const size_t l = a->list ? a->list[item] : item;
  const Link link = a->view.links.links[l];
  if (link.swept && !a->record) return;
  const scalar sent = sent_by(&a->view, link.cell, link.direction);
  ((scalar *)a->view.links.returned)[l] = returning_population(&a->view, link, sent);
  if (a->record) ((scalar *)a->view.links.sent)[l] = sent;
}
PARALLEL_FOR(read_links, StepArguments, read_link)

OPERATOR void write_link(const StepArguments *a, size_t item) {
  const size_t l = a->list ? a->list[item] : item;
  const Link link = a->view.links.links[l];
  if (!link.swept)
    *arriving_at(&a->view, link.cell, opposite(link.direction)) = ((const scalar *)a->view.links.returned)[l];
}
PARALLEL_FOR(write_links, StepArguments, write_link)

OPERATOR void copy_sparse_cell(const RecordArguments *a, size_t item) {
  const Places places = places_of_sparse_cell(&a->view, a->first + (uint32_t)item);
  FOR_EACH_DIRECTION(i) {
    scalar *live = held_by_sparse_cell(&a->view, &places, i), *record = (scalar *)a->records + item * Q + i;
    *(a->loads ? live : record) = *(a->loads ? record : live);
  }
}
PARALLEL_FOR(copy_sparse_cells, RecordArguments, copy_sparse_cell)
