/* A variant's masked sweep is compiled for vectors of 16, 32 and 64 bytes, and chosen by what the processor has. */
#pragma once
#include "lattice/variants.h"

#define SWEEP_NAME(bytes) VARIANT_NAME(JOIN(cpu_sweep, JOIN(bytes, _)))

void SWEEP_NAME(16)(const StepArguments *a);
void SWEEP_NAME(32)(const StepArguments *a);
void SWEEP_NAME(64)(const StepArguments *a);
