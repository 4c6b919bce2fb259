/* Changes the kinds of cells, so that the interface stays closed. `claim` lists the cells that may change, `convert`
 * works out what each becomes, and `commit` makes it so. Each cell only gathers, so no result depends on the order. */
#pragma once
#include "models/liquid/kernels_cells.h"

OPERATOR void claim_one(const LiquidArguments *a, uint32_t cell) {
  if (!mask_is_copy(a->view.mask[cell]) && !atomic_take(&a->claims[cell]))
    a->changing[atomic_take(a->changing_count)] = cell;
}

/* Whether a cell with this kind and change is sure to lie in the interface once its neighbour has filled or emptied. */
OPERATOR bool takes_from(int giver_change, uint8_t kind) {
  return kind == KIND_INTERFACE || kind == (giver_change == WILL_FILL ? KIND_GAS : KIND_LIQUID);
}

OPERATOR bool has_filling_neighbour(const LiquidArguments *a, const Site *s) {
  bool found = false;
  FOR_EACH_DIRECTION(i) found |= is_free(s, i) && change_at(a, neighbour_of(s, i)) == WILL_FILL;
  return found;
}

OPERATOR scalar mass_at(const LiquidArguments *a, uint32_t cell) {
  return kind_at(a, cell) == KIND_LIQUID ? density_at(a, cell) : kind_at(a, cell) == KIND_INTERFACE ? a->mass[cell] : 0;
}

/* A cell that fills or empties shares out its excess. One beside a filling cell does not empty. */
OPERATOR void share_excess(const LiquidArguments *a, const Site *s, int change) {
  const bool stays = change == WILL_EMPTY && has_filling_neighbour(a, s);
  const scalar excess = stays ? 0 : a->mass[s->cell] - (change == WILL_FILL ? density_at(a, s->cell) : 0);
  int takers = 0;
  for (int i = 0; i < Q; i++) {
    if (!is_free(s, i)) continue;
    takers += takes_from(change, a->wet.kind[neighbour_of(s, i)]);
    claim_one(a, neighbour_of(s, i));
  }
  a->share[s->cell] = takers ? excess / R(takers) : 0;
  if (!takers) put_aside(a, s->cell, excess);
}

/* Returns the mean fill on the open side of a cell that a body has left, or -1 if all is gas there. */
OPERATOR scalar fresh_fill(const LiquidArguments *a, const Site *s) {
  scalar sum = 0, weights = 0;
  bool is_wet = false;
  for (int i = 0; i < Q; i++) {
    if (i == REST || s->fixed.cut >> i & 1) continue;
    const uint32_t other = neighbour_of(s, i);
    if (kind_at(a, other) == KIND_COVERED) continue;
    const scalar share = weight(i) * (s->moving.behind >> i & 1 ? R(1e-6) : 1);
    is_wet |= kind_is_wet(a->wet.kind[other]);
    sum += share * a->fill[other];
    weights += share;
  }
  return is_wet ? sum / weights : -1;
}

/* A cell at the halo cannot be claimed by its neighbour there, so it claims itself. */
OPERATOR void claim_cell(const LiquidArguments *a, size_t item) {
  const uint32_t cell = a->listed[item];
  const int change = change_at(a, cell);
  if (change || a->wet.role[cell] & ROLE_BORDER) claim_one(a, cell);
  if (!change) return;
  const Site s = site_of(a, cell);
  if (change == WILL_FILL || change == WILL_EMPTY) share_excess(a, &s, change);
  if (change == WILL_BE_FRESH) a->share[cell] = fresh_fill(a, &s);
}
PARALLEL_FOR(claim_cells, LiquidArguments, claim_cell)

/* A cell that was gas starts at the equilibrium of its wet neighbours' mean, a step ago. Without any it moves as its
 * inlet does. */
OPERATOR void wet_cell(const LiquidArguments *a, const Site *s) {
  Flow flow = {0};
  scalar count = 0, g[D];
  gravity_now(&a->view, g);
  for (int i = 0; i < Q; i++) {
    if (!is_free(s, i) || !kind_is_wet(a->wet.kind[neighbour_of(s, i)])) continue;
    const StoredCell stored = load_stored(&a->other, neighbour_of(s, i));
    scalar m[MOMENTS];
    decode_cell(&a->view.fixed, &stored, m);
    flow.excess += m[DENSITY] - 3 * project(i, g);
    FOR_EACH_AXIS(axis) flow.velocity[axis] += m[MOMENTUM + axis];
    count++;
  }
  flow.excess /= greater(count, 1);
  FOR_EACH_AXIS(axis) flow.velocity[axis] /= greater(count, 1);
  for (uint32_t l = s->fixed.first_link; !count && l < s->fixed.first_link + (uint32_t)count_bits(s->fixed.cut); l++) {
    if (a->link_walls[l].kind != WALL_OPEN) continue;
    const Slip inlet = wall_at(&a->view, a->view.links.links[l]);
    FOR_EACH_AXIS(axis) flow.velocity[axis] = inlet.velocity[axis];
  }
  const Hermite series = hermite_of(&flow, 0);
  set_series(&a->view, s->cell, &series);
}

