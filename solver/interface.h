/* One rank's share of the interface between a grid and its parent, on the host. */
#pragma once
#include "comm/loans.h"
#include "lattice/coupling.h"

typedef struct Setup Setup;

/* How the ghosts of one side are filled from the other. */
typedef struct {
  GArray *donors; /* Donor, and after them one that ends the last's targets */
  GArray *targets, *families;
  Loans loans;
} Filling;

typedef struct {
  Filling fine, coarse;                      /* by the side that is filled */
  GArray *fine_crossings, *coarse_crossings; /* Crossing; those that lead inwards come first */
  uint32_t own_rim;                          /* so many of the coarse ones do: the leaves around the finer grid */
  uint64_t rim; /* on all ranks; none are listed where an outlet keeps the mass from drifting */
} Interface;

/* Collective. Warns of ghosts that the other level has no fluid near. */
Interface interface_create(const Setup *fine, const Setup *coarse);
void interface_free(Interface *interface);
