#include "case/syntax.h"

#include <libconfig.h>

#include "io/input.h"

enum { MAX_INCLUDE_DEPTH = 8, MAX_NESTING = 16, MAX_SETTINGS = 10000 };

typedef struct {
  const char *file;
  int line;
} Place;

/* The text that libconfig is given, and where each of its lines came from. */
typedef struct {
  GString *text;
  GArray *places;
  int nesting;
  size_t bytes_read;
} Source;

static bool fail_at(Place place, Error *error, const char *message) {
  return error_set(error, STATUS_BAD_INPUT, "%s:%d: syntax: %s", place.file, place.line, message);
}

static void begin_line(Source *source, Place place) {
  if (source->places->len) g_string_append_c(source->text, '\n');
  g_array_append_val(source->places, place);
}

static bool add_file(Source *source, const char *path, const Place *included_at, int depth, Error *error);

static bool add_included(Source *source, const char **at, Place place, int depth, Error *error) {
  const char *open = *at + strlen("@include");
  open += strspn(open, " \t");
  const size_t length = *open == '"' ? strcspn(open + 1, "\"\n") : 0;
  if (!length || open[1 + length] != '"')
    return fail_at(place, error, "@include needs a file's name; write @include \"name.cfg\"");
  if (depth >= MAX_INCLUDE_DEPTH)
    return fail_at(place, error, "@include goes more than 8 files deep; does a file include itself?");
  g_autofree char *name = g_strndup(open + 1, length), *path = path_from_case(place.file, name);
  *at = open + length + 2;
  *at += strspn(*at, " \t;");
  if (!add_file(source, path, &place, depth + 1, error)) return false;
  begin_line(source, place);
  return true;
}

/* Returns whether a backslash before a quote ends a Windows folder, as in "scans\rock\", and so is not an escape. This
 * never applies to a path that begins with a slash, because a saved case's paths do, and may contain any quote. */
static bool ends_folder(const char *string, const char *backslash) {
  return string[1] != '/' && backslash[1] == '"' && strchr(";,}#\r\n", backslash[2 + strspn(backslash + 2, " \t")]);
}

/* Returns the end of the comment or string that starts at `at`. Returns `at` itself if none starts there, and NULL if
 * it never ends. */
static const char *end_of_comment_or_string(const char *at) {
  if (*at == '#' || g_str_has_prefix(at, "//")) return at + strcspn(at, "\n");
  if (*at == '/' && at[1] == '*') {
    const char *close = strstr(at + 2, "*/");
    return close ? close + 2 : NULL;
  }
  if (*at != '"') return at;
  const char *string = at;
  for (at++; *at && *at != '"' && *at != '\n'; at++)
    at += *at == '\\' && at[1] && at[1] != '\n' && !ends_folder(string, at);
  return *at == '"' ? at + 1 : NULL;
}

/* Copies a string. Versions of libconfig differ in their escapes, so only those that path_from_case can undo are passed
 * on. Any other backslash is doubled. */
static void add_string(Source *source, const char *at, const char *end) {
  for (; at < end; at++) {
    g_string_append_c(source->text, *at);
    if (*at != '\\') continue;
    const bool is_control = at[1] == 'x' && (at[2] == '0' || at[2] == '1') && g_ascii_isxdigit(at[3]) &&
                            !g_ascii_isupper(at[3]) && !g_str_has_prefix(at, "\\x00");
    const bool is_escape = at + 2 < end && (strchr("\\\"nrtf", at[1]) || is_control || g_str_has_prefix(at, "\\x7f"));
    if (is_escape) at++;
    g_string_append_c(source->text, *at);
  }
}

/* Copies a name or a number, and returns its end. Long integers become reals, because libconfig lets them overflow.
 * Leading zeros are dropped, because version 1.7 reads 010 as octal. */
static const char *add_word(Source *source, const char *at) {
  const char *end = at;
  while (g_ascii_isalnum(*end) || (*end && strchr("_.-+*", *end))) end++;
  const char *digits = at + (*at == '-' || *at == '+');
  g_string_append_len(source->text, at, digits - at);
  while (*digits == '0' && g_ascii_isdigit(digits[1])) digits++;
  g_string_append_len(source->text, digits, end - digits);
  if (end - digits >= 10 && digits + strspn(digits, "0123456789") == end) g_string_append(source->text, ".0");
  return end;
}

/* Returns whether a list seems to use decimal commas. In "(0,5, 1,5)" the sign is that some commas sit between digits
 * while others have a space. In "(0,01)" it is the leading zero. */
