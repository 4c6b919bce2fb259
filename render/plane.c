#include "render/plane.h"

#include <glib.h>
#include <math.h>

#include "render/colour_map.h"

enum {
  WANTED_WIDTH = 1000,
  WANTED_HEIGHT = 700,
  LEAST_LEFT = 84,
  TOP = 56,
  BOTTOM = 58,
  RIGHT = 150,
  LEGEND = 290,
  LEAST_HEIGHT = 160,
  LEAST_WIDTH = 360
};

static const Colour black = {0, 0, 0}, body_grey = {128, 128, 128}, plain_fluid = {222, 235, 247};

static size_t pixel_count(const Plane *p) { return (size_t)p->width * (size_t)p->height; }

/* Fits the colour range to the values, unless it was given. A signed quantity peaks at walls, far above the rest of the
 * picture, so its range ends at four times its RMS at most. */
static PictureStyle fit_range(const Plane *p, PictureStyle style) {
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
  int left;          /* the margin */
  Colour palette[256];
} Plot;

static void draw_cells(Plot *plot, const Plane *p, PictureStyle style) {
  for (int y = 0; y < plot->height; y++)
    for (int x = 0; x < plot->width; x++) {
      const size_t i = (size_t)((plot->height - 1 - y) * p->height / plot->height) * (size_t)p->width +
                       (size_t)(x * p->width / plot->width);
      const double share = (p->values[i] - style.low) / (style.high - style.low);
      canvas_fill(plot->canvas, plot->left + x, TOP + y, 1, 1,
                  p->drawn[i] & DRAWN_BODY ? body_grey
                  : p->drawn[i]            ? colour_of_phase(0)
                  : style.classes          ? style.classes[(int)p->values[i]].colour
                  : style.label            ? plot->palette[lround(255 * CLAMP(share, 0, 1))]
                                           : plain_fluid);
    }
}

static Ticks axis_ticks(const Plot *plot, const Plane *p, bool upright) {
  return ticks_between(p->low[upright], p->low[upright] + p->length[upright],
                       upright ? plot->height / 40 : plot->width / 90);
}

static int left_margin(const Plot *plot, const Plane *p) {
  const Ticks ticks = axis_ticks(plot, p, true);
  Canvas *ruler = canvas_create(1, 1);
  int margin = LEAST_LEFT;
  for (int i = 0; i < ticks.count; i++) margin = MAX(margin, canvas_text_width(ruler, tick_at(ticks, i).text) + 14);
  canvas_free(ruler);
  return margin;
}

static void draw_axis(Plot *plot, const Plane *p, bool upright) {
  const int axis = p->axis[upright], pixels = upright ? plot->height : plot->width;
  const double low = p->low[upright], length = p->length[upright];
  const Ticks ticks = axis_ticks(plot, p, upright);
  for (int i = 0; i < ticks.count; i++) {
    const Tick tick = tick_at(ticks, i);
    const int at = (int)lround((tick.value - low) / length * (pixels - 1)), bottom = TOP + plot->height;
    canvas_fill(plot->canvas, upright ? plot->left - 5 : plot->left + at, upright ? bottom - 1 - at : bottom,
                upright ? 5 : 1, upright ? 1 : 5, black);
    canvas_text(plot->canvas, upright ? plot->left - 9 : plot->left + at, upright ? bottom - 1 - at : bottom + 17,
                upright ? 1 : 0.5, tick.text);
  }
  char label[] = "x (m)";
  label[0] = (char)('x' + axis);
  canvas_text(plot->canvas, upright ? plot->left - 9 : plot->left + plot->width / 2,
              upright ? TOP - 24 : TOP + plot->height + 40, upright ? 1 : 0.5, label);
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

static void draw_legend(Plot *plot, PictureStyle style, int right_edge) {
  const int x = right_edge - LEGEND + 30;
  for (int i = 0; style.classes[i].name; i++) {
    canvas_fill(plot->canvas, x, TOP + 26 * i, 18, 18, style.classes[i].colour);
    canvas_text(plot->canvas, x + 27, TOP + 26 * i + 9, 0, style.classes[i].name);
  }
}

bool plane_save(const Plane *p, PictureStyle style, const char *path, Error *error) {
  const double wide = p->length[0], tall = p->length[1];
  const double zoom = MIN(MAX(WANTED_WIDTH, p->width) / wide, MAX(WANTED_HEIGHT, p->height) / tall);
  Plot plot = {NULL, (int)MAX(8, lround(wide * zoom)), (int)MAX(8, lround(tall * zoom))};
  plot.left = left_margin(&plot, p);
  const int right_edge = plot.left + MAX(plot.width, LEAST_WIDTH) + (style.classes ? LEGEND : style.label ? RIGHT : 40);
  plot.canvas = canvas_create(right_edge, TOP + MAX(plot.height, LEAST_HEIGHT) + BOTTOM);
  style = fit_range(p, style);
  for (int i = 0; i < 256; i++)
    plot.palette[i] = (style.is_phase    ? colour_of_phase
                       : style.is_signed ? colour_diverging
                                         : colour_sequential)((style.is_reversed ? 255 - i : i) / 255.0);
  canvas_fill(plot.canvas, plot.left - 1, TOP - 1, plot.width + 2, plot.height + 2, black);
  draw_cells(&plot, p, style);
  draw_axis(&plot, p, false);
  draw_axis(&plot, p, true);
  if (style.classes) draw_legend(&plot, style, right_edge);
  if (style.label) draw_bar(&plot, style, right_edge);
  canvas_text(plot.canvas, plot.left + 12, TOP - 24, 0, style.title);
  const bool saved = canvas_save(plot.canvas, path, error);
  canvas_free(plot.canvas);
  return saved;
}
