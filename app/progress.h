/* Prints a run's set-up, progress and results, and watches for the signals and the deadline that stop it. */
#pragma once
#include "run/run.h"

typedef struct {
  bool prints;     /* true on rank 0, unless --quiet was given */
  bool rewrites;   /* the output is a terminal, so one line is rewritten */
  bool has_line;   /* that line is on the screen now */
  double deadline; /* on the clock; 0 for none */
  double last_printed;
  int restarts; /* the number of restarts that have been announced */
  Stop stop;    /* a stop that came as one run of a study ended, and is left for the next run */
} Progress;

/* Call it before MPI starts, which may put a handler of its own in place of what `nohup` has set. */
void progress_note_nohup(void);
/* Also makes a hang-up, an interrupt and the signals of batch systems ask for a clean stop. */
Progress progress_create(bool prints, double max_wall_seconds);
/* The callback for RunOptions.progress, with a Progress as its context. */
Stop progress_report(const Simulation *simulation, void *context);
/* Returns whether a signal has come or the time is up. */
Stop progress_asks_to_stop(const Progress *progress);
/* Clears the line of progress from the terminal. */
void progress_end(Progress *progress);

void print_setup(const Simulation *simulation, bool with_reasons);
/* Prints the warnings from index `first` on to standard error. */
void print_warnings(const Simulation *simulation, guint first);
void print_results(const Simulation *simulation);

typedef struct {
  char text[32];
} Duration;

Duration duration_text(double seconds);
