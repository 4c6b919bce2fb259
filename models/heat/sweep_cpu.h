/* The step of the advection-diffusion lattices along part of a row, for each width of vector in bytes. */
#pragma once
#include "lattice/variants.h"
#include "models/heat/kernels.h"

/* The cells from `first` up to `end` of the row that begins at a cell. False, with nothing done, if they fill no
 * vector. */
#define ADVECT_NAME(bytes) VARIANT_NAME(JOIN(cpu_advect, JOIN(bytes, _)))
bool ADVECT_NAME(16)(const AdvectionArguments *a, uint32_t row, int first, int end);
bool ADVECT_NAME(32)(const AdvectionArguments *a, uint32_t row, int first, int end);
bool ADVECT_NAME(64)(const AdvectionArguments *a, uint32_t row, int first, int end);
