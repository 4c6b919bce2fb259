/* What the kernels of the advection-diffusion lattices are given. */
#pragma once
#include "lattice/level_coupling.h"
#include "lattice/totals.h"

typedef enum {
  CONDITION_FLUX,  /* what is conducted is given */
  CONDITION_FIXED, /* the value on the boundary is given */
  CONDITION_INFLOW /* an inflow brings the value, and nothing is conducted */
} ConditionKind;

/* Of one advected quantity on one side. All zero, it insulates. */
typedef struct {
  uint32_t value; /* a LinkValue */
  uint32_t kind;
} Condition;

typedef struct {
  LatticeView view;
  void *next;                  /* where the new state goes */
  const Condition *conditions; /* for each side, one for each quantity */
  const uint32_t *list;        /* the cells of a source; or the sides to sum over */
  uint32_t rate[MAX_ADVECTED]; /* the LinkValues of a source */
  int quantity;                /* to sum */
  bool by_flow;                /* weighs a boundary's mean by what crosses it, and not by area */
  Totals *totals;
} AdvectionArguments;

/* What the totals hold. Those two apart are wide sums. */
enum { CONTENT_AMOUNT = 0, CONTENT_CARRIER = 2, CONTENT_BROKEN_CELLS };
enum { SIDES_INFLOW = 0, SIDES_CONDUCTED = 2, SIDES_VALUE = 4, SIDES_WEIGHT = 6, SIDES_AREA };

/* A coarse leaf beside a finer grid, and the rows of the fine ghosts that lie in it. */
typedef struct {
  Restriction restriction;
  uint32_t faces; /* those by which it meets the finer grid, a bit each */
} RefluxCell;

/* For these the coupling's samples have a column for the carrier and one for each quantity. */
typedef struct {
  CouplingArguments levels;
  const uint8_t *faces; /* by which each lent cell meets the leaves of its grid */
  const RefluxCell *reflux_cells;
  void *before; /* the state a step ago */
} RefluxArguments;
