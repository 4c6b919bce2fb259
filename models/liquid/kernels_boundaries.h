/* What walls, inlets and pressure boundaries do to the cells of a free surface. */
#pragma once
#include "models/liquid/kernels_cells.h"
#include "operators/forced_wall.h"
#include "operators/wall_law.h"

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

/* A link of a wet cell that a fixed boundary cuts. */
typedef struct {
  Link link;
  int wall;      /* a WallKind */
  scalar passed; /* the share of its flux that is liquid */
  scalar head;   /* what its load lacks, in each of its two populations */
} WetLink;

/* Returns the population that comes back from a wall or an inlet. */
OPERATOR scalar from_wall(const LiquidArguments *a, const Site *s, const Sliding *sliding, const scalar sent[Q],
                          const scalar f[Q], WetLink *w, Trade *trade) {
  const int out = w->link.direction, back = opposite(out);
  scalar g[D];
  gravity_now(&a->view, g);
  /* The pair has the pressure of the link's middle, and the load needs that of the true surface. */
  w->head = 3 * weight(out) * project(out, g) * (link_distance(w->link) - R(0.5));
  if (trade->mirrored >> out & 1) {
    const scalar friction = 6 * weight(out) * project(out, sliding->friction);
    trade->leak += friction;
    return f[back] + friction;
  }
  const scalar speed =
      (a->settles ? 0 : wall_speed(&a->view, w->link)) + (w->wall == WALL_MODELLED ? sliding_speed(sliding, out) : 0);
  /* Interpolation is unstable on a wall that slides. */
  const bool is_halfway = w->wall == WALL_MODELLED || (w->link.distance < HALF_LINK && !is_free(s, back));
  const scalar q = is_halfway ? R(0.5) : link_distance(w->link);
  const scalar returned = bounce_back(q, sent[out], q < R(0.5) ? f[out] : sent[back], weight(out), speed) +
                          hydrostatic_correction(q, weight(out), project(out, g));
  if (w->wall != WALL_OPEN) trade->leak += returned - sent[out];
  if (w->wall == WALL_OPEN && speed > 0) w->passed = a->fill[s->cell];
  trade->is_fed |= w->wall == WALL_OPEN && speed < 0;
  return returned;
}

/* The same for a pressure boundary. */
OPERATOR scalar from_opening(const LiquidArguments *a, const Site *s, const scalar u[D], scalar sent, WetLink *w,
                             Trade *trade) {
  const scalar held = held_excess(&a->view, w->link);
  const scalar returned =
      at_pressure(w->link.direction, sent, held > 0 ? held - inflow_head(&a->view, w->link, u) : 0, u);
  trade->is_fed |= held > 0;
  trade->vents |= (uint32_t)(held == 0) << w->link.direction;
  w->passed = held == 0 ? 0 : returned > sent ? 1 : a->fill[s->cell];
  return returned;
}

OPERATOR void apply_fixed_links(const LiquidArguments *a, const Site *s, const Hermite *own, const scalar u[D],
                                const scalar sent[Q], scalar f[Q], Trade *trade) {
  const Links *links = &a->view.links;
  const Sliding stuck = {{0}}, sliding = a->law ? sliding_of(a, s, own, u) : stuck;
  uint32_t l = s->fixed.first_link;
  FOR_EACH_DIRECTION(out) {
    if (out == REST || !(s->fixed.cut >> out & 1)) continue;
    WetLink w = {links->links[l], a->link_walls[l].kind, 1, 0};
    w.link.direction = (uint8_t)out; /* it is so already, but the compiler can fold a constant */
    const int back = opposite(out);
    if (w.link.rule == RULE_WALL) f[back] = from_wall(a, s, &sliding, sent, f, &w, trade);
    if (w.link.rule == RULE_PRESSURE) f[back] = from_opening(a, s, u, sent[out], &w, trade);
    const scalar flux = w.passed * (f[back] - sent[out]), mean = R(0.5) * (f[back] + sent[out]) + w.head;
    if (w.wall == WALL_OPEN) trade->gain += flux;
    if (a->record) {
      ((scalar *)links->sent)[l] = mean - R(0.5) * flux;
      ((scalar *)links->returned)[l] = mean + R(0.5) * flux;
    }
    l++;
  }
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
