#include "io/wind_rose.h"

#include <math.h>

#include "base/lines.h"
#include "base/text.h"
#include "io/columns.h"
#include "io/compass.h"
#include "io/weibull.h"

enum { DIRECTION, FREQUENCY, SCALE, SHAPE, MEAN, COLUMNS, MOST_SECTORS = 360, MOST_CLASSES = 100, MOST_NUMBERED = 72 };

#define HEADER "direction,frequency,weibull_scale,weibull_shape"
#define ROUNDING 0.03 /* by which the frequencies may add up to too much */
#define MOST_CALM 0.5
#define DEGREE "(°|º|\xb0|\xba|deg)"
#define SPEED "(\\d+(?:[.,]\\d+)?)"
#define UNIT_AFTER "[^\\d+<>-]*"

static const char *const names[] = {"direction", "frequency", "weibull_scale", "weibull_shape", "mean_speed"};
static const char *const patterns[] = {
    "^((wind|sector|cent(er|re|ral)|mid(dle)?)[ "
    "_-]?)*(dir(ection)?|bearing|angle|azimuth|deg(rees)?|cent(er|re))(?![a-z])",
    "^(freq(uency)?|f|prob(ability)?|p|hours|count|occurrence|per ?cent(age)?|share)(?![a-z])",
    "^(weibull[ _-]?)?(scale|a|c)(?![a-z])", "^(weibull[ _-]?)?(shape|k)(?![a-z])",
    "^((mean|average|avg\\.?)[ _-]?((wind[ _-]?)?(speed|velocity)|[uv])?|(wind[ _-]?)?speed|[uv]_?(mean|avg))(?![ "
    "_-]?[a-z]{5})(?![a-z])"};

typedef struct {
  const char *path;
  Table table;
  int columns[COLUMNS]; /* or -1 */
  int calm_column;      /* or -1 */
  double calm;          /* the frequency in the rows of calm */
  /* The classes of speed, which may stand in place of the frequency and the distribution. */
  int class_count, class_columns[MOST_CLASSES];
  double edges[MOST_CLASSES + 1];
  double speed_unit; /* in m/s */
} Rose;

/* Returns the number in a group of a pattern, or NaN if the text does not match. */
static double number_in(const char *text, const char *pattern, int group) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(regex, text, 0, &match)) return NAN;
  g_autofree char *digits = g_match_info_fetch(match, group);
  return g_ascii_strtod(g_strdelimit(digits, ",", '.'), NULL);
}

static gboolean write_degrees(const GMatchInfo *match, GString *text, void *unused G_GNUC_UNUSED) {
  g_autofree char *word = g_match_info_fetch(match, 0);
  const double degrees = compass_degrees(word);
  if (isnan(degrees))
    g_string_append(text, word);
  else if (degrees == floor(degrees))
    g_string_append_printf(text, "%d", (int)degrees);
  else /* without a decimal mark, since the table may use either */
    g_string_append_printf(text, "%de-1", (int)(10 * degrees));
  return false;
}

/* Takes out the rows of calm and of totals. In the other rows it turns the points of the compass into degrees, and
 * drops the signs for degrees and per cent. */
static char *edit_line(const char *line, void *context) {
  Rose *rose = context;
  const bool has_decimal_commas = strpbrk(line, ";\t") || text_matches("\"\\d+,\\d", line);
  g_autofree char *calm_row = g_strdup_printf(
      "^[\\s,;\"]*(?:calms?|variable|vrb) *(?:\\([^)]*\\))?[\\s,;:=\"]+(\\d*[.%s]?\\d+)[-\\s,;\"%%.\\d]*$",
      has_decimal_commas ? "," : "");
  const double calm = number_in(line, calm_row, 1);
  if (calm >= 0) rose->calm += calm;
  if (calm >= 0 ||
      text_matches(
          "(?i)^[\\s,;\"]*(calms?|variable|vrb|(sub-?)?totals?|sum|all( sectors| directions)?)[-\\s,;:\"%.\\d]*$",
          line))
    return g_strdup("");
  g_autoptr(GRegex) words = g_regex_new("(?<![\\w.])[A-Za-z]+([ -][A-Za-z]+)*(?!\\w)", G_REGEX_RAW, 0, NULL),
                    signs = g_regex_new("(?<=\\d) ?(%|" DEGREE ")", G_REGEX_RAW, 0, NULL);
  g_autofree char *bare = g_regex_replace_literal(signs, line, -1, 0, "", 0, NULL),
                  *row = g_regex_replace_eval(words, bare, -1, 0, 0, write_degrees, NULL, NULL);
  return g_strdup(text_matches("^[-+\\s,;\".\\deE]*$", row) ? row : line);
}

