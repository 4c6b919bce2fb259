/* A plan lists the cells that a rank sends, receives, and copies within itself. */
#pragma once
#include <glib.h>

#include "comm/decomposition.h"

typedef struct {
  GArray *cells;      /* uint32_t */
  GArray *components; /* uint8_t; empty where whole cells move */
} CellList;

typedef struct {
  size_t first, count;
} Stretch;

/* The parts of the lists that go to and come from one rank. */
typedef struct {
  int rank;
  Stretch out, in;
} Route;

typedef struct {
  CellList send, receive, copy_from, copy_to;
  GArray *routes; /* Route */
} Plan;

/* Fills a block's halo from the cells that it stands for. With a stencil's number of `directions`, only the populations
 * that are about to stream inwards move; with 0, whole cells. `rows_wrap` leaves out the ends of rows, for a
 * sweep that fills them itself. */
Plan plan_halo(const Decomposition *decomposition, int rank, const Block *block, int directions, bool rows_wrap);

/* Swaps the faces that border other ranks, in a field that holds this block's own faces and then the neighbours'.
 * `start` gets where each of those twelve begins (x-, x+, ... z+, twice), and then the field's length. */
Plan plan_faces(const Decomposition *decomposition, int rank, const Block *block, size_t start[13]);

Plan plan_create(void);
/* Everything added to the lists since the last route ended travels with `rank`. */
void plan_end_route(Plan *plan, int rank);
void plan_free(Plan *plan);
