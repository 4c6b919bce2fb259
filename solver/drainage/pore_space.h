/* The pores that join a specimen's two ends. Every rank holds them all, so the host's work on them needs no messages.
 *
 * The axes are turned so that the flow runs along z, and a 2D scan is one periodic cell thick along y. The first slice
 * is repeated before the specimen, as the inlet. The pores are numbered with x fastest. */
#pragma once
#include "lattice/drainage.h"
#include "setup/setup.h"

enum { INLET_SLICES = 3 };
#define PORE_WALL PORE_INDEX /* stands for a pore's index where there is none */

typedef struct {
  int size[3]; /* with the inlet */
  bool periodic[2];
  int dimensions;
  int scan_axis[3]; /* the scan's axis that each of these is */
  uint32_t *index;  /* for each cell: its pore, or PORE_WALL */
  uint32_t *cell;   /* for each pore */
  size_t count;
  size_t first_inside; /* the pores before this one are the inlet's */
} PoreSpace;

/* The grid needs only its mask. The space has no pores if none join the ends. Collective. */
bool pore_space_create(PoreSpace *space, const GridSetup *grid, int axis, Error *error);
/* Completes a space whose size and periodic axes are set, from a flag for each cell. */
void pore_space_number(PoreSpace *space, const bool *is_pore);
void pore_space_free(PoreSpace *space);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PoreSpace, pore_space_free)

/* Returns the chosen pores that join a slice to the last through faces of chosen pores, as a space that begins at that
 * slice. */
PoreSpace pore_space_part(const PoreSpace *whole, const bool *is_chosen, int first_slice);
/* Returns the number of pores before a slice. */
size_t pore_space_first_of_slice(const PoreSpace *space, int z);

static inline size_t pore_space_cells(const PoreSpace *s) {
  return (size_t)s->size[0] * (size_t)s->size[1] * (size_t)s->size[2];
}

static inline void pore_space_locate(const PoreSpace *s, size_t pore, int at[3]) {
  const uint32_t row = s->cell[pore] / (uint32_t)s->size[0];
  at[0] = (int)(s->cell[pore] % (uint32_t)s->size[0]);
  at[1] = (int)(row % (uint32_t)s->size[1]);
  at[2] = (int)(row / (uint32_t)s->size[1]);
}

/* Returns the pore at any coordinates, or PORE_WALL. Beyond an end, the last slice goes on. */
static inline uint32_t pore_space_at(const PoreSpace *s, int x, int y, int z) {
  int at[2] = {x, y};
  UNROLLED(a, 2) {
    if ((unsigned)at[a] < (unsigned)s->size[a]) continue;
    if (!s->periodic[a]) return PORE_WALL;
    while (at[a] < 0) at[a] += s->size[a];
    while (at[a] >= s->size[a]) at[a] -= s->size[a];
  }
  return s->index[((size_t)CLAMP(z, 0, s->size[2] - 1) * (size_t)s->size[1] + (size_t)at[1]) * (size_t)s->size[0] +
                  (size_t)at[0]];
}

/* The faces are in the order x-, x+, ... z+. */
static inline uint32_t pore_space_across(const PoreSpace *s, const int at[3], int face) {
  const int side = face % 2 ? 1 : -1;
  return pore_space_at(s, at[0] + (face / 2 == 0) * side, at[1] + (face / 2 == 1) * side,
                       at[2] + (face / 2 == 2) * side);
}

/* Returns PORE_WALL, or a pore that may have the bit PORE_MIRRORED. Pores that share only an edge are no neighbours. */
uint32_t pore_space_neighbour(const PoreSpace *space, const int at[3], int direction);

/* Spreads the flags `is_reached` through faces, to all the open pores that they can reach. */
void pore_space_flood(const PoreSpace *space, const bool *is_open, bool *is_reached);
