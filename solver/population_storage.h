/* The stages that the dense and the sparse population storages share. Border cells are those that other ranks need. */
#pragma once
#include "solver/solver.h"

/* The private state of both storages: lists of cells and links on the device. */
typedef struct {
  const uint32_t *border, *others; /* the listed cells: the border cells, and the rest */
  size_t border_count, other_count;
  const uint32_t *all_cells;      /* dense: every cell, for rewinding the columns */
  const uint32_t *explicit_links; /* sparse: the links that the sweep does not bounce by itself */
  uint32_t explicit_link_count;
} PopulationLists;

static inline PopulationLists *population_lists(const Lattice *lattice) { return lattice->storage_state; }

/* Divides the listed cells into `border` and `others`, and uploads both lists. */
void populations_list_cells(Lattice *lattice);
void collide_border(Lattice *lattice, Stream stream);
void collide_interior(Lattice *lattice, Stream stream);
void receive_populations(Lattice *lattice, Stream stream);
/* Applies the boundary conditions to `count` links of a list, or to the first `count` links if `list` is NULL. */
void apply_links(Lattice *lattice, Stream stream, const uint32_t *list, size_t count);
/* Queues the sweep alone, as a trial for the tuner. */
void sweep_populations(Lattice *lattice);
