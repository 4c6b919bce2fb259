/* A case from its set-up to its last file: the library's front door. Every function is collective. */
#pragma once
#include "analysis/outputs.h"
#include "analysis/results.h"
#include "analysis/steady.h"
#include "solver/hardware.h"

typedef enum { END_CHECKED, END_FINISHED, END_STEADY, END_STOPPED, END_DIVERGED } Ending;

typedef struct Simulation Simulation;

typedef struct {
  const char *folder; /* for the files; it is not touched before simulation_run or simulation_check */
  bool force;         /* writes over another case's results */
  bool timings;
  SnapshotOptions snapshots;
  /* Called on every rank after each measurement. If it returns false on any, the run stops cleanly. May be NULL. */
  bool (*progress)(const Simulation *simulation, void *context);
  void *context;
} RunOptions;

struct Simulation {
  RunOptions options;
  Hardware hardware;
  Setup *setup;
  int slabs;
  uint64_t predicted_bytes, bytes; /* on all devices together; the second once started */
  Device *device;
  Timings *timings;
  Solver *solver;
  Results results;
  Steadiness steadiness;
  Outputs *outputs;
  int measure_timer;
  /* What the run found. */
  Ending ending;
  double setup_seconds, loop_seconds;
  uint64_t state_hash, clipped, loop_allocations;
  char *timing_table;
};

/* Sets the case up on the host and plans its memory, without touching the device. The case must outlive it. */
Simulation *simulation_create(Case *c, const World *world, Hardware hardware, RunOptions options, Error *error);
void simulation_free(Simulation *simulation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulation, simulation_free)

/* Allocates on the device and sets the initial flow. */
bool simulation_start(Simulation *simulation, Error *error);
/* Starts, steps to the end, and writes every file. Divergence is an error, after the summary and the report are
 * written. */
bool simulation_run(Simulation *simulation, Error *error);
/* Instead of a run: writes the summary and the geometry. */
bool simulation_check(Simulation *simulation, Error *error);

/* Millions of fluid cells updated in a second, so far. Not collective. */
double simulation_mlups(const Simulation *simulation);
