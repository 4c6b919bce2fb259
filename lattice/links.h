/* Every boundary is a list of links: a cell, a direction in which a population leaves it and meets the boundary, and
 * a rule for the population that comes back. Links are sorted by cell, then by direction. */
#pragma once
#include "lattice/stencil.h"

typedef enum {
  RULE_WALL,     /* at rest or moving; a velocity inlet is a wall that moves across itself */
  RULE_SLIP,     /* a mirror */
  RULE_PRESSURE, /* an opening */
  RULE_END       /* of a sample in creeping flow: a mirror that also changes the sign of the flow */
} Rule;

enum { WHOLE_LINK = 32768, HALF_LINK = WHOLE_LINK / 2 };

typedef struct {
  uint32_t cell;
  uint32_t value;    /* its LinkValue, or if it is modelled its Slip; 0 is a wall at rest */
  uint16_t distance; /* to the boundary, where WHOLE_LINK is the next cell's centre */
  uint8_t direction;
  uint8_t rule : 2;
  /* Slip and pressure links take their population from the cell beside theirs: upstream along the face, and level
   * with it on these axes. A wall has all three: bounce-back is the cell's own image in them. */
  uint8_t across : 3;
  uint8_t swept : 1; /* the collision has bounced it already: see RowEnd, and lattice/sparse.h */
  uint8_t modelled : 1;
  uint8_t transpires : 1; /* see controls/wall_leak.c */
} Link;

PORTABLE bool link_is_plain(const Link *link) {
  return link->rule == RULE_WALL && !link->value && link->distance == HALF_LINK;
}

/* In which the cell beside it sends that population. */
PORTABLE int link_source_direction(int directions, Link link) {
  int c[3];
  UNROLLED(a, 3)
    c[a] =
        stencil_velocity(directions, link.direction, a) * (link.rule != RULE_PRESSURE && link.across >> a & 1 ? 1 : -1);
  return stencil_direction(directions, c[0], c[1], c[2]);
}

/* What a boundary imposes on a link: the wall's velocity, or in the first entry the density's excess over 1. */
typedef struct {
  double start[3], target[3]; /* the ramp blends them */
  int32_t column;             /* the first of three in the table that replaces `target` at each step, or -1 */
  bool is_factor;  /* instead, the table multiplies it: by this share of the way from that column to the next */
  bool skips_ramp; /* the column is taken at once, and the ramp adds `target` to it */
  float share;
  float area_correction; /* of a velocity, as a share of it: makes up for what the links of an inlet leave out */
  /* The rest is for pressure links. */
  uint32_t cut;          /* the cell's cut directions, a bit each */
  double drift, outflow; /* the part of the outflow velocity that is not sound; and all of it, a step ago */
  float relaxation;      /* per step, of the drift; 0 holds the pressure rigidly */
  int8_t axis, side;     /* of a face; without a side, the rule is that of operators/opening.h */
  /* The rest is for that rule. Its `drift` is the link's slope, `share` that of a wall behind it, and `outflow` a sum
   * of what leaves. */
  float normal[3];           /* outwards */
  float loss;                /* the share of rho u^2 that inflow loses */
  float pressure_error;      /* in the last step: the excess of the density over its target, times the pair's weight */
  int32_t correction_column; /* of the table */
} LinkValue;

typedef struct {
  uint32_t cell;
  uint32_t cut; /* a bit for each direction that has a link */
  uint32_t first_link;
} ListedCell;

typedef enum {
  SIDE_WALL,
  SIDE_MIRROR,
  SIDE_IMPOSED, /* a velocity is, which may cross it */
  SIDE_PRESSURE,
  SIDE_FLUID /* no boundary */
} SideKind;

/* A link along an axis, as the face of its cell that it closes. Whatever the flow carries meets the boundaries here. */
typedef struct {
  uint32_t link;
  float normal[3]; /* of the surface, into the fluid */
  uint16_t surface;
  uint8_t face; /* x-, x+, ... z+ */
  uint8_t kind;
} Side;

typedef struct {
  const Link *links;
  const ListedCell *cells; /* those that have links */
  uint32_t link_count, cell_count;
  bool central; /* walls interpolate so that their place does not depend on the viscosity */
  LinkValue *values;
  void *slips;                /* what the wall model sets, from 1 on; NULL without it */
  const double *table;        /* of values that change in time: a row for each step queued */
  void *returned;             /* a scalar for each link: the population that came back */
  void *sent;                 /* the one that left, kept on steps that measure forces */
  const Side *sides;          /* NULL if no model needs them */
  const uint32_t *first_side; /* of each of `cells`, and one more */
} Links;
