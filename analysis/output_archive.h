/* What a checkpoint keeps of an output: its frames, the length of its table, and its running statistics. */
#pragma once
#include "analysis/output.h"

/* Saves or loads, with the writer idle. An output that the checkpoint does not have begins at its step. Collective. */
void output_archive(Output *output, Archive *archive, Error *error);
