/* Moving links (Lallemand and Luo 2003). A cell beside the body replaces what the sweep brings through the surface by
 * interpolated bounce-back. Cells inside the body follow its motion, and one that comes out is filled from outside. */
#pragma once
#include "models/moving_bodies/kernels_law.h"
#include "operators/forced_wall.h"

/* Collides a cell again, as the sweep does. */
OPERATOR void populations_sent(const LatticeView *view, uint32_t cell, scalar sent[Q]) {
  const Relaxation r = relaxation_at(view, cell, view->features);
  const Hermite relaxed = relax_moments(load_moments(view, cell), &r);
  expand_relaxed(uses_cumulant(view), &relaxed, sent);
}

/* An index that is known only at run time would put the array in memory. */
OPERATOR scalar entry_of(const scalar numbers[Q], int index) {
  scalar entry = 0;
  FOR_EACH_DIRECTION(i) entry = i == index ? numbers[i] : entry;
  return entry;
}

OPERATOR scalar population_sent(const LatticeView *view, uint32_t cell, int i) {
  scalar sent[Q];
  populations_sent(view, cell, sent);
  return entry_of(sent, i);
}

OPERATOR void add_population(Moments *m, int i, scalar f) {
  m->of[DENSITY] += f;
  FOR_EACH_AXIS(a) m->of[MOMENTUM + a] += R(velocity(i, a)) * f;
  UNROLLED(a, D - 1)
    m->of[NORMAL + a] += R(velocity(i, a) * velocity(i, a) - velocity(i, D - 1) * velocity(i, D - 1)) * f;
  FOR_EACH_SHEAR(s) m->of[SHEAR + s] += R(velocity(i, shear_row(s)) * velocity(i, shear_column(s))) * f;
}

OPERATOR void add_load(const BodyArguments *a, const float arm[3], const float force[3], float sums[BODY_SUMS]) {
  float torque[3];
  cross_product(arm, force, torque);
  UNROLLED(axis, 3) {
    sums[BODY_FORCE + axis] += force[axis];
    sums[BODY_TORQUE + axis] += a->arm_scale * torque[axis];
  }
}

/* Takes a wall's friction from the cell, and leaves its stress as it is. */
OPERATOR void add_friction(const BodyArguments *a, const WindowCell *w, const WallLayer *layer, Flow flow,
                           Moments *change, float sums[BODY_SUMS]) {
  float arm[3], u[3], force[3];
  body_motion_at(a, w, REST, 0, arm, u);
  UNROLLED(axis, 3) force[axis] = layer->area * layer->stress[axis];
  add_load(a, arm, force, sums);
  const Hermite before = hermite_of(&flow, 0);
  FOR_EACH_AXIS(axis) flow.velocity[axis] -= force[axis];
  const Hermite after = hermite_of(&flow, 0);
  const Moments from = moments_of_series(&before), to = moments_of_series(&after);
  UNROLLED(k, MOMENTS) change->of[k] += to.of[k] - from.of[k];
}

/* What the links do to a cell in one step. */
typedef struct {
  Moments change;
  float slipped[3]; /* see BodyCell */
  float friction;   /* see MovingCell */
  float inflow;     /* see MovingLinks */
} Bounce;

/* Returns a bit for each direction in which gas lies. */
OPERATOR uint32_t toward_gas(const BodyArguments *a, const WindowCell *w, uint32_t fixed) {
  uint32_t dry = 0;
  for (int i = 0; i < Q && a->wet.kind; i++)
    if (i != REST && !(fixed >> i & 1))
      dry |= (uint32_t)((a->wet.kind[cell_along(a, w, i)] & KIND_BITS) == KIND_GAS) << i;
  return dry;
}

/* In the gas, the body feels only its pressure. */
OPERATOR void press_by_gas(const BodyArguments *a, const WindowCell *w, const BodyCell *cell, uint32_t links,
                           Tally *tally) {
  const float excess = a->wet.bubble_excess[a->wet.bubble[w->cell]];
  float sums[BODY_SUMS] = {0};
  FOR_EACH_BIT(bit, excess != 0 ? links : 0) {
    float arm[3], u[3], force[3];
    body_motion_at(a, w, (int)bit, hit_distance(cell->hits[bit]), arm, u);
    UNROLLED(axis, 3) force[axis] = (float)velocity((int)bit, axis) * 2 * weight((int)bit) * excess;
    add_load(a, arm, force, sums);
  }
  UNROLLED(s, BODY_SUMS) tally->sum[s] += to_fixed_point(sums[s]);
}

