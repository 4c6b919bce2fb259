/* Lists the cells that a body touches. A light pass over the window finds the band near the surface, and only that
 * band is cast against the facets. No result depends on the order of the lists. */
#pragma once
#include "models/moving_bodies/kernels_rays.h"

typedef struct {
  int from_anchor[3], at[3];
  uint32_t cell;
} WindowCell;

OPERATOR void place_from_anchor(const BodyArguments *a, uint32_t place, int from_anchor[3]) {
  const CellSet window = {{a->first[0], a->first[1], a->first[2]}, {1, 1, 1}, {a->count[0], a->count[1], a->count[2]}};
  cell_set_coordinates(&window, place, from_anchor);
  UNROLLED(axis, 3) from_anchor[axis] -= a->anchor[axis];
}

/* Completes a cell that has its `from_anchor`. Returns false if the block does not hold it. */
OPERATOR bool locate_cell(const BodyArguments *a, WindowCell *w) {
  int global[3];
  UNROLLED(axis, 3) global[axis] = w->from_anchor[axis] + a->anchor[axis];
  if (!block_locate(&a->view.block, global, w->at)) return false;
  w->cell = block_index(&a->view.block, w->at[0], w->at[1], w->at[2]);
  return true;
}

OPERATOR WindowCell listed_cell(const BodyArguments *a, uint32_t place) {
  WindowCell w = {{0}};
  place_from_anchor(a, place, w.from_anchor);
  locate_cell(a, &w);
  return w;
}

OPERATOR void find_cell(const BodyArguments *a, size_t item) {
  WindowCell w;
  place_from_anchor(a, (uint32_t)item, w.from_anchor);
  const BodyPoint now = body_point(&a->bins, &a->now, w.from_anchor);
  const bool is_near = now.first != now.end;
  if ((!is_near && !now.winding) || !locate_cell(a, &w)) return;
  const uint8_t mask = a->view.mask[w.cell];
  if (mask_is_copy(mask)) atomic_max(&a->totals->peak, 1);
  if (!mask_is_own_fluid(mask)) return;
  if (is_near)
    a->near[atomic_take(&a->counts[NEAR_CELLS])] = (uint32_t)item;
  else
    a->deep[atomic_take(&a->counts[DEEP_CELLS])] = (uint32_t)item;
}
PARALLEL_FOR(find_cells, BodyArguments, find_cell)

/* Returns a bit for each link that meets another body first. All do, if the cell lies within that body. */
OPERATOR uint32_t blocked_links(const BodyArguments *a, const WindowCell *w, const BodyCell *cell) {
  uint32_t blocked = 0;
  for (const OtherBody *other = a->others; other < a->others + a->other_count; other++) {
    const BodyPoint p = body_point(&other->bins, &other->now, w->from_anchor);
    if (is_inside(&other->bins, &p)) return cell->cut;
    for (int i = 0; i < Q; i++) {
      if (!(cell->cut >> i & 1)) continue;
      const float link[3] = {(float)velocity(i, 0), (float)velocity(i, 1), (float)velocity(i, 2)};
      float step[3];
      to_body_frame(&other->now, link, step);
      blocked |= (uint32_t)(first_hit(&other->bins, &p, step) < hit_distance(cell->hits[i])) << i;
    }
  }
  return blocked;
}

OPERATOR void cast_cell(const BodyArguments *a, size_t item) {
  if (item >= a->counts[NEAR_CELLS]) return;
  WindowCell w;
  place_from_anchor(a, a->near[item], w.from_anchor);
  const BodyPoint now = body_point(&a->bins, &a->now, w.from_anchor);
  float clearance, normal[3] = {0, 0, 0};
  const bool was_inside = locate_point(&a->bins, &now, &clearance);
  Fate fate = was_inside ? FATE_COVERED : FATE_FLUID;
  if (clearance < a->most_travel && !a->only_fills) {
    const BodyPoint next = body_point(&a->bins, &a->next, w.from_anchor);
    fate = is_passed_over(&a->bins, &now, &next, normal) || was_inside ? FATE_FRESH : FATE_FLUID;
    if (is_inside(&a->bins, &next)) fate = FATE_COVERED;
  }
  if (was_inside && fate == FATE_COVERED) {
    a->deep[atomic_take(&a->counts[DEEP_CELLS])] = a->near[item];
    return;
  }
  uint32_t hits[Q] = {0};
  const uint32_t cut = was_inside || a->only_fills || clearance == NO_HIT ? 0 : cast_links(a, &now, hits);
  if (!cut && fate == FATE_FLUID) return;
  BodyCell *cell = &a->cells[atomic_take(&a->counts[WALL_CELLS])];
  cell->place = a->near[item];
  cell->cut = cut;
  cell->first = now.first;
  cell->was_inside = was_inside;
  cell->fate = (uint8_t)fate;
  to_lattice_frame(&a->now, normal, cell->normal);
  if (cut)
    FOR_EACH_DIRECTION(i) cell->hits[i] = hits[i];
  cell->blocked = cut ? blocked_links(a, &w, cell) : 0;
}
PARALLEL_FOR_HEAVY(cast_cells, BodyArguments, cast_cell)

OPERATOR void mark_cell(const BodyArguments *a, size_t item) {
  WindowCell w;
  place_from_anchor(a, (uint32_t)item, w.from_anchor);
  const BodyPoint now = body_point(&a->bins, &a->now, w.from_anchor);
  if (is_inside(&a->bins, &now) && locate_cell(a, &w) && mask_is_own_fluid(a->view.mask[w.cell]))
    a->view.covered[w.cell] = 1;
}
PARALLEL_FOR(mark_covered, BodyArguments, mark_cell)
