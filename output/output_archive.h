/* Saves and loads an output's state: the times of its frames and its running statistics. The rows of a CSV output stay
 * in their own file. */
#pragma once
#include "output/output.h"

/* Saves or loads one output. The writer must be idle. `frames` has the times of each output's frames, by name. An
 * output that the checkpoint lacks begins at the checkpoint's step. Collective. */
void output_archive(Output *output, Archive *archive, json_t *frames, Error *error);