/* The force is the momentum exchanged in the wall's frame (Wen and others 2014). A link that a fixed boundary or a
 * nearer body cuts is left to that. */
OPERATOR Bounce bounce_links(const BodyArguments *a, const WindowCell *w, const BodyCell *cell, uint32_t fixed,
                             uint32_t dry, Tally *tally) {
  const LatticeView *view = &a->view;
  const uint32_t links = cell->cut & ~fixed & ~cell->blocked;
  Bounce bounce = {{{0}}};
  if (a->wet.kind && !kind_is_wet(a->wet.kind[w->cell])) {
    press_by_gas(a, w, cell, links, tally);
    return bounce;
  }
  scalar g[D];
  FOR_EACH_AXIS(axis) g[axis] = NUMBER(view->now->acceleration[axis]);
  float sums[BODY_SUMS] = {0};
  WallLayer layer = {0};
  if (a->law) {
    const Flow own = flow_of(load_moments(view, w->cell));
    layer = wall_layer(a, w, cell, links, cell->cut | fixed | dry, &own);
    add_friction(a, w, &layer, own, &bounce.change, sums);
    bounce.friction = sqrtf(sqrtf(slope(layer.stress, layer.stress)));
  }
  scalar sent[Q];
  populations_sent(view, w->cell, sent);
  FOR_EACH_BIT(bit, links) {
    const int out = (int)bit, back = opposite(out);
    const bool has_behind = !((cell->cut | fixed | dry) >> back & 1);
    float q = hit_distance(cell->hits[out]), arm[3], u[3], slip[3] = {0, 0, 0}, whole[3], force[3];
    body_motion_at(a, w, out, q, arm, u);
    if (a->law) link_slip(a, cell, &layer, out, u, slip);
    UNROLLED(axis, 3) whole[axis] = u[axis] + slip[axis];
    /* The pair has the head of the link's middle, and the load needs that of the true surface. */
    const float head = a->wet.kind ? 6 * weight(out) * project(out, g) * (q - 0.5F) : -0.0F;
    if (q < 0.5F && !has_behind) q = 0.5F;
    const scalar leaving = entry_of(sent, out), along = project(out, whole),
                 other = q < 0.5F ? population_sent(view, cell_along(a, w, back), out) : entry_of(sent, back),
                 returned = bounce_back(q, leaving, other, weight(out), along - a->transpiration) +
                            (a->wet.kind ? hydrostatic_correction(q, weight(out), project(out, g)) : R(-0.0)),
                 carried = weight(out) * (9 * along * along - 3 * slope(whole, whole));
    /* A free surface pulls nothing through the body. */
    add_population(&bounce.change, back,
                   a->wet.kind ? returned : returned - population_sent(view, cell_along(a, w, out), back));
    bounce.inflow += returned - leaving;
    UNROLLED(axis, 3) {
      const float slipped = a->law ? (float)velocity(out, axis) * carried - u[axis] * (leaving - returned) : 0;
      force[axis] = (float)velocity(out, axis) * (leaving + returned + head) - u[axis] * (leaving - returned) - slipped;
      bounce.slipped[axis] += slipped;
    }
    add_load(a, arm, force, sums);
    sums[BODY_LINK_WEIGHT] += weight(out);
  }
  UNROLLED(s, BODY_SUMS) tally->sum[s] += to_fixed_point(sums[s]);
  return bounce;
}

/* A fresh cell has the mean pressure and stress of the neighbours on its side. It slips as they do only where the links
 * slip too, or it would bring momentum from nowhere. */
OPERATOR Moments fresh_moments(const BodyArguments *a, const WindowCell *w, const float normal[3], uint32_t fixed) {
  Flow flow = flow_beyond(a, w, normal, fixed).flow;
  float slip[3], arm[3], u[3];
  body_motion_at(a, w, REST, 0, arm, u);
  const float share = a->law ? slipping_share(a, normal, u) : 0;
  UNROLLED(axis, 3) slip[axis] = axis < D ? share * flow.velocity[axis % D] : 0;
  remove_along(normal, slip);
  FOR_EACH_AXIS(axis) flow.velocity[axis] = slip[axis];
  return moving_with_body(a, w, flow);
}