/* The mass that a body covers or uncovers is made up for by what its links push and pull. */
OPERATOR int pass_body(const LiquidArguments *a, uint32_t cell, int change) {
  const scalar fill = change == WILL_BE_FRESH ? a->share[cell] : -1, mass = positive_part(fill) * density_at(a, cell);
  const scalar before = kind_is_wet(a->wet.kind[cell]) ? a->mass[cell] : 0;
  put_aside(a, cell, before - mass);
  a->mass[cell] = mass;
  return change == WILL_BE_COVERED ? KIND_COVERED : fill < 0 ? KIND_GAS : KIND_INTERFACE;
}

/* Returns the cell's new kind. */
OPERATOR int convert_cell(const LiquidArguments *a, uint32_t cell) {
  const uint8_t own = a->wet.kind[cell];
  const int kind = own & KIND_BITS, change = own & CHANGE_BITS;
  if (change >= WILL_BE_COVERED) return pass_body(a, cell, change);
  if (change == WILL_FILL || kind == KIND_COVERED) return change == WILL_FILL ? KIND_LIQUID : kind;
  const Site s = site_of(a, cell);
  if (change == WILL_EMPTY) return has_filling_neighbour(a, &s) ? KIND_INTERFACE : KIND_GAS;
  bool opens = change == WILL_OPEN;
  scalar taken = 0;
  FOR_EACH_DIRECTION(i) {
    const int theirs = is_free(&s, i) ? change_at(a, neighbour_of(&s, i)) : 0;
    if ((theirs != WILL_FILL && theirs != WILL_EMPTY) || !takes_from(theirs, own)) continue;
    opens = true;
    taken += a->share[neighbour_of(&s, i)];
  }
  if (!opens) return kind;
  if (kind == KIND_GAS) wet_cell(a, &s);
  a->mass[cell] = mass_at(a, cell) + taken;
  return KIND_INTERFACE;
}

OPERATOR void join_bubble(const LiquidArguments *a, uint32_t cell) {
  const Site s = site_of(a, cell);
  uint32_t toward_gas = 0;
  for (int i = 0; i < Q && a->has_bubbles; i++)
    toward_gas |= (uint32_t)(is_free(&s, i) && kind_at(a, neighbour_of(&s, i)) == KIND_GAS) << i;
  a->wet.bubble[cell] = bubble_beside(a, &s, toward_gas);
}

OPERATOR void update_fill(const LiquidArguments *a, uint32_t cell, int kind) {
  a->fill[cell] =
      kind == KIND_INTERFACE ? between(0, a->mass[cell] * reciprocal(density_at(a, cell)), 1) : R(kind == KIND_LIQUID);
}

OPERATOR void convert_cells(const LiquidArguments *a, size_t thread) {
  const uint32_t own = a->listed[thread];
  if (a->wet.moving && a->wet.moving[own].cut && kind_at(a, own) == KIND_INTERFACE)
    set_moments(&a->view, own, steadied(a, load_moments(&a->view, own), kind_at(a, own), false));
  if (kind_at(a, own) == KIND_INTERFACE && !a->claims[own]) update_fill(a, own, KIND_INTERFACE);
  for (size_t item = thread; item < *a->changing_count; item += a->threads) {
    const uint32_t cell = a->changing[item];
    const int kind = convert_cell(a, cell);
    if (kind == KIND_GAS && kind_at(a, cell) != KIND_GAS) join_bubble(a, cell);
    a->claims[cell] = (uint32_t)kind + 1;
  }
}
PARALLEL_FOR_HEAVY(convert_claimed, LiquidArguments, convert_cells)

/* No kernel steps a gas cell, so both copies of its moments show it at rest. Observers add half of gravity. */
OPERATOR void clear_moments(const LiquidArguments *a, uint32_t cell) {
  Moments nothing = {{0}};
  FOR_EACH_AXIS(axis) nothing.of[MOMENTUM + axis] = R(-0.5) * a->first_gravity[axis];
  set_moments(&a->view, cell, nothing);
  store_moments(&a->view, &a->other, cell, nothing);
}

OPERATOR void commit_cells(const LiquidArguments *a, size_t thread) {
  const uint32_t own = a->listed[thread];
  if (a->wet.moving) {
    const MovingLinks none = {0};
    a->wet.moving[own] = none;
  }
  for (size_t item = thread; item < *a->changing_count; item += a->threads) {
    const uint32_t cell = a->changing[item];
    const int kind = (int)a->claims[cell] - 1;
    if (kind == KIND_GAS && a->wet.kind[cell] != KIND_GAS) clear_moments(a, cell);
    a->claims[cell] = 0;
    a->wet.kind[cell] = (uint8_t)kind;
    update_fill(a, cell, kind);
    assign_kernel(a, cell, kind, a->wet.role[cell]);
  }
}
PARALLEL_FOR(commit_claimed, LiquidArguments, commit_cells)
