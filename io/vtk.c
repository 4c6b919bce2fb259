#include "io/vtk.h"

#include "base/portable.h"
#include "io/files.h"

static const char *const type_name[] = {"unsigned_char", "int", "float", "double"};
static const size_t type_bytes[] = {1, 4, 4, 8};

size_t vtk_item_bytes(const VtkArray *array) { return type_bytes[array->type] * (size_t)array->components; }

typedef struct {
  GArray *texts;
  uint64_t end, points;
} Layout;

static void clear_text(void *text) { g_free(((VtkText *)text)->text); }

static void G_GNUC_PRINTF(2, 3) add_text(Layout *layout, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const VtkText text = {layout->end, g_strdup_vprintf(format, arguments)};
  va_end(arguments);
  g_array_append_val(layout->texts, text);
  layout->end += strlen(text.text);
}

/* Reserves room for an array, and records its offset. */
static void add_numbers(Layout *layout, VtkArray *array) {
  array->offset = layout->end;
  layout->end += layout->points * vtk_item_bytes(array);
  add_text(layout, "\n");
}

static Layout begin(double time, uint64_t points, const char *dataset) {
  Layout layout = {g_array_new(false, false, sizeof(VtkText)), 0, points};
  g_array_set_clear_func(layout.texts, clear_text);
  add_text(&layout, "# vtk DataFile Version 3.0\nWhorl, t = %.12g s\nBINARY\nDATASET %s\n", time, dataset);
  return layout;
}

static Layout begin_with_points(double time, uint64_t points, const char *dataset, VtkArray *coordinates) {
  Layout layout = begin(time, points, dataset);
  add_text(&layout, "POINTS %" G_GUINT64_FORMAT " %s\n", points, type_name[coordinates->type]);
  add_numbers(&layout, coordinates);
  return layout;
}

/* Lays out the data arrays, and returns the file's texts. By default, VTK's readers load only the first SCALARS and the
 * first VECTORS, but every array of a FIELD. So all further arrays go in a FIELD. */
static GArray *finish(Layout *layout, const char *items, VtkArray *arrays, int count) {
  add_text(layout, "%s_DATA %" G_GUINT64_FORMAT "\n", items, layout->points);
  int scalars = -1, vectors = -1;
  for (int i = 0; i < count; i++) {
    if (arrays[i].components == 3 && vectors < 0) {
      add_text(layout, "VECTORS %s %s\n", arrays[i].name, type_name[arrays[i].type]);
      add_numbers(layout, &arrays[i]);
      vectors = i;
    } else if (arrays[i].components == 1 && scalars < 0 && arrays[i].type != VTK_BYTE) {
      add_text(layout, "SCALARS %s %s 1\nLOOKUP_TABLE default\n", arrays[i].name, type_name[arrays[i].type]);
      add_numbers(layout, &arrays[i]);
      scalars = i;
    }
  }
  const int others = count - (scalars >= 0) - (vectors >= 0);
  if (others) add_text(layout, "FIELD fields %d\n", others);
  for (int i = 0; i < count; i++) {
    if (i == scalars || i == vectors) continue;
    add_text(layout, "%s %d %" G_GUINT64_FORMAT " %s\n", arrays[i].name, arrays[i].components, layout->points,
             type_name[arrays[i].type]);
    add_numbers(layout, &arrays[i]);
  }
  return layout->texts;
}

GArray *vtk_lay_out_grid(double time, const int points[3], Vec origin, Vec spacing, VtkArray *arrays, int count) {
  Layout layout = begin(time, (uint64_t)points[0] * (uint64_t)points[1] * (uint64_t)points[2], "STRUCTURED_POINTS");
  add_text(&layout, "DIMENSIONS %d %d %d\nORIGIN %.15g %.15g %.15g\nSPACING %.15g %.15g %.15g\n", points[0], points[1],
           points[2], origin.at[0], origin.at[1], origin.at[2], spacing.at[0], spacing.at[1], spacing.at[2]);
  return finish(&layout, "POINT", arrays, count);
}