/* Reads a heading such as 2-4, <2, >8 or 8+. Returns whether it is one. */
static bool read_class(const char *heading, double *low, double *high) {
  static const char *const range = "^[[(]?" SPEED " *(?:-|–|\x96|to|\\.\\.) *<?" SPEED UNIT_AFTER "$";
  *low = number_in(heading, range, 1);
  *high = number_in(heading, range, 2);
  if (*high > *low) return true;
  *low = 0;
  *high = number_in(heading, "^(?:<=?|≤) *" SPEED UNIT_AFTER "$", 1);
  if (*high > 0) return true;
  *low = fmax(number_in(heading, "^(?:>=?|≥) *" SPEED UNIT_AFTER "$", 1),
              number_in(heading, "^" SPEED " *\\+" UNIT_AFTER "$", 1));
  *high = INFINITY;
  return *low >= 0;
}

/* Classes of whole numbers, such as 1-3 and 4-6, meet halfway. */
static bool find_classes(Rose *rose, Error *error) {
  const Table *table = &rose->table;
  for (guint column = 0; column < table->columns; column++) {
    double low, high;
    if (text_matches("^calms?(?![a-z])", table->names[column])) rose->calm_column = (int)column;
    if (!read_class(table->names[column], &low, &high)) continue;
    const int i = rose->class_count++;
    if (i == MOST_CLASSES || (i && low < rose->edges[i]))
      return error_set(error, STATUS_BAD_INPUT,
                       "%s:%d: the classes of speed are too many, overlap or do not rise; head them like 0-2,2-4,>4",
                       rose->path, table->header_line);
    rose->class_columns[i] = (int)column;
    rose->edges[i] = i ? (rose->edges[i] + low) / 2 : low;
    rose->edges[i + 1] = high;
  }
  return true;
}

/* Directions may be given twice, as points of the compass and in degrees. */
static bool are_same_directions(const Table *table, guint one, guint other) {
  for (guint row = 0; row < table->lines->len; row++)
    if (fabs(remainder(table_at(table, row, one) - table_at(table, row, other), 360)) > 0.6) return false;
  return true;
}

static bool numbers_sectors(const Table *table, guint column) {
  for (guint row = 1; row < table->lines->len; row++)
    if (table_at(table, row, column) != table_at(table, 0, column) + row) return false;
  return table->lines->len > 1 && table->lines->len <= MOST_NUMBERED;
}

static bool find_columns(Rose *rose, Error *error) {
  const Table *table = &rose->table;
  int *columns = rose->columns;
  if (!table->names)
    return error_set(error, STATUS_BAD_INPUT, "%s:1: the columns have no names; add the line " HEADER, rose->path);
  if (!find_classes(rose, error)) return false;
  for (int k = 0; k < COLUMNS; k++) {
    columns[k] = -1;
    for (guint column = 0; column < table->columns && (k != MEAN || columns[SCALE] < 0); column++) {
      if (!text_matches(patterns[k], table->names[column])) continue;
      if (columns[k] >= 0 && !(k == DIRECTION && are_same_directions(table, (guint)columns[k], column)))
        return error_set(error, STATUS_BAD_INPUT, "%s:%d: more than one column stands for `%s`; name them " HEADER,
                         rose->path, table->header_line, names[k]);
      columns[k] = (int)column;
    }
  }
  if (columns[DIRECTION] < 0 && text_matches("^($|sector|from)", table->names[0])) columns[DIRECTION] = 0;
  if (columns[SCALE] >= 0) rose->class_count = 0;
  for (int k = 0; k < (rose->class_count ? FREQUENCY : columns[MEAN] >= 0 ? SCALE : MEAN); k++)
    if (columns[k] < 0)
      return error_set(error, STATUS_BAD_INPUT,
                       "%s:%d: no column stands for `%s`; name them " HEADER
                       ", or direction,frequency,mean_speed, or give classes of speed like direction,0-2,2-4,>4",
                       rose->path, table->header_line, names[k]);
  return !numbers_sectors(table, (guint)columns[DIRECTION]) ||
         error_set(error, STATUS_BAD_INPUT,
                   "%s:%d: the directions only number the sectors; give degrees, or points like NNE", rose->path,
                   table->header_line);
}

/* The unit stands in the heading of a speed. Failing that it may stand in another heading, or in a title. */
static bool find_speed_unit(Rose *rose, Error *error) {
  const Table *table = &rose->table;
  const int column = rose->class_count ? rose->class_columns[0] : MAX(rose->columns[SCALE], rose->columns[MEAN]);
  rose->speed_unit = column_unit(table->headings[column], DIMENSION_SPEED);
  if (rose->speed_unit > 0) return true;
  for (guint i = 0; i < table->titles->len; i++) {
    const double unit = column_unit(table->titles->pdata[i], DIMENSION_SPEED);
    if (unit > 0 && rose->speed_unit > 0 && unit != rose->speed_unit)
      return error_set(error, STATUS_BAD_INPUT,
                       "%s:%u: this line names a second unit of speed; put the right one in the heading \"%.40s\"",
                       rose->path, i + 1, table->headings[column]);
    if (unit > 0) rose->speed_unit = unit;
  }
  if (rose->speed_unit == 0) rose->speed_unit = 1;
  return true;
}

static double entry(const Rose *rose, guint row, int column) { return table_at(&rose->table, row, (guint)column); }

