/* The results and the files of tracers. */
#pragma once
#include "analysis/result_writer.h"
#include "output/outputs.h"

/* The model's hooks. */
void tracers_write_results(ResultWriter *writer);
void tracers_review(Solver *solver);
bool tracers_add_outputs(Outputs *outputs, const Setup *setup, Error *error);
