/* Finds which of the groups that pieces, ranks and grids labelled on their own are one. Coordinates are in cells of the
 * finest level, whose `frame` the calls take. */
#pragma once
#include "grid/cell_runs.h"

typedef struct {
  uint64_t cell, group; /* the global index of its lowest corner, and one into the groups */
  uint64_t size;
} Border;

/* Of cells that are `size` of the finest wide. */
Border cluster_border(const Frame *frame, const Block *block, int size, uint32_t place, uint64_t group);

/* A union-find in which each group also knows how many periods it lies from its parent. */
typedef struct {
  uint32_t parent;
  int periods[3];
  int endless; /* of a root: the axes along which the cluster meets itself */
} Member;

/* Sorts the borders. Free the members. */
Member *groups_join(size_t count, Border *borders, size_t border_count, const Frame *frame);
uint32_t group_root(Member *members, uint32_t group, int periods[3]);
/* Among sorted borders, the cell of this size that holds a point, or NULL. */
const Border *border_at(const Border *borders, size_t count, const Frame *frame, const int at[3], int size);
