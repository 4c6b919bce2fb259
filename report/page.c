#include "report/page.h"

#include <math.h>

#include "io/files.h"

#define BUILT_IN(name, file)                                                                                           \
  __asm__(".pushsection .rodata\n" #name ": .incbin \"" WHORL_REPORT_FOLDER "/" file "\"\n.byte 0\n.popsection")
BUILT_IN(whorl_style, "style.css");
BUILT_IN(whorl_plots, "plots.js");
BUILT_IN(whorl_view, "view.js");
extern const char whorl_style[], whorl_plots[], whorl_view[];

void page_text(GString *page, const char *before, const char *text, const char *after) {
  g_autofree char *valid = g_utf8_make_valid(text, -1), *escaped = g_markup_escape_text(valid, -1);
  g_string_append_printf(page, "%s%s%s", before, escaped, after);
}

GString *page_begin(const char *title, bool reloads) {
  GString *page = g_string_new(
      "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>\n"
      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; img-src data:; style-src "
      "'unsafe-inline'; "
      "script-src 'unsafe-inline'\">\n");
  if (reloads) g_string_append(page, "<meta http-equiv=refresh content=15>\n");
  page_text(page, "<title>", title, " · Whorl</title>\n<style>\n");
  g_string_append(page, whorl_style);
  page_text(page, "</style>\n<h1>", title, "</h1>\n");
  return page;
}

bool page_save(GString *page, const char *folder, Error *error) {
  g_autofree char *path = g_build_filename(folder, "report.html", NULL);
  g_string_append_printf(page, "<script>\n%s%s</script>\n</html>\n", whorl_plots, whorl_view);
  const bool saved = file_save(path, page->str, page->len, error);
  g_string_free(page, true);
  return saved;
}

void page_list(GString *page, const char *opening, const GPtrArray *lines) {
  if (!lines->len) return;
  g_string_append(page, opening);
  for (guint i = 0; i < lines->len; i++) page_text(page, "<li>", lines->pdata[i], "</li>\n");
  g_string_append(page, "</ul>\n");
}

void page_number(GString *page, double value, int digits) {
  if (isfinite(value))
    g_string_append_printf(page, "<td>%.*g</td>", digits, value);
  else
    g_string_append(page, "<td></td>");
}

void page_image(GString *page, const char *caption, const char *type, const void *data, size_t bytes) {
  g_autofree char *encoded = g_base64_encode(data, bytes);
  page_text(page, "<figure class=picture><img alt='", caption, "' src='data:image/");
  g_string_append(g_string_append(g_string_append(page, type), ";base64,"), encoded);
  page_text(page, "'><figcaption>", caption, "</figcaption></figure>\n");
}

char *text_with_error(double value, double error) {
  if (!isfinite(value)) return g_strdup("unknown");
  if (!(error > 0) || !isfinite(error)) return g_strdup_printf("%.6g", value);
  /* Both end at the error's second digit. */
  const double last = floor(log10(error)) - 1, unit = pow(10, last), size = fmax(fabs(value), error);
  if (error < 1e-9 * size) return g_strdup_printf("%.9g", value); /* the error is that of rounding */
  if (error < 1e-6 || size < 1e-4 || size >= 1e7)
    return g_strdup_printf("%.*g ± %.2g", (int)CLAMP(floor(log10(size)) - last + 1, 2, 11), value, error);
  const int decimals = (int)fmax(-last, 0);
  return g_strdup_printf("%.*f ± %.*f", decimals, round(value / unit) * unit + 0, decimals, round(error / unit) * unit);
}
