#include "app/sweep_points.h"

#include <math.h>
#include <xxhash.h>

#include "base/text.h"

enum { MOST_POINTS = 10000, LONGEST_NAME = 120 };
#define NUMBER "\\s*[-+]?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d+)?\\s*"

static bool add_range(SweptKey *key, const char *text, Error *error) {
  g_auto(GStrv) parts = g_strsplit(text, ":", -1);
  if (!text_matches("^" NUMBER ":" NUMBER ":" NUMBER "$", text))
    return error_set(error, STATUS_BAD_INPUT, "%s=%s: a range has three numbers; write from:to:step, like 0:12:2",
                     key->key, text);
  const double from = g_ascii_strtod(parts[0], NULL), step = g_ascii_strtod(parts[2], NULL),
               steps = (g_ascii_strtod(parts[1], NULL) - from) / step;
  if (!(steps >= 0 && steps < MOST_POINTS) || !isfinite(step))
    return error_set(error, STATUS_BAD_INPUT, "%s=%s: %s", key->key, text,
                     steps >= MOST_POINTS ? "this has more than 10000 values; take a larger step"
                                          : "the step does not lead to the end; write from:to:step, like 0:12:2");
  for (int i = 0; i <= steps + 1e-9; i++) {
    const double value = from + i * step;
    g_ptr_array_add(key->values, g_strdup_printf("%.12g", fabs(value) < 1e-9 * fabs(step) ? 0 : value));
  }
  return true;
}

static bool add_values(SweptKey *key, const char *text, size_t length, Error *error) {
  g_autofree char *value = g_strstrip(g_strndup(text, length));
  if (text_matches("^" NUMBER ":", value)) return add_range(key, value, error);
  if (!*value)
    return error_set(error, STATUS_BAD_INPUT, "%s has an empty value; write them like 1,2,5 or 0:12:2", key->key);
  g_ptr_array_add(key->values, g_steal_pointer(&value));
  return true;
}

/* A comma within quotes or brackets belongs to its value. */
bool swept_values_read(SweptKey *key, const char *text, Error *error) {
  int depth = 0;
  bool is_quoted = false;
  for (const char *at = text; error_ok(error) && key->values->len <= MOST_POINTS; at++) {
    is_quoted ^= *at == '"';
    if (*at && !is_quoted) depth += !!strchr("([{", *at) - !!strchr(")]}", *at);
    if (*at && (*at != ',' || is_quoted || depth > 0)) continue;
    add_values(key, text, (size_t)(at - text), error);
    text = at + 1;
    if (!*at) break;
  }
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  key->is_numeric = true;
  for (char **value = (char **)key->values->pdata; *value && error_ok(error); value++) {
    key->is_numeric &= text_matches("^" NUMBER "$", *value);
    if (!g_hash_table_add(seen, *value))
      error_set(error, STATUS_BAD_INPUT, "%s has the value %s twice; remove one", key->key, *value);
  }
  return error_ok(error);
}

static bool add_key(Sweep *sweep, const char *word, Error *error) {
  const char *sign = strchr(word, '=');
  if (!sign)
    return error_set(error, STATUS_BAD_INPUT,
                     "`%s` is not KEY=VALUES; write it like constants.alpha=0,5,10 or 0:12:2, without spaces", word);
  SweptKey key = {g_strstrip(g_strndup(word, (size_t)(sign - word))), g_ptr_array_new_null_terminated(8, g_free, true)};
  for (guint k = 0; k < sweep->keys->len; k++)
    if (!g_ascii_strcasecmp(sweep_key(sweep, k)->key, key.key))
      error_set(error, STATUS_BAD_INPUT, "%s is swept twice; join its values with commas", key.key);
  swept_values_read(&key, sign + 1, error);
  g_array_append_val(sweep->keys, key);
  return error_ok(error);
}

char *sweep_describe(const Sweep *sweep, guint point, const SweptKey *left_out, const char *separator) {
  GString *text = g_string_new("");
  for (guint k = 0; k < sweep->keys->len; k++) {
    const SweptKey *key = sweep_key(sweep, k);
    const char *name = key->key + (g_str_has_prefix(key->key, "constants.") ? strlen("constants.") : 0);
    if (key != left_out)
      g_string_append_printf(text, "%s%s=%s", text->len ? separator : "", name, swept_value(key, point));
  }
  return g_string_free(text, false);
}

/* The name follows from the values alone, so a sweep with more values finds the points that are done. Where it cannot
 * hold them as they are, a hash keeps it apart from others. */
static char *folder_name(const Sweep *sweep, guint point) {
  g_autofree char *whole = sweep_describe(sweep, point, NULL, ","), *name = g_strndup(whole, LONGEST_NAME);
  g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "=,.+-_", '_');
  return g_str_equal(name, whole) ? g_strdup(name) : g_strdup_printf("%s_%08x", name, XXH32(whole, strlen(whole), 0));
}

bool sweep_read(Sweep *sweep, char *const *words, Error *error) {
  *sweep = (Sweep){g_array_new(false, false, sizeof(SweptKey))};
  if (!*words)
    return error_set(error, STATUS_BAD_INPUT,
                     "nothing is swept; write it like `whorl sweep CASE constants.alpha=0:12:2`");
  for (; *words; words++)
    if (!add_key(sweep, *words, error)) return false;
  guint count = 1;
  for (guint k = sweep->keys->len; k-- > 0;) {
    g_array_index(sweep->keys, SweptKey, k).stride = count;
    count *= sweep_key(sweep, k)->values->len;
    if (count > MOST_POINTS)
      return error_set(error, STATUS_BAD_INPUT, "this sweep has more than 10000 points; give fewer values");
  }
  sweep->points = g_new0(SweepPoint, count);
  for (; sweep->count < count; sweep->count++) sweep->points[sweep->count].name = folder_name(sweep, sweep->count);
  return true;
}

void sweep_free(Sweep *sweep) {
  for (guint i = 0; i < sweep->count; i++) {
    g_free(sweep->points[i].name);
    json_decref(sweep->points[i].summary);
  }
  for (guint k = 0; sweep->keys && k < sweep->keys->len; k++) {
    g_free(sweep_key(sweep, k)->key);
    g_ptr_array_unref(sweep_key(sweep, k)->values);
  }
  if (sweep->keys) g_array_unref(sweep->keys);
  g_free(sweep->points);
  g_free(sweep->folder);
}

const char *sweep_status(const SweepPoint *point) {
  const char *status = json_string_value(json_object_get(point->summary, "status"));
  if (point->failure.status == STATUS_BAD_INPUT) return "refused";
  if (point->failure.status == STATUS_RESOURCES) return "failed";
  return status ? status : "waiting";
}
