/* Kernels that read the flow at a set of cells, for outputs, thresholds and running statistics. */
#pragma once
#include "kernels/wall_sample.h"
#include "operators/gradient.h"

/* Copies the moments of the cells that other ranks have requested into the rows that are sent. */
OPERATOR void pack_cell_moments(const PatchArguments *a, size_t item) {
  const Moments m = fluid_moments(&a->view, a->patches.send_list[item]);
  UNROLLED(k, MOMENTS) ((scalar *)a->patches.packed.column[k])[item] = m.of[k];
}
PARALLEL_FOR(pack_moments, PatchArguments, pack_cell_moments)

/* What can be observed at a cell or a wall patch. Solid cells read as zero, but for the temperature of those that
 * conduct. */
typedef struct {
  uint8_t mask;
  scalar excess, velocity[3];
  Gradient gradient;
  scalar wall_shear[3], y_plus; /* set only for a patch */
  uint32_t cell;
  const float *heat; /* a patch's PatchHeat, or the temperature of a solid cell; NULL if there is none */
} CellView;

/* Sets the fluid's velocity at a cell, and returns the excess density. */
OPERATOR scalar read_velocity(const LatticeView *view, uint32_t cell, scalar u[3]) {
  const Flow flow = flow_of(load_moments(view, cell));
  const Relaxation r = bulk_relaxation_at(view, cell, view->features);
  FOR_EACH_AXIS(a) u[a] = fluid_velocity(&flow, &r, a);
  return flow.excess;
}

/* Finds the nearest known velocity on one side of a cell: in the next cell, on a wall, or in a mirror image. Returns
 * its distance in cells, or 0 at an opening, where nothing is known. */
OPERATOR scalar velocity_beside(const ObserveArguments *a, const int at[3], ListedCell linked, const scalar here[3],
                                int axis, int side, scalar u[3]) {
  const LatticeView *view = &a->view;
  const Block *block = &view->block;
  const int out = direction(axis == 0 ? side : 0, axis == 1 ? side : 0, axis == 2 ? side : 0);
  if (linked.cut >> out & 1) {
    const Link link = view->links.links[linked.first_link + (uint32_t)count_bits(linked.cut & ((1U << out) - 1))];
    if (link.rule == RULE_WALL) {
      const Slip wall = wall_at(view, link);
      FOR_EACH_AXIS(b) u[b] = wall.velocity[b];
      return link_distance(link);
    }
    FOR_EACH_AXIS(b) u[b] = b == axis ? -here[b] : here[b];
    return link.rule == RULE_SLIP ? R(1) : R(0);
  }
  int next[3] = {at[0], at[1], at[2]};
  next[axis] += side;
  if (next[axis] < 0 || next[axis] >= block->size[axis]) {
    const scalar *velocity_halo = (const scalar *)a->velocity_halo.velocity[2 * axis + (side > 0)];
    if (velocity_halo) {
      FOR_EACH_AXIS(b) u[b] = velocity_halo[3 * velocity_halo_place(block, axis, at) + (size_t)b];
      return 1;
    }
    next[axis] -= side * block->size[axis];
  }
  read_velocity(view, block_index(block, next[0], next[1], next[2]), u);
  return 1;
}

OPERATOR const float *solid_temperature(const SolidCells *solids, uint64_t cell) {
  uint32_t low = 0, high = solids->count - 1;
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    if (solids->cells[middle] < cell)
      low = middle + 1;
    else
      high = middle;
  }
  return solids->cells[low] == cell ? &solids->temperatures[low] : NULL;
}

OPERATOR CellView view_cell(const ObserveArguments *a, uint32_t place) {
  int at[3];
  cell_set_coordinates(&a->cells, place, at);
  const uint32_t cell = block_index(&a->view.block, at[0], at[1], at[2]);
  CellView seen = {a->view.mask[cell], 0, {0}, {{{0}}}, {0}, 0, cell};
  if (!mask_is_fluid(seen.mask)) {
    if (a->solids.count)
      seen.heat = solid_temperature(&a->solids, block_global_index(&a->view.block, at[0], at[1], at[2]));
    return seen;
  }
  seen.excess = read_velocity(&a->view, cell, seen.velocity) + pressure_beyond_lattice(&a->view, at);
  if (!a->gradients) return seen;
  ListedCell linked = {cell, 0, 0};
  if (seen.mask & MASK_LINKED) linked = a->view.links.cells[linked_index(&a->view.links, cell)];
  FOR_EACH_AXIS(axis) {
    scalar behind[3], ahead[3];
    const scalar back = velocity_beside(a, at, linked, seen.velocity, axis, -1, behind);
    const scalar forward = velocity_beside(a, at, linked, seen.velocity, axis, 1, ahead);
    FOR_EACH_AXIS(b) {
      seen.gradient.of[axis][b] =
          linked.cut ? slope(back, behind[b], seen.velocity[b], forward, ahead[b]) : R(0.5) * (ahead[b] - behind[b]);
    }
  }
  return seen;
}

