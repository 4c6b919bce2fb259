/* Creates, steps and stores the moving bodies of a run. */
#pragma once
#include "models/moving_bodies/bodies.h"

/* Brings a body's loads up to the last step. Collective. */
void moving_body_read_sums(Lattice *lattice, MovingBody *body, int64_t steps);

/* The model's hooks. */
void moving_bodies_create(Lattice *lattice);
void moving_bodies_free(Lattice *lattice);
void moving_bodies_start(Lattice *lattice, bool resumed, Error *error);
void moving_bodies_bounce(Lattice *lattice);
void moving_bodies_apply(Lattice *lattice);
void moving_bodies_mark_covered(Lattice *lattice);
void moving_bodies_serialise(Lattice *lattice, Archive *archive);
uint64_t moving_bodies_hash(Lattice *lattice);
void moving_bodies_write_results(ResultWriter *writer);