OPERATOR void describe_sides(const BodyArguments *a, const WindowCell *w, const BodyCell *cell, uint32_t fixed,
                             MovingCell *shown) {
  float arm[3], u[3], normal[3];
  shown->was_inside = cell->was_inside;
  shown->fate = cell->fate;
  uint8_t closed = 0;
  UNROLLED(face, 2 * D) {
    const int axis = face / 2, side = face % 2 ? 1 : -1, i = face_direction(face);
    if (!((cell->cut & ~fixed) >> i & 1)) continue;
    closed |= (uint8_t)(1 << face);
    link_normal(a, cell, i, normal);
    body_motion_at(a, w, i, 0, arm, u);
    const MovingSide found = {hit_distance(cell->hits[i]), fabsf(normal[axis]), (float)-side * u[axis]};
    shown->sides[face] = found;
  }
  shown->closed = closed;
  body_motion_at(a, w, REST, 0, arm, u);
  shown->receding = -slope(cell->normal, u);
  UNROLLED(axis, 3) shown->normal[axis] = cell->normal[axis];
}

/* A cell between two bodies takes its step once for each, so each must close the other's faces too. */
OPERATOR void add_other_sides(const OtherBody *other, const WindowCell *w, uint32_t fixed, MovingCell *shown) {
  const BodyPoint p = body_point(&other->bins, &other->now, w->from_anchor);
  float arm[3], u[3];
  UNROLLED(axis, 3) arm[axis] = (float)w->from_anchor[axis] - other->now.pivot[axis];
  cross_product(other->spin, arm, u);
  for (int face = 0; face < 2 * D && !shown->was_inside; face++) {
    const int i = face_direction(face);
    const float link[3] = {(float)velocity(i, 0), (float)velocity(i, 1), (float)velocity(i, 2)};
    float step[3];
    to_body_frame(&other->now, link, step);
    const MovingSide found = {first_hit(&other->bins, &p, step), 0, -slope(link, u) - slope(link, other->velocity)};
    if (fixed >> i & 1 || found.distance >= (shown->closed >> face & 1 ? shown->sides[face].distance : NO_HIT))
      continue;
    shown->sides[face] = found;
    shown->closed |= (uint8_t)(1 << face);
  }
  if (!is_inside(&other->bins, &p)) return;
  shown->closed = 0;
  shown->fate = FATE_FLUID;
}

OPERATOR void show_to_surface(const BodyArguments *a, const WindowCell *w, const BodyCell *cell, uint32_t fixed,
                              float inflow) {
  MovingLinks *links = &a->wet.moving[w->cell];
  links->cut |= cell->cut & ~fixed;
  links->inflow += inflow;
  if (cell->fate != FATE_FLUID) links->fate = cell->fate;
  if (cell->fate == FATE_FRESH)
    FOR_EACH_DIRECTION(i) links->behind |= (uint32_t)(project(i, cell->normal) <= 0) << i;
  a->wet.role[w->cell] |= ROLE_LISTED;
}

OPERATOR void bounce_cell(const BodyArguments *a, size_t item, Tally *tally) {
  BodyCell *cell = &a->cells[item];
  const WindowCell w = listed_cell(a, cell->place);
  const uint32_t fixed = fixed_links(&a->view, w.cell);
  const Flow at_rest = {0};
  Bounce bounce = {{{0}}};
  const uint32_t dry = toward_gas(a, &w, fixed);
  if (cell->cut) bounce = bounce_links(a, &w, cell, fixed, dry, tally);
  if (a->wet.kind && !a->only_fills) show_to_surface(a, &w, cell, fixed, bounce.inflow);
  Moments m = bounce.change;
  UNROLLED(axis, 3)
    cell->slipped[axis] = bounce.slipped[axis] + (axis < D && cell->fate != FATE_FLUID ? m.of[MOMENTUM + axis % D] : 0);
  if (cell->fate == FATE_COVERED) m = moving_with_body(a, &w, at_rest);
  if (cell->fate == FATE_FRESH) m = fresh_moments(a, &w, cell->normal, fixed | dry);
  UNROLLED(k, MOMENTS) cell->moments[k] = m.of[k];
  if (a->shown) a->shown[item].cell = w.cell;
  if (!a->shows_sides) return;
  describe_sides(a, &w, cell, fixed, &a->shown[item]);
  for (int k = 0; k < a->other_count; k++) add_other_sides(&a->others[k], &w, fixed, &a->shown[item]);
  a->shown[item].friction = bounce.friction;
}

