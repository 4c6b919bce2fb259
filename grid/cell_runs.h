/* A set of cells of any shape, as runs along x. Its memory grows with its surface, so every rank can hold it whole. */
#pragma once
#include "lattice/box.h"

typedef struct {
  int low, high;   /* the first cell, and one past the last */
  uint64_t before; /* the zone's cells in earlier runs */
} Run;

/* The whole domain at one level. */
typedef struct {
  int cells[3];
  bool periodic[3];
  int dimensions;
} Frame;

typedef struct {
  Frame frame;
  Box rows, bounds; /* that `first` covers; and the least that holds the cells */
  uint32_t *first;  /* of each row's runs */
  GArray *runs;
  double cells;
} Zone;

/* Each gives a new zone, cut off at the domain's faces. */
Zone zone_of_box(Frame frame, Box box);
/* The cells of a block that are solid or flagged MASK_LINKED. */
Zone zone_of_mask(Frame frame, const Block *block, const uint8_t *mask);
Zone zone_union(const Zone *zone, const Zone *other);
Zone zone_without(const Zone *zone, const Zone *other);
/* By a ball, or else by a cube; and on across periodic faces. */
Zone zone_grown(const Zone *zone, int cells, bool round);
/* The same part of the domain on the next level, or the least that holds it on the one before. */
Zone zone_finer(const Zone *zone);
Zone zone_coarser(const Zone *zone);
/* Of `count` cells along each axis, `step` apart from `start` on, those that are in the zone. */
Zone zone_of_samples(const Zone *zone, const int start[3], const int step[3], const int count[3]);
/* The corners of the cells, each named by the cell above it. Along the axis `flat` there is just one. */
Zone zone_of_corners(const Zone *zone, int flat);

void zone_free(Zone *zone);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Zone, zone_free)

/* Frees a zone, and puts another in its place. */
static inline void zone_replace(Zone *zone, Zone next) {
  zone_free(zone);
  *zone = next;
}

/* The runs of one row, in order. */
typedef struct {
  const Run *begin, *end;
} Runs;

Runs zone_row(const Zone *zone, int y, int z);
bool zone_holds(const Zone *zone, const int at[3]);
/* The number of the zone's cells before one that it holds. */
uint64_t zone_index(const Zone *zone, const int at[3]);

#define FOR_EACH_RUN(run, zone, y, z)                                                                                  \
  for (const Run *(run) = zone_row(zone, y, z).begin, *run##_end = zone_row(zone, y, z).end; (run) < run##_end; (run)++)

/* Moves on to the zone's next cell within a box, x fastest, from one just before the box's first. False after the last.
 */
bool zone_next(const Zone *zone, Box box, int at[3]);

#define FOR_EACH_CELL(at, zone, box)                                                                                   \
  for (int(at)[3] = {(box).low[0] - 1, (box).low[1], (box).low[2]}; zone_next(zone, box, at);)