GArray *vtk_lay_out_points(double time, uint64_t points, VtkArray *arrays, int count) {
  Layout layout = begin_with_points(time, points, "POLYDATA", &arrays[0]);
  if (!points) return layout.texts; /* VTK's reader complains of empty arrays */
  add_text(&layout, "VERTICES %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT "\n", points, 2 * points);
  add_numbers(&layout, &arrays[1]);
  return finish(&layout, "POINT", arrays + 2, count - 2);
}

GArray *vtk_lay_out_triangles(double time, uint64_t points, uint64_t triangles, VtkArray *arrays, int count) {
  Layout layout = begin_with_points(time, points, "POLYDATA", &arrays[0]);
  if (!triangles) return layout.texts;
  layout.points = triangles;
  add_text(&layout, "POLYGONS %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT "\n", triangles, 4 * triangles);
  add_numbers(&layout, &arrays[1]);
  return finish(&layout, "CELL", arrays + 2, count - 2);
}

GArray *vtk_lay_out_shell(double time, uint64_t points, uint64_t pieces, VtkArray *arrays, int count) {
  Layout layout = begin_with_points(time, points, "POLYDATA", &arrays[0]);
  if (!pieces) return layout.texts;
  layout.points = pieces;
  add_text(&layout, "%s %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT "\n",
           arrays[1].components == 3 ? "LINES" : "POLYGONS", pieces, (uint64_t)arrays[1].components * pieces);
  add_numbers(&layout, &arrays[1]);
  finish(&layout, "CELL", arrays + 2, 1);
  layout.points = points;
  return finish(&layout, "POINT", arrays + 3, count - 3);
}

GArray *vtk_lay_out_cells(double time, uint64_t points, uint64_t cells, VtkArray *arrays, int count) {
  Layout layout = begin_with_points(time, points, "UNSTRUCTURED_GRID", &arrays[0]);
  if (!cells) return layout.texts;
  layout.points = cells;
  add_text(&layout, "CELLS %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT "\n", cells,
           (uint64_t)arrays[1].components * cells);
  add_numbers(&layout, &arrays[1]);
  add_text(&layout, "CELL_TYPES %" G_GUINT64_FORMAT "\n", cells);
  add_numbers(&layout, &arrays[2]);
  return finish(&layout, "CELL", arrays + 3, count - 3);
}

void vtk_encode(VtkType type, const double *values, size_t count, void *out) {
  for (size_t i = 0; i < count; i++) switch (type) {
    case VTK_BYTE: ((uint8_t *)out)[i] = (uint8_t)values[i]; break;
    case VTK_INT: ((uint32_t *)out)[i] = GUINT32_TO_BE((uint32_t)values[i]); break;
    case VTK_FLOAT: ((uint32_t *)out)[i] = GUINT32_TO_BE(float_bits((float)values[i])); break;
    case VTK_DOUBLE: ((uint64_t *)out)[i] = GUINT64_TO_BE(double_bits(values[i])); break;
    }
}

char *vtk_frame_name(const char *name, unsigned frame, const char *extension) {
  return g_strdup_printf("%s_%06u.%s", name, frame, extension);
}

static char *series_path(const char *folder, const char *name) {
  return g_strdup_printf("%s/%s.vtk.series", folder, name);
}

bool vtk_save_series(const char *folder, const char *name, const double *times, unsigned frames, Error *error) {
  json_t *files = json_array();
  for (unsigned frame = 0; frame < frames; frame++) {
    g_autofree char *file = vtk_frame_name(name, frame + 1, "vtk");
    if (!isnan(times[frame])) json_array_append_new(files, json_pack("{ss sf}", "name", file, "time", times[frame]));
  }
  g_autofree char *path = series_path(folder, name);
  return file_save_json(path, json_pack("{ss so}", "file-series-version", "1.0", "files", files), error);
}

double vtk_frame_time(const char *folder, const char *name, unsigned frame) {
  g_autofree char *path = series_path(folder, name), *file = vtk_frame_name(name, frame, "vtk");
  json_t *series = json_load_file(path, 0, NULL), *entry;
  double time = NAN;
  size_t index;
  json_array_foreach(json_object_get(series, "files"), index, entry) {
    if (!g_strcmp0(json_string_value(json_object_get(entry, "name")), file))
      time = json_number_value(json_object_get(entry, "time"));
  }
  json_decref(series);
  return time;
}
