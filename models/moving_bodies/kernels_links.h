/* Moving links (Lallemand and Luo 2003). A cell beside the body replaces what the sweep brings through the surface by
 * interpolated bounce-back. Cells inside the body follow its motion, and one that comes out is filled from outside. */
#pragma once
#include "kernels/link_rules.h"
#include "models/moving_bodies/kernels_rays.h"

typedef struct {
  int from_anchor[3], at[3];
  uint32_t cell;
} WindowCell;

/* Turns a kernel's item into a place in the window. Returns false if that lies beyond its end. */
OPERATOR bool find_place(const BodyArguments *a, size_t *item) {
  const uint32_t run = (uint32_t)(*item / WINDOW_RUN);
  *item = (size_t)(run % a->side * a->side + run / a->side) * WINDOW_RUN + *item % WINDOW_RUN;
  return *item < (size_t)a->count[0] * (size_t)a->count[1] * (size_t)a->count[2];
}

OPERATOR bool locate_in_window(const BodyArguments *a, size_t item, WindowCell *w) {
  const CellSet window = {{a->first[0], a->first[1], a->first[2]}, {1, 1, 1}, {a->count[0], a->count[1], a->count[2]}};
  int global[3];
  cell_set_coordinates(&window, (uint32_t)item, global);
  UNROLLED(axis, 3) w->from_anchor[axis] = global[axis] - a->anchor[axis];
  if (!block_locate(&a->view.block, global, w->at)) return false;
  w->cell = block_index(&a->view.block, w->at[0], w->at[1], w->at[2]);
  return true;
}

OPERATOR uint32_t cell_along(const BodyArguments *a, const WindowCell *w, int i) {
  return block_index(&a->view.block, w->at[0] + velocity(i, 0), w->at[1] + velocity(i, 1), w->at[2] + velocity(i, 2));
}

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

OPERATOR void cross_product(const float u[3], const float v[3], float product[3]) {
  UNROLLED(a, 3) product[a] = u[(a + 1) % 3] * v[(a + 2) % 3] - u[(a + 2) % 3] * v[(a + 1) % 3];
}

/* Finds the arm and the body's velocity at the share `q` of a cell's link `i`. */
OPERATOR void body_motion_at(const BodyArguments *a, const WindowCell *w, int i, float q, float arm[3], float u[3]) {
  UNROLLED(axis, 3) arm[axis] = (float)w->from_anchor[axis] - a->now.pivot[axis] + q * (float)velocity(i, axis);
  cross_product(a->spin, arm, u);
  UNROLLED(axis, 3) u[axis] += a->velocity[axis];
}

OPERATOR uint32_t fixed_links(const LatticeView *view, uint32_t cell) {
  return view->mask[cell] & MASK_LINKED ? view->links.cells[linked_index(&view->links, cell)].cut : 0;
}

/* Returns the change of the cell's moments. The force is the momentum exchanged in the wall's frame (Wen and others
 * 2014). A link that a fixed boundary cuts is left to that. */
OPERATOR Moments bounce_links(const BodyArguments *a, const WindowCell *w, uint32_t cut, const float distances[Q],
                              Tally *tally) {
  const LatticeView *view = &a->view;
  const uint32_t fixed = fixed_links(view, w->cell);
  Moments change = {{0}};
  float sums[BODY_WALL_CELLS] = {0};
  scalar sent[Q];
  populations_sent(view, w->cell, sent);
  for (uint32_t left = cut & ~fixed; left; left &= left - 1) {
    const int out = count_bits((left & (0 - left)) - 1), back = opposite(out);
    const bool has_behind = !((cut | fixed) >> back & 1);
    float q = entry_of(distances, out), arm[3], u[3], force[3], torque[3], along = -a->transpiration;
    body_motion_at(a, w, out, q, arm, u);
    if (q < 0.5F && !has_behind) q = 0.5F;
    UNROLLED(axis, 3) along += (float)velocity(out, axis) * u[axis];
    const scalar leaving = entry_of(sent, out),
                 other = q < 0.5F ? population_sent(view, cell_along(a, w, back), out) : entry_of(sent, back),
                 returned = bounce_back(q, leaving, other, weight(out), along);
    add_population(&change, back, returned - population_sent(view, cell_along(a, w, out), back));
    UNROLLED(axis, 3) force[axis] = (float)velocity(out, axis) * (leaving + returned) - u[axis] * (leaving - returned);
    cross_product(arm, force, torque);
    UNROLLED(axis, 3) {
      sums[BODY_FORCE + axis] += force[axis];
      sums[BODY_TORQUE + axis] += a->arm_scale * torque[axis];
    }
    sums[BODY_LINK_WEIGHT] += weight(out);
  }
  UNROLLED(s, BODY_WALL_CELLS) tally->sum[s] += to_fixed_point(sums[s]);
  return change;
}

