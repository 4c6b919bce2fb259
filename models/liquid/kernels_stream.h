/* Steps a listed cell: it pulls its populations, rebuilds those from the gas, and trades mass with its neighbours. */
#pragma once
#include "models/liquid/kernels_pressure.h"
#include "operators/forced_wall.h"
#include "operators/wall_law.h"

#define CONVERSION_MARGIN R(0.01) /* keeps a cell from changing to and fro */
#define BURIED_FILL R(0.8)        /* a cell that no gas touches is liquid, if those around it are so full on average */
#define LEAST_DROP R(1)           /* in cells: less liquid than this cannot move through the grid */

OPERATOR Hermite collided(const LatticeView *view, uint32_t cell) {
  const Relaxation r = relaxation_at(view, cell, view->features);
  return relax_moments(load_moments(view, cell), &r);
}

/* With a constant direction, the compiler drops the work for all others. */
OPERATOR scalar population_of(const LatticeView *view, const Hermite *h, int i) {
  scalar f[Q];
  expand_relaxed(uses_cumulant(view), h, f);
  return f[i];
}

/* Anti-bounce-back: the pair of populations has the equilibrium of the given density and of the cell's velocity. */
OPERATOR scalar at_pressure(int out, scalar sent, scalar excess, const scalar u[D]) {
  const scalar along = project(out, u);
  return 2 * weight(out) * (excess + R(4.5) * along * along - R(1.5) * dot(u, u)) - sent;
}

/* How a modelled wall slides, for its links to take just the friction of the law of the wall. They take a third of the
 * velocity that it lacks (Asmuth and others 2021), and return the shear stress as a mirror does. */
typedef struct {
  scalar velocity[D], friction[D], normal[2][D], shear[2][D];
} Sliding;

OPERATOR Sliding sliding_of(const LiquidArguments *a, const Site *s, const Hermite *own, const scalar u[D]) {
  const CellWalls *walls = &a->walls[s->linked];
  Sliding w;
  uint32_t value = 0;
  for (uint32_t l = s->fixed.first_link; l < s->fixed.first_link + (uint32_t)count_bits(s->fixed.cut); l++)
    if (a->link_walls[l].kind == WALL_MODELLED) value = a->view.links.links[l].value;
  const Slip wall = wall_of_value(&a->view, value);
  FOR_EACH_AXIS(axis) {
    w.velocity[axis] = u[axis] - wall.velocity[axis];
    UNROLLED(k, 2) {
      w.normal[k][axis] = walls->normal[k][axis];
      w.shear[k][axis] = 0;
      FOR_EACH_AXIS(b) w.shear[k][axis] += covariance(own, axis, b) * walls->normal[k][b];
    }
  }
  UNROLLED(k, 2) {
    remove_component(w.normal[k], w.velocity);
    UNROLLED(other, 2) remove_component(w.normal[k], w.shear[other]);
  }
  const scalar drag = wall_drag(a->law, square_root(dot(w.velocity, w.velocity)), R(0.5), molecular_viscosity(&a->view),
                                walls->roughness);
  FOR_EACH_AXIS(axis) {
    w.friction[axis] = lesser(3 * drag, 1) * w.velocity[axis];
    w.velocity[axis] -= w.friction[axis];
  }
  return w;
}

OPERATOR scalar sliding_speed(const Sliding *w, int out) {
  scalar speed = project(out, w->velocity);
  UNROLLED(k, 2) speed += 3 * project(out, w->normal[k]) * project(out, w->shear[k]);
  return speed;
}

/* What a cell learns as it pulls. */
typedef struct {
  scalar gain;       /* the mass that a cell of the interface takes from other cells and through openings */
  scalar leak;       /* what walls return beyond what they took */
  scalar unmatched;  /* the part of the gain from mirrors, for which the other cell may have no mirror */
  scalar around;     /* the sum of the neighbours' fills */
  int neighbours;    /* without those beyond walls */
  uint32_t dry;      /* a bit for each link from the gas */
  uint32_t vents;    /* and for each to a pressure boundary that has gas behind it */
  uint32_t mirrored; /* and for each that a modelled wall has mirrored */
  bool touches_liquid, is_fed;
} Trade;

