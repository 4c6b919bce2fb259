#include "report/plot.h"

#include <math.h>

#include "render/colour_map.h"
#include "report/page.h"

/* The margins, and the size of the frame within them. */
enum { LEFT = 78, TOP = 10, RIGHT = 16, BOTTOM = 42, WIDTH = 426, HEIGHT = 210 };

/* The colours of Okabe and Ito (2008), which the colour-blind can tell apart. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"};

typedef struct {
  double left, right, bottom, top;
} Axes;

Plot plot_create(const char *x_label, const char *y_label) {
  return (Plot){x_label, y_label, g_array_new(false, false, sizeof(Curve)), false, -INFINITY, INFINITY};
}

static Curve *curve_at(const Plot *plot, guint i) { return &g_array_index(plot->curves, Curve, i); }

void plot_free(Plot *plot) {
  for (guint i = 0; i < plot->curves->len; i++) {
    g_free(curve_at(plot, i)->name);
    g_array_unref(curve_at(plot, i)->points);
  }
  g_array_unref(plot->curves);
}

GArray *plot_add_curve(Plot *plot, const char *name) {
  const Curve curve = {g_strdup(name), g_array_new(false, false, sizeof(PlotPoint))};
  g_array_append_val(plot->curves, curve);
  return curve.points;
}

static bool is_shown(const PlotPoint *p) { return isfinite(p->x) && isfinite(p->y); }

static void widen(double *low, double *high, double share) {
  const double span = *high - *low, margin = span > 1e-12 * fabs(*high) ? share * span
                                             : *high == 0               ? 1
                                                                        : 0.01 * fabs(*high);
  *low -= margin;
  *high += margin;
}

static bool fit_axes(const Plot *plot, Axes *axes) {
  *axes = (Axes){INFINITY, -INFINITY, INFINITY, -INFINITY};
  for (guint i = 0; i < plot->curves->len; i++)
    for (guint k = 0; k < curve_at(plot, i)->points->len; k++) {
      const PlotPoint *p = &g_array_index(curve_at(plot, i)->points, PlotPoint, k);
      if (!is_shown(p)) continue;
      axes->left = fmin(axes->left, p->x - fmax(p->x_error, 0));
      axes->right = fmax(axes->right, p->x + fmax(p->x_error, 0));
      if (p->x < plot->fitted_from) continue;
      axes->bottom = fmin(axes->bottom, p->y - fmax(p->y_error, 0));
      axes->top = fmax(axes->top, p->y + fmax(p->y_error, 0));
    }
  if (!isfinite(axes->top - axes->bottom) || !isfinite(axes->right - axes->left)) return false;
  widen(&axes->left, &axes->right, plot->words ? 0.15 : plot->has_marks ? 0.04 : 0);
  widen(&axes->bottom, &axes->top, 0.05);
  return true;
}

static double across(const Axes *axes, double x) { return (x - axes->left) / (axes->right - axes->left) * WIDTH; }
static double down(const Axes *axes, double y) {
  return CLAMP((axes->top - y) / (axes->top - axes->bottom) * HEIGHT, -1e5, 1e5);
}

static void add_ticks(GString *page, const Plot *plot, const Axes *axes) {
  const Ticks ys = ticks_between(axes->bottom, axes->top, 6), xs = ticks_between(axes->left, axes->right, 6);
  g_string_append_printf(page, "<g class=ticks transform='translate(%d %d)'>", LEFT, TOP);
  for (int i = 0; i < ys.count; i++) {
    const double y = down(axes, tick_at(ys, i).value);
    g_string_append_printf(page, "<path d='M0 %.1fH%d'/><text x='-6' y='%.1f' text-anchor='end'>%s</text>", y, WIDTH,
                           y + 4, tick_at(ys, i).text);
  }
  for (int i = 0; plot->words ? plot->words[i] != NULL : i < xs.count; i++) {
    const Tick tick = tick_at(xs, i);
    const double x = across(axes, plot->words ? i : tick.value);
    g_string_append_printf(page, "<path d='M%.1f 0V%d'/><text x='%.1f' y='%d' text-anchor='middle'>", x, HEIGHT, x,
                           HEIGHT + 16);
    page_text(page, "", plot->words ? plot->words[i] : tick.text, "</text>");
  }
  g_string_append(page, "</g>");
}

static void add_curve(GString *page, const Plot *plot, const Axes *axes, guint index) {
  const GArray *points = curve_at(plot, index)->points;
  g_autoptr(GString) bars = g_string_new(""), dots = g_string_new("");
  g_string_append_printf(page, "<g stroke='%s'><polyline%s points='", colours[index % G_N_ELEMENTS(colours)],
                         plot->words ? " stroke='none'" : "");
  for (guint k = 0; k < points->len; k++) {
    const PlotPoint *p = &g_array_index(points, PlotPoint, k);
    if (!is_shown(p)) continue;
    const double x = across(axes, p->x), y = down(axes, p->y);
    g_string_append_printf(page, "%.3f,%.4f ", x, y);
    if (!plot->has_marks) continue;
    g_string_append_printf(dots, "M%.3f %.4fh0", x, y);
    if (p->y_error > 0)
      g_string_append_printf(bars, "M%.3f %.4fV%.4f", x, down(axes, p->y - p->y_error), down(axes, p->y + p->y_error));
    if (p->x_error > 0)
      g_string_append_printf(bars, "M%.3f %.4fH%.3f", across(axes, p->x - p->x_error), y,
                             across(axes, p->x + p->x_error));
  }
  g_string_append(page, "'/>");
  if (bars->len) g_string_append_printf(page, "<path class=errors d='%s'/>", bars->str);
  if (dots->len) g_string_append_printf(page, "<path class=dots d='%s'/>", dots->str);
  g_string_append(page, "</g>");
}

bool plot_draw(const Plot *plot, GString *page) {
  Axes axes;
  if (!fit_axes(plot, &axes)) return false;
  page_text(page, "<figure class=plot><figcaption>", plot->y_label, "</figcaption>");
  g_string_append_printf(page, "<svg viewBox='0 0 %d %d' role='img'", LEFT + WIDTH + RIGHT, TOP + HEIGHT + BOTTOM);
  if (!plot->words)
    g_string_append_printf(page, " data-axes='%.17g %.17g %.17g %.17g'", axes.left, axes.right, axes.top, axes.bottom);
  g_string_append_c(page, '>');
  add_ticks(page, plot, &axes);
  g_string_append_printf(
      page, "<svg class=frame x='%d' y='%d' width='%d' height='%d' viewBox='0 0 %d %d' preserveAspectRatio='none'>",
      LEFT, TOP, WIDTH, HEIGHT, WIDTH, HEIGHT);
  if (plot->shaded_from < axes.right)
    g_string_append_printf(page, "<rect class=shaded x='%.2f' y='-1e5' width='%d' height='2e5'/>",
                           across(&axes, fmax(plot->shaded_from, axes.left)), WIDTH);
  for (guint i = 0; i < plot->curves->len; i++) add_curve(page, plot, &axes, i);
  g_string_append_printf(page, "</svg><text x='%d' y='%d' text-anchor='middle'>", LEFT + WIDTH / 2,
                         TOP + HEIGHT + BOTTOM - 6);
  page_text(page, "", plot->x_label, "</text></svg>");
  for (guint i = 0; i < plot->curves->len; i++) {
    if (!curve_at(plot, i)->name) continue;
    g_string_append_printf(page, "<span class=legend><i style='background:%s'></i>",
                           colours[i % G_N_ELEMENTS(colours)]);
    page_text(page, "", curve_at(plot, i)->name, "</span>");
  }
  g_string_append(page, "</figure>\n");
  return true;
}
