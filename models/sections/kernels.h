/* The kernels of sections, as the host sees them, in lattice units. */
#pragma once
#include "lattice/kernels.h"

/* A cell's part of a section or an opening. */
typedef struct {
  uint32_t cell;
  float area[3]; /* along the normal, in faces of a cell */
} SectionCell;

typedef struct {
  LatticeView view;
  const SectionCell *cells;
  Number weight_scale; /* it keeps the weighted sums of a slow flow precise */
  int field;           /* its entry of LatticeView.model_fields */
  Totals *totals;
} SectionArguments;

/* The weight of a cell is the magnitude of its flow. The pressure is summed by area, and all after it by weight. */
enum { SECTION_FLOW, SECTION_AREA, SECTION_PRESSURE, SECTION_WEIGHT, SECTION_STATIC, SECTION_DYNAMIC };
enum { SECTION_VALUE = 0, SECTION_SQUARE = 2 }; /* wide sums; see tally_wide */

typedef struct {
  void (*sum_flow)(Stream, size_t cells, const SectionArguments *);
  void (*sum_field)(Stream, size_t cells, const SectionArguments *);
} SectionKernels;
