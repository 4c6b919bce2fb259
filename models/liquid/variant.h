/* The table of this model's kernels. The build compiles it for each variant and back end. */
#pragma once
#include "models/liquid/kernels.h"

// NOLINTBEGIN(misc-definitions-in-headers): each unit gives it another name
#if defined(WHORL_MOMENTS) && defined(WHORL_FP32)
#include "models/liquid/kernels_block.h"
#include "models/liquid/kernels_stream.h"
#include "models/liquid/kernels_tension.h"

MODEL_KERNELS(LiquidKernels,
              liquid) = {find_columns,   find_tension,   stream_listed, record_dry_links, claim_cells, convert_claimed,
                         commit_claimed, count_segments, regroup_cells, list_runs,        paint_runs,  sum_surplus,
                         classify_cells, damp_cells,     keep_pressure, add_pressure,     clear_gas};
#else
MODEL_KERNELS(LiquidKernels, liquid) = {NULL};
#endif
// NOLINTEND(misc-definitions-in-headers)
