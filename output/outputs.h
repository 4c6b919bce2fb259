/* All the outputs of a run: when they are due, and what they share. Every function is collective. */
#pragma once
#include "output/particle_output.h"

/* Allocates and declares scratch; it works on a dry device too. NULL on an error. */
Outputs *outputs_create(Solver *solver, const char *folder, AsyncWriterOptions options, Error *error);
void outputs_free(Outputs *outputs);
/* For a model's `add_outputs` hook: writes a group of particles as a series of files. */
bool outputs_add_particles(Outputs *outputs, const ParticleSource *source, Error *error);

/* The next step at which one is due. */
int64_t outputs_next_step(const Outputs *outputs);
/* Adds the present state to the running statistics. */
void outputs_accumulate(Outputs *outputs);
/* Queues those that are due; at the end of a run, all of them. */
void outputs_queue(Outputs *outputs, bool at_end);
/* Saves or loads their state, once all that is queued is on disk. */
void outputs_archive(Outputs *outputs, Archive *archive, Error *error);
/* NULL if there is none of this name. Not collective. */
const Output *outputs_find(const Outputs *outputs, const char *name);
/* Takes the tables and the lists of frames back to that state. For rank 0. */
bool outputs_begin_files(Outputs *outputs, Error *error);
/* Whether this rank's writing has gone well so far. Not collective. */
bool outputs_check(Outputs *outputs, Error *error);
/* Waits until everything is on disk. */
bool outputs_finish(Outputs *outputs, Error *error);

/* The paths of the last picture of each, once finished. */
GPtrArray *outputs_pictures(const Outputs *outputs);
