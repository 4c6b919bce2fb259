/* The step of the advection-diffusion lattices along part of a row, for each width of vector in bytes. */
#pragma once
#include "lattice/variants.h"
#include "models/heat/kernels.h"

/* Updates `count` cells of a row from `first` on. Returns false, and does nothing, if they do not fill one vector. */
#define ADVECT_NAME(bytes) VARIANT_NAME(JOIN(cpu_advect, JOIN(bytes, _)))
bool ADVECT_NAME(16)(const AdvectionArguments *a, uint32_t first, int count);
bool ADVECT_NAME(32)(const AdvectionArguments *a, uint32_t first, int count);
bool ADVECT_NAME(64)(const AdvectionArguments *a, uint32_t first, int count);
