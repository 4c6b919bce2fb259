#include "output/drainage/curves.h"

#include "io/files.h"
#include "report/page.h"
#include "report/plot.h"

bool drainage_table_write(const Drainage *d, const char *folder, Error *error) {
  g_autoptr(GString) table =
      g_string_new("capillary_pressure,saturation,kr_wetting,kr_nonwetting,saturation.error,kr_wetting.error,"
                   "kr_nonwetting.error,settled,resolved\n");
  for (guint i = 0; i < d->state.points->len; i++) {
    const DrainagePoint *p = drainage_point(d, i);
    g_string_append_printf(table, "%.8g,%.8g,%.8g,%.8g,%.3g,%.3g,%.3g,%d,%d\n", p->pressure, p->saturation,
                           p->kr[WETTING], p->kr[NONWETTING], p->saturation_error, p->kr_error[WETTING],
                           p->kr_error[NONWETTING], drainage_is_settled(p), drainage_is_resolved(d, p));
  }
  g_autofree char *path = g_build_filename(folder, "drainage.csv", NULL);
  return file_save(path, table->str, table->len, error);
}

static void add_plots(GString *page, const Drainage *d) {
  g_auto(Plot) pressures = plot_create("saturation of the wetting fluid", "capillary pressure (Pa)"),
               flows = plot_create("saturation of the wetting fluid", "relative permeability");
  pressures.has_marks = flows.has_marks = true;
  GArray *pressure = plot_add_curve(&pressures, NULL),
         *kr[FLUIDS] = {plot_add_curve(&flows, "wetting"), plot_add_curve(&flows, "non-wetting")};
  for (guint i = d->state.points->len; i-- > 0;) {
    const DrainagePoint *p = drainage_point(d, i);
    g_array_append_vals(pressure, &(PlotPoint){p->saturation, p->pressure, p->saturation_error}, 1);
    for (int fluid = 0; fluid < FLUIDS; fluid++)
      g_array_append_vals(kr[fluid], &(PlotPoint){p->saturation, p->kr[fluid], p->saturation_error, p->kr_error[fluid]},
                          1);
  }
  g_string_append(page, "<div class=plots>");
  plot_draw(&pressures, page);
  plot_draw(&flows, page);
  g_string_append(page, "</div>\n<p class=note>The bars show the change over the last third of the steps. They do not "
                        "cover the size of the voxels or of the specimen.</p>\n");
}

static void add_cell(GString *page, double value, double error) {
  g_autofree char *text = text_with_error(value, error);
  page_text(page, "<td>", text, "</td>");
}

static void add_points(GString *page, const Drainage *d) {
  g_string_append(page, "<h2>Points</h2>\n<div class=wide><table class=numbers><tr><th>capillary pressure (Pa)</th>"
                        "<th>saturation</th><th>kr, wetting</th><th>kr, non-wetting</th><th></th></tr>\n");
  for (guint i = 0; i < d->state.points->len; i++) {
    const DrainagePoint *p = drainage_point(d, i);
    g_string_append(page, "<tr>");
    page_number(page, p->pressure, 5);
    add_cell(page, p->saturation, p->saturation_error);
    for (int fluid = 0; fluid < FLUIDS; fluid++) add_cell(page, p->kr[fluid], p->kr_error[fluid]);
    page_text(page, "<td>", drainage_doubt(d, p), "</td></tr>\n");
  }
  g_string_append(page, "</table></div>\n");
}

bool drainage_report_write(const Drainage *d, const char *title, const GPtrArray *warnings, const char *picture,
                           const char *folder, Error *error) {
  const DrainageSettings *s = &d->settings;
  GString *page = page_begin(title, false);
  g_string_append_printf(page, "<p>%sDrainage along %c, with a surface tension of %g N/m and a contact angle of %g°.",
                         drainage_is_complete(d) ? "" : "<b>Not complete.</b> ", 'x' + d->space->scan_axis[2],
                         s->tension, s->angle * 180 / G_PI);
  if (d->state.points->len)
    g_string_append_printf(page, " The permeability is %.4g m².", d->state.permeability * s->spacing * s->spacing);
  g_string_append(page, "</p>\n");
  page_list(page, "<ul class=doubts>", warnings);
  add_plots(page, d);
  g_autofree char *image = NULL;
  size_t bytes;
  if (picture && g_file_get_contents(picture, &image, &bytes, NULL))
    page_image(page, "The invaded pores", "image/png", image, bytes);
  add_points(page, d);
  return page_save(page, folder, error);
}
