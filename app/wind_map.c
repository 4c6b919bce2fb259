#include "app/wind_map.h"

#include "analysis/map_points.h"
#include "base/lines.h"
#include "io/files.h"
#include "io/table.h"
#include "io/vtk.h"
#include "render/plane.h"
#include "report/page.h"

enum { TIME, X, Y, Z, MEAN, DEVIATION, SOLID, COLUMNS };

static const PlaneClass classes[] = {{"frequent sitting, to 2.5 m/s", {49, 84, 160}},
                                     {"occasional sitting, to 4 m/s", {120, 184, 222}},
                                     {"standing, to 6 m/s", {150, 205, 130}},
                                     {"walking, to 8 m/s", {250, 215, 90}},
                                     {"uncomfortable", {235, 120, 45}},
                                     {"unsafe", {150, 15, 40}},
                                     {0}};

void wind_map_free(WindMap *map) {
  g_clear_pointer(&map->folders, g_ptr_array_unref);
  g_clear_pointer(&map->points, g_array_unref);
  g_free(map->solid);
  g_free(map->means);
  g_free(map->felt);
  g_free(map->errors);
}

static bool find_columns(const Table *table, guint columns[COLUMNS]) {
  static const char *const names[] = {"time", "x", "y", "z", "mean_speed", "rms_speed", "solid"};
  for (int k = 0; k < COLUMNS; k++) {
    if (!table->names || !g_strv_contains((const char *const *)table->names, names[k])) return false;
    for (columns[k] = 0; !g_str_equal(table->names[columns[k]], names[k]);) columns[k]++;
  }
  return table->lines->len;
}

static void take_points(WindMap *map, const Table *table, const guint columns[COLUMNS], guint first) {
  const guint count = table->lines->len - first;
  map->points = g_array_sized_new(false, false, sizeof(Vec), count);
  map->solid = g_malloc0(count);
  map->means = g_new0(double, (size_t)count * map->rose->len);
  map->felt = g_new0(double, (size_t)count * map->rose->len);
  map->errors = g_new(double, map->rose->len);
  for (guint row = first; row < table->lines->len; row++) {
    const Vec point =
        vec(table_at(table, row, columns[X]), table_at(table, row, columns[Y]), table_at(table, row, columns[Z]));
    g_array_append_val(map->points, point);
    map->solid[row - first] = table_at(table, row, columns[SOLID]) != 0;
  }
}

/* A mean over the time T differs from that over its first part T1 by its own error times sqrt(T / T1 - 1). */
static double error_of_means(const WindMap *map, const Table *table, const guint columns[COLUMNS], double from) {
  const guint count = map->points->len, last = table->lines->len - count;
  if (last < count) return NAN;
  const double whole = table_at(table, last, columns[TIME]) - from,
               part = table_at(table, last - 1, columns[TIME]) - from;
  double squares = 0, sum = 0, fluid = 0;
  for (guint i = 0; i < count; i++) {
    if (map->solid[i]) continue;
    const double mean = table_at(table, last + i, columns[MEAN]);
    squares += pow(mean - table_at(table, last - count + i, columns[MEAN]), 2);
    sum += mean;
    fluid++;
  }
  return part > 0.1 * whole && part < 0.9 * whole ? 1.96 * sqrt(squares * fluid / (whole / part - 1)) / sum : NAN;
}

bool wind_map_read(WindMap *map, guint sector, const char *path, double average_from, Error *error) {
  g_auto(Table) table = {0};
  guint columns[COLUMNS];
  if (!table_read(&table, path, 10 * MOST_MAP_POINTS, error)) return false;
  const bool is_map = find_columns(&table, columns);
  guint first = table.lines->len;
  while (is_map && first &&
         table_at(&table, first - 1, columns[TIME]) == table_at(&table, table.lines->len - 1, columns[TIME]))
    first--;
  if (is_map && !map->points) take_points(map, &table, columns, first);
  if (!is_map || table.lines->len - first != map->points->len)
    return error_set(error, STATUS_BAD_INPUT, "%s is not the map that Whorl wrote; remove its folder, and run again",
                     path);
  for (guint i = 0; i < map->points->len; i++) {
    const double mean = table_at(&table, first + i, columns[MEAN]) / map->site_speed;
    const size_t item = (size_t)i * map->rose->len + sector;
    map->means[item] = mean;
    map->felt[item] = comfort_felt_speed(mean, table_at(&table, first + i, columns[DEVIATION]) / map->site_speed);
  }
  map->errors[sector] = error_of_means(map, &table, columns, average_from);
  return true;
}

static Vec point_at(const WindMap *map, guint index) { return g_array_index(map->points, Vec, index); }

static Plane plane_of(const WindMap *map) {
  const Vec first = point_at(map, 0), last = point_at(map, map->points->len - 1);
  Plane plane = {1, .drawn = map->solid, .axis = {0, 1}};
  while ((guint)plane.width < map->points->len && point_at(map, (guint)plane.width).at[1] == first.at[1]) plane.width++;
  plane.height = (int)map->points->len / plane.width;
  const double spacing = (last.at[0] - first.at[0]) / (plane.width - 1);
  for (int a = 0; a < 2; a++) {
    plane.low[a] = first.at[a] - spacing / 2;
    plane.length[a] = spacing * (a ? plane.height : plane.width);
  }
  return plane;
}

enum { CLASS_ARRAY, UNSAFE_ARRAY, SPEED_ARRAY, RARE_ARRAY, Z_ARRAY, SOLID_ARRAY, FIRST_RATIO };

