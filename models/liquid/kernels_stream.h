/* Steps a listed cell: it pulls its populations, rebuilds those from the gas, and trades mass with its neighbours. */
#pragma once
#include "models/liquid/kernels_boundaries.h"
#include "models/liquid/kernels_pressure.h"
#include "models/liquid/senders.h"

#define CONVERSION_MARGIN R(0.01) /* keeps a cell from changing to and fro */
#define BURIED_FILL R(0.8)        /* a cell that no gas touches is liquid, if those around it are so full on average */
#define LEAST_DROP R(1)           /* in cells: less liquid than this cannot move through the grid */
#define LEAST_FILM R(0.1)         /* the same for a cell on a floor, which need not move */

/* Pulls from the cells around, and from their mirror images. Links to walls and openings are left out. */
OPERATOR void pull_neighbours(const LiquidArguments *a, const Site *s, const scalar sent[Q], scalar f[Q],
                              Trade *trade) {
  const LatticeView *view = &a->view;
  const scalar fill = a->fill[s->cell];
  const bool is_liquid = kind_at(a, s->cell) == KIND_LIQUID;
  Senders senders;
  find_senders(view, s, &senders);
  uint32_t l = s->fixed.first_link;
  FOR_EACH_DIRECTION(out) {
    const int back = opposite(out);
    f[back] = out == REST ? sent[REST] : 0;
    if (out == REST) continue;
    if (out % 7 == 0) pin_loads(); /* all the neighbours at once would not fit in registers */
    int across = 0;
    bool is_wall = false;
    if (s->fixed.cut >> out & 1) {
      const Link link = view->links.links[l];
      across = link.rule == RULE_SLIP ? link.across : a->link_walls[l].across;
      is_wall = link.rule != RULE_SLIP;
      l++;
      if (!across) continue;
    } else if (s->moving.cut >> out & 1) {
      continue;
    }
    const uint32_t source = neighbour_at(&s->around, across & 1 ? 0 : velocity(out, 0),
                                         across & 2 ? 0 : velocity(out, 1), across & 4 ? 0 : velocity(out, 2));
    const int kind = kind_at(a, source);
    trade->mirrored |= (uint32_t)is_wall << out;
    if (kind == KIND_COVERED) {
      f[back] = sent[out];
      continue;
    }
    trade->neighbours += !across;
    if (kind == KIND_GAS) {
      trade->dry |= 1U << out;
      continue;
    }
    const scalar theirs = a->fill[source];
    f[back] = sent_back(view, &senders, source, out, across);
    const scalar gain = (kind == KIND_LIQUID || is_liquid ? 1 : R(0.5) * (fill + theirs)) * (f[back] - sent[out]);
    trade->gain += gain;
    trade->unmatched += is_wall ? gain : 0;
    trade->around += across ? 0 : theirs;
    trade->touches_liquid |= kind == KIND_LIQUID;
  }
}

OPERATOR void rebuild_from_gas(const LiquidArguments *a, const Site *s, uint32_t dry, const scalar u[D],
                               const scalar sent[Q], scalar f[Q]) {
  scalar outflow = 0;
  const int bubble = bubble_beside(a, s, dry & ~s->fixed.cut);
  const SurfacePressure p =
      surface_pressure(a, s, a->wet.bubble_excess[bubble] + (a->tension > 0 ? mean_tension(a, s) : 0));
  FOR_EACH_DIRECTION(out) {
    if (!(dry >> out & 1)) continue;
    f[opposite(out)] = at_pressure(out, sent[out], p.level + project(out, p.slope), u);
    outflow += sent[out] - f[opposite(out)];
  }
  if (bubble) atomic_add(&a->bubble_shrinkage[bubble], in_mass_units(outflow));
}

OPERATOR int next_change(const Trade *trade, scalar fill, bool is_on_floor) {
  if (fill > 1 + CONVERSION_MARGIN) return WILL_FILL;
  if (fill < -CONVERSION_MARGIN) return WILL_EMPTY;
  if (trade->is_fed) return !trade->dry && !trade->vents && fill > BURIED_FILL ? WILL_FILL : 0;
  if (!trade->touches_liquid && fill + trade->around < (is_on_floor ? LEAST_FILM : LEAST_DROP)) return WILL_EMPTY;
  return !trade->dry && !trade->vents && trade->around > BURIED_FILL * R(trade->neighbours) ? WILL_FILL : 0;
}

/* Returns what the cell is about to become. */
OPERATOR int stream_wet(const LiquidArguments *a, const Site *s, int kind) {
  const LatticeView *view = &a->view;
  const Hermite own = collided(view, s->cell);
  scalar sent[Q], f[Q], u[D];
  expand_relaxed(uses_cumulant(view), &own, sent);
  FOR_EACH_AXIS(axis) u[axis] = own.velocity[axis] - R(0.5) * NUMBER(view->now->acceleration[axis]);
  Trade trade = {0};
  pull_neighbours(a, s, sent, f, &trade);
  pin_loads();
  if (trade.dry) rebuild_from_gas(a, s, trade.dry, u, sent, f);
  if (s->fixed.cut) apply_fixed_links(a, s, &own, u, sent, f, &trade);
  const bool is_rough = s->fixed.cut && a->walls[s->linked].is_stepped;
  store_moments(view, &a->other, s->cell, s->moving.cut ? moments_of(f) : steadied(a, moments_of(f), kind, is_rough));
  if (a->settles) return 0;
  const scalar through_walls = a->fill[s->cell] * (trade.leak + s->moving.inflow), density = 1 + own.excess;
  put_aside(a, s->cell, -(through_walls + trade.unmatched));
  /* A body is about to overwrite the cell's density. */
  if (kind == KIND_LIQUID && s->moving.fate != FATE_FLUID) a->mass[s->cell] = density + (trade.gain + through_walls);
  if (kind == KIND_LIQUID) return trade.dry | trade.vents ? WILL_OPEN : 0;
  scalar mass = a->mass[s->cell] + (trade.gain + through_walls);
  mass -= overflow(a, s, trade.vents, mass - density);
  a->mass[s->cell] = mass;
  return next_change(&trade, mass * reciprocal(density),
                     a->up_side && s->fixed.cut >> face_direction(2 * a->up_axis + (a->up_side < 0)) & 1);
}

OPERATOR void stream_cell(const LiquidArguments *a, size_t item) {
  const Site s = site_of(a, a->listed[item]);
  const int kind = kind_at(a, s.cell);
  int change = kind_is_wet((uint8_t)kind) ? stream_wet(a, &s, kind) : kind == KIND_GAS ? change_of_gas(a, &s) : 0;
  if (s.moving.fate != FATE_FLUID) change = s.moving.fate == FATE_FRESH ? WILL_BE_FRESH : WILL_BE_COVERED;
  if (change && !a->settles) a->wet.kind[s.cell] = (uint8_t)(kind | change);
}
PARALLEL_FOR_BULKY(stream_listed, LiquidArguments, stream_cell)
