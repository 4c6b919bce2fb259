/* All the outputs of a run: when they are due, and what they share. Functions are collective unless they say
 * otherwise. */
#pragma once
#include "output/particle_output.h"

/* Allocates the outputs and declares their scratch. This works on a dry device too. Returns NULL on an error. */
Outputs *outputs_create(Solver *solver, const char *folder, AsyncWriterOptions options, Error *error);
void outputs_free(Outputs *outputs);
/* For a model's `add_outputs` hook: writes a group of particles as a series of files. */
bool outputs_add_particles(Outputs *outputs, const ParticleSource *source, Error *error);

/* Returns the next step at which an output is due. */
int64_t outputs_next_step(const Outputs *outputs);
/* Adds the present state to the running statistics. */
void outputs_accumulate(Outputs *outputs);
/* Queues the outputs that are due, or with `at_end` all of them. */
void outputs_queue(Outputs *outputs, bool at_end);
/* Waits until all that is queued is on disk, and then saves or loads the outputs' state. */
void outputs_archive(Outputs *outputs, Archive *archive, Error *error);
/* Returns the output with this name, or NULL. Not collective. */
const Output *outputs_find(const Outputs *outputs, const char *name);
/* Rewrites the CSV files and the lists of frames to match the loaded or initial state. Only rank 0 calls it. */
bool outputs_begin_files(Outputs *outputs, Error *error);
/* Returns whether this rank's writing has succeeded so far. Not collective. */
bool outputs_check(Outputs *outputs, Error *error);
/* Waits until everything is on disk. */
bool outputs_finish(Outputs *outputs, Error *error);

typedef struct {
  const OutputSpec *spec;
  char *path;
  int frames;
} LastPicture;

/* Returns a LastPicture for each output that has drawn one. The caller frees the array and the paths. Not collective.
 */
GArray *outputs_pictures(const Outputs *outputs);
/* Returns the report's own view in 3D, or with `of_user` the case's first picture if it has one; or NULL. It is for
 * rank 0, after outputs_finish. */
const Output *outputs_view(const Outputs *outputs, bool of_user);