static bool has_decimal_commas(const char *list) {
  bool tight = false, spaced = false;
  for (const char *at = list + 1; *at && !strchr("()[]{}\"#", *at); at++) {
    tight |= *at == ',' && g_ascii_isdigit(at[-1]) && g_ascii_isdigit(at[1]);
    spaced |= *at == ';' || (*at == ',' && at[1] == ' ' && at[2] != ')');
    spaced |= *at == ',' && at[1] == '0' && g_ascii_isdigit(at[2]);
    if (*at == '.') return false;
  }
  return tight && spaced;
}

static bool add_punctuation(Source *source, const char *at, Place place, Error *error) {
  if (*at & 0x80)
    return fail_at(
        place, error,
        "a character here is not plain ASCII, such as a curly quote, a long dash or a no-break space; type it again");
  if (strchr("([", *at) && has_decimal_commas(at))
    return fail_at(
        place, error,
        "this list seems to have decimal commas; write 0.5 for a half, and a space after each comma between entries");
  source->nesting += !!strchr("([{", *at) - !!strchr(")]}", *at);
  if (source->nesting > MAX_NESTING) return fail_at(place, error, "brackets are nested more than 16 deep; close some");
  if (strchr(")]", *at)) { /* a trailing comma is harmless */
    size_t last = source->text->len;
    while (last && g_ascii_isspace(source->text->str[last - 1])) last--;
    if (last && source->text->str[last - 1] == ',') source->text->str[last - 1] = ' ';
  }
  g_string_append_c(source->text, *at == '\r' ? ' ' : *at);
  return true;
}

static bool add_text(Source *source, const char *at, Place place, int depth, Error *error) {
  begin_line(source, place);
  while (*at && error_ok(error)) {
    const char *end = end_of_comment_or_string(at);
    if (!end)
      return fail_at(place, error,
                     *at == '"' ? "this string never ends; close it with \""
                                : "this comment never ends; close it with */");
    if (*at == '"') add_string(source, at, end);
    if (end > at || *at == '\n') {
      for (end = MAX(end, at + 1); at < end; at++) {
        if (*at != '\n') continue;
        place.line++;
        begin_line(source, place);
      }
      g_string_append_c(source->text, ' ');
    } else if (!g_ascii_strncasecmp(at, "@include", strlen("@include"))) {
      add_included(source, &at, place, depth, error);
    } else if (g_ascii_isalnum(*at) || strchr("_.-+*", *at)) {
      at = add_word(source, at);
    } else {
      add_punctuation(source, at++, place, error);
    }
  }
  return error_ok(error);
}

static bool add_file(Source *source, const char *path, const Place *included_at, int depth, Error *error) {
  const Place start = {g_intern_string(path), 1}, blamed = included_at ? *included_at : start;
  Error problem = {0};
  g_autoptr(GString) text = input_read(path, MAX_CASE_BYTES, &problem);
  if (!text) return error_set(error, STATUS_BAD_INPUT, "%s:%d: %s", blamed.file, blamed.line, problem.message);
  source->bytes_read += MAX(text->len, 1024);
  if (source->bytes_read > MAX_CASE_BYTES)
    return fail_at(blamed, error, "a case is at most 1 MiB, with what it includes; is this a case file?");
  if (!input_to_text(text)) return fail_at(start, error, "this is not plain text; save it as UTF-8, not as a document");
  for (char *at = text->str; *at; at++)
    if (*at == '\r' && at[1] != '\n') *at = '\n';
  return add_text(source, text->str, start, depth, error);
}

static Place place_of(const Source *source, int line) {
  return g_array_index(source->places, Place, CLAMP(line, 1, (int)source->places->len) - 1);
}

static Node *convert(const Source *source, const config_setting_t *setting) {
  const Place place = place_of(source, config_setting_source_line(setting));
  Node *node = node_create(NODE_NUMBER, place.file, place.line);
  switch (config_setting_type(setting)) {
  case CONFIG_TYPE_INT:
  case CONFIG_TYPE_INT64: node->number = (double)config_setting_get_int64(setting); break;
  case CONFIG_TYPE_FLOAT: node->number = config_setting_get_float(setting); break;
  case CONFIG_TYPE_BOOL:
    node->kind = NODE_FLAG;
    node->number = config_setting_get_bool(setting);
    break;
  case CONFIG_TYPE_STRING:
    node->kind = NODE_TEXT;
    node->text = g_strdup(config_setting_get_string(setting));
    break;
  default: node->kind = config_setting_is_group(setting) ? NODE_GROUP : NODE_LIST;
  }
  for (int i = 0; i < config_setting_length(setting); i++) {
    const config_setting_t *child = config_setting_get_elem(setting, (unsigned)i);
    node_put(node, config_setting_name(child), convert(source, child));
  }
  return node;
}

