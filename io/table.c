#include "io/table.h"

#include <glib/gstdio.h>
#include <math.h>

#include "io/input.h"

enum { MOST_ROW_BYTES = 400, MOST_COLUMNS = 64, MOST_TITLES = 1000 };

static char *unquoted(char *field) {
  const size_t length = strlen(g_strstrip(field));
  if (length >= 2 && field[0] == '"' && field[length - 1] == '"') {
    field[0] = ' ';
    field[length - 1] = ' ';
  }
  return g_strstrip(field);
}

static GStrv split_outside_quotes(const char *line, char separator) {
  g_autofree char *text = g_strdup(line);
  bool quoted = false;
  for (char *at = text; *at; at++) {
    if (*at == '"') quoted = !quoted && strchr(at + 1, '"');
    if (separator == ' ' && *at == ' ' && at[1] && strchr("([", at[1])) continue; /* a unit stays with its name */
    if (!quoted && (*at == separator || (separator == ' ' && *at == '\t'))) *at = '\n';
  }
  return g_strsplit(text, "\n", -1);
}

/* Splits a line into fields, and drops the empty ones that spreadsheets leave at the end. If the separator is a space,
 * all empty fields are dropped. */
static GStrv split(const char *line, char separator) {
  GStrv fields = split_outside_quotes(line, separator);
  guint count = 0;
  for (char **field = fields; *field; field++) {
    if (*unquoted(*field) || separator != ' ')
      fields[count++] = *field;
    else
      g_free(*field);
  }
  while (count && !*fields[count - 1]) g_free(fields[--count]);
  fields[count] = NULL;
  return fields;
}

static bool read_number(const char *field, double *number) {
  char text[64], *end;
  if (g_strlcpy(text, field, sizeof text) >= sizeof text) return false;
  *number = g_ascii_strtod(g_strdelimit(text, ",", '.'), &end);
  return end != text && !*end && isfinite(*number);
}

static bool is_numbers(const char *line, char separator) {
  g_auto(GStrv) fields = split(line, separator);
  double number;
  for (char **field = fields; *field; field++)
    if (!read_number(*field, &number)) return false;
  return g_strv_length(fields) >= 2;
}

/* Returns the separator that makes a line a row of numbers, or 0 if none does. */
static char separator_of(const char *line) {
  for (const char *separator = ";\t, "; *separator; separator++)
    if (is_numbers(line, *separator)) return *separator;
  return 0;
}

static bool is_empty(const char *line) { return !line[strspn(line, " \t,;\"")]; }

/* A comment starts with #, but a spreadsheet's error value, such as #N/A or #DIV/0!, is not a comment. */
static bool is_comment(const char *line) {
  return *line == '#' && !g_regex_match_simple("^#(N/A|NV|[A-Z/0]+[!?]|#+) *[,;\t]", line, G_REGEX_RAW, 0);
}

static bool starts_with_number(const char *line) {
  g_auto(GStrv) fields = g_strsplit_set(line + strspn(line, " \t\""), ",;\t\"", 2);
  double number;
  return fields[0] && fields[1] && read_number(g_strstrip(fields[0]), &number);
}

/* How a table uses the point, or the comma. In 1,250 the comma may be a decimal mark or a thousands separator. */
typedef struct {
  bool is_decimal;   /* some number can only be read with this as its decimal mark */
  int doubtful_line; /* the first line with an ambiguous number, or 0 */
  char doubtful[8];  /* that number's text */
} Mark;

enum { POINT, COMMA, MARKS };

static void note_mark(Mark marks[MARKS], const char *field, int line) {
  const char *digits = field + strspn(field, "+-"), *at = strpbrk(digits, ".,");
  if (!at) return;
  Mark *mark = &marks[*at == ',' ? COMMA : POINT];
  if (at == digits || at > digits + 3 || *digits == '0' || strlen(at) != 4 || strspn(at + 1, "0123456789") != 3) {
    mark->is_decimal = true;
  } else if (!mark->doubtful_line) {
    mark->doubtful_line = line;
    g_strlcpy(mark->doubtful, digits, sizeof mark->doubtful);
  }
}

static bool check_marks(const Mark marks[MARKS], char separator, const char *path, Error *error) {
  for (int i = 0; i < MARKS; i++) {
    const Mark *mark = &marks[i], *other = &marks[MARKS - 1 - i];
    if (mark->doubtful_line && !mark->is_decimal &&
        (other->is_decimal || other->doubtful_line || (i == COMMA && separator == ',')))
      return error_set(error, STATUS_BAD_INPUT,
                       "%s:%d: the %s in %s may part the thousands; save the table without such marks, and with "
                       "decimal points",
                       path, mark->doubtful_line, i == COMMA ? "comma" : "point", mark->doubtful);
  }
  return true;
}

static bool add_row(Table *table, const char *line, char separator, Mark marks[MARKS], const char *path, int number,
                    Error *error) {
  g_auto(GStrv) fields = split(line, separator);
  if (g_strv_length(fields) != table->columns)
    return error_set(
        error, STATUS_BAD_INPUT, "%s:%d: this row has %u fields, and the table has %u columns; fill them all%s", path,
        number, g_strv_length(fields), table->columns, separator == ',' ? ", with decimal points and not commas" : "");
  for (char **field = fields; *field; field++) {
    double value;
    if (!read_number(*field, &value))
      return error_set(error, STATUS_BAD_INPUT,
                       "%s:%d: \"%.40s\" is not a number; write it like 1.5e-3, without a unit", path, number, *field);
    g_array_append_val(table->numbers, value);
    note_mark(marks, *field, number);
  }
  g_array_append_val(table->lines, number);
  return true;
}

/* Whether the header omits the column that numbers the rows. R does so, and so does pandas with spaces as
 * separators. */
