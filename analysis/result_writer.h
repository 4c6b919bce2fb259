/* Writes a row of results. The same calls name the results at set-up, when there is no row yet, and later fill it. */
#pragma once
#include "analysis/results.h"

struct ResultWriter {
  Results *results;
  size_t column;
  const char *prefix;           /* what the next results belong to: they are named PREFIX.WHAT */
  bool is_headline;             /* the next results are shown in the line of progress */
  bool is_derived, is_residual; /* see Result */
};

/* Returns false while the results are only being named, which may be on a dry device. */
static inline bool result_writer_measures(const ResultWriter *writer) { return writer->results->row; }

/* Names or fills the next result. `value` is in `unit`, and that string must outlive the results. */
void result_put(ResultWriter *writer, const char *what, const char *unit, ResultSource source, double value);
/* Writes three components, each named by `letter` and its axis, such as "ux". A `letter` of 0 leaves just the axis. */
void result_put_vector(ResultWriter *writer, char letter, const char *unit, ResultSource source, Vec value);

/* A boundary, a body, or one solid of a body that has several. */
typedef struct {
  const char *name;
  int first, count; /* its range of surface ids */
} SurfaceGroup;

/* Returns every SurfaceGroup that has results, in the order of the results. The caller frees the array. */
GArray *result_surface_groups(const Setup *setup);
