#include "output/picture.h"

#include <glib.h>

#include "render/colour_map.h"

enum {
  MOST_POINTS = 1400,
  WANTED_WIDTH = 1000,
  WANTED_HEIGHT = 700,
  LEFT = 84,
  TOP = 56,
  BOTTOM = 58,
  RIGHT = 150,
  LEAST_HEIGHT = 160,
  LEAST_WIDTH = 360
};

static const Colour black = {0, 0, 0}, body_grey = {128, 128, 128}, plain_fluid = {222, 235, 247};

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

static void put(Picture *p, int grid, const int point[3], int count, bool is_body, double value) {
  const Run xs = pixels_of(p, grid, p->across, point[p->across], p->across == 0 ? count : 1, is_body);
  const Run ys = pixels_of(p, grid, p->up, point[p->up], 1, is_body);
  for (int y = ys.low; y < ys.high; y++)
    for (int x = xs.low; x < xs.high; x++) {
      const size_t pixel = (size_t)y * (size_t)p->width + (size_t)x;
      if (is_body)
        p->drawn[pixel] = 1;
      else
        p->values[pixel] = value;
    }
}

void picture_set(Picture *p, int grid, const int point[3], int count, double value) {
  put(p, grid, point, count, false, value);
}
void picture_mark_body(Picture *p, int grid, const int point[3], int count) { put(p, grid, point, count, true, 0); }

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

/* Fits the colour range to the values, unless it was given. A signed quantity peaks at walls, far above the rest of the
 * picture, so its range ends at four times its RMS at most. */
static PictureStyle fit_range(const Picture *p, PictureStyle style) {
  if (style.low < style.high) {
    style.is_signed &= fabs(style.low + style.high - 2 * style.zero) < 1e-6 * (style.high - style.low);
    return style;
  }
  double low = INFINITY, high = -INFINITY, squares = 0, count = 0;
  for (size_t i = 0; i < pixel_count(p); i++) {
    if (p->drawn[i]) continue;
    low = MIN(low, p->values[i]);
    high = MAX(high, p->values[i]);
    squares += (p->values[i] - style.zero) * (p->values[i] - style.zero);
    count++;
  }
  const double reach = MAX(high - style.zero, style.zero - low);
  style.is_signed &= MIN(high - style.zero, style.zero - low) > 0.05 * reach;
  style.low = style.is_signed ? style.zero - MIN(reach, 4 * sqrt(squares / count)) : count > 0 ? low : 0;
  style.high = style.is_signed ? 2 * style.zero - style.low : high;
  if (!(style.high - style.low > 1e-12 * fabs(style.low)))
    style.high = style.low + (style.low == 0 ? 1 : 0.01 * fabs(style.low));
  return style;
}

typedef struct {
  Canvas *canvas;
  int width, height; /* of the plot */
  Colour palette[256];
} Plot;

static void draw_cells(Plot *plot, const Picture *p, PictureStyle style) {
  for (int y = 0; y < plot->height; y++)
    for (int x = 0; x < plot->width; x++) {
      const size_t i = (size_t)((plot->height - 1 - y) * p->height / plot->height) * (size_t)p->width +
                       (size_t)(x * p->width / plot->width);
      const double share = (p->values[i] - style.low) / (style.high - style.low);
      canvas_fill(plot->canvas, LEFT + x, TOP + y, 1, 1,
                  p->drawn[i]   ? body_grey
                  : style.label ? plot->palette[lround(255 * CLAMP(share, 0, 1))]
                                : plain_fluid);
    }
}