/* The excess density that a pressure link holds. Above that of the gas, the boundary has liquid behind it. */
OPERATOR scalar held_excess(const LatticeView *view, Link link) {
  return positive_part(imposed_value(view, &view->links.values[link.value], 0));
}

/* Liquid that comes from rest has turned a part of its total pressure into speed. */
OPERATOR scalar inflow_head(const LatticeView *view, Link link, const scalar u[D]) {
  const LinkValue *value = &view->links.values[link.value];
  scalar outflow = 0;
  FOR_EACH_AXIS(axis) outflow += u[axis] * (value->side ? R(value->side * (axis == value->axis)) : value->normal[axis]);
  return outflow < 0 ? 3 * value->loss * outflow * outflow : 0;
}

OPERATOR void apply_fixed_links(const LiquidArguments *a, const Site *s, const Hermite *own, const scalar u[D],
                                const scalar sent[Q], scalar f[Q], Trade *trade) {
  const LatticeView *view = &a->view;
  const scalar fill = a->fill[s->cell];
  scalar g[D];
  gravity_now(view, g);
  const Sliding stuck = {{0}}, sliding = a->law ? sliding_of(a, s, own, u) : stuck;
  uint32_t l = s->fixed.first_link;
  FOR_EACH_DIRECTION(out) {
    if (out == REST || !(s->fixed.cut >> out & 1)) continue;
    Link link = view->links.links[l];
    link.direction = (uint8_t)out; /* it is so already, but the compiler can fold a constant */
    const int back = opposite(out), wall = a->link_walls[l].kind;
    scalar passed = 1, head = 0; /* the first is the share of the link's flux that is liquid */
    if (link.rule == RULE_WALL) {
      const scalar speed =
          (a->settles ? 0 : wall_speed(view, link)) + (wall == WALL_MODELLED ? sliding_speed(&sliding, out) : 0);
      /* Interpolation is unstable on a wall that slides. */
      const bool is_halfway = wall == WALL_MODELLED || (link.distance < HALF_LINK && !is_free(s, back));
      const scalar without_leak = trade->mirrored >> out & 1 ? f[back] : sent[out];
      const scalar q = is_halfway ? R(0.5) : link_distance(link);
      /* The pair has the pressure of the link's middle, and the load needs that of the true surface. */
      head = 3 * weight(out) * project(out, g) * (link_distance(link) - R(0.5));
      f[back] = trade->mirrored >> out & 1
                    ? f[back] + 6 * weight(out) * project(out, sliding.friction)
                    : bounce_back(q, sent[out], q < R(0.5) ? f[out] : sent[back], weight(out), speed) +
                          hydrostatic_correction(q, weight(out), project(out, g));
      trade->is_fed |= wall == WALL_OPEN && speed < 0;
      if (wall == WALL_OPEN && speed > 0) passed = fill;
      if (wall == WALL_OPEN)
        trade->gain += passed * (f[back] - sent[out]);
      else
        trade->leak += f[back] - without_leak;
    } else if (link.rule == RULE_PRESSURE) {
      const scalar held = held_excess(view, link);
      f[back] = at_pressure(out, sent[out], held > 0 ? held - inflow_head(view, link, u) : 0, u);
      trade->is_fed |= held > 0;
      trade->vents |= (uint32_t)(held == 0) << out;
      passed = held == 0 ? 0 : f[back] > sent[out] ? 1 : fill;
      trade->gain += passed * (f[back] - sent[out]);
    }
    if (a->record) {
      const scalar mean = R(0.5) * (f[back] + sent[out]) + head, half = R(0.5) * passed * (f[back] - sent[out]);
      ((scalar *)view->links.sent)[l] = mean - half;
      ((scalar *)view->links.returned)[l] = mean + half;
    }
    l++;
  }
}

