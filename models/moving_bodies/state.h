/* The moving bodies of a run. Each lies within one grid, and takes that grid's steps. */
#pragma once
#include "models/moving_bodies/motion.h"
#include "solver/solver.h"

typedef struct {
  RigidBody rigid;
  BodySurface surface;
  SurfaceBins bins;
} BodyPlan;

typedef struct {
  GArray *bodies; /* BodyPlan */
} MotionPlan;

typedef struct {
  const BodyPlan *plan;
  /* Checkpoints store these doubles. */
  struct {
    RigidState rigid;
    double mass_gained; /* by the fluid, through the surface and with the cells that came and went */
    double steady_gain; /* the estimate of that gain in one step */
    double transpiration;
    double wall_cells; /* those within the body that touch a boundary, at the start */
  } saved;
  int64_t read_until; /* the steps whose sums have been read */
  Totals *totals;     /* on the device: one for each step of a batch */
  BodyArguments arguments;
} MovingBody;

typedef struct {
  MovingBody *bodies;
  guint count;
} MovingBodies;

static inline MovingBodies *moving_bodies_of(const Lattice *lattice) {
  return lattice->model_states[model_row(&moving_bodies_model)];
}

#define FOR_EACH_MOVING_BODY(body, lattice)                                                                            \
  for (MovingBody * (body) = moving_bodies_of(lattice)->bodies;                                                        \
       (body) < moving_bodies_of(lattice)->bodies + moving_bodies_of(lattice)->count; (body)++)

/* Brings a body's loads up to the last step. Collective. */
void moving_body_read_sums(Lattice *lattice, MovingBody *body, int64_t steps);

/* The model's hooks. */
bool moving_bodies_plan(Setup *setup, Error *error);
void moving_bodies_free_plan(GridSetup *grid);
void moving_bodies_describe(const Setup *setup, GPtrArray *lines);
void moving_bodies_create(Lattice *lattice);
void moving_bodies_free(Lattice *lattice);
void moving_bodies_start(Lattice *lattice, bool resumed, Error *error);
void moving_bodies_bounce(Lattice *lattice);
void moving_bodies_apply(Lattice *lattice);
void moving_bodies_serialise(Lattice *lattice, Archive *archive);
uint64_t moving_bodies_hash(Lattice *lattice);
void moving_bodies_write_results(ResultWriter *writer);
void moving_bodies_add_triangles(const Solver *solver, const char *name, GArray *corners);
