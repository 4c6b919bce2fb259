/* The sweeps of two fluids on the CPU, for each width of vector in bytes. */
#pragma once
#include "lattice/variants.h"
#include "models/second_fluid/kernels.h"

#define INTERFACE_NAME(bytes) VARIANT_NAME(JOIN(cpu_find_interface, JOIN(bytes, _)))
#define MIXTURE_NAME(bytes) VARIANT_NAME(JOIN(cpu_sweep_mixture, JOIN(bytes, _)))
void INTERFACE_NAME(16)(const FluidArguments *a), INTERFACE_NAME(32)(const FluidArguments *a),
    INTERFACE_NAME(64)(const FluidArguments *a);
void MIXTURE_NAME(16)(const FluidArguments *a), MIXTURE_NAME(32)(const FluidArguments *a),
    MIXTURE_NAME(64)(const FluidArguments *a);
