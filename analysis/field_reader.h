/* Reads a quantity on a box of cells into host memory, between two steps. Every function is collective. */
#pragma once
#include "analysis/quantity.h"
#include "analysis/velocity_halo.h"

typedef struct {
  Solver *solver;
  void *window;                         /* a buffer on the device, for as many cells as are read at once */
  VelocityExchange *velocity_exchanges; /* for each grid */
} FieldReader;

FieldReader field_reader_create(Solver *solver);
void field_reader_free(FieldReader *reader);

/* Looks up a quantity by name. It may be "solid", but not a statistic over time. */
bool field_reader_find(const FieldReader *reader, const char *name, Quantity *quantity, Error *error);
/* Is given a fluid leaf, by its coordinates in the block, and a quantity's components there, in SI units. */
typedef void FieldVisitor(const Lattice *lattice, const int at[3], const double *values, void *context);
/* Visits this rank's fluid leaves of all grids. */
bool field_reader_visit(FieldReader *reader, const char *name, FieldVisitor *visit, void *context, Error *error);
/* Fills `values` on every rank with the components of each cell of level 0 in the box, x fastest, in SI units. Finer
 * cells are averaged. */
bool field_reader_read(FieldReader *reader, const char *name, Box box, double *values, Error *error);
/* Fills the device's memory `out` with the components of each cell of one block, x fastest, as scalars in SI units. */
bool field_reader_fill(FieldReader *reader, Lattice *lattice, const char *name, void *out, Error *error);
