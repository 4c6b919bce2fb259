/* The history of a run's results. A result is a number that varies in time, named PREFIX.WHAT, such as flow.max_speed.
 * Every rank holds the same history. */
#pragma once
#include "analysis/interpolation.h"
#include "analysis/series/statistics.h"
#include "io/files.h"
#include "solver/reductions.h"

typedef enum {
  SOURCE_STATE,
  SOURCE_LINKS,   /* measured during steps, so it has no value at step 0 */
  SOURCE_COUNT,   /* accumulated over the whole run, so only its last value has a meaning */
  SOURCE_GEOMETRY /* known without a flow */
} ResultSource;

typedef struct {
  char *name;
  const char *unit;
  ResultSource source;
  bool is_headline; /* a model asks for it in the line of progress */
  bool is_derived;  /* it only restates other results, so it is not tested for drift and sets no scale */
  bool is_residual; /* it is 0 in a steady state */
  size_t first_row; /* later than 0 for a probe that was added on resuming */
} Result;

enum { COLUMN_TIME, COLUMN_STEP, COLUMN_RESULTS };

struct Results {
  Solver *solver;
  GArray *results;     /* Result */
  size_t flow_results; /* the number of the flow's totals, which come first */
  size_t width;        /* of a row: time, step and the results */
  double *rows;
  size_t row_count, capacity;
  GArray *between;       /* the extra rows of run/events.h, which lie between those of `rows` */
  double *row;           /* the row being measured */
  Interpolation *probes; /* for each grid */
  void *probe_scalars;   /* a pinned buffer for the probes' cells */
  double *probe_values;  /* probe_width values for each probe, in lattice units */
  WallSums *walls;       /* for each surface */
  bool has_diverged;     /* a model has diverged */
  int64_t last_change;   /* the step from which all imposed values are constant, once the steady test knows it */
  Csv csv;
};

void results_free(Results *results);

static inline const Result *results_at(const Results *r, size_t index) {
  return &g_array_index(r->results, Result, index);
}

static inline const double *results_row(const Results *r, size_t row) { return r->rows + row * r->width; }
static inline const double *results_event_row(const Results *r, size_t row) {
  return (const double *)(void *)r->between->data + row * r->width;
}

/* Merges the regular rows with those of events. Returns the earlier of the two that `row` and `event` point to, and
 * advances that index. At least one row must be left. */
static inline const double *results_next_row(const Results *r, size_t *row, size_t *event) {
  const bool is_event = *event < r->between->len && (*row == r->row_count || results_event_row(r, *event)[COLUMN_STEP] <
                                                                                 results_row(r, *row)[COLUMN_STEP]);
  return is_event ? results_event_row(r, (*event)++) : results_row(r, (*row)++);
}

/* Returns the index of the result with this name, or -1. */
int results_find(const Results *results, const char *name);

/* Adds the measured row to the history and to history.csv. */
void results_append(Results *results, Error *error);

/* Adds the measured row as that of an event. It goes into history.csv only if the case does not set
 * time.history_every. */
void results_append_event(Results *results, Error *error);

bool results_write_events(const Results *results);

/* Saves or loads the history. */
void results_archive(Results *results, Archive *archive);
/* Writes history.csv anew, from the rows that were loaded. For rank 0. */
bool results_begin_file(Results *results, Error *error);

/* Returns whether every result has less than `share` of its scale left to go, judged by how it levels off since
 * `last_change`. That takes at least SETTLING_ROWS rows. */
enum { SETTLING_ROWS = 9 };
bool results_have_settled(const Results *results, double share);

/* Returns a result's statistics over the averaging time. For a steady flow, or without a history, the mean and the
 * extremes are the last value. */
Statistics results_statistics(const Results *results, size_t index, bool steady);

/* Returns the scale that a result's changes are compared with, so that a result near zero raises no alarm. It is at
 * least the largest magnitude among the results of the same unit. `largest` has each result's magnitude. */
double results_scale(const Results *results, size_t index, const double *largest);