static bool lacks_index_heading(const char *header, const char *first_row, char separator) {
  return g_regex_match_simple(separator == ' ' && *header == ' ' ? "^ *[01] " : "^\"1\"", first_row, G_REGEX_RAW, 0);
}

static void name_columns(Table *table, GStrv headings) {
  table->headings = headings;
  table->names = g_strdupv(headings);
  table->columns = g_strv_length(headings);
  for (char **name = table->names; *name; name++)
    for (char *at = *name; *at; at++) *at = g_ascii_tolower(*at);
}

/* The last line of text before the first row is the header, unless it is just a title or a comment. A header that
 * contains a number is more likely a damaged row, and is refused. The exception is ",0,1", which pandas writes for
 * unnamed columns. */
static void take_header(Table *table, const char *header, const char *first_row, char separator, const char *path,
                        Error *error) {
  g_auto(GStrv) fields = split(first_row, separator), headings = split(header + strspn(header, "# "), separator);
  table->columns = g_strv_length(fields);
  guint count = g_strv_length(headings);
  if (count > 1 && count + 1 == table->columns && lacks_index_heading(header, first_row, separator)) {
    count++;
    headings = g_renew(char *, headings, count + 1);
    memmove(headings + 1, headings, count * sizeof *headings);
    headings[0] = g_strdup("");
  }
  if (count < 2 || ((separator == ' ' || is_comment(header)) && count != table->columns)) return;
  name_columns(table, g_steal_pointer(&headings));
  if (is_comment(header) || g_regex_match_simple("^([,;\t])0\\g{1}1$", header, G_REGEX_RAW, 0)) return;
  double number;
  for (char **name = table->names; *name; name++)
    if (read_number(*name, &number))
      error_set(error, STATUS_BAD_INPUT,
                "%s:%d: this line has both text and numbers; correct the row, or if it is a title put # before it",
                path, table->header_line);
}

/* Ends the text's first line and returns it. The text then begins with the next. */
static char *take_line(char **text) {
  char *line = *text, *end = line + strcspn(line, "\r\n");
  *text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
  *end = '\0';
  return line;
}

static bool read_lines(Table *table, char *text, const char *path, guint most_rows, Error *error) {
  const char *header = "";
  char separator = 0;
  Mark marks[MARKS] = {0};
  for (int number = 1; *text && error_ok(error); number++) {
    char *line = take_line(&text);
    if (!separator && number <= MOST_TITLES) g_ptr_array_add(table->titles, g_strdup(line));
    if (is_empty(line) || (is_comment(line) && (separator || (*header && !is_comment(header))))) continue;
    if (strlen(line) > (size_t)MOST_ROW_BYTES * MOST_COLUMNS)
      return error_set(error, STATUS_BAD_INPUT,
                       "%s:%d: this line is far too long for a row; put each row on a line of its own", path, number);
    if (!separator) {
      separator = separator_of(line);
      if (separator) take_header(table, header, line, separator, path, error);
    }
    if (separator)
      add_row(table, line, separator, marks, path, number, error);
    else if (starts_with_number(line))
      error_set(error, STATUS_BAD_INPUT, "%s:%d: this row has a field that is empty or no number; correct it", path,
                number);
    if (!separator) {
      header = line;
      table->header_line = number;
    }
    if (table->lines->len > most_rows)
      error_set(error, STATUS_BAD_INPUT, "%s:%d: there are more than %u rows; use fewer", path, number, most_rows);
  }
  return error_ok(error) && check_marks(marks, separator, path, error) &&
         (separator ||
          error_set(error, STATUS_BAD_INPUT, "%s:1: there is no row of numbers; write rows like 0.1,0.25,0.3", path));
}

static void edit_lines(GString *text, LineEditor *edit, void *context) {
  g_autofree char *given = g_strdup(text->str);
  g_string_truncate(text, 0);
  for (char *rest = given; *rest;) {
    g_autofree char *edited = edit(take_line(&rest), context);
    g_string_append(text, edited);
    g_string_append_c(text, '\n');
  }
}

bool table_read(Table *table, const char *path, guint most_rows, Error *error) {
  return table_read_edited(table, path, most_rows, NULL, NULL, error);
}

bool table_read_edited(Table *table, const char *path, guint most_rows, LineEditor *edit, void *context, Error *error) {
  *table = (Table){.numbers = g_array_new(false, false, sizeof(double)),
                   .lines = g_array_new(false, false, sizeof(int)),
                   .titles = g_ptr_array_new_with_free_func(g_free)};
  GStatBuf file;
  if (g_stat(path, &file) || !S_ISREG(file.st_mode))
    return error_set(error, STATUS_BAD_INPUT, "%s is not a file; check its path, which counts from the case file",
                     path);
  const size_t most_bytes = ((size_t)most_rows + MOST_TITLES) * MOST_ROW_BYTES;
  const bool fits = (size_t)file.st_size <= most_bytes;
  g_autoptr(GString) text = fits ? input_read(path, most_bytes, error) : NULL;
  if (fits && !text) return false;
  if (!fits || text->len > most_bytes)
    return error_set(error, STATUS_BAD_INPUT, "%s is too large for a table of at most %u rows; use fewer", path,
                     most_rows);
  if (!input_to_text(text))
    return error_set(error, STATUS_BAD_INPUT, "%s:1: this is not plain text; save it as CSV, not as a workbook", path);
  if (edit) edit_lines(text, edit, context);
  return read_lines(table, text->str, path, most_rows, error);
}

void table_free(Table *table) {
  g_strfreev(table->names);
  g_strfreev(table->headings);
  if (table->titles) g_ptr_array_unref(table->titles);
  if (!table->numbers) return;
  g_array_unref(table->numbers);
  g_array_unref(table->lines);
}