/* y+ is taken at a height of half a cell, so that it does not jump with each cell's own height. */
OPERATOR CellView view_patch(const ObserveArguments *a, uint32_t patch) {
  CellView seen = {DYNAMICS_BULK, 0, {0}, {{{0}}}, {0}, 0};
  if (patch < a->patches.count) {
    const Patch *on = &a->patches.list[patch];
    int at[3];
    block_coordinates(&a->view.block, on->cell, at);
    seen.excess = wall_load(&a->view, &a->patches, on, seen.wall_shear) + pressure_beyond_lattice(&a->view, at);
    FOR_EACH_AXIS(axis) seen.excess -= NUMBER(a->view.hydrostatic[axis]) * R(on->height * on->normal[axis]);
    if (a->patches.heat) seen.heat = a->patches.heat[patch].of;
  } else {
    const MovingLoad load = a->patches.moving[patch - a->patches.count];
    seen.excess = load.excess;
    FOR_EACH_AXIS(axis) seen.wall_shear[axis] = load.stress[axis];
  }
  const scalar friction_velocity = square_root(square_root(dot(seen.wall_shear, seen.wall_shear)));
  seen.y_plus = R(0.5) * friction_velocity * reciprocal(molecular_viscosity(&a->view));
  return seen;
}

OPERATOR CellView view_item(const ObserveArguments *a, size_t item, bool on_wall) {
  return on_wall ? view_patch(a, a->cells.list[item]) : view_cell(a, cell_set_place(&a->cells, item));
}

/* Defines the kernel `name` from `name_item`. Cells and patches get separate kernels, so that cells do not pay for the
 * wall law's registers. */