/* Returns the state of a cell that moves with the body. With a `normal`, in the body's frame, it has the mean pressure
 * and stress of the neighbours on that side. */
OPERATOR Moments moving_with_body(const BodyArguments *a, const WindowCell *w, const float *normal) {
  const uint32_t fixed = normal ? fixed_links(&a->view, w->cell) : 0;
  Flow flow = {0};
  float arm[3], u[3], total = 0;
  for (int i = 0; normal && i < Q; i++) {
    const float *c = a->directions[i];
    const float rise = normal[0] * c[0] + normal[1] * c[1] + normal[2] * c[2],
                share = rise * rise / (c[0] * c[0] + c[1] * c[1] + c[2] * c[2] + 1e-9F) - 0.4F;
    if (rise <= 0 || share <= 0 || fixed >> i & 1) continue;
    const Flow other = flow_of(load_moments(&a->view, cell_along(a, w, i)));
    flow.excess += share * other.excess;
    FOR_EACH_AXIS(axis) flow.normal[axis] += share * other.normal[axis];
    FOR_EACH_SHEAR(s) flow.shear[s] += share * other.shear[s];
    total += share;
  }
  const scalar mean = total > 0 ? 1 / total : 0;
  flow.excess *= mean;
  body_motion_at(a, w, REST, 0, arm, u);
  FOR_EACH_AXIS(axis) flow.velocity[axis] = u[axis];
  const Hermite series = hermite_of(&flow, mean);
  return moments_of_series(&series);
}

OPERATOR void note_change(const BodyArguments *a, size_t item, CellChange change, Moments m) {
  a->changes[item] = (uint8_t)change;
  UNROLLED(k, MOMENTS) a->moments[item * MOMENTS + k] = m.of[k];
}

OPERATOR void bounce_cell(const BodyArguments *a, size_t item, Tally *tally) {
  WindowCell w;
  if (!find_place(a, &item)) return;
  a->changes[item] = CHANGE_NONE;
  if (!locate_in_window(a, item, &w)) return;
  const BodyPoint now = body_point(&a->bins, &a->now, w.from_anchor);
  if (now.first == now.end && !now.winding) return;
  const uint8_t mask = a->view.mask[w.cell];
  if (mask_is_copy(mask)) tally_peak(tally, 1);
  if (!mask_is_own_fluid(mask)) return;
  const BodyPoint next = body_point(&a->bins, &a->next, w.from_anchor);
  const bool was_inside = is_inside(a, &now), will_be_inside = is_inside(a, &next);
  if (was_inside && mask & MASK_LINKED) tally->sum[BODY_WALL_CELLS] += to_fixed_point(1);
  if (a->only_fills && !was_inside) return;
  float distances[Q], normal[3] = {0, 0, 0};
  const uint32_t cut = was_inside ? 0 : cast_links(a, &now, distances);
  Moments change = {{0}};
  if (cut) change = bounce_links(a, &w, cut, distances, tally);
  if (will_be_inside || a->only_fills) return note_change(a, item, CHANGE_REPLACE, moving_with_body(a, &w, NULL));
  if (is_passed_over(a, &now, &next, normal) || was_inside)
    return note_change(a, item, CHANGE_REPLACE, moving_with_body(a, &w, normal));
  if (cut) note_change(a, item, CHANGE_ADD, change);
}
PARALLEL_SUM(bounce_off_body, BodyArguments, bounce_cell)

/* Where the body passes through a boundary, its cells gain or lose the volume that it displaces. That is no leak. */
OPERATOR void apply_cell(const BodyArguments *a, size_t item, Tally *tally) {
  const int change = find_place(a, &item) ? a->changes[item] : (int)CHANGE_NONE;
  WindowCell w;
  if (change == CHANGE_NONE || !locate_in_window(a, item, &w)) return;
  Moments m = load_moments(&a->view, w.cell);
  const scalar before = m.of[DENSITY];
  UNROLLED(k, MOMENTS) m.of[k] = a->moments[item * MOMENTS + k] + (change == CHANGE_ADD ? m.of[k] : 0);
  if (change == CHANGE_ADD || !(a->view.mask[w.cell] & MASK_LINKED))
    tally->sum[BODY_MASS_GAINED] += to_fixed_point(m.of[DENSITY] - before);
  set_moments(&a->view, w.cell, m);
}
PARALLEL_SUM(apply_body, BodyArguments, apply_cell)
