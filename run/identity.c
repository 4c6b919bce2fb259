#include "run/identity.h"

#include <xxhash.h>

#include "base/text.h"
#include "case/combinations.h"
#include "case/model.h"
#include "case/syntax.h"
#include "case/values.h"
#include "io/scans/scan.h"

static void add_formula(GString *text, const Case *c, const char *formula) {
  Expression expression;
  Error not_one = {0};
  if (!expression_parse(&expression, formula, c->constants, USES_SPACE | USES_T, &not_one)) {
    g_string_append(text, formula);
    return;
  }
  if (!expression.text) {
    g_string_append(text, number_text(expression.value + 0.0).text);
    return;
  }
  g_auto(GStrv) words = g_regex_split_simple("(\\w+)|\\s+", formula, G_REGEX_RAW, 0);
  for (char **word = words; *word; word++) {
    NumberText value = {""};
    for (const Constant *constant = (Constant *)(void *)c->constants->data; constant && constant->name; constant++)
      if (g_str_equal(constant->name, *word)) value = number_text(constant->value);
    g_string_append(text, *value.text ? value.text : *word);
  }
}

/* Returns the checksum of a file, or of the slices in a folder. Returns 0 if it cannot be read. */
static uint64_t checksum(const char *path, uint64_t seed) {
  g_autoptr(GDir) folder = seed ? NULL : g_dir_open(path, 0, NULL);
  g_autoptr(GMappedFile) file = folder ? NULL : g_mapped_file_new(path, false, NULL);
  uint64_t sum =
      file ? XXH3_64bits_withSeed(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), seed) : 0;
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *inner = g_build_filename(path, name, NULL);
    if (scan_is_slice(name) && g_file_test(inner, G_FILE_TEST_IS_REGULAR))
      sum += checksum(inner, XXH3_64bits(name, strlen(name)) | 1);
  }
  return sum;
}

/* The hashes of a group's members are added up, since their order has no meaning. */
static uint64_t fingerprint(const Node *node, uint64_t seed) {
  if (node->name) seed = XXH3_64bits_withSeed(node->name, strlen(node->name), seed);
  const uint64_t contents = node_names_file(node) ? checksum(node->text, 0) : 0;
  if (contents) return XXH3_64bits_withSeed(&contents, sizeof contents, seed);
  if (node->text) return XXH3_64bits_withSeed(node->text, strlen(node->text), seed);
  uint64_t sum = XXH3_64bits_withSeed(&node->number, sizeof node->number, seed);
  const bool is_numerics = node->name && !node->parent->parent && g_str_equal(node->name, "numerics");
  for (guint i = 0; i < node_length(node); i++) {
    const Node *child = node_child(node, i);
    if (!is_numerics || !g_strv_contains((const char *const[]){"storage", "buffers", NULL}, child->name))
      sum += fingerprint(child, seed + (child->name ? 0 : i + 1));
  }
  return sum;
}

uint64_t case_fingerprint(const Case *c) { return fingerprint(c->root, 0); }

static void add_value(GString *text, const Case *c, const Node *node) {
  if (node_names_file(node)) {
    const uint64_t sum = checksum(node->text, 0);
    if (sum)
      g_string_append_printf(text, "a file with checksum %016" G_GINT64_MODIFIER "x", sum);
    else
      g_string_append(text, "a file that cannot be read");
  } else if (node->kind == NODE_TEXT) {
    add_formula(text, c, node->text);
  } else if (node->kind == NODE_FLAG) {
    g_string_append(text, node->number != 0 ? "true" : "false");
  } else if (node->kind == NODE_NUMBER) {
    g_string_append(text, number_text(node->number + 0.0).text);
  } else { /* a group lists its names, since the order of boundaries and bodies sets the surface ids */
    g_string_append_c(text, '(');
    for (guint i = 0; i < node_length(node); i++) {
      g_string_append(text, i ? ", " : "");
      if (node->kind == NODE_GROUP) g_string_append(text, node_child(node, i)->name);
      /* A group in a list has no dotted keys of its own, so its values stand here. */
      if (node->kind == NODE_LIST || !node->name) add_value(text, c, node_child(node, i));
    }
    g_string_append_c(text, ')');
  }
}

