/* A plan lists the cells that a rank sends, receives, and copies within itself. */
#pragma once
#include <glib.h>

#include "comm/decomposition.h"

typedef struct {
  GArray *cells;      /* uint32_t */
  GArray *components; /* uint8_t; empty where whole cells move */
} CellList;

/* A contiguous part of a list. */
typedef struct {
  size_t first, count;
} Stretch;

/* The parts of the send and receive lists that go to and come from one rank. */
typedef struct {
  int rank;
  Stretch out, in;
} Route;

typedef struct {
  CellList send, receive, copy_from, copy_to;
  GArray *routes; /* Route */
} Plan;

/* Plans the exchange that fills a block's halo. If `directions` is a stencil's size, only the populations about to
 * stream inwards move. If it is 0, whole cells move. `rows_wrap` leaves out the periodic ends of rows, for a sweep that
 * fills them itself. */
Plan plan_halo(const Decomposition *decomposition, int rank, const Block *block, int directions, bool rows_wrap);

/* Plans the exchange of the faces that border other ranks. The field holds this block's six faces and then the
 * neighbours' six, each in the order x-, x+, ... z+. `start` receives the offsets of those twelve, and then the field's
 * length. */
Plan plan_faces(const Decomposition *decomposition, int rank, const Block *block, size_t start[13]);

/* Returns an empty plan. The caller frees every plan with plan_free. */
Plan plan_create(void);
/* Ends a route: all that was added to the send and receive lists since the last route is exchanged with `rank`. */
void plan_end_route(Plan *plan, int rank);
void plan_free(Plan *plan);
