/* A model is coupled to the flow as a stage of each step, after the flow's own. It has state of its own, and its
 * kernels see the flow's lattice beside that: the same cell of both, or a particle and the cells around it.
 *
 * Each grid has its own instance. Every function is collective. */
#pragma once
#include "io/archive.h"
#include "setup/setup.h"

typedef struct Solver Solver;

typedef struct {
  const char *name; /* of its stage */
  bool (*is_used)(const Setup *setup);
  void (*create)(Solver *solver); /* allocates, and declares its scratch; it works on a dry device too */
  void (*free)(Solver *solver);
  /* Once the flow is set. If that was from a checkpoint, so was its own state; otherwise it sets the initial one. */
  void (*start)(Solver *solver, bool resumed, Error *error);
  void (*step)(Solver *solver);
  void (*serialise)(Solver *solver, Archive *archive);
  uint64_t (*hash)(Solver *solver);
  bool (*replays)(const Solver *solver); /* whether a recording of its steps may begin now */
} Model;

enum { MAX_MODELS = 4 };
extern const Model advection_model, particle_model, tracer_model, post_processor_model;

#define FOR_EACH_MODEL(each, solver) for (const Model *const *(each) = (solver)->models; *(each); (each)++)
