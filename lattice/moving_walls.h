/* What other models and the outputs see of a wall that moves through the grid, on the device. */
#pragma once
#include "base/portable.h"

/* What becomes of a cell at the end of a step. A fresh one has come out of the body, or a thin wall has passed it. */
typedef enum { FATE_FLUID, FATE_COVERED, FATE_FRESH } Fate;

/* The face of a cell that the wall closes; compare Side. Where another body is nearer, the area is 0. */
typedef struct {
  float distance, area;
  float inflow; /* the wall's speed across that face, towards the cell */
} MovingSide;

/* A cell that the wall touched in the last step. */
typedef struct {
  uint32_t cell;
  uint8_t was_inside, fate;
  uint8_t closed; /* a bit for each face that has a side */
  MovingSide sides[6];
  float friction;            /* the friction velocity of a modelled wall, and otherwise 0 */
  float normal[3], receding; /* for a fresh cell: the wall's normal, and its speed away from the cell */
} MovingCell;

/* The cells are in no fixed order, and only the device knows their number. */
typedef struct {
  MovingCell *list; /* NULL without sides or an eddy field; with only the second, just `cell` is set */
  const uint32_t *count;
} MovingCells;

/* The load at a point of the wall. The stress is in the body's frame. */
typedef struct {
  float excess, stress[3];
} MovingLoad;