char *settings_free_on_resuming(const Case *c) {
  GString *pattern = g_string_new("constants|outputs|probes$|sample\\.|numerics\\.buffers|time\\.(?!ramp)");
  FOR_EACH_MODEL(row) {
    const char *added = models[row]->free_on_resuming ? models[row]->free_on_resuming(c) : NULL;
    if (added) g_string_append_printf(pattern, "|%s", added);
  }
  return g_string_free(pattern, false);
}

static GRegex *free_paths(const Case *c) {
  g_autofree char *pattern = settings_free_on_resuming(c);
  return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
}

/* Whether the order of a group's items matters, since it numbers them. */
static bool is_ordered(const char *path, const Node *group) {
  const Key *key = key_find(case_keys(), path);
  if (!key || key->type != KEY_NAMED) return false;
  if (text_matches("^(boundaries|bodies)$", path)) return true;
  return node_length(group) && (key->is_of_model || g_str_equal(path, "refine"));
}

/* Adds the settings that do not match `left_out`. If that is NULL, it adds them all, each with whether the user gave
 * it. */
static void add_settings(json_t *settings, const Case *c, const Node *group, const char *prefix,
                         const GRegex *left_out) {
  const bool all = !left_out;
  for (guint i = 0; i < node_length(group); i++) {
    const Node *node = node_child(group, i);
    g_autofree char *path = g_strconcat(prefix, node->name, NULL), *below = g_strconcat(path, ".", NULL);
    const bool has_value = node->kind != NODE_GROUP || is_ordered(path, node);
    if (all || (has_value && !g_regex_match(left_out, path, 0, NULL))) {
      g_autoptr(GString) text = g_string_new("");
      if (has_value) add_value(text, c, node);
      json_object_set_new(settings, path,
                          all ? json_pack("[sb]", text->str, !node->is_default) : json_string(text->str));
    }
    if (node->kind == NODE_GROUP) add_settings(settings, c, node, below, left_out);
  }
}

json_t *case_identity(const Case *c) {
  json_t *identity = json_object();
  g_autoptr(GRegex) left_out = free_paths(c);
  add_settings(identity, c, c->root, "", left_out);
  return identity;
}

json_t *case_settings(const Case *c) {
  json_t *settings = json_object();
  add_settings(settings, c, c->root, "", NULL);
  return settings;
}

static bool is_given(const json_t *settings, const char *path) {
  return json_is_true(json_array_get(json_object_get(settings, path), 1));
}

static const json_t *value_of(const json_t *settings, const char *path) {
  return json_array_get(json_object_get(settings, path), 0);
}

char *settings_difference(const json_t *then, const json_t *now, const char *ignored) {
  const char *path;
  const json_t *unused;
  for (int side = 0; side < 2; side++)
    json_object_foreach((json_t *)(side ? then : now), path, unused) {
      if (is_given(side ? then : now, path) && !json_equal(value_of(then, path), value_of(now, path)) &&
          !text_matches(ignored, path))
        return g_strdup(path);
    }
  return NULL;
}

void settings_mark_default(json_t *settings, const char *pattern, const json_t *but) {
  const char *path;
  json_t *setting;
  json_object_foreach(settings, path, setting) {
    if (text_matches(pattern, path) && !is_given(but, path)) json_array_set_new(setting, 1, json_false());
  }
}

/* Fixes a setting at its saved value. Otherwise another back end, or a later version's defaults, could change
 * it. */
