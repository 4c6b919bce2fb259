/* The kernels that read what crosses the boundaries: for the results, the solids, the radiation and the outputs. */
#pragma once
#include "models/heat/kernels_walls.h"

/* A side's flux depends on the cell's new value, so this is what the last step let in. */
typedef struct {
  const Side *side;
  uint32_t kind; /* a ConditionKind */
  SideFlux flux;
  scalar value, surface; /* in the cell, and on the boundary */
  scalar added;          /* besides what the carrier brings at the cell's value */
  scalar inflow, conducted;
} SideState;

OPERATOR SideState side_state(const AdvectionArguments *a, uint32_t index, int quantity) {
  const AdvectionView *view = &a->view;
  SideState s;
  s.side = &view->flow.links.sides[index];
  const uint32_t cell = view->flow.links.links[s.side->link].cell;
  const AdvectingFlow advecting = advecting_flow_at(view, cell, view->flow.features);
  s.kind = condition_of(a, index, quantity).kind;
  s.flux = side_flux(a, index, quantity, &advecting);
  s.value = advected_at(view, 1 + quantity, 0, cell);
  s.inflow = side_inflow(view, s.side);
  s.added = s.flux.given + s.flux.conductance * (s.flux.target - s.value);
  const bool is_held = s.kind == CONDITION_FIXED || (s.kind != CONDITION_FLUX && s.flux.conductance > 0);
  s.surface = is_held ? s.flux.target : s.value + s.added * s.flux.resistance;
  s.conducted = s.added - positive_part(s.inflow) * (s.kind == CONDITION_FLUX ? 0 : s.surface - s.value);
  return s;
}

OPERATOR void sum_side(const AdvectionArguments *a, size_t item, Tally *tally) {
  const SideState s = side_state(a, a->list[item], a->quantity);
  const scalar gain = NUMBER(a->view.flow.model_fields[a->quantity].gain);
  const scalar weight = a->by_flow ? absolute(s.inflow) + R(1e-7) : side_area(s.side);
  tally_wide(tally, SIDES_INFLOW, gain * (s.inflow * s.value + s.added));
  tally_wide(tally, SIDES_CONDUCTED, gain * s.conducted);
  tally_wide(tally, SIDES_VALUE, (double)(gain * s.surface) * (double)weight);
  tally->sum[SIDES_WEIGHT] += to_fixed_point(weight);
  tally->sum[SIDES_AREA] += to_fixed_point(side_area(s.side));
}
PARALLEL_SUM(sum_sides, AdvectionArguments, sum_side)

/* A cell very near the wall soon follows it, and then draws no more than one farther off. A ghost cell draws nothing.
 */
OPERATOR void find_draw(const AdvectionArguments *a, size_t item) {
  const AdvectionView *view = &a->view;
  const Link link = view->flow.links.links[view->flow.links.sides[a->list[item]].link];
  SideDraw draw = {0, 0};
  if (!mask_is_copy(view->flow.mask[link.cell])) {
    const SideState s = side_state(a, a->list[item], 0);
    const RadiationLaw law = radiation_at(a, a->list[item]);
    const scalar radiative = R(law.transfer) * side_area(s.side),
                 distance = side_distance(link, condition_of(a, a->list[item], 0));
    draw.heat = (float)(s.added + radiative * (s.flux.target - R(law.target)));
    draw.conductance =
        (float)(s.flux.conductance * lesser(R(1), R(3) * greater(distance, LEAST_WALL_DISTANCE)) + radiative);
  }
  a->draws[item] = draw;
}
PARALLEL_FOR_WIDE(find_draws, AdvectionArguments, find_draw)

/* An opening radiates at the temperature of what would flow in. */
OPERATOR void find_temperature(const AdvectionArguments *a, size_t item) {
  const SideState s = side_state(a, a->list[item], 0);
  const bool is_flux = s.kind == CONDITION_FLUX;
  const scalar transfer = R(condition_of(a, a->list[item], 0).transfer),
               radiative = R(radiation_at(a, a->list[item]).transfer),
               radiated = transfer > 0 ? radiative * reciprocal(radiative + transfer) : R(1);
  const SideTemperature found = {(float)(is_flux ? s.surface : s.flux.target),
                                 (float)(is_flux ? R(1) - radiated * s.flux.conductance * s.flux.resistance : R(1))};
  a->temperatures[item] = found;
}
PARALLEL_FOR_WIDE(find_temperatures, AdvectionArguments, find_temperature)

/* Where the wall is at the reference temperature, but for rounding, it has no transfer coefficient. */
OPERATOR void find_heat_of_patch(const PatchHeatArguments *a, size_t item) {
  const PatchSides sides = a->sides[item];
  scalar area = 0, temperature = 0, conducted = 0, radiated = 0;
  for (uint32_t bits = sides.bits; bits; bits &= bits - 1) {
    const uint32_t index = sides.first + (uint32_t)lowest_bit(bits);
    const SideState s = side_state(&a->advection, index, 0);
    const RadiationLaw law = radiation_at(&a->advection, index);
    area += side_area(s.side);
    temperature += side_area(s.side) * s.surface;
    conducted += s.conducted;
    radiated += side_area(s.side) * R(law.transfer) * (s.surface - R(law.target));
  }
  float *heat = a->heat[item].of;
  UNROLLED(k, PATCH_HEAT_NUMBERS) heat[k] = NAN;
  if (!(area > R(0.1))) return;
  const scalar per_area = reciprocal(area), unit = NUMBER(a->flux_unit),
               gain = NUMBER(a->advection.view.flow.model_fields[0].gain);
  heat[PATCH_TEMPERATURE] = (float)(temperature * per_area);
  heat[PATCH_HEAT_FLUX] = (float)(unit * conducted * per_area);
  heat[PATCH_TRANSFER_COEFFICIENT] =
      (float)(gain * absolute(temperature) > R(1e-8) ? unit * conducted * reciprocal(temperature) : 0);
  heat[PATCH_RADIATED_FLUX] = (float)(unit * radiated * per_area);
}
PARALLEL_FOR_WIDE(find_patch_heat, PatchHeatArguments, find_heat_of_patch)