OPERATOR void bounce_cells(const BodyArguments *a, size_t thread, Tally *tally) {
  for (size_t item = thread; item < a->counts[WALL_CELLS]; item += a->threads) bounce_cell(a, item, tally);
}
PARALLEL_SUM(bounce_off_body, BodyArguments, bounce_cells)

/* A modelled wall takes the fluid above it for open, and would shake a cell that a body shuts in. So such a cell flows
 * as a viscous film does: it loses its stress, and half of its speed beyond the mean of the two walls'. */
OPERATOR Moments in_narrow_gap(const BodyArguments *a, const WindowCell *w, Moments m) {
  Flow flow = flow_of(m);
  float arm[3], u[3];
  body_motion_at(a, w, REST, 0, arm, u);
  FOR_EACH_AXIS(axis) flow.velocity[axis] = 0.5F * flow.velocity[axis] + 0.25F * u[axis];
  const Hermite series = hermite_of(&flow, 0);
  return moments_of_series(&series);
}

/* Where the body passes through a boundary, its cells gain or lose the volume that it displaces. That is no leak. */
OPERATOR void change_cell(const BodyArguments *a, const WindowCell *w, Moments change, bool adds, Tally *tally) {
  Moments m = load_moments(&a->view, w->cell);
  const scalar before = m.of[DENSITY];
  UNROLLED(k, MOMENTS) m.of[k] = change.of[k] + (adds ? m.of[k] : 0);
  if (adds && a->view.features & FEATURE_EDDY_FIELD && a->view.mask[w->cell] & MASK_LINKED) m = in_narrow_gap(a, w, m);
  if (adds || !(a->view.mask[w->cell] & MASK_LINKED))
    tally->sum[BODY_MASS_GAINED] += to_fixed_point(m.of[DENSITY] - before);
  set_moments(&a->view, w->cell, m);
}

/* A cell that the body covers gives it the momentum of its slip, and a fresh one takes that. */
OPERATOR void tally_slipped(const BodyArguments *a, const WindowCell *w, const BodyCell *cell, Tally *tally) {
  float arm[3], u[3], force[3], sums[BODY_SUMS] = {0};
  const Moments streamed = load_moments(&a->view, w->cell);
  body_motion_at(a, w, REST, 0, arm, u);
  UNROLLED(axis, 3) force[axis] = cell->slipped[axis];
  if (cell->fate != FATE_FLUID)
    FOR_EACH_AXIS(axis)
      force[axis] += (cell->was_inside ? u[axis] : streamed.of[MOMENTUM + axis]) - cell->moments[MOMENTUM + axis];
  float own_arm[3], own_force[3];
  to_body_frame(&a->now, arm, own_arm);
  to_body_frame(&a->now, force, own_force);
  add_load(a, own_arm, own_force, sums);
  UNROLLED(s, BODY_MASS_GAINED) tally->sum[s] += to_fixed_point(sums[s]);
}

/* The wall cells come first, and then the deep ones. */
OPERATOR void apply_cell(const BodyArguments *a, size_t item, Tally *tally) {
  const uint32_t walls = a->counts[WALL_CELLS];
  if (item >= (size_t)walls + a->counts[DEEP_CELLS]) return;
  const WindowCell w = listed_cell(a, item < walls ? a->cells[item].place : a->deep[item - walls]);
  const Flow at_rest = {0};
  Moments m = moving_with_body(a, &w, at_rest);
  if (item < walls && a->wet.kind && !kind_is_wet(a->wet.kind[w.cell]) && a->cells[item].fate == FATE_FLUID) return;
  if (item < walls)
    UNROLLED(k, MOMENTS) m.of[k] = a->cells[item].moments[k];
  if (item < walls && a->law) tally_slipped(a, &w, &a->cells[item], tally);
  change_cell(a, &w, m, item < walls && a->cells[item].fate == FATE_FLUID, tally);
}
PARALLEL_SUM(apply_body, BodyArguments, apply_cell)
