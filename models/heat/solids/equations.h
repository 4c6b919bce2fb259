/* A sparse, symmetric and positive system of equations on the host. The same input gives the same bits anywhere. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uint32_t column;
  double value;
} Entry;

typedef struct {
  GPtrArray *rows; /* while it is built: a GArray of Entry for each unknown */
  /* Once it is finished: the entries of row i before the diagonal begin at 2 i of `starts`, and those after it at 2 i
   * + 1. */
  size_t *starts;
  uint32_t *columns, count;
  double *values, *diagonal;
} Equations;

uint32_t equations_add_unknown(Equations *e);
void equations_add(Equations *e, uint32_t row, uint32_t column, double value);
/* The same, but quicker, for an entry that the row does not have yet. */
void equations_append(Equations *e, uint32_t row, uint32_t column, double value);
void equations_finish(Equations *e);
void equations_free(Equations *e);

/* Takes the matrix times x from b. */
void equations_subtract(const Equations *e, const double *x, double *b);
/* Solves for x, with `more` added to the diagonal, until the residual has fallen by the factor `tolerance`. */
void equations_solve(const Equations *e, const double *more, const double *b, double tolerance, double *x);
