/* Prints the table of keys for `whorl help`, and suggests corrections for misspelt words. */
#include "case/model.h"

/* Returns the Levenshtein distance between two words, ignoring letter case. */
static size_t edit_distance(const char *a, const char *b) {
  const size_t length = strlen(b);
  g_autofree size_t *row = g_new(size_t, length + 1);
  for (size_t j = 0; j <= length; j++) row[j] = j;
  for (; *a; a++) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= length; j++) {
      const size_t replaced = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
      diagonal = row[j];
      row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
    }
  }
  return row[length];
}

const char *nearest_word(const char *word, const char *const *candidates) {
  const char *nearest = NULL;
  size_t least = MAX(strlen(word) / 2, 2) + 1;
  for (; *candidates; candidates++) {
    const bool is_part = strlen(word) > 3 && strstr(*candidates, word);
    const size_t distance = MIN(edit_distance(word, *candidates), is_part ? 2 : least);
    if (distance >= least) continue;
    least = distance;
    nearest = *candidates;
  }
  return nearest;
}

/* Returns a key's help text, followed by its choices and restrictions. The caller frees it. */
static char *meaning(const Key *key) {
  GString *text = g_string_new(key->help);
  if (key->choices) {
    g_autofree char *choices = g_strjoinv(", ", (char **)key->choices);
    g_string_append_printf(text, " %s of: %s.", key->type == KEY_CHOICE ? "One" : "Any", choices);
  }
  if (key->only) {
    g_auto(GStrv) kinds = g_strsplit(key->only, " ", -1);
    g_autofree char *list = g_strjoinv(", ", kinds);
    g_string_append_printf(text, " For: %s.", list);
  }
  if (key->alternative) g_string_append_printf(text, " Not with `%s`.", key->alternative);
  if (key->third) g_string_append_printf(text, " Nor with `%s`.", key->third);
  return g_string_free(text, false);
}

static void describe(GString *out, const Key *keys, const char *above, const char *prefix, bool markdown) {
  for (const Key *key = keys; key && key->name; key++) {
    g_autofree char *path = g_strconcat(above, *above && *key->name ? "." : "", key->name, NULL);
    g_autofree char *text = meaning(key);
    const char *fallback = key->fallback ? key->fallback : key->implied ? key->implied : "required";
    g_autofree char *ending = g_strconcat(".", prefix, NULL);
    const bool wanted =
        g_str_has_prefix(path, prefix) || g_str_has_suffix(path, ending) || !g_ascii_strcasecmp(key->name, prefix);
    if (wanted && !*above)
      g_string_append_printf(
          out, markdown ? "\n## %s\n\n%s\n%s" : "\n%s: %s\n%s", path, text,
          markdown && key->members ? "\n| key | unit | default | meaning |\n| --- | --- | --- | --- |\n" : "");
    else if (wanted && markdown)
      g_string_append_printf(out, "| `%s` | %s | %s | %s |\n", path, key->unit, fallback, text);
    else if (wanted)
      g_string_append_printf(out, "  %s%s%s%s (%s%s)\n      %s\n", path, *key->unit ? " [" : "", key->unit,
                             *key->unit ? "]" : "", key->fallback || key->implied ? "default: " : "", fallback, text);
    g_autofree char *inner = g_strconcat(path, key->type == KEY_NAMED ? ".NAME" : "", NULL);
    describe(out, key->beside, path, prefix, markdown);
    describe(out, key->members, inner, prefix, markdown);
  }
}

char *keys_describe(const char *prefix, bool markdown) {
  /* The user may write an item's own name, or none, where the table has NAME. */
  g_auto(GStrv) parts = g_strsplit(prefix, ".", -1);
  const Key *group = parts[0] ? key_find(case_keys(), parts[0]) : NULL;
  g_autofree char *general = g_strdup(prefix);
  if (group && group->type == KEY_NAMED && parts[1] && !key_find(group->beside, parts[1])) {
    g_autofree char *rest = g_strjoinv(".", parts + (key_find(group->members, parts[1]) ? 1 : 2));
    g_free(general);
    general = g_strconcat(parts[0], ".NAME", *rest ? "." : "", rest, NULL);
  }
  GString *out = g_string_new("");
  describe(out, case_keys(), "", general, markdown);
  return g_string_free(out, out->len == 0);
}
