/* All that belongs to one run of a case. run/run.h creates and runs it. */
#pragma once
#include "analysis/results.h"
#include "analysis/steady.h"
#include "numerics/hardware.h"
#include "run/output_folder.h"

typedef enum { END_CHECKED, END_FINISHED, END_STEADY, END_STOPPED, END_DIVERGED } Ending;

/* Why a run stops before its end. */
typedef enum { STOP_NONE, STOP_WALL_TIME, STOP_SIGNAL, STOP_FILE } Stop;

typedef struct Simulation Simulation;

typedef struct {
  const char *folder; /* for the files; nothing is written to it before simulation_run or simulation_check */
  bool force;         /* writes over a checkpoint, another case's results, or a user's files */
  bool resume;        /* goes on from the folder's checkpoint, if it has one */
  bool timings;
  AsyncWriterOptions async_writer;
  /* Called on every rank several times a second. If any asks, the run stops with a checkpoint. May be NULL. */
  Stop (*progress)(const Simulation *simulation, void *context);
  void *context;
  const char *study_folder; /* of the study that this is one run of, where a STOP file counts too; or NULL */
  double autosave_seconds;  /* the time between automatic checkpoints, for tests; 0 for the usual time */
} RunOptions;

struct Simulation {
  RunOptions options;
  Hardware hardware;
  GPtrArray *laid_grid; /* the settings that took the place of domain.cells, if any */
  Setup *setup;
  int slabs;
  uint64_t predicted_bytes, bytes; /* on all devices together; `bytes` is set at the start */
  Device *device;
  Timings *timings;
  Solver *solver;
  Results results;
  Steadiness steadiness, flow_steadiness; /* for time.steady, and for freezing the flow */
  Outputs *outputs;
  int measure_timer;
  Folder folder;
  json_t *identity;      /* case_identity at the set-up, on rank 0 alone */
  uint64_t fingerprint;  /* case_fingerprint at the set-up, on rank 0 alone */
  char *checkpoint_path; /* the last one found or written, or NULL */
  int64_t checkpoint_step, first_step;
  /* What the run found. */
  Ending ending;
  Stop stop;
  Error failure;
  int64_t stable_step, stepped; /* the last step known to be stable; the steps taken in `loop_seconds` */
  json_t *divergence;
  double mean_excess; /* the mean of the lattice's density less 1, at the end */
  double grid_error;  /* see analysis/grid_error.h */
  double setup_seconds, loop_seconds;
  uint64_t state_hash, clipped, loop_allocations;
  char *timing_table;
};

/* Returns the millions of fluid cells updated per second so far. Not collective. */
double simulation_mlups(const Simulation *simulation);
/* Returns a result's statistics. The error includes that of narrow gaps and pores. */
Statistics simulation_statistics(const Simulation *simulation, size_t result);