/* The frequency is still in the file's units. */
static Sector sector_of(const Rose *rose, guint row) {
  const int *columns = rose->columns;
  Weibull speeds = {0, columns[SHAPE] >= 0 ? entry(rose, row, columns[SHAPE]) : RAYLEIGH_SHAPE};
  double frequency = 0;
  if (rose->class_count) {
    double shares[MOST_CLASSES];
    for (int i = 0; i < rose->class_count; i++) {
      shares[i] = entry(rose, row, rose->class_columns[i]);
      frequency += shares[i] >= 0 ? shares[i] : NAN;
    }
    speeds = weibull_of_classes(rose->edges, shares, rose->class_count);
  } else if (columns[SCALE] >= 0) {
    speeds.scale = entry(rose, row, columns[SCALE]);
  } else {
    speeds = weibull_of_mean(entry(rose, row, columns[MEAN]), speeds.shape);
  }
  /* Beside a column of frequencies, the classes may be shares of their own sector. */
  if (columns[FREQUENCY] >= 0 && frequency >= 0) frequency = entry(rose, row, columns[FREQUENCY]);
  return (Sector){fmod(entry(rose, row, columns[DIRECTION]) + 360, 360), frequency, speeds.scale * rose->speed_unit,
                  speeds.shape};
}

/* Frequencies are shares or per cent, of which calm is the rest, or else counts. */
static bool divide_by_whole(const Rose *rose, GArray *sectors, Error *error) {
  const int column = rose->columns[FREQUENCY];
  double sum = rose->calm;
  for (guint i = 0; i < sectors->len; i++) sum += g_array_index(sectors, Sector, i).frequency;
  for (guint row = 0; row < rose->table.lines->len && rose->calm_column >= 0 && column < 0; row++)
    sum += fmax(0, entry(rose, row, rose->calm_column));
  const bool counts = column >= 0 && text_matches("hours|count|[([](h|hrs?)[])]", rose->table.names[column]) &&
                      !text_matches("%|cent", rose->table.names[column]);
  const double unit = counts ? sum : sum > 1 + ROUNDING ? 100 : 1;
  for (guint i = 0; i < sectors->len; i++) g_array_index(sectors, Sector, i).frequency /= MAX(sum, unit);
  return (sectors->len && sum >= (1 - MOST_CALM) * unit) ||
         error_set(error, STATUS_BAD_INPUT,
                   "%s:%d: the frequencies add up to %.4g; make that 1 or 100, less the share of calm, or give hours",
                   rose->path, rose->table.header_line, sectors->len ? sum : 0);
}

static const char *fault_of(Sector s, const GArray *before) {
  if (!(s.frequency >= 0)) return "the frequency is negative";
  if (s.frequency > 0 && !(s.scale > 0 && s.scale < 100))
    return "weibull_scale or the mean speed is not from 0 to 100 m/s";
  if (s.frequency > 0 && !(s.shape >= 0.5 && s.shape <= 10)) return "weibull_shape is not from 0.5 to 10";
  for (guint i = 0; i < before->len; i++)
    if (fabs(g_array_index(before, Sector, i).direction - s.direction) < 0.01)
      return "this direction is given twice, and 360 is 0";
  return NULL;
}

static int compare_sectors(const void *a, const void *b) {
  const double one = ((const Sector *)a)->direction, other = ((const Sector *)b)->direction;
  return (one > other) - (one < other);
}

static GArray *read_sectors(const Rose *rose, GPtrArray *warnings, Error *error) {
  g_autoptr(GArray) sectors = g_array_new(false, false, sizeof(Sector));
  bool has_warned = false;
  for (guint row = 0; row < rose->table.lines->len; row++) {
    const Sector sector = sector_of(rose, row);
    const int line = g_array_index(rose->table.lines, int, row);
    const char *fault = fabs(entry(rose, row, rose->columns[DIRECTION])) <= 360
                            ? fault_of(sector, sectors)
                            : "the direction is not from 0 to 360 degrees";
    if (fault) {
      error_set(error, STATUS_BAD_INPUT, "%s:%d: %s; correct this row", rose->path, line, fault);
      return NULL;
    }
    if (sector.frequency == 0) continue;
    g_array_append_val(sectors, sector);
    if (has_warned || (sector.shape >= LEAST_USUAL_SHAPE && sector.shape <= MOST_USUAL_SHAPE)) continue;
    add_line(warnings,
             "%s:%d: weibull_shape is %g, and real winds have 1 to 4; check that it is not swapped with the scale",
             rose->path, line, sector.shape);
    has_warned = true;
  }
  g_array_sort(sectors, compare_sectors);
  return divide_by_whole(rose, sectors, error) ? g_steal_pointer(&sectors) : NULL;
}

GArray *wind_rose_read(const char *path, GPtrArray *warnings, Error *error) {
  Rose rose = {path, .calm_column = -1};
  const bool is_table = table_read_edited(&rose.table, path, MOST_SECTORS, edit_line, &rose, error) &&
                        find_columns(&rose, error) && find_speed_unit(&rose, error);
  GArray *sectors = is_table ? read_sectors(&rose, warnings, error) : NULL;
  table_free(&rose.table);
  return sectors;
}
