/* Joins groups of cells into connected clusters. Each piece of a block, each rank and each grid labels its own groups
 * first; groups whose border cells touch are one cluster. Coordinates are in cells of the finest level, whose `frame`
 * the calls take. */
#pragma once
#include "lattice/cell_runs.h"

/* A cell on the border of its piece, where its group may touch another. */
typedef struct {
  uint64_t cell, group; /* the global index of the cell's lowest corner; the index of its group */
  uint64_t size;        /* its width, in cells of the finest level */
} Border;

/* Makes the Border of the cell at `place` in a block (x fastest, no halo) whose cells are `size` finest cells wide. */
Border cluster_border(const Frame *frame, const Block *block, int size, uint32_t place, uint64_t group);

/* A node of a union-find forest, one for each group. It also records how many periods the group lies from its
 * parent. */
typedef struct {
  uint32_t parent;
  int periods[3];
  int endless; /* in a root: a bit for each periodic axis along which the cluster meets its own copy */
} Member;

/* Joins `count` groups wherever their border cells share a face, and sorts `borders`. Returns a Member for each group.
 * The caller frees the array. */
Member *groups_join(size_t count, Border *borders, size_t border_count, const Frame *frame);
/* Returns the root of a group's cluster, and sets how many periods the group lies from it. It compresses the path. */
uint32_t group_root(Member *members, uint32_t group, int periods[3]);
/* Returns the cell of this size that holds the point `at`, or NULL if the sorted borders have none. */
const Border *border_at(const Border *borders, size_t count, const Frame *frame, const int at[3], int size);
