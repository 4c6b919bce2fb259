#include "render/shading.h"

#include "base/portable.h"
#include "render/raster.h"

/* A pixel is the mean of FINENESS squared points. Each looks at TAPS others for what shades it. */
enum { FINENESS = 2, TAPS = 8, PATTERN = TAPS * FINENESS * FINENESS, SHADES = 256 };
#define SHADING_REACH 0.035 /* of the subject's diagonal */
#define GAMMA 2.2

/* Colours are mixed as intensities of light. */
typedef struct {
  const Figure *figure;
  Raster rasters[CLARITIES]; /* `seen` is NULL where no layer has that clarity */
  Vec phase_colour, gas_colour;
  Vec *palettes; /* SHADES for each bar, and then each layer's plain colour */
  Vec key_light;
  double reach, pattern[PATTERN][2];
} Painter;

static Vec intensity_of(Colour c) {
  return vec(pow(c.red / 255.0, GAMMA), pow(c.green / 255.0, GAMMA), pow(c.blue / 255.0, GAMMA));
}

static uint8_t byte_of(double intensity) {
  return (uint8_t)(255 * powf((float)CLAMP(intensity, 0, 1), 1 / (float)GAMMA) + 0.5F);
}

static Vec point_seen(const Raster *r, int x, int y, uint64_t word) {
  return vec_scale(raster_ray(r, x, y), 1 / (double)float_from_bits((uint32_t)(word >> 32)));
}

/* Returns the share of the sky that other points of the picture leave open (McGuire and others 2011). */
static double openness(const Painter *p, const Raster *r, int x, int y, Vec point, Vec normal) {
  const double radius = MIN(p->reach * r->scale / vec_dot(point, r->axes.ahead), 0.1 * r->height);
  double hidden = 0;
  for (int tap = y % FINENESS * FINENESS + x % FINENESS; tap < PATTERN; tap += FINENESS * FINENESS) {
    const int u = x + (int)(radius * p->pattern[tap][0]), v = y + (int)(radius * p->pattern[tap][1]);
    if (u < 0 || v < 0 || u >= r->width || v >= r->height) continue;
    const uint64_t word = r->seen[(size_t)v * (size_t)r->width + (size_t)u];
    if (!word) continue;
    const Vec towards = vec_sub(point_seen(r, u, v, word), point);
    const double square = vec_dot(towards, towards) + 1e-6 * p->reach * p->reach, rise = vec_dot(towards, normal);
    if (rise > 0) hidden += MAX(0, rise / sqrt(square) - 0.15) / (1 + square / (2 * p->reach * p->reach));
  }
  return MAX(0.15, 1 - 1.7 * hidden / TAPS);
}

/* Interpolates a triangle's normals at a point in its plane. */
static Vec normal_at(const Facets *facets, size_t triangle, Vec point) {
  Vec arm[3], normal = vec(0, 0, 0);
  for (int k = 0; k < 3; k++) arm[k] = vec_sub(vertex_point(facets_corner(facets, triangle, k)), point);
  for (int k = 0; k < 3; k++)
    normal = vec_along(normal, vertex_normal(facets_corner(facets, triangle, k)),
                       vec_length(vec_cross(arm[(k + 1) % 3], arm[(k + 2) % 3])));
  return vec_length(normal) > 0 ? vec_unit(normal) : vertex_normal(facets_corner(facets, triangle, 0));
}

static Vec lit(const Painter *p, Vec offset, Vec normal, Vec colour, double open, double polish) {
  const Vec to_eye = vec_unit(vec_scale(offset, -1));
  const double key = MAX(0, vec_dot(normal, p->key_light));
  double gloss = MAX(0, vec_dot(normal, vec_unit(vec_add(p->key_light, to_eye))));
  for (int squared = 0; squared < 6; squared++) gloss *= gloss;
  const double light = open * (0.22 + 0.30 * vec_dot(normal, to_eye) + 0.62 * key);
  return vec_along(vec_scale(colour, light), vec(1, 1, 1), polish * gloss * open);
}

/* Draws what one raster sees at a point over what lies behind it. Clear fluid grows opaque towards a glancing view, as
 * it reflects more (Schlick 1994). */
