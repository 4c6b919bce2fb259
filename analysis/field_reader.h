/* Brings a quantity on a box of cells into memory, between two steps. Every function is collective. */
#pragma once
#include "analysis/quantity.h"
#include "analysis/velocity_halo.h"

typedef struct {
  Solver *solver;
  void *window;                         /* on the device */
  VelocityExchange *velocity_exchanges; /* for each grid */
} FieldReader;

FieldReader field_reader_create(Solver *solver);
void field_reader_free(FieldReader *reader);

/* A quantity without a statistic, or "solid". */
bool field_reader_find(const FieldReader *reader, const char *name, Quantity *quantity, Error *error);
/* Gives every rank the components of each cell of level 0, x fastest. Finer cells are averaged. */
bool field_reader_read(FieldReader *reader, const char *name, Box box, double *values, Error *error);
