/* Loads and stores a cell's populations before collision, in cyclic columns or in sparse storage (lattice/sparse.h). */
#pragma once
#include "kernels/cell_parameters.h"
#include "operators/hermite.h"

OPERATOR scalar *population(const LatticeView *view, int i, uint32_t place) {
  return (scalar *)view->state.column[i] + place;
}

/* Where a cell's populations are: its own index in the columns, and with sparse storage its entries of the edge
 * table. */
typedef struct {
  uint32_t own, edge[REST];
} Places;

OPERATOR Places places_of_sparse_cell(const LatticeView *view, uint32_t sparse_index) {
  Places places;
  places.own = sparse_index;
  FOR_EACH_PAIR(i) places.edge[i] = sparse_edge(&view->sparse, sparse_index, Q, i);
  return places;
}

/* Points to the incoming population i, as incoming_address does. Writing the opposite population there after the
 * collision streams it. */
OPERATOR scalar *held_by_sparse_cell(const LatticeView *view, const Places *places, int i) {
  const uint32_t edge = places->edge[(i < REST ? i : opposite(i)) % REST];
  char *const straight = view->state.column[i], *const turned = view->state.column[opposite(i)];
  return (scalar *)(view->state.swapped && edge_bounces(edge, Q, i) ? turned : straight) +
         (i <= REST ? places->own : edge & EDGE_PLACE);
}

OPERATOR Places places_of(const LatticeView *view, uint32_t cell) {
  const Places dense = {cell, {0}};
  return view->sparse.words ? places_of_sparse_cell(view, sparse_index_of(&view->sparse, cell)) : dense;
}

OPERATOR scalar *held(const LatticeView *view, const Places *places, int i) {
  return view->sparse.words ? held_by_sparse_cell(view, places, i) : population(view, i, places->own);
}

OPERATOR void load_populations(const LatticeView *view, uint32_t cell, scalar f[Q]) {
  const Places places = places_of(view, cell);
  if (view->sparse.words)
    FOR_EACH_DIRECTION(i) f[i] = *held_by_sparse_cell(view, &places, i);
  else
    FOR_EACH_DIRECTION(i) f[i] = *population(view, i, cell);
}

/* Every storage defines the following for the kernels that they share. */
enum { STATE_NUMBERS = Q, STORES_POPULATIONS = true };

OPERATOR void load_state(const LatticeView *view, uint32_t cell, scalar numbers[STATE_NUMBERS]) {
  load_populations(view, cell, numbers);
}

OPERATOR Moments load_moments(const LatticeView *view, uint32_t cell) {
  scalar f[Q];
  load_populations(view, cell, f);
  return moments_of(f);
}

OPERATOR void set_series(const LatticeView *view, uint32_t cell, const Hermite *series) {
  scalar f[Q];
  hermite_expand(series, f);
  const Places places = places_of(view, cell);
  FOR_EACH_DIRECTION(i) *held(view, &places, i) = f[i];
}

OPERATOR void add_populations(const LatticeView *view, uint32_t cell, const scalar more[Q]) {
  const Places places = places_of(view, cell);
  FOR_EACH_DIRECTION(i) *held(view, &places, i) += more[i];
}

/* Points to one incoming population, for a direction that is not known at compile time. */
OPERATOR scalar *arriving_at(const LatticeView *view, uint32_t cell, int i) {
  if (!view->sparse.words) return population(view, i, cell);
  const PopulationAddress address =
      incoming_address(&view->sparse, view->state.swapped, sparse_index_of(&view->sparse, cell), Q, i);
  return population(view, address.column, address.place);
}

/* Returns the population that crossed a link in a step that recorded it. Sparse storage records nothing for the links
 * that its sweep bounces, so those are read from the state. */
OPERATOR scalar crossed_link(const LatticeView *view, const void *records, uint32_t l) {
  const Link link = view->links.links[l];
  return view->sparse.words && link.swept ? *arriving_at(view, link.cell, opposite(link.direction))
                                          : ((const scalar *)records)[l];
}
