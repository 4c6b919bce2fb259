#include "analysis/region.h"

#include <glib.h>

/* The number of the region's points along an axis that lie before a global coordinate. */
static int points_before(const Region *region, int axis, int coordinate) {
  const int beyond = MAX(coordinate - region->start[axis], 0);
  return MIN((beyond + region->step[axis] - 1) / region->step[axis], region->count[axis]);
}

Region region_share(Region region, Box box) {
  region.own = (CellSet){0};
  for (int a = 0; a < 3; a++) {
    region.own_first[a] = points_before(&region, a, box.low[a]);
    region.own.count[a] = points_before(&region, a, box.high[a]) - region.own_first[a];
    region.own.start[a] = region.start[a] + region.own_first[a] * region.step[a] - box.low[a];
    region.own.step[a] = region.step[a];
  }
  return region;
}

Region region_of_domain(const Block *block, int step) {
  Region region = {0};
  for (int a = 0; a < 3; a++) {
    region.step[a] = step;
    region.start[a] = (block->domain[a] - 1) % step / 2;
    region.count[a] = (block->domain[a] - 1) / step + 1;
  }
  return region_share(region, box_of_block(block));
}

uint64_t region_locate(const Region *region, size_t place, int point[3]) {
  for (int a = 0; a < 3; place /= (size_t)region->own.count[a++])
    point[a] = region->own_first[a] + (int)(place % (size_t)region->own.count[a]);
  return (uint64_t)point[0] +
         (uint64_t)region->count[0] * ((uint64_t)point[1] + (uint64_t)region->count[1] * (uint64_t)point[2]);
}
