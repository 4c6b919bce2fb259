/* What a free surface shows of its cells to the bodies that move through them, on the device. */
#pragma once
#include "lattice/moving_walls.h"

/* The low bits of a cell's kind. A cell of the interface is partly filled, and no liquid cell touches a gas cell. */
enum { KIND_GAS, KIND_INTERFACE, KIND_LIQUID, KIND_COVERED, KIND_BITS = 3 };

PORTABLE bool kind_is_wet(uint8_t kind) {
  return (kind & KIND_BITS) == KIND_INTERFACE || (kind & KIND_BITS) == KIND_LIQUID;
}

/* What the bodies do to a cell in this step. The free surface clears it afterwards. */
typedef struct __attribute__((aligned(16))) {
  uint32_t cut;    /* a bit for each link that meets a body. The body adds what comes back along it. */
  uint32_t behind; /* for a fresh cell: a bit for each direction that does not lead away from the body */
  float inflow;    /* the mass that those links bring */
  uint32_t fate;
} MovingLinks;

enum { ROLE_LISTED = 1 }; /* in WetCells.role: the surface's own kernels must visit the cell */

/* All are NULL without a free surface. */
typedef struct {
  uint8_t *kind, *role;
  MovingLinks *moving;        /* NULL without moving bodies too */
  uint16_t *bubble;           /* of each gas cell; 0 is the open air */
  const float *bubble_excess; /* the excess density of each bubble's gas */
} WetCells;
