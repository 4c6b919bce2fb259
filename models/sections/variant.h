/* The kernels that sum over a section. The build compiles them for each variant and back end. */
#pragma once
#include "kernels/cell_parameters.h"
#include "models/sections/kernels.h"

/* It makes the means in a still fluid those over the area. */
#define LEAST_WEIGHTED_SPEED 1e-6

typedef struct {
  double flow, area, weight, excess, speed_squared;
} Crossing;

OPERATOR Crossing crossing_at(const SectionArguments *a, size_t item) {
  const SectionCell part = a->cells[item];
  Crossing crossing = {0, 0, 0, 0, 0};
  if (cell_is_covered(&a->view, part.cell)) return crossing;
  const Flow flow = flow_of(load_moments(&a->view, part.cell));
  const Relaxation r = bulk_relaxation_at(&a->view, part.cell, a->view.features);
  FOR_EACH_AXIS(axis) {
    const double u = fluid_velocity(&flow, &r, axis), area = part.area[axis];
    crossing.flow += u * area;
    crossing.area += area * area;
    crossing.speed_squared += u * u;
  }
  int at[3];
  block_coordinates(&a->view.block, part.cell, at);
  crossing.excess = flow.excess + pressure_beyond_lattice(&a->view, at);
  crossing.area = sqrt(crossing.area);
  crossing.weight = fabs(crossing.flow) * a->weight_scale.wide + LEAST_WEIGHTED_SPEED * crossing.area;
  return crossing;
}

/* The kinetic energy is written as an excess density, like the pressure. */
OPERATOR void sum_flow_of_cell(const SectionArguments *a, size_t item, Tally *tally) {
  const Crossing crossing = crossing_at(a, item);
  tally->sum[SECTION_FLOW] += to_fixed_point(crossing.flow);
  tally->sum[SECTION_AREA] += to_fixed_point(crossing.area);
  tally->sum[SECTION_PRESSURE] += to_fixed_point(crossing.area * crossing.excess);
  tally->sum[SECTION_WEIGHT] += to_fixed_point(crossing.weight);
  tally->sum[SECTION_STATIC] += to_fixed_point(crossing.weight * crossing.excess);
  tally->sum[SECTION_DYNAMIC] += to_fixed_point(crossing.weight * 1.5 * crossing.speed_squared);
}
PARALLEL_SUM(sum_section_flow, SectionArguments, sum_flow_of_cell)

OPERATOR void sum_field_of_cell(const SectionArguments *a, size_t item, Tally *tally) {
  const FieldView *field = &a->view.model_fields[a->field];
  const double weight = crossing_at(a, item).weight,
               value = field->gain.wide * ((const scalar *)field->values)[a->cells[item].cell];
  tally_wide(tally, SECTION_VALUE, weight * value);
  tally_wide(tally, SECTION_SQUARE, weight * value * value);
}
PARALLEL_SUM(sum_section_field, SectionArguments, sum_field_of_cell)

// NOLINTNEXTLINE(misc-definitions-in-headers): each unit gives it another name
MODEL_KERNELS(SectionKernels, sections) = {sum_section_flow, sum_section_field};