static Vec painted_over(const Painter *p, const Raster *r, int x, int y, uint64_t word, Vec behind) {
  size_t triangle = (uint32_t)word - 1;
  guint i = 0;
  while (triangle >= facets_count(&figure_layer(p->figure, i)->facets))
    triangle -= facets_count(&figure_layer(p->figure, i++)->facets);
  const FigureLayer *layer = figure_layer(p->figure, i);
  const Vec offset = point_seen(r, x, y, word), point = vec_add(r->eye, offset);
  Vec normal = normal_at(&layer->facets, triangle, point);
  const double share = figure_share_at(p->figure, layer, point, normal), phase = figure_phase_at(layer, point);
  if (phase < 0.5) return p->gas_colour;
  const Vec colour = !isnan(share)  ? p->palettes[layer->bar * SHADES + (int)(share * (SHADES - 1) + 0.5)]
                     : isnan(phase) ? p->palettes[p->figure->bars->len * SHADES + i]
                                    : p->phase_colour;
  if (layer->kind == LAYER_SLICE) return colour;
  if (vec_dot(normal, offset) > 0) normal = vec_scale(normal, -1);
  const double open = openness(p, r, x, y, offset, normal);
  if (layer->clarity == OPAQUE) return lit(p, offset, normal, colour, open, 0.16);
  const double clearness = (1 - CLEAR_OPACITY) * (1 - pow(1 + vec_dot(normal, vec_unit(offset)), 3));
  Vec seen = vec_scale(lit(p, offset, normal, colour, open, 0.8), 1 - clearness);
  /* What lies behind is tinted too. */
  for (int k = 0; k < 3; k++) seen.at[k] += clearness * behind.at[k] * pow(colour.at[k], 0.2);
  return seen;
}

static Vec intensity_at(const Painter *p, int x, int y) {
  uint64_t words[CLARITIES];
  for (int k = 0; k < CLARITIES; k++)
    words[k] = p->rasters[k].seen ? p->rasters[k].seen[(size_t)y * (size_t)p->rasters->width + (size_t)x] : 0;
  const Clarity farther = words[CLEAR_SIDE] < words[CLEAR_SURFACE] ? CLEAR_SIDE : CLEAR_SURFACE,
                order[] = {OPAQUE, farther, farther == CLEAR_SIDE ? CLEAR_SURFACE : CLEAR_SIDE};
  Vec seen = vec_along(vec(0.80, 0.84, 0.90), vec(0.20, 0.16, 0.10), (double)y / p->rasters->height);
  for (int k = 0; k < CLARITIES; k++)
    if (words[order[k]] && words[order[k]] >= words[OPAQUE])
      seen = painted_over(p, &p->rasters[order[k]], x, y, words[order[k]], seen);
  return seen;
}

static Painter painter_create(const Figure *figure, int width, int height) {
  const guint shades = figure->bars->len * SHADES;
  Painter p = {figure,
               {raster_draw(figure, OPAQUE, FINENESS * width, FINENESS * height)},
               intensity_of(colour_of_phase(1)),
               intensity_of(colour_of_phase(0)),
               g_new0(Vec, shades + figure->layers->len + 1),
               .reach = SHADING_REACH * vec_length(vec_sub(figure->subject.high, figure->subject.low))};
  for (guint i = 0; i < shades; i++)
    p.palettes[i] = intensity_of(colour_bar_at(figure_bar(figure, (int)(i / SHADES)), i % SHADES / (SHADES - 1.0)));
  for (guint i = 0; i < figure->layers->len; i++) p.palettes[shades + i] = intensity_of(figure_layer(figure, i)->plain);
  for (guint i = 0; i < figure->layers->len; i++) {
    const Clarity clarity = figure_layer(figure, i)->clarity;
    if (!p.rasters[clarity].seen)
      p.rasters[clarity] = raster_draw(figure, clarity, FINENESS * width, FINENESS * height);
  }
  const CameraAxes *axes = &p.rasters->axes;
  p.key_light = vec_unit(vec_along(vec_along(vec_scale(axes->ahead, -0.6), axes->up, 0.75), axes->right, -0.35));
  for (int tap = 0; tap < PATTERN; tap++) { /* a spiral by the golden angle, denser near its centre */
    const double radius = pow((tap + 1.0) / PATTERN, 1.5);
    p.pattern[tap][0] = radius * cos(2.39996 * tap);
    p.pattern[tap][1] = radius * sin(2.39996 * tap);
  }
  return p;
}