/* Pulls from the cells around, and from their mirror images. Links to walls and openings are left out. */
OPERATOR void pull_neighbours(const LiquidArguments *a, const Site *s, const scalar sent[Q], scalar f[Q],
                              Trade *trade) {
  const LatticeView *view = &a->view;
  const scalar fill = a->fill[s->cell];
  const bool is_liquid = kind_at(a, s->cell) == KIND_LIQUID;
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
    const Hermite sender = hermite_mirrored(collided(view, source), across & stencil_axes(Q, out));
    const scalar theirs = a->fill[source];
    f[back] = population_of(view, &sender, back);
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

OPERATOR int next_change(const Trade *trade, scalar fill) {
  if (fill > 1 + CONVERSION_MARGIN) return WILL_FILL;
  if (fill < -CONVERSION_MARGIN) return WILL_EMPTY;
  if (trade->is_fed) return !trade->dry && !trade->vents && fill > BURIED_FILL ? WILL_FILL : 0;
  if (!trade->touches_liquid && fill + trade->around < LEAST_DROP) return WILL_EMPTY;
  return !trade->dry && !trade->vents && trade->around > BURIED_FILL * R(trade->neighbours) ? WILL_FILL : 0;
}

/* A cell at a vent stays in the interface, so that gas can come in. What it cannot hold leaves the domain. */
OPERATOR scalar overflow(const LiquidArguments *a, const Site *s, uint32_t vents, scalar surplus) {
  if (!vents || surplus <= 0) return 0;
  const uint32_t l = s->fixed.first_link + (uint32_t)count_bits(s->fixed.cut & ((vents & (0 - vents)) - 1));
  if (a->record) {
    ((scalar *)a->view.links.sent)[l] += R(0.5) * surplus;
    ((scalar *)a->view.links.returned)[l] -= R(0.5) * surplus;
  }
  return surplus;
}

/* Returns the mass that an inlet brings along a link of a gas cell. */
OPERATOR scalar inflow_along(const LiquidArguments *a, uint32_t l) {
  const Link link = a->view.links.links[l];
  return link.rule == RULE_WALL && a->link_walls[l].kind == WALL_OPEN
             ? 6 * weight(link.direction) * positive_part(-wall_speed(&a->view, link))
             : 0;
}

OPERATOR int change_of_gas(const LiquidArguments *a, const Site *s) {
  if (!(a->wet.role[s->cell] & ROLE_OPENING) || a->settles) return 0;
  scalar inflow = 0;
  bool is_flooded = false;
  for (uint32_t l = s->fixed.first_link; l < s->fixed.first_link + (uint32_t)count_bits(s->fixed.cut); l++) {
    const Link link = a->view.links.links[l];
    inflow += inflow_along(a, l);
    is_flooded |= link.rule == RULE_PRESSURE && held_excess(&a->view, link) > 0;
  }
  put_aside(a, s->cell, inflow);
  return is_flooded || inflow > 0 ? WILL_OPEN : 0;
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
  return next_change(&trade, mass * reciprocal(density));
}

OPERATOR void stream_cell(const LiquidArguments *a, size_t item) {
  const Site s = site_of(a, a->listed[item]);
  const int kind = kind_at(a, s.cell);
  int change = kind_is_wet((uint8_t)kind) ? stream_wet(a, &s, kind) : kind == KIND_GAS ? change_of_gas(a, &s) : 0;
  if (s.moving.fate != FATE_FLUID) change = s.moving.fate == FATE_FRESH ? WILL_BE_FRESH : WILL_BE_COVERED;
  if (change && !a->settles) a->wet.kind[s.cell] = (uint8_t)(kind | change);
}
PARALLEL_FOR_BULKY(stream_listed, LiquidArguments, stream_cell)

/* A dry wall feels the pressure of the gas. */
OPERATOR void record_dry_cell(const LiquidArguments *a, size_t item) {
  const Links *links = &a->view.links;
  const ListedCell linked = links->cells[item];
  if (kind_is_wet(a->wet.kind[linked.cell])) return;
  const scalar excess = a->wet.bubble_excess[a->wet.bubble[linked.cell]];
  for (uint32_t l = linked.first_link; l < linked.first_link + (uint32_t)count_bits(linked.cut); l++) {
    const scalar mean = weight(links->links[l].direction) * excess,
                 half = kind_at(a, linked.cell) == KIND_GAS ? R(0.5) * inflow_along(a, l) : 0;
    ((scalar *)links->sent)[l] = mean - half;
    ((scalar *)links->returned)[l] = mean + half;
  }
}
PARALLEL_FOR(record_dry_links, LiquidArguments, record_dry_cell)
