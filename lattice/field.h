/* A field is a set of columns over the cells of a block. The registry finds fields by name, and Columns erases their
 * types, so that a communicator moves any of them without knowing what it holds. */
#pragma once
#include "lattice/device.h"

typedef struct {
  const char *name;
  Columns home;   /* before any shift */
  size_t length;  /* of each column, in cells */
  bool transient; /* made anew before each use, so checkpoints leave it out */
  /* Cyclic columns only: how far the contents move in one step, in cells, and where they start. */
  bool cyclic;
  int64_t velocity[MAX_DIRECTIONS];
  size_t start[MAX_DIRECTIONS];
} Field;

enum { MAX_FIELDS = 8 };

typedef struct {
  Field field[MAX_FIELDS];
  int count;
} FieldRegistry;

/* Columns with `widths` bytes a cell. The device owns the memory. */
Field *field_add(FieldRegistry *registry, Device *device, const char *name, const int *widths, int columns,
                 size_t length);

/* One cyclic column for each direction of a stencil, so that streaming only moves pointers (the periodic shift of
 * Kummerländer and others, 2023). */
Field *field_add_cyclic(FieldRegistry *registry, Device *device, const char *name, int width, int directions,
                        const Block *block);

/* NULL if there is none. */
const Field *field_find(const FieldRegistry *registry, const char *name);

/* The columns after so many steps of streaming. Plain columns stay where they are. */
Columns field_columns(const Field *field, int64_t steps);

/* The same columns, starting so many cells later. */
Columns columns_from(Columns columns, size_t cells);
