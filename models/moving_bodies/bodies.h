/* The moving bodies of a run. */
#pragma once
#include "models/moving_bodies/plan.h"
#include "solver/solver.h"

typedef struct {
  const BodyPlan *plan;
  /* Checkpoints store these doubles. */
  struct {
    RigidState rigid;
    double mass_gained; /* by the fluid, through the surface and with the cells that came and went */
    double steady_gain; /* the estimate of that gain in one step */
    double transpiration;
  } saved;
  int64_t read_until; /* the steps whose sums have been read */
  Totals *totals;     /* on the device: STEP_TOTALS for each step of a batch */
  BodyArguments arguments;
  size_t most_near, most_listed; /* see SurfaceBins */
  MovingWall *wall;
  double *clear_until; /* for each sample: the value of MovingBodies.travel before which it touches nothing */
  Mobility mobility;
  bool was_forced; /* the run has warned that it jammed */
} MovingBody;

typedef struct {
  MovingBody *bodies;
  guint count;
  double travel;          /* no gap has shrunk by more than this has grown */
  unsigned holding_faces; /* a bit for each face of the domain that a free body cannot pass */
} MovingBodies;

static inline MovingBodies *moving_bodies_of(const Lattice *lattice) {
  return lattice->model_states[model_row(&moving_bodies_model)];
}

enum { OF_BOUNCE, OF_APPLY, STEP_TOTALS };
static inline Totals *step_totals(const MovingBody *body, int64_t step) {
  return body->totals + STEP_TOTALS * (step % BATCH_STEPS);
}

#define FOR_EACH_MOVING_BODY(body, lattice)                                                                            \
  for (MovingBody * (body) = moving_bodies_of(lattice)->bodies;                                                        \
       (body) < moving_bodies_of(lattice)->bodies + moving_bodies_of(lattice)->count; (body)++)

/* Returns the periodic image of a point that is nearest to another. */
static inline Vec nearest_image(const Lattice *lattice, Vec point, Vec to) {
  const Block *block = &lattice->grid->voxels.block;
  for (int a = 0; a < 3; a++)
    if (block->periodic[a]) point.at[a] -= block->domain[a] * rint((point.at[a] - to.at[a]) / block->domain[a]);
  return point;
}
