/* A plot of curves, as SVG in a page. It shows without a script; plots.js lets the reader zoom. */
#pragma once
#include <glib.h>
#include <stdbool.h>

typedef struct {
  double x, y, x_error, y_error; /* a point that is not finite is left out */
} PlotPoint;

typedef struct {
  char *name;     /* for the legend, or NULL */
  GArray *points; /* PlotPoint */
} Curve;

typedef struct {
  const char *x_label, *y_label;
  GArray *curves;     /* Curve */
  bool has_marks;     /* each point has a dot and its error bars */
  double fitted_from; /* the y axis need not hold the points before this x */
  double shaded_from; /* the plot is shaded from this x on */
  char *const *words; /* if it is not NULL, x counts these, which end with NULL */
} Plot;

/* The labels must outlive the plot. */
Plot plot_create(const char *x_label, const char *y_label);
void plot_free(Plot *plot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plot, plot_free)

/* Returns the new curve's points, to append to. */
GArray *plot_add_curve(Plot *plot, const char *name);
/* Adds the plot to a page. Returns false, and adds nothing, if it has no points. */
bool plot_draw(const Plot *plot, GString *page);