static const char *advice(const Source *source, const config_t *config) {
  if (strstr(config_error_text(config), "mismatched"))
    return "[ ] cannot mix whole numbers, reals and strings; write ( ) instead";
  if (strstr(config_error_text(config), "duplicate")) return "this key is set twice in its group; remove one";
  g_auto(GStrv) lines = g_strsplit(source->text->str, "\n", -1);
  const char *line = lines[0] ? lines[CLAMP(config_error_line(config), 1, (int)g_strv_length(lines)) - 1] : "";
  if (g_regex_match_simple("[=:]\\s*-?\\d+,\\d", line, 0, 0))
    return "a number has a decimal comma; write 0.5 for a half";
  if (source->nesting) return "a bracket is not matched, here or above; pair each { with } and each ( with )";
  return "this line cannot be read; write KEY = VALUE; with numbers bare and without units, words and formulas in "
         "double quotes, vectors in ( ), and # before a comment";
}

/* Limits the number of settings, because libconfig's time grows with the square of a group's size. */
static bool is_too_long(const Source *source) {
  size_t settings = 0;
  for (const char *at = source->text->str; *at; at++) settings += *at == '=' || *at == ':';
  return settings > MAX_SETTINGS;
}

static Node *parse(Source *source, Error *error) {
  Node *root = NULL;
  if (error_ok(error) && is_too_long(source))
    fail_at(place_of(source, 1), error, "a case has at most 10000 settings; use line outputs instead of many probes");
  if (error_ok(error)) {
    config_t config;
    config_init(&config);
    if (config_read_string(&config, source->text->str))
      root = convert(source, config_root_setting(&config));
    else
      fail_at(place_of(source, config_error_line(&config)), error, advice(source, &config));
    config_destroy(&config);
  }
  g_string_free(source->text, true);
  g_array_unref(source->places);
  return root;
}

static Source source_create(void) { return (Source){g_string_new(""), g_array_new(false, false, sizeof(Place))}; }

Node *syntax_read_file(const char *path, Error *error) {
  Source source = source_create();
  add_file(&source, path, NULL, 0, error);
  return parse(&source, error);
}

Node *syntax_read_text(const char *name, const char *text, Error *error) {
  Source source = source_create();
  add_text(&source, text, (Place){name, 1}, 0, error);
  return parse(&source, error);
}

Node *syntax_read_value(const char *text, const char *file, int line, Error *error) {
  g_autofree char *setting = g_strdup_printf("value = %s;", text);
  Source source = source_create();
  Error problem = {0};
  add_text(&source, setting, (Place){file, line}, MAX_INCLUDE_DEPTH, &problem);
  g_autoptr(Node) root = parse(&source, &problem);
  if (root && node_length(root) == 1) {
    Node *value = g_ptr_array_steal_index(root->children, 0);
    g_clear_pointer(&value->name, g_free);
    return value;
  }
  /* "(1 + 2)*3" is a formula, but "(1, 2" and "{ a = }" are mistakes. */
  if (*text == '{' || *text == '[' || (*text == '(' && g_regex_match_simple("^\\([^()]*,", text, 0, 0))) {
    if (error_ok(&problem)) fail_at((Place){file, line}, &problem, "give one value");
    error_set(error, problem.status, "%s", problem.message);
    return NULL;
  }
  Node *word = node_create(NODE_TEXT, file, line);
  word->text = g_strdup(text);
  return word;
}

static char *path_beside(const char *case_file, const char *name) {
  g_autofree char *folder = g_path_get_dirname(case_file);
  return g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
}

/* Turns the backslashes of a Windows path into slashes. In parts\rim.stl, libconfig has read \r as an escape, which is
 * undone here. */
static char *with_slashes(const char *name) {
  static const char escapes[] = "\n\r\t\f", letters[] = "nrtf";
  GString *path = g_string_new("");
  for (; *name; name++) {
    const char *escape = strchr(escapes, *name);
    if (escape)
      g_string_append_printf(path, "/%c", letters[escape - escapes]);
    else if (g_ascii_iscntrl(*name))
      g_string_append_printf(path, "/x%02x", *name);
    else
      g_string_append_c(path, *name == '\\' ? '/' : *name);
  }
  return g_string_free(path, false);
}

char *path_from_case(const char *case_file, const char *name) {
  g_autofree char *as_given = path_beside(case_file, name), *respelt = with_slashes(name);
  if (g_file_test(as_given, G_FILE_TEST_EXISTS)) return g_steal_pointer(&as_given);
  return path_beside(case_file, respelt);
}
