#include "case/override.h"

#include "case/model.h"
#include "case/syntax.h"

static bool respell_below(Node *node, const Key *key, Error *error) {
  if (key->type == KEY_GROUP) return tree_respell_keys(node, key->members, error);
  if (key->type == KEY_LIST ? node->kind != NODE_LIST : key->type != KEY_NAMED || node->kind != NODE_GROUP) return true;
  for (guint i = 0; i < node_length(node); i++) tree_respell_keys(node_child(node, i), key->members, error);
  return tree_respell_keys(node, key->beside, error);
}

bool tree_respell_keys(Node *group, const Key *keys, Error *error) {
  for (guint i = 0; group->kind == NODE_GROUP && i < node_length(group); i++) {
    Node *child = node_child(group, i);
    const Key *key = key_find(keys, child->name);
    if (!key) continue;
    if (!g_str_equal(child->name, key->name) && node_find(group, key->name))
      return node_fail(child, NULL, error, "this is `%s` a second time; remove one", key->name);
    g_strlcpy(child->name, key->name, strlen(child->name) + 1);
    respell_below(child, key, error);
  }
  return error_ok(error);
}

static bool mentions(const Node *node, const GRegex *word) {
  bool found = node->kind == NODE_TEXT && g_regex_match(word, node->text, 0, NULL);
  for (guint i = 0; i < node_length(node) && !found; i++) found = mentions(node_child(node, i), word);
  return found;
}

static bool is_used(const Node *root, const char *constant) {
  g_autofree char *escaped = g_regex_escape_string(constant, -1), *pattern = g_strdup_printf("\\b%s\\b", escaped);
  g_autoptr(GRegex) word = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  return mentions(root, word);
}

bool tree_override_all(Node *root, char *const *settings, Error *error) {
  const bool had_settings = node_length(root) > 0;
  const Node *constants = node_find(root, "constants");
  g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(16, g_free, true);
  for (guint i = 0; constants && constants->kind == NODE_GROUP && i < node_length(constants); i++)
    g_ptr_array_add(known, g_strdup(node_child(constants, i)->name));
  for (int i = 0; settings && settings[i]; i++)
    if (!tree_override(root, settings[i], i + 1, error)) return false;
  constants = had_settings ? node_find(root, "constants") : NULL;
  for (guint i = 0; constants && constants->kind == NODE_GROUP && i < node_length(constants); i++) {
    const Node *added = node_child(constants, i);
    if (g_strv_contains((const char *const *)known->pdata, added->name) || is_used(root, added->name)) continue;
    g_autofree char *names = g_strjoinv(", ", (char **)known->pdata);
    return node_fail(added, NULL, error,
                     "the case has no such constant, and no formula uses it; check its spelling and letter case%s%s",
                     known->len ? " against " : "", names);
  }
  return true;
}

/* Returns the name as the group's item spells it, if one differs from it in letter case alone. */
static const char *item_name(const Node *group, const char *name) {
  for (guint i = 0; i < node_length(group) && !node_find(group, name); i++)
    if (!g_ascii_strcasecmp(node_child(group, i)->name, name)) return node_child(group, i)->name;
  return name;
}

bool tree_override(Node *root, const char *setting, int number, Error *error) {
  g_auto(GStrv) sides = g_strsplit(setting, "=", 2);
  if (g_strv_length(sides) < 2 ||
      !g_regex_match_simple("^[A-Za-z][-\\w]*(\\.[A-Za-z][-\\w]*){0,7}$", g_strstrip(sides[0]), G_REGEX_RAW, 0))
    return error_set(error, STATUS_BAD_INPUT, "--set:%d: %s: this is not KEY=VALUE; write it like domain.spacing=0.01",
                     number, setting);
  const bool deleting = !*g_strstrip(sides[1]);
  g_auto(GStrv) path = g_strsplit(sides[0], ".", -1);
  Node *group = root;
  const Key *keys = case_keys(), *key = NULL, *siblings = NULL;
  const char *name = NULL;
  for (char **part = path; *part; part++) {
    const Key *collection = key && key->type == KEY_NAMED ? key : NULL;
    siblings = collection ? collection->beside : keys;
    key = key_find(siblings, *part);
    name = key ? key->name : *part;
    if (collection && !key && part[1]) name = item_name(group, name);
    if (!collection) keys = key ? key->members : NULL;
    if (deleting && !key && !node_find(group, name))
      return error_set(error, STATUS_BAD_INPUT, "--set:%d: %s: the case has no `%s` to delete; check its spelling",
                       number, sides[0], name);
    if (!part[1]) break;
    if (!node_find(group, name)) {
      if (deleting) return true;
      node_put(group, name, node_create(NODE_GROUP, "--set", number));
    }
    group = node_find(group, name);
    if (group->kind != NODE_GROUP)
      return error_set(error, STATUS_BAD_INPUT, "--set:%d: %s: `%s` is not a group; set it as a whole", number,
                       sides[0], name);
  }
  if (deleting) {
    node_remove(group, name);
    return true;
  }
  Node *value = syntax_read_value(sides[1], "--set", number, error);
  if (!value) return false;
  if (key && key->alternative) node_remove(group, key->alternative);
  if (key && key->third) node_remove(group, key->third);
  for (const Key *other = siblings; key && other && other->name; other++)
    if (!g_strcmp0(other->alternative, key->name) || !g_strcmp0(other->third, key->name))
      node_remove(group, other->name);
  node_put(group, name, value);
  return tree_respell_keys(root, case_keys(), error);
}