static double entry_of(const WindMap *map, const Comfort *comfort, guint array, guint point) {
  const Comfort c = comfort[point];
  const double entries[] = {map->solid[point] ? -1 : c.lawson, c.is_unsafe,      c.speed, c.rare_speed,
                            point_at(map, point).at[2],        map->solid[point]};
  return array < FIRST_RATIO ? entries[array] : map->means[(size_t)point * map->rose->len + array - FIRST_RATIO];
}

static bool write_vtk(const WindMap *map, const Plane *plane, const Comfort *comfort, const char *path, Error *error) {
  static const VtkArray leading[] = {
      {"lawson_class", VTK_INT, 1},   {"unsafe", VTK_BYTE, 1}, {"comfort_speed", VTK_FLOAT, 1},
      {"safety_speed", VTK_FLOAT, 1}, {"z", VTK_FLOAT, 1},     {"solid", VTK_BYTE, 1}};
  const guint count = FIRST_RATIO + map->rose->len;
  g_autofree VtkArray *arrays = g_new(VtkArray, count);
  g_autoptr(GPtrArray) names = lines_create();
  memcpy(arrays, leading, sizeof leading);
  for (guint i = 0; i < map->rose->len; i++) {
    add_line(names, "ratio_%g", g_array_index(map->rose, Sector, i).direction);
    arrays[FIRST_RATIO + i] = (VtkArray){names->pdata[i], VTK_FLOAT, 1};
  }
  const double spacing = plane->length[0] / plane->width;
  g_autoptr(GArray) texts = vtk_lay_out_grid(0, (int[]){plane->width, plane->height, 1}, point_at(map, 0),
                                             vec(spacing, spacing, spacing), arrays, (int)count);
  const VtkText *first = (VtkText *)(void *)texts->data, *last = first + texts->len - 1;
  const size_t bytes = last->offset + strlen(last->text);
  g_autofree char *file = g_malloc(bytes);
  for (const VtkText *text = first; text <= last; text++) memcpy(file + text->offset, text->text, strlen(text->text));
  for (guint array = 0; array < count; array++)
    for (guint point = 0; point < map->points->len; point++) {
      uint64_t encoded;
      const size_t size = vtk_item_bytes(&arrays[array]);
      vtk_encode(arrays[array].type, &(double){entry_of(map, comfort, array, point)}, 1, &encoded);
      memcpy(file + arrays[array].offset + point * size, &encoded, size);
    }
  return file_save(path, file, bytes, error);
}

static void add_sectors(GString *page, const WindMap *map) {
  g_string_append(page,
                  "<h2>Directions</h2>\n<table class=numbers><tr><th>from (degrees)</th><th>share of time (%)</th>"
                  "<th>Weibull scale (m/s)</th><th>shape</th><th>error of the means (%)</th></tr>\n");
  for (guint i = 0; i < map->rose->len; i++) {
    const Sector s = g_array_index(map->rose, Sector, i);
    g_string_append_printf(page, "<tr><td><a href='./%s/report.html'>%g</a></td>", (char *)map->folders->pdata[i],
                           s.direction);
    page_number(page, 100 * s.frequency, 3);
    page_number(page, s.scale, 3);
    page_number(page, s.shape, 3);
    page_number(page, 100 * map->errors[i], 2);
    g_string_append(page, "</tr>\n");
  }
  g_string_append(page, "</table>\n<p class=note>The error is the statistical 95% interval of a typical point's mean "
                        "speed. It leaves out that of the grid.</p>\n");
}

bool wind_map_write(const WindMap *map, const char *folder, const char *title, const GPtrArray *warnings,
                    GPtrArray *lines, Error *error) {
  const guint count = map->points->len;
  g_autofree Comfort *comfort = g_new(Comfort, count);
  g_autofree double *shown = g_new(double, count);
  double areas[LAWSON_CLASSES + 1] = {0}, open = 0;
#pragma omp parallel for schedule(dynamic, 256)
  for (guint i = 0; i < count; i++) comfort[i] = comfort_of(map->rose, map->felt + (size_t)i * map->rose->len);
  for (guint i = 0; i < count; i++) {
    shown[i] = comfort[i].is_unsafe ? LAWSON_UNSAFE : comfort[i].lawson;
    areas[(int)shown[i]] += !map->solid[i];
    open += !map->solid[i];
  }
  for (int k = 0; classes[k].name; k++) add_line(lines, "%5.1f%%  %s", 100 * areas[k] / MAX(open, 1), classes[k].name);
  Plane plane = plane_of(map);
  plane.values = shown;
  g_autofree char *vtk = g_build_filename(folder, "comfort.vtk", NULL),
                  *png = g_build_filename(folder, "comfort.png", NULL),
                  *heading = g_strdup_printf("Lawson's classes, %g m above the ground. North is up.", map->height),
                  *image = NULL;
  size_t bytes = 0;
  if (!write_vtk(map, &plane, comfort, vtk, error) ||
      !plane_save(&plane, (PictureStyle){heading, .classes = classes}, png, error))
    return false;
  GString *page = page_begin(title, false);
  page_list(page, "<ul class=doubts>", warnings);
  if (g_file_get_contents(png, &image, &bytes, NULL)) page_image(page, "Comfort", "png", image, bytes);
  page_list(page, "<h2>Shares of the open ground</h2>\n<ul>", lines);
  add_sectors(page, map);
  return page_save(page, folder, error);
}
