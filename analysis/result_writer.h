/* Writes a row of results. The same calls name the results at set-up, when there is no row yet, and later fill it. */
#pragma once
#include "analysis/results.h"

struct ResultWriter {
  Results *results;
  size_t column;
  const char *prefix; /* what the next results belong to: they are named PREFIX.WHAT */
  bool is_headline;   /* the next results are shown in the line of progress */
};

/* False while the results are only being named, perhaps on a dry device. */
static inline bool result_writer_measures(const ResultWriter *writer) { return writer->results->row; }

void result_put(ResultWriter *writer, const char *what, const char *unit, ResultSource source, double value);
/* The components are named by the letter, unless that is 0, and their axis. */
void result_put_vector(ResultWriter *writer, char letter, const char *unit, ResultSource source, Vec value);

/* A boundary, a body, or one solid of a body that has several. */
typedef struct {
  const char *name;
  int first, count; /* its owners */
} SurfaceGroup;

/* Every SurfaceGroup that has results, in their order. Free it. */
GArray *result_surface_groups(const Setup *setup);
