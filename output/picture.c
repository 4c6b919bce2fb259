#include "output/picture.h"

#include <glib.h>

enum { MOST_POINTS = 1400 };

static size_t pixel_count(const Picture *p) { return (size_t)p->width * (size_t)p->height; }

Picture picture_create(const CompositeGrid *composite, int normal) {
  const StridedBox *region = &composite->whole;
  Picture p = {composite, *region, normal == 0 ? 1 : 0, normal == 2 ? 1 : 2};
  p.thinning = (MAX(region->count[p.across], region->count[p.up]) + MOST_POINTS - 1) / MOST_POINTS;
  p.width = (region->count[p.across] + p.thinning - 1) / p.thinning;
  p.height = (region->count[p.up] + p.thinning - 1) / p.thinning;
  p.values = g_new0(double, pixel_count(&p));
  p.drawn = g_malloc0(pixel_count(&p));
  return p;
}

void picture_free(Picture *p) {
  g_free(p->values);
  g_free(p->drawn);
}

/* Returns the range of pixels along an axis for `count` points of a grid. With `touched`, these are all pixels that the
 * points overlap. Otherwise they are only the pixels that take their value from one of the points. */
static Run pixels_of(const Picture *p, int grid, int axis, int point, int count, bool touched) {
  const StridedBox *region = &p->composite->regions[grid];
  const int zoom = 1 << (p->composite->level - p->composite->setup->grids[grid].numerics.level);
  const int first =
      (region->start[axis] / region->step[axis] + point) * zoom - p->region.start[axis] / region->step[axis];
  const int low = MAX(first, 0), high = MIN(first + count * zoom, p->region.count[axis]);
  return (Run){(low + (touched ? 0 : p->thinning - 1)) / p->thinning, (high + p->thinning - 1) / p->thinning};
}

static void put(Picture *p, int grid, const int point[3], int count, uint8_t drawn, double value) {
  const Run xs = pixels_of(p, grid, p->across, point[p->across], p->across == 0 ? count : 1, drawn == DRAWN_BODY);
  const Run ys = pixels_of(p, grid, p->up, point[p->up], 1, drawn == DRAWN_BODY);
  for (int y = ys.low; y < ys.high; y++)
    for (int x = xs.low; x < xs.high; x++) {
      const size_t pixel = (size_t)y * (size_t)p->width + (size_t)x;
      if (drawn)
        p->drawn[pixel] |= drawn;
      else
        p->values[pixel] = value;
    }
}

void picture_set(Picture *p, int grid, const int point[3], int count, double value) {
  put(p, grid, point, count, 0, value);
}
void picture_mark_body(Picture *p, int grid, const int point[3], int count) {
  put(p, grid, point, count, DRAWN_BODY, 0);
}
void picture_mark_gas(Picture *p, int grid, const int point[3], int count) { put(p, grid, point, count, DRAWN_GAS, 0); }

void picture_mark_dropped(Picture *p) {
  for (int grid = 0; grid < p->composite->setup->hierarchy.count; grid++) {
    const GArray *dropped = p->composite->setup->grids[grid].decomposition.dropped;
    for (guint box = 0; box < dropped->len; box++) {
      const StridedBox part = region_share(p->composite->regions[grid], g_array_index(dropped, Box, box));
      FOR_EACH_STRIP(strip, &part, 0, cell_set_size(&part.own))
        picture_mark_body(p, grid, strip.point, (int)strip.count);
    }
  }
}

void picture_invert_marks(Picture *p, const World *world) {
  world_merge(world, p->drawn, pixel_count(p));
  for (size_t i = 0; i < pixel_count(p); i++) p->drawn[i] = !p->drawn[i];
}

static Plane plane_of(const Picture *p, const Units *units) {
  Plane plane = {p->width, p->height, p->values, p->drawn, {p->across, p->up}};
  for (int k = 0; k < 2; k++) {
    const double step = p->region.step[plane.axis[k]] * units->spacing;
    plane.low[k] = units_to_point(units, vec_of_ints(p->region.start)).at[plane.axis[k]] - step / 2;
    plane.length[k] = step * p->region.count[plane.axis[k]];
  }
  return plane;
}

void picture_save(Picture *p, const World *world, PictureStyle style, const char *path, Error *error) {
  const Units finest = units_of_level(&p->composite->setup->numerics.units, p->composite->level), *units = &finest;
  world_merge(world, p->values, pixel_count(p) * sizeof *p->values);
  world_merge(world, p->drawn, pixel_count(p));
  const int normal = 3 - p->across - p->up;
  g_autofree char *title = g_strdup_printf("%s,  %c = %.4g m", style.title, 'x' + normal,
                                           units_to_point(units, vec_of_ints(p->region.start)).at[normal]);
  if (units->dimensions == 3 && p->composite->normal != NO_NORMAL) style.title = title;
  const Plane plane = plane_of(p, units);
  if (world_rank(world) == 0 && error_ok(error)) plane_save(&plane, style, path, error);
  memset(p->values, 0, pixel_count(p) * sizeof *p->values);
  memset(p->drawn, 0, pixel_count(p));
}
