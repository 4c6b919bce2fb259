/* A field is a set of columns over the cells of a block. The registry finds fields by name, and Columns erases their
 * types, so that a communicator moves any of them without knowing what it holds. */
#pragma once
#include "lattice/device.h"

typedef struct {
  const char *name;
  Columns home;   /* the columns before any shift */
  size_t length;  /* of each column, in cells */
  bool transient; /* the field is rewritten before each use, so checkpoints leave it out */
  /* A cyclic column's contents move by `velocity` cells in each step, from an initial shift of `start` cells. */
  bool cyclic;
  int64_t velocity[MAX_DIRECTIONS];
  size_t start[MAX_DIRECTIONS];
} Field;

enum { MAX_FIELDS = 8 };

typedef struct {
  Field field[MAX_FIELDS];
  int count;
} FieldRegistry;

/* Adds a field whose column i has widths[i] bytes for each cell. The device owns the memory. */
Field *field_add(FieldRegistry *registry, Device *device, const char *name, const int *widths, int columns,
                 size_t length);

/* Adds a field with one cyclic column for each direction of a stencil, so that streaming only moves pointers (the
 * periodic shift of Kummerländer and others, 2023). */
Field *field_add_cyclic(FieldRegistry *registry, Device *device, const char *name, int width, int directions,
                        const Block *block);

/* Returns NULL if no field has this name. */
const Field *field_find(const FieldRegistry *registry, const char *name);

/* Returns the columns after `steps` steps of streaming. Only cyclic columns move. */
Columns field_columns(const Field *field, int64_t steps);

/* Returns the same columns with their starts advanced by `cells`. */
Columns columns_from(Columns columns, size_t cells);