static bool pin(Case *c, const char *path, const char *value, Error *error) {
  g_auto(GStrv) names = g_strsplit(path, ".", 2);
  const Key *key = key_find(key_find(case_keys(), names[0])->members, names[1]);
  Node *group = node_find(c->root, names[0]);
  if (!key || (key->alternative && node_given(group, key->alternative))) return false;
  Node *node = syntax_read_value(value, group->file, group->line, error);
  if (!node) return false;
  if (key->alternative) node_remove(group, key->alternative);
  node_put(group, key->name, node);
  return value_read(c, key, node, (char *)c + key->offset, error);
}

static bool pin_absorbing(Case *c, const char *path, const char *value) {
  for (guint i = 0; i < c->boundaries->len; i++) {
    g_autofree char *own = g_strdup_printf("boundaries.%s.absorbing", case_boundary(c, i)->is.name);
    if (!g_str_equal(own, path)) continue;
    case_set_absorbing(c, c->boundaries->pdata[i], g_str_equal(value, "true"));
    case_note_default(c, path, "%s", value);
    return true;
  }
  return false;
}

static bool pin_laminar(Case *c, const char *path, const char *value) {
  for (guint i = 0; i < c->bodies->len && g_str_equal(value, "false"); i++) {
    Body *body = c->bodies->pdata[i];
    g_autofree char *own = g_strdup_printf("bodies.%s.wall_model", body->is.name);
    if (!g_str_equal(own, path)) continue;
    body->is_laminar = true;
    case_note_default(c, path, "%s", value);
    return true;
  }
  return false;
}

/* Tracers keep the start that they had. A checkpoint without one has released them at 0. */
static bool pin_tracer_start(Case *c, const char *path, const char *value, Error *error) {
  for (guint i = 0; i < c->needs.items->len; i++) {
    Named *item = c->needs.items->pdata[i];
    g_autofree char *own = g_strdup_printf("tracers.%s", item->name), *start = g_strconcat(own, ".start", NULL);
    if (!g_str_equal(start, path)) continue;
    const Key *key = key_find(key_find(case_keys(), "tracers")->members, "start");
    Node *group = node_find(c->root, own), *node = syntax_read_value(value ?: "0", group->file, group->line, error);
    if (!node) return false;
    node_put(group, key->name, node);
    return value_read(c, key, node, (char *)item + key->offset, error);
  }
  return false;
}

static void match_setting(Case *c, const char *path, const char *then, const char *now, Error *error) {
  if (!g_strcmp0(then, now)) return;
  const bool given = node_given(c->root, path);
  const bool only_observes = text_matches("^(probes|sections|gauges)\\.", path);
  if ((given ? !then && !g_strcmp0(now, "0") : now != NULL) && pin_tracer_start(c, path, then, error)) return;
  /* A probe or a section may come and go, and a key that a later version has added is at its default. */
  if (only_observes ? !then || !now : !then && !given) return;
  if (then && !given && (pin_absorbing(c, path, then) || pin_laminar(c, path, then))) return;
  if (then && !given && text_matches("^(numerics\\.|time\\.ramp$|reference\\.(drag|lift)$)", path) &&
      pin(c, path, then, error))
    return;
  node_fail(c->root, path, error,
            "this is %.200s, and was %.200s in the checkpoint; put it back%s, or start afresh in another --output",
            now ? now : "not set", then ? then : "not set", only_observes ? ", give it a new name" : "");
}

bool case_match_identity(Case *c, const json_t *saved, Error *error) {
  json_t *identity = case_identity(c), *paths = json_copy(identity), *unused;
  json_object_update_missing(paths, (json_t *)saved);
  g_autoptr(GRegex) left_out = free_paths(c);
  const char *path;
  /* The numerics come last, since their defaults follow from the rest. */
  for (int numerics = 0; numerics < 2; numerics++)
    json_object_foreach(paths, path, unused) {
      if (error_ok(error) && g_str_has_prefix(path, "numerics.") == numerics && !g_regex_match(left_out, path, 0, NULL))
        match_setting(c, path, json_string_value(json_object_get(saved, path)),
                      json_string_value(json_object_get(identity, path)), error);
    }
  json_decref(paths);
  json_decref(identity);
  return error_ok(error);
}