static void draw_axis(Plot *plot, const Picture *p, const Units *units, bool upright) {
  const int axis = upright ? p->up : p->across, pixels = upright ? plot->height : plot->width;
  const double step = p->region.step[axis] * units->spacing;
  const double low = units_to_point(units, vec_of_ints(p->region.start)).at[axis] - step / 2,
               length = step * p->region.count[axis];
  const Ticks ticks = ticks_between(low, low + length, pixels / (upright ? 40 : 90));
  for (int i = 0; i < ticks.count; i++) {
    const Tick tick = tick_at(ticks, i);
    const int at = (int)lround((tick.value - low) / length * (pixels - 1)), bottom = TOP + plot->height;
    canvas_fill(plot->canvas, upright ? LEFT - 5 : LEFT + at, upright ? bottom - 1 - at : bottom, upright ? 5 : 1,
                upright ? 1 : 5, black);
    canvas_text(plot->canvas, upright ? LEFT - 9 : LEFT + at, upright ? bottom - 1 - at : bottom + 17,
                upright ? 1 : 0.5, tick.text);
  }
  char label[] = "x (m)";
  label[0] = (char)('x' + axis);
  canvas_text(plot->canvas, upright ? LEFT - 9 : LEFT + plot->width / 2, upright ? TOP - 24 : TOP + plot->height + 40,
              upright ? 1 : 0.5, label);
}

static void draw_bar(Plot *plot, PictureStyle style, int right_edge) {
  const int x = right_edge - RIGHT + 30, height = MAX(plot->height, LEAST_HEIGHT);
  for (int y = 0; y < height; y++)
    canvas_fill(plot->canvas, x, TOP + y, 18, 1, plot->palette[255 - 255 * y / (height - 1)]);
  const Ticks ticks = ticks_between(style.low, style.high, MIN(8, height / 28));
  for (int i = 0; i < ticks.count; i++) {
    const Tick tick = tick_at(ticks, i);
    const int y = TOP + (int)lround((style.high - tick.value) / (style.high - style.low) * (height - 1));
    canvas_fill(plot->canvas, x + 18, y, 5, 1, black);
    canvas_text(plot->canvas, x + 27, y, 0, tick.text);
  }
  canvas_text(plot->canvas, right_edge - 16, TOP - 24, 1, style.label);
}

static void draw(const Picture *p, const Units *units, PictureStyle style, const char *path, Error *error) {
  const double wide = p->region.count[p->across] * p->region.step[p->across],
               tall = p->region.count[p->up] * p->region.step[p->up];
  const double zoom = MIN(MAX(WANTED_WIDTH, p->width) / wide, MAX(WANTED_HEIGHT, p->height) / tall);
  Plot plot = {NULL, (int)MAX(8, lround(wide * zoom)), (int)MAX(8, lround(tall * zoom))};
  const int right_edge = LEFT + MAX(plot.width, LEAST_WIDTH) + (style.label ? RIGHT : 40);
  plot.canvas = canvas_create(right_edge, TOP + MAX(plot.height, LEAST_HEIGHT) + BOTTOM);
  style = fit_range(p, style);
  for (int i = 0; i < 256; i++) plot.palette[i] = (style.is_signed ? colour_diverging : colour_sequential)(i / 255.0);
  canvas_fill(plot.canvas, LEFT - 1, TOP - 1, plot.width + 2, plot.height + 2, black);
  draw_cells(&plot, p, style);
  draw_axis(&plot, p, units, false);
  draw_axis(&plot, p, units, true);
  if (style.label) draw_bar(&plot, style, right_edge);
  canvas_text(plot.canvas, LEFT + 12, TOP - 24, 0, style.title);
  canvas_save(plot.canvas, path, error);
  canvas_free(plot.canvas);
}

void picture_save(Picture *p, const World *world, PictureStyle style, const char *path, Error *error) {
  const Units finest = units_of_level(&p->composite->setup->numerics.units, p->composite->level), *units = &finest;
  world_merge(world, p->values, pixel_count(p) * sizeof *p->values);
  world_merge(world, p->drawn, pixel_count(p));
  const int normal = 3 - p->across - p->up;
  g_autofree char *title = g_strdup_printf("%s,  %c = %.4g m", style.title, 'x' + normal,
                                           units_to_point(units, vec_of_ints(p->region.start)).at[normal]);
  if (units->dimensions == 3 && p->composite->normal != NO_NORMAL) style.title = title;
  if (world_rank(world) == 0 && error_ok(error)) draw(p, units, style, path, error);
  memset(p->values, 0, pixel_count(p) * sizeof *p->values);
  memset(p->drawn, 0, pixel_count(p));
}
