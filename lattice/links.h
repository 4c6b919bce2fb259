/* Every boundary is a list of links: a cell, a direction in which a population leaves it and meets the boundary, and
 * a rule for the population that comes back. Links are sorted by cell, then by direction. */
#pragma once
#include "lattice/stencil.h"

typedef enum {
  RULE_WALL,     /* at rest or moving; a velocity inlet is a wall that moves across itself */
  RULE_SLIP,     /* a mirror */
  RULE_PRESSURE, /* an opening */
  RULE_END       /* the end of a porous specimen in creeping flow: a mirror that also reverses the flow */
} Rule;

enum { WHOLE_LINK = 32768, HALF_LINK = WHOLE_LINK / 2 };

typedef struct {
  uint32_t cell;
  uint32_t value;    /* the index of its LinkValue, or of its patch if `modelled`; 0 is a wall at rest */
  uint16_t distance; /* to the boundary, where WHOLE_LINK is the next cell's centre */
  uint8_t direction;
  uint8_t rule : 2;
  /* Slip and pressure links take their population from a neighbour of their cell. `across` has a bit for each axis
   * along which that neighbour is not offset; along the others it lies upstream. A wall has all three bits, since
   * bounce-back takes the cell's own population. */
  uint8_t across : 3;
  uint8_t swept : 1;      /* it needs no pass of its own: see RowEnd, lattice/sparse.h and Guess.returned */
  uint8_t modelled : 1;   /* the wall function sets this wall's velocity */
  uint8_t transpires : 1; /* see controls/wall_leak.c */
} Link;

/* The constants of operators/wall_law.h. */
#define KARMAN 0.41
#define DAMPING_CUBED 357.911   /* c_v1^3 of Spalart and Allmaras */
#define LAW_TABLE_SCALE 0x1p-50 /* brings U y / nu into the range of lattice/octave_table.h */

/* Within this distance in cells of a modelled wall the eddy viscosity is constant, so that the lattice holds a straight
 * profile there, and not a logarithm that it cannot resolve (Tamaki, Harada and Imamura 2017). */
#define WALL_LAYER_HEIGHT 1.0

/* Whether the link is halfway bounce-back from a wall at rest. */
PORTABLE bool link_is_plain(const Link *link) {
  return link->rule == RULE_WALL && !link->value && link->distance == HALF_LINK;
}

/* Returns the direction in which the neighbour (see Link.across) sends the population that comes back. */
PORTABLE int link_source_direction(int directions, Link link) {
  int c[3];
  UNROLLED(a, 3)
    c[a] =
        stencil_velocity(directions, link.direction, a) * (link.rule != RULE_PRESSURE && link.across >> a & 1 ? 1 : -1);
  return stencil_direction(directions, c[0], c[1], c[2]);
}

/* What a boundary imposes on a link: the wall's velocity, or in the first entry the density's excess over 1. */
typedef struct {
  double start[3], target[3]; /* the ramp blends from the first to the second */
  int32_t column;             /* the first of three columns of Links.table that replace `target`, or -1 */
  bool is_factor;  /* the table multiplies `target` instead, interpolated by `share` from that column to the next */
  bool skips_ramp; /* the table's value applies at once, and the ramp adds `target` to it */
  float share;
  float area_correction; /* the fraction added to a velocity, to make up for the area that an inlet's links omit */
  /* The remaining members are for pressure links. */
  uint32_t cut;          /* the cell's cut directions, a bit each */
  double drift, outflow; /* the outflow velocity without its sound waves; and the whole of it, a step ago */
  float relaxation;      /* the drift's rate per step; 0 holds the pressure rigidly */
  float loss;            /* the share of rho u^2 that inflow loses */
  int8_t axis, side;     /* the domain's face; with a side of 0, the rule of operators/opening.h applies */
  /* The remaining members are for operators/opening.h. That rule also reuses three above: `drift` is the link's slope,
   * `share` is the share of a wall behind the cell, and `outflow` sums what has left. */
  float normal[3];           /* outwards */
  float pressure_error;      /* in the last step: the excess of the density over its target, times the pair's weight */
  int32_t correction_column; /* the column of Links.table that holds the pressure correction, or -1 */
} LinkValue;

typedef struct {
  uint32_t cell;
  uint32_t cut; /* a bit for each direction that has a link */
  uint32_t first_link;
} ListedCell;

typedef enum {
  SIDE_WALL,
  SIDE_MIRROR,
  SIDE_IMPOSED, /* a velocity is imposed, and fluid may cross the side */
  SIDE_PRESSURE,
  SIDE_FLUID /* no boundary */
} SideKind;

/* A side is a link along an axis, seen as the face of its cell that it closes. Whatever the flow carries meets the
 * boundaries at sides. */
typedef struct {
  uint32_t link;
  float normal[3]; /* of the surface, into the fluid */
  uint16_t surface;
  uint8_t face; /* x-, x+, ... z+ */
  uint8_t kind;
} Side;

typedef struct {
  const Link *links;
  const ListedCell *cells; /* the cells that have links */
  uint32_t link_count, cell_count;
  bool central; /* walls use central interpolation, so that their position does not depend on the viscosity */
  LinkValue *values;
  void *slips, *loads; /* a Slip and a WallLoad for each patch of the wall function, from index 1; NULL without it */
  const double *table; /* the values that change in time: a row for each queued step */
  void *returned;      /* a scalar for each link: the population that came back */
  void *sent;          /* the population that left, stored on steps that measure forces */
  const Side *sides;   /* NULL if no model needs them */
  const uint32_t *first_side; /* an index into `sides` for each of `cells`, and one for the end */
} Links;
