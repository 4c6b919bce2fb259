/* Includes the storage that this translation unit is compiled for. Both define load_moments and add_populations. */
#pragma once
#ifdef WHORL_MOMENTS
#include "kernels/moment_state.h"
#else
#include "kernels/population_state.h"
#endif
