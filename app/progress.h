/* What a run prints, and what may stop it. */
#pragma once
#include "run/run.h"

typedef struct {
  bool prints;   /* rank 0, unless quiet */
  bool rewrites; /* one line over and over, on a terminal */
  bool has_line;
  double deadline; /* on the clock; 0 for none */
  double last_printed;
  int restarts; /* that have been told of */
  Stop stop;    /* that came as a run of a study ended, and is left for the next */
} Progress;

/* Call it before MPI starts, which may put a handler of its own in place of what `nohup` has set. */
void progress_note_nohup(void);
/* Also makes a hang-up, an interrupt and the signals of batch systems ask for a clean stop. */
Progress progress_create(bool prints, double max_wall_seconds);
/* For RunOptions.progress, with a Progress as its context. */
Stop progress_report(const Simulation *simulation, void *context);
void progress_end(Progress *progress);

void print_setup(const Simulation *simulation, bool with_reasons);
/* Those from `first` on, to standard error. */
void print_warnings(const Simulation *simulation, guint first);
void print_results(const Simulation *simulation);

typedef struct {
  char text[32];
} Duration;

Duration duration_text(double seconds);
