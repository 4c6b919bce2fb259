/* A cell with its links and its neighbours, as all kernels of the free surface see it. */
#pragma once
#include "kernels/link_rules.h"
#include "models/liquid/kernels.h"

#define MOST_SURFACE_SPEED R(0.2) /* spray has no air to slow it */

typedef struct {
  uint32_t cell;
  Neighbours around;
  ListedCell fixed; /* its links to boundaries that do not move */
  uint32_t linked;  /* the index of those in Links.cells */
  MovingLinks moving;
} Site;

OPERATOR Site site_of(const LiquidArguments *a, uint32_t cell) {
  Site s = {cell, block_neighbours(&a->view.block, cell), {cell, 0, 0}, 0, {0}};
  if (a->view.mask[cell] & MASK_LINKED) {
    s.linked = linked_index(&a->view.links, cell);
    s.fixed = a->view.links.cells[s.linked];
  }
  if (a->wet.moving) s.moving = a->wet.moving[cell];
  return s;
}

OPERATOR uint32_t neighbour_of(const Site *s, int i) {
  return neighbour_at(&s->around, velocity(i, 0), velocity(i, 1), velocity(i, 2));
}

/* Whether a link leads to another cell. */
OPERATOR bool is_free(const Site *s, int i) { return i != REST && !((s->fixed.cut | s->moving.cut) >> i & 1); }

OPERATOR int kind_at(const LiquidArguments *a, uint32_t cell) { return a->wet.kind[cell] & KIND_BITS; }
OPERATOR int change_at(const LiquidArguments *a, uint32_t cell) { return a->wet.kind[cell] & CHANGE_BITS; }

/* Returns the bubble of the gas cells in some directions. If they have several, the open air comes last. */
OPERATOR uint16_t bubble_beside(const LiquidArguments *a, const Site *s, uint32_t directions) {
  uint16_t bubble = 0;
  for (; a->has_bubbles && directions; directions &= directions - 1) {
    const uint16_t theirs = a->wet.bubble[neighbour_of(s, lowest_bit(directions))];
    bubble = theirs > bubble ? theirs : bubble;
  }
  return bubble;
}

OPERATOR scalar density_at(const LiquidArguments *a, uint32_t cell) {
  return R(1) + load_moments(&a->view, cell).of[DENSITY];
}

OPERATOR scalar between(scalar low, scalar value, scalar high) { return lesser(greater(value, low), high); }

OPERATOR uint64_t in_mass_units(scalar mass) { return (uint64_t)(int64_t)(between(-1e3F, mass, 1e3F) * R(MASS_UNIT)); }

/* Keeps account of mass that no cell holds. The host hands it back to the surface. */
OPERATOR void put_aside(const LiquidArguments *a, uint32_t cell, scalar mass) {
  if (mass != 0) atomic_add(&a->spare[cell % SPARE_SLOTS], in_mass_units(mass));
}

OPERATOR void gravity_now(const LatticeView *view, scalar g[D]) {
  FOR_EACH_AXIS(axis) g[axis] = NUMBER(view->now->acceleration[axis]);
}

OPERATOR void normalise(scalar v[D]) {
  const scalar square = dot(v, v), scale = square > R(1e-12) ? reciprocal(square_root(square)) : 0;
  FOR_EACH_AXIS(axis) v[axis] *= scale;
}

OPERATOR void remove_component(const scalar normal[D], scalar v[D]) {
  const scalar across = dot(normal, v);
  FOR_EACH_AXIS(axis) v[axis] -= across * normal[axis];
}

/* Water has too little viscosity to damp the waves of a few cells' length that the surface and stepped walls feed. So
 * those cells lose a part of their stress. */
OPERATOR Moments steadied(const LiquidArguments *a, Moments m, int kind, bool is_stepped) {
  const scalar keep = lesser(is_stepped ? a->kept_at_steps : 1, kind == KIND_INTERFACE ? a->kept_at_surface : 1);
  if (kind != KIND_INTERFACE && keep == 1) return m;
  Flow flow = flow_of(m);
  const scalar square = dot(flow.velocity, flow.velocity);
  const bool is_too_fast = kind == KIND_INTERFACE && square > MOST_SURFACE_SPEED * MOST_SURFACE_SPEED;
  if (is_too_fast)
    FOR_EACH_AXIS(axis) flow.velocity[axis] *= MOST_SURFACE_SPEED * reciprocal(square_root(square));
  const Hermite series = hermite_of(&flow, is_too_fast ? 0 : keep);
  return moments_of_series(&series);
}

/* Sets what follows from a cell's kind: which kernel steps it. */
OPERATOR void assign_kernel(const LiquidArguments *a, uint32_t cell, int kind, uint8_t role) {
  const uint8_t mask = a->view.mask[cell];
  const bool is_swept = kind == KIND_LIQUID && role & ROLE_IN_TILE && !(mask & MASK_SKIP);
  const bool is_listed = role & (ROLE_BORDER | ROLE_OPENING) || (kind_is_wet((uint8_t)kind) && !is_swept);
  a->sweep_mask[cell] = is_swept ? mask : mask | MASK_SKIP;
  a->wet.role[cell] = (uint8_t)((role & ~ROLE_LISTED) | (is_listed ? ROLE_LISTED : 0));
}
