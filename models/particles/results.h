/* The results and the files of resolved particles. */
#pragma once
#include "analysis/result_writer.h"
#include "output/outputs.h"

/* The model's hooks. */
void particles_write_results(ResultWriter *writer);
bool particles_add_outputs(Outputs *outputs, const Setup *setup, Error *error);
