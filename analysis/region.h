/* A strided box of cells in the whole domain, and one rank's share of it. */
#pragma once
#include "comm/decomposition.h"

typedef struct {
  int start[3], step[3], count[3]; /* in global cells */
  CellSet own;
  int own_first[3]; /* where the share begins, in points of the region */
} Region;

/* Completes a region whose start, step and count are set, for the rank that has this box. */
Region region_share(Region region, Box box);
/* Every `step`-th cell of the domain, shared. */
Region region_of_domain(const Block *block, int step);

static inline uint64_t region_points(const Region *r) {
  return (uint64_t)r->count[0] * (uint64_t)r->count[1] * (uint64_t)r->count[2];
}

/* The point of the region that a place in the share is, and its index with x fastest. */
uint64_t region_locate(const Region *region, size_t place, int point[3]);
