/* What a checkpoint keeps of an output: its frames and its running statistics. Its table stays in its own file. */
#pragma once
#include "output/output.h"

/* Saves or loads, with the writer idle. `frames` has the times of each output's frames, by name. An output that the
 * checkpoint does not have begins at its step. Collective. */
void output_archive(Output *output, Archive *archive, json_t *frames, Error *error);
