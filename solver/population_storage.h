/* The stages that both storages of populations have. The shell is the cells that other ranks need. */
#pragma once
#include "solver/solver.h"

/* The lists of both storages, on the device. */
typedef struct {
  const uint32_t *border, *others; /* the listed cells that other ranks need, and the rest */
  size_t border_count, other_count;
  const uint32_t *all_cells;      /* dense: every cell, for rewinding the columns */
  const uint32_t *explicit_links; /* sparse: the links that do not bounce by themselves */
  uint32_t explicit_link_count;
} PopulationLists;

static inline PopulationLists *population_lists(const Lattice *lattice) { return lattice->storage_state; }

void populations_list_cells(Lattice *lattice);
void collide_border(Lattice *lattice, Stream stream);
void collide_interior(Lattice *lattice, Stream stream);
void receive_populations(Lattice *lattice, Stream stream);
/* Those of a list, or without one the first so many. */
void apply_links(Lattice *lattice, Stream stream, const uint32_t *list, size_t count);
/* For the tuner. */
void sweep_populations(Lattice *lattice);