/* Returns as many ticks as have room for their text, but at least two. */
static Ticks fitting_ticks(Canvas *canvas, const ColourBar *bar, int length, int unit) {
  Ticks ticks = ticks_between(bar->low, bar->high, 8);
  for (int most = 7; most > 0; most--) {
    int widest = 3 * unit;
    for (int k = 0; k < ticks.count; k++) widest = MAX(widest, canvas_text_width(canvas, tick_at(ticks, k).text));
    const Ticks fewer = ticks_between(bar->low, bar->high, most);
    if (length * ticks.step / (bar->high - bar->low) >= widest + unit || fewer.count < 2) break;
    ticks = fewer;
  }
  return ticks;
}

/* The bars stand side by side along the bottom, on a pale strip. `unit` is the height of the text. */
static void paint_bars(Canvas *canvas, const Figure *figure, int width, int height, int unit) {
  const int count = (int)figure->bars->len, slot = MIN((width - 10 * unit) / MAX(count, 1), 30 * unit),
            length = slot - 5 * unit;
  const int left = (width - count * slot) / 2, top = height - 5 * unit / 2;
  if (length < 2) return;
  canvas_veil(canvas, left, top - 7 * unit / 4, count * slot, 5 * unit);
  for (int i = 0; i < count; i++) {
    const ColourBar *bar = figure_bar(figure, i);
    const int start = left + i * slot + (slot - length) / 2, thickness = 2 * unit / 3;
    for (int x = 0; x < length; x++)
      canvas_fill(canvas, start + x, top, 1, thickness, colour_bar_at(bar, x / (length - 1.0)));
    canvas_text(canvas, start + length / 2, top - 7 * unit / 8, 0.5, bar->label);
    const Ticks ticks = fitting_ticks(canvas, bar, length, unit);
    for (int k = 0; k < ticks.count; k++) {
      const Tick tick = tick_at(ticks, k);
      const int x = start + (int)lround((tick.value - bar->low) / (bar->high - bar->low) * (length - 1));
      canvas_fill(canvas, x, top + thickness, 1 + unit / 30, unit / 4, (Colour){0, 0, 0});
      canvas_text(canvas, x, top + thickness + unit, 0.5, tick.text);
    }
  }
}

/* Shows the directions of the axes, in the lower left corner. */
static void paint_axes(Canvas *canvas, const CameraAxes *axes, int height, int unit) {
  for (int a = 0; a < 3; a++) {
    const double right = axes->right.at[a], up = axes->up.at[a], length = hypot(right, up);
    if (length < 0.15) continue;
    for (int along = 0; along < 2 * unit; along++)
      canvas_fill(canvas, 3 * unit + (int)lround(along * right), height - 3 * unit - (int)lround(along * up),
                  1 + unit / 14, 1 + unit / 14, (Colour){70, 76, 88});
    const double end = unit * (2 + 0.7 / length);
    canvas_text(canvas, 3 * unit + (int)(end * right), height - 3 * unit - (int)(end * up), 0.5,
                (char[]){(char)('x' + a), '\0'});
  }
}

Canvas *figure_paint(const Figure *figure, int width, int height) {
  Canvas *canvas = canvas_create(width, height);
  const Painter p = painter_create(figure, width, height);
#pragma omp parallel for schedule(dynamic, 4)
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      Vec sum = vec(0, 0, 0);
      for (int k = 0; k < FINENESS * FINENESS; k++)
        sum = vec_along(sum, intensity_at(&p, FINENESS * x + k % FINENESS, FINENESS * y + k / FINENESS),
                        1.0 / (FINENESS * FINENESS));
      canvas_fill(canvas, x, y, 1, 1, (Colour){byte_of(sum.at[0]), byte_of(sum.at[1]), byte_of(sum.at[2])});
    }
  const int unit = MAX(6, MIN(height / 45, width / (16 + 16 * MAX(1, (int)figure->bars->len))));
  canvas_set_text_size(canvas, unit);
  paint_bars(canvas, figure, width, height, unit);
  paint_axes(canvas, &p.rasters->axes, height, unit);
  canvas_veil(canvas, 0, 0, 2 * unit + canvas_text_width(canvas, figure->caption), 2 * unit);
  canvas_text(canvas, unit, unit, 0, figure->caption);
  for (int k = 0; k < CLARITIES; k++) g_free(p.rasters[k].seen);
  g_free(p.palettes);
  return canvas;
}
