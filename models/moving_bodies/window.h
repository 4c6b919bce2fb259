/* Queues a body's kernels over its window: the box of cells that it may touch. */
#pragma once
#include "models/moving_bodies/bodies.h"

/* Allocates the body's lists, and uploads its surface. */
void window_create(Lattice *lattice, MovingBody *body);
/* Before the flow's step, and after it. */
void window_bounce(Lattice *lattice, MovingBody *body);
void window_apply(Lattice *lattice, MovingBody *body);
/* Marks the cells within the body in LatticeView.covered. */
void window_mark_covered(Lattice *lattice, MovingBody *body);
/* See MovingWall.find_loads. */
void window_find_loads(Lattice *lattice, const MovingWall *wall);