#define FOR_CELLS_OR_PATCHES(name)                                                                                     \
  OPERATOR void name##_cell(const ObserveArguments *a, size_t item) { name##_item(a, item, false); }                   \
  PARALLEL_FOR(name##_cells, ObserveArguments, name##_cell)                                                            \
  OPERATOR void name##_patch(const ObserveArguments *a, size_t item) { name##_item(a, item, true); }                   \
  PARALLEL_FOR(name##_patches, ObserveArguments, name##_patch)                                                         \
  static void name(Stream stream, size_t count, const ObserveArguments *a) {                                           \
    (a->patches.list || a->patches.moving ? name##_patches : name##_cells)(stream, count, a);                          \
  }

OPERATOR scalar length_of(scalar x, scalar y, scalar z) { return square_root(x * x + y * y + z * z); }

OPERATOR bool is_in_fluid(const LatticeView *view, const CellView *seen) {
  return mask_is_fluid(seen->mask) && !cell_is_covered(view, seen->cell);
}

OPERATOR scalar viscosity_at(const LatticeView *view, uint32_t cell) {
  const Flow flow = flow_of(load_moments(view, cell));
  const Relaxation r = relaxation_of(view, &view->bulk, view->features);
  return molecular_viscosity(view) + R(1.0 / 3) * (molecular_time(&flow, &r) - r.tau);
}

OPERATOR scalar scalar_value(const LatticeView *view, const CellView *seen, int which) {
  if (which == SCALAR_VISCOSITY) return mask_is_fluid(seen->mask) ? viscosity_at(view, seen->cell) : 0;
  if (which == SCALAR_DRAWN_WITHOUT_HEAT) {
    if (seen->heat) return 0;
    which = SCALAR_DRAWN;
  }
  if (which >= SCALAR_WALL_HEAT) return seen->heat ? R(seen->heat[which - SCALAR_WALL_HEAT]) : 0;
  if (which >= SCALAR_MODEL_FIELD) {
    const FieldView *field = &view->model_fields[which - SCALAR_MODEL_FIELD];
    if (which == SCALAR_MODEL_FIELD && seen->heat) return NUMBER(field->gain) * R(*seen->heat);
    return is_in_fluid(view, seen) ? NUMBER(field->gain) * ((const scalar *)field->values)[seen->cell] : 0;
  }
  const Gradient *g = &seen->gradient;
  UNROLLED(axis, 3) {
    if (which == SCALAR_VELOCITY + axis) return seen->velocity[axis];
    if (which == SCALAR_VORTICITY + axis) return vorticity(g, axis);
    if (which == SCALAR_WALL_SHEAR + axis) return seen->wall_shear[axis];
  }
  switch (which) {
  case SCALAR_SPEED: return length_of(seen->velocity[0], seen->velocity[1], seen->velocity[2]);
  case SCALAR_DENSITY: return seen->excess;
  case SCALAR_SOLID: return is_in_fluid(view, seen) ? R(0) : R(1);
  case SCALAR_DRAWN: return is_in_fluid(view, seen) && !(seen->mask & MASK_SHEET) ? R(0) : R(1);
  case SCALAR_VORTICITY_SIZE: return length_of(vorticity(g, 0), vorticity(g, 1), vorticity(g, 2));
  case SCALAR_Q_CRITERION: return q_criterion(g);
  case SCALAR_Y_PLUS: return seen->y_plus;
  case SCALAR_WALL_SHEAR_SIZE: return length_of(seen->wall_shear[0], seen->wall_shear[1], seen->wall_shear[2]);
  default: return strain_rate(g);
  }
}

OPERATOR scalar *accumulated(const ObserveArguments *a, int index, size_t item) {
  const size_t row = a->averages_by_item ? item : cell_set_place(&a->cells, item);
  return (scalar *)a->averages.values + (size_t)index * a->averages.length + row;
}

/* The oscillatory shear index (He and Ku 1996): (1 - |mean stress| / mean |stress|) / 2. */
OPERATOR scalar oscillation(const ObserveArguments *a, size_t item, scalar mean_size) {
  scalar square = 0;
  for (int index = 0; index < a->averages.count; index++) {
    const Channel of = a->averages.accumulator[index].of;
    if (of.statistic == STATISTIC_MEAN && of.scalar >= SCALAR_WALL_SHEAR && of.scalar < SCALAR_WALL_SHEAR + 3)
      square += *accumulated(a, index, item) * *accumulated(a, index, item);
  }
  return mean_size > 0 ? R(0.5) * positive_part(R(1) - square_root(square) * reciprocal(mean_size)) : 0;
}

OPERATOR scalar channel_value(const ObserveArguments *a, const CellView *seen, Channel channel, size_t item) {
  if (channel.statistic == STATISTIC_NONE) return scalar_value(&a->view, seen, channel.scalar);
  const scalar value = *accumulated(a, channel.index, item);
  if (statistic_is_value(channel.statistic)) return value;
  if (channel.statistic == STATISTIC_OSCILLATION) return oscillation(a, item, value);
  const scalar covariance = a->averages.samples > 0 ? value / R(a->averages.samples) : 0;
  return channel.statistic == STATISTIC_RMS ? square_root(covariance) : covariance;
}

OPERATOR void evaluate_item(const ObserveArguments *a, size_t item, bool on_wall) {
  const CellView seen = view_item(a, item, on_wall);
  scalar *out = (scalar *)a->out + item * (size_t)a->channels.count;
  /* Adding zero turns -0 into 0. The sign of a zero can depend on which kernel updated the cell. */
  for (int c = 0; c < a->channels.count; c++) {
    const scalar value = channel_value(a, &seen, a->channels.channel[c], item) + R(0);
    out[c] = a->in_si ? NUMBER(a->offset) + NUMBER(a->scale) * value : value;
    if (a->blanks_solids && !mask_is_fluid(seen.mask)) out[c] = R(NAN);
  }
}
FOR_CELLS_OR_PATCHES(evaluate)

OPERATOR void select_cell(const ObserveArguments *a, size_t item) {
  const CellView seen = view_cell(a, cell_set_place(&a->cells, item));
  const scalar value = channel_value(a, &seen, a->channels.channel[0], item);
  const bool passes = value > R(a->threshold) || (a->absolute && value < R(a->lower_threshold));
  ((uint8_t *)a->out)[item] = passes && mask_is_own_fluid(seen.mask) && !cell_is_covered(&a->view, seen.cell);
}
PARALLEL_FOR(select_cells, ObserveArguments, select_cell)

/* Welford's (1962) updates, which stay accurate in fp32. `samples` includes the present sample. A covariance is listed
 * after its means, so the backward loop updates it before they change. */
OPERATOR void accumulate_item(const ObserveArguments *a, size_t item, bool on_wall) {
  const CellView seen = view_item(a, item, on_wall);
  const scalar share = R(a->averages.weight / a->averages.samples);
  for (int index = a->averages.count - 1; index >= 0; index--) {
    const Accumulator *accumulator = &a->averages.accumulator[index];
    const scalar value = scalar_value(&a->view, &seen, accumulator->of.scalar);
    scalar *sum = accumulated(a, index, item);
    if (accumulator->of.statistic == STATISTIC_MEAN)
      *sum += share * (value - *sum);
    else if (accumulator->of.statistic == STATISTIC_MAX)
      *sum = share == 1 || value > *sum ? value : *sum;
    else if (accumulator->of.statistic == STATISTIC_MIN)
      *sum = share == 1 || value < *sum ? value : *sum;
    else
      *sum += R(a->averages.weight) * (1 - share) * (value - *accumulated(a, accumulator->mean_index, item)) *
              (scalar_value(&a->view, &seen, accumulator->of.partner) -
               *accumulated(a, accumulator->partner_mean_index, item));
  }
}
FOR_CELLS_OR_PATCHES(accumulate)
