/* A free surface on the device, and its part in a step. Every function is collective. */
#pragma once
#include "models/liquid/plan.h"
#include "solver/solver.h"

enum { MOST_BUBBLES = 65536 }; /* the first is the open air */

/* Each bubble's gas, in lattice units. */
typedef struct {
  uint32_t count;
  uint32_t largest;                                    /* of all spaces of gas, the open air included */
  float excess[MOST_BUBBLES], stiffness[MOST_BUBBLES]; /* the second is what the excess gains for each cell lost */
} Bubbles;

typedef struct {
  const LiquidKernels *kernels;
  LiquidArguments arguments;
  uint32_t *listed, *listed_count; /* on the device */
  Communicator *kinds_halo, *shares_halo, *surface_halo, *columns_halo;
  Box *tiles; /* those that the sweep takes, on the device */
  int tile_count;
  uint8_t *tile_is_swept;
  float *bubble_excess; /* the device's copy */
  Bubbles bubbles;
  struct {
    int64_t spare;      /* the mass that no cell holds, in MASS_UNIT */
    double compression; /* the mass beyond the fill at the start */
  } saved;
} Liquid;

static inline Liquid *liquid_of(const Lattice *lattice) { return lattice->model_states[model_row(&liquid_model)]; }

void liquid_create(Lattice *lattice);
void liquid_free(Lattice *lattice);

/* Returns the kernels' arguments for the present state. */
LiquidArguments *liquid_arguments(const Lattice *lattice);
/* Fills the halos of the kinds, the fills and the bubbles. */
void liquid_exchange_surface(Lattice *lattice);
/* Chooses the tiles of the sweep anew. With `returns_mass` the surface also gets back some of the spare mass. */
void liquid_regroup(Lattice *lattice, bool returns_mass);
/* Lists the cells for the surface's own kernels. */
void liquid_list_cells(Lattice *lattice);
/* Steps the wet cells from the present moments, whose halo is filled, into the other copy. */
void liquid_stream(Lattice *lattice);
/* Changes the kinds of the cells that have filled or emptied. */
void liquid_convert(Lattice *lattice);
/* Moves what the kernels have put aside into Liquid.saved. */
void liquid_collect_spare(Lattice *lattice);
/* Returns the totals of the kernel sum_surplus. */
Totals liquid_sum_surplus(Lattice *lattice);
