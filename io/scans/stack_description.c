#include "io/scans/stack_description.h"

#include <glib.h>
#include <jansson.h>

/* Returns a unit's length in µm. An unknown unit counts as 1, which is harmless as long as all axes share it. */
static double unit_length(const char *unit) {
  static const struct {
    const char *name;
    double length;
  } units[] = {{"pm", 1e-6}, {"Å", 1e-4},    {"nm", 1e-3},  {"mm", 1e3},    {"cm", 1e4},
               {"m", 1e6},   {"meter", 1e6}, {"in", 25400}, {"inch", 25400}};
  for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
    if (!g_strcmp0(unit, units[i].name)) return units[i].length;
  return 1;
}

static void add_axis(StackDescription *d, double length) {
  d->pages = MAX(d->pages, 1) * MAX(length, 1);
  d->long_axes += length > 1;
}

static double number_of(const char *text) { return text ? g_ascii_strtod(text, NULL) : 0; }

/* ImageJ writes lines of key=value, so GLib's functions for environments can look them up. */
static void read_imagej(StackDescription *d, const char *text) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", 100);
  const char *const axes[] = {"channels", "slices", "frames"}, *unit = g_environ_getenv(lines, "unit"),
                    *y_unit = g_environ_getenv(lines, "yunit"), *z_unit = g_environ_getenv(lines, "zunit");
  for (int i = 0; i < 3; i++) add_axis(d, number_of(g_environ_getenv(lines, axes[i])));
  d->pages = MAX(d->pages, number_of(g_environ_getenv(lines, "images")));
  d->is_packed = true;
  d->voxel[0] *= unit_length(unit);
  d->voxel[1] *= unit_length(y_unit ? y_unit : unit);
  d->voxel[2] = number_of(g_environ_getenv(lines, "spacing")) * unit_length(z_unit ? z_unit : unit);
}

static const char *attribute(const char **names, const char **values, const char *start, char axis, const char *end) {
  g_autofree char *name = g_strdup_printf("%s%c%s", start, axis, end);
  for (int i = 0; names[i]; i++)
    if (g_str_equal(names[i], name)) return values[i];
  return NULL;
}

typedef struct {
  StackDescription *d;
  int images, samples;
} Ome;

/* Reads OME's Pixels element. SizeC also counts the colours within a pixel, so it is divided by their number. A second
 * image in the file counts as one more axis. */
static void read_ome_element(GMarkupParseContext *context G_GNUC_UNUSED, const char *element, const char **names,
                             const char **values, void *data, GError **error G_GNUC_UNUSED) {
  Ome *ome = data;
  if (!g_str_equal(element, "Pixels") && !g_str_has_suffix(element, ":Pixels")) return;
  ome->d->long_axes += ome->images == 1;
  if (ome->images++) return;
  for (const char *axis = "ZCT"; *axis; axis++)
    add_axis(ome->d, number_of(attribute(names, values, "Size", *axis, "")) / (*axis == 'C' ? ome->samples : 1));
  for (int a = 0; a < 3; a++)
    ome->d->voxel[a] = number_of(attribute(names, values, "PhysicalSize", "XYZ"[a], "")) *
                       unit_length(attribute(names, values, "PhysicalSize", "XYZ"[a], "Unit"));
}

static void read_ome(StackDescription *d, const char *text, int samples) {
  static const GMarkupParser parser = {read_ome_element};
  g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &(Ome){d, 0, samples}, NULL);
  g_markup_parse_context_parse(context, text, -1, NULL);
}

/* Reads the array shape that tifffile writes. Its last axes are those of one page, and are skipped. The shape need not
 * cover the whole file, since each call of tifffile's `write` starts a new one. */
static void read_shape(StackDescription *d, const char *text, double page_values) {
  json_t *description = json_loads(text, 0, NULL);
  const json_t *shape = json_object_get(description, "shape");
  for (size_t axis = json_array_size(shape); axis-- > 0;) {
    const double length = json_number_value(json_array_get(shape, axis));
    if (page_values > 1)
      page_values /= length;
    else
      add_axis(d, length);
  }
  d->is_packed = json_is_true(json_object_get(description, "truncated"));
  json_decref(description);
}

StackDescription stack_describe(TIFF *tiff) {
  const char *text = "";
  float per_unit[2] = {1, 1};
  uint32_t width = 0, height = 0;
  uint16_t samples;
  TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
  TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &per_unit[0]);
  TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &per_unit[1]);
  TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
  TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &samples);
  StackDescription d = {.voxel = {1.0 / per_unit[0], 1.0 / per_unit[1]}};
  if (g_str_has_prefix(text, "ImageJ=")) read_imagej(&d, text);
  if (*text == '<') read_ome(&d, text, samples);
  if (*text == '{') read_shape(&d, text, (double)width * height * samples);
  return d;
}
