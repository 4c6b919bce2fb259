/* A result is a number in time, named OWNER.WHAT. Every rank keeps the same history of them all. */
#pragma once
#include "analysis/interpolation.h"
#include "analysis/statistics.h"
#include "io/files.h"
#include "solver/reductions.h"

typedef enum {
  SOURCE_STATE,
  SOURCE_LINKS,   /* measured during steps, so it has no value at step 0 */
  SOURCE_COUNT,   /* kept up over the whole run, so only its last value means anything */
  SOURCE_GEOMETRY /* known without a flow */
} ResultSource;

typedef struct {
  char *name;
  const char *unit;
  ResultSource source;
  bool is_headline; /* a model asks for it in the line of progress */
  size_t first_row; /* later than 0 for a probe that was added on resuming */
} Result;

enum { COLUMN_TIME, COLUMN_STEP, COLUMN_RESULTS };

typedef struct {
  Solver *solver;
  GArray *results;     /* Result */
  size_t flow_results; /* they come first */
  size_t width;        /* of a row: time, step and the results */
  double *rows;
  size_t row_count, capacity;
  GArray *between;       /* rows of the events between those, as doubles */
  double *row;           /* the one being measured */
  Interpolation *probes; /* for each grid */
  void *probe_scalars;
  double *probe_values;
  WallSums *walls; /* for each owner */
  bool is_broken;  /* a model has diverged */
  Csv csv;
} Results;

void results_free(Results *results);

static inline const Result *results_at(const Results *r, size_t index) {
  return &g_array_index(r->results, Result, index);
}

static inline const double *results_row(const Results *r, size_t row) { return r->rows + row * r->width; }
static inline const double *results_between(const Results *r, size_t row) {
  return (const double *)(void *)r->between->data + row * r->width;
}

/* The earlier of these two, which it then passes. One of them must be left. */
static inline const double *results_next_row(const Results *r, size_t *row, size_t *event) {
  const bool is_event = *event < r->between->len && (*row == r->row_count || results_between(r, *event)[COLUMN_STEP] <
                                                                                 results_row(r, *row)[COLUMN_STEP]);
  return is_event ? results_between(r, (*event)++) : results_row(r, (*row)++);
}

/* The index of the result of that name, or -1. */
int results_find(const Results *results, const char *name);

/* Adds the row to the history, and to history.csv. */
void results_append(Results *results, Error *error);

/* Likewise for a row between those of the history. It is in the file only if the case leaves their times open. */
void results_append_between(Results *results, Error *error);

/* Saves or loads the history. */
void results_archive(Results *results, Archive *archive);
/* Writes history.csv anew, from the rows that were loaded. For rank 0. */
bool results_begin_file(Results *results, Error *error);

/* Whether no result has more than a share of its scale left to go, by the way it levels off. It takes nine rows. */
bool results_have_settled(const Results *results, double share);

/* Over the averaging time. For a steady flow, and where there is no history, all are the last value. */
Statistics results_statistics(const Results *results, size_t index, bool steady);

/* What a change of a result is weighed against, so that one near zero raises no alarm: the largest of its unit, given
 * each result's. */
double results_scale(const Results *results, size_t index, const double *largest);
