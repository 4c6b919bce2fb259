#include "analysis/strided_box.h"

#include <glib.h>

/* The number of the region's points along an axis that lie before a global coordinate. */
static int points_before(const StridedBox *region, int axis, int coordinate) {
  const int beyond = MAX(coordinate - region->start[axis], 0);
  return MIN((beyond + region->step[axis] - 1) / region->step[axis], region->count[axis]);
}

StridedBox region_share(StridedBox region, Box box) {
  region.own = (CellSet){0};
  region.strips = NULL;
  for (int a = 0; a < 3; a++) {
    region.own_first[a] = points_before(&region, a, box.low[a]);
    region.own.count[a] = points_before(&region, a, box.high[a]) - region.own_first[a];
    region.own.start[a] = region.start[a] + region.own_first[a] * region.step[a] - box.low[a];
    region.own.step[a] = region.step[a];
  }
  return region;
}

StridedBox region_of_grid(const Block *block, int step) {
  StridedBox region = {0};
  for (int a = 0; a < 3; a++) {
    region.step[a] = step;
    const int cells = block->extent.high[a] - block->extent.low[a];
    region.start[a] = block->extent.low[a] + (cells - 1) % step / 2;
    region.count[a] = (cells - 1) / step + 1;
  }
  return region_share(region, box_of_block(block));
}

uint64_t region_locate(const StridedBox *region, size_t place, int point[3]) {
  for (int a = 0; a < 3; a++) {
    point[a] = region->own_first[a] + (int)(place % (size_t)region->own.count[a]);
    place /= (size_t)region->own.count[a];
  }
  return (uint64_t)point[0] +
         (uint64_t)region->count[0] * ((uint64_t)point[1] + (uint64_t)region->count[1] * (uint64_t)point[2]);
}

static bool next_listed_strip(const GArray *strips, size_t end, Strip *strip) {
  const size_t place = strip->place + strip->count;
  guint low = 0, high = strips->len;
  while (low < high) {
    const Strip *middle = &g_array_index(strips, Strip, (low + high) / 2);
    if (middle->place + middle->count <= place)
      low = (low + high) / 2 + 1;
    else
      high = (low + high) / 2;
  }
  if (low == strips->len || MAX(place, g_array_index(strips, Strip, low).place) >= end) return false;
  *strip = g_array_index(strips, Strip, low);
  const size_t skipped = MAX(place, strip->place) - strip->place;
  strip->count = MIN(strip->count, end - strip->place) - skipped;
  strip->place += skipped;
  strip->item += skipped;
  strip->point[0] += (int)skipped;
  return true;
}

bool region_next_strip(const StridedBox *region, size_t end, Strip *strip) {
  if (region->strips) return next_listed_strip(region->strips, end, strip);
  const size_t row = (size_t)region->own.count[0];
  for (strip->place += strip->count; strip->place < end; strip->place += strip->count) {
    int *point = strip->point;
    strip->item = region_locate(region, strip->place, point);
    strip->count = MIN(end - strip->place, row - strip->place % row);
    if (!region->shown) return true;
    FOR_EACH_RUN(run, region->shown, point[1], point[2]) {
      const int low = MAX(run->low, point[0]), high = MIN(run->high, point[0] + (int)strip->count);
      if (low >= high) continue;
      *strip = (Strip){strip->place + (size_t)(low - point[0]),
                       (size_t)(high - low),
                       region->shown_before + run->before + (uint64_t)(low - run->low),
                       {low, point[1], point[2]}};
      return true;
    }
  }
  return false;
}
