#include "case/read.h"

#include "case/consistency.h"
#include "case/model.h"
#include "case/override.h"
#include "case/syntax.h"
#include "case/values.h"

static bool has_word(const char *words, const char *word) {
  g_auto(GStrv) list = g_strsplit(words ? words : "", " ", -1);
  return word && g_strv_contains((const char *const *)list, word);
}

static bool is_group(const Node *node, Error *error) {
  return node->kind == NODE_GROUP ||
         node_fail(node, NULL, error, "this must be a group; write it like { key = value; }");
}

static bool knows_all_keys(const Node *group, const Key *keys, Error *error) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(16, NULL, true);
  for (const Key *key = keys; key->name; key++) g_ptr_array_add(names, (char *)key->name);
  for (guint i = 0; i < node_length(group); i++) {
    const Node *child = node_child(group, i);
    if (key_find(keys, child->name)) continue;
    const char *nearest = nearest_word(child->name, (const char *const *)names->pdata);
    g_autofree char *all = g_strjoinv(", ", (char **)names->pdata);
    if (nearest) return node_fail(child, NULL, error, "unknown key; did you mean `%s`?", nearest);
    return node_fail(child, NULL, error, "unknown key; the keys here are %s", all);
  }
  return true;
}

/* Returns the group's type or shape, which decides which of its keys apply. */
static const char *kind_of(const Node *group) {
  const Node *type = node_find(group, "type"), *shape = node_find(group, "shape");
  if (type) return type->text;
  if (shape) return shape->text;
  return node_find(group, "image") ? "image" : "stl";
}

/* Stores a new, empty list in a member of a struct. The case frees the list. */
static GPtrArray *create_list(Case *c, char *member) {
  GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(c->lists, list);
  *(GPtrArray **)member = list;
  return list;
}

static bool read_group(Case *c, Node *group, const Key *keys, char *target, Error *error);

static bool read_named(Case *c, Node *group, const Key *key, GPtrArray *items, Error *error) {
  for (guint i = 0; i < node_length(group); i++) {
    Node *node = node_child(group, i);
    if (key->beside && key_find(key->beside, node->name)) continue;
    Named *item = g_malloc0(key->item_bytes);
    *item = (Named){node->name, node};
    g_ptr_array_add(items, item);
    const Key *first = key->members;
    if (*first->name ? !read_group(c, node, first, (char *)item, error)
                     : !value_read(c, first, node, (char *)item + first->offset, error))
      return false;
  }
  return true;
}

/* Constants may use each other in any order, so each pass reads those whose inputs are now known. */
static bool read_constants(Case *c, const Node *group, Error *error) {
  enum { MAX_CONSTANTS = 200 };
  if (node_length(group) > MAX_CONSTANTS)
    return node_fail(group, NULL, error, "there are more than 200 constants; write some as numbers");
  g_autoptr(GPtrArray) waiting = g_ptr_array_new();
  for (guint i = 0; i < node_length(group); i++) {
    const Node *node = node_child(group, i);
    if (!g_regex_match_simple("^(?!(x|y|z|t|pi)$)[A-Za-z]\\w{0,63}$", node->name, G_REGEX_RAW, 0))
      return node_fail(node, NULL, error,
                       "a constant cannot have this name; use letters, digits and _, and none of x, y, z, t and pi");
    g_ptr_array_add(waiting, (Node *)node);
  }
  while (waiting->len) {
    const guint before = waiting->len;
    Error first = {0};
    for (guint i = 0; i < waiting->len; i++) {
      const Node *node = waiting->pdata[i];
      Constant constant = {node->name, 0};
      if (!value_read_number(c, node, &constant.value, &first)) continue;
      g_array_append_val(c->constants, constant);
      g_ptr_array_remove_index(waiting, i--);
    }
    if (waiting->len == before) return error_set(error, first.status, "%s", first.message);
  }
  return true;
}

static bool read_key(Case *c, Node *group, const Key *key, char *target, Error *error) {
  Node *node = node_find(group, key->name);
  GPtrArray *items = key->type == KEY_NAMED || key->type == KEY_LIST ? create_list(c, target + key->offset) : NULL;
  if (key->only && !has_word(key->only, kind_of(group)))
    return !node || node_fail(node, NULL, error, "this does not go with \"%s\"; remove it", kind_of(group));
  const char *rival = key->third && node_find(group, key->third) ? key->third : key->alternative;
  const bool replaced = rival && node_find(group, rival);
  if (node && replaced) return node_fail(node, NULL, error, "`%s` is given too; remove one of them", rival);
  if (!node && key->fallback) node = case_put_default(group, key->name, key->fallback);
  if (!node) {
    if (replaced || (key->implied && !has_word(key->needed_by, kind_of(group)))) return true;
    return node_fail(group, key->name, error, "this is missing; add it%s%s%s%s%s", *key->unit ? ", in " : "", key->unit,
                     key->alternative ? ", or `" : "", key->alternative ? key->alternative : "",
                     key->alternative ? "`" : "");
  }
  const Key *bare = key->shorthand && node->kind != NODE_GROUP ? key_find(key->members, key->shorthand) : NULL;
  if (bare) return value_read(c, bare, node, target + bare->offset, error);
  switch (key->type) {
  case KEY_GROUP: return read_group(c, node, key->members, target, error);
  case KEY_CONSTANTS: return is_group(node, error) && read_constants(c, node, error);
  case KEY_NAMED:
    return is_group(node, error) && read_named(c, node, key, items, error) &&
           (!key->beside || read_key(c, node, key->beside, target, error));
  case KEY_LIST:
    if (node->kind != NODE_LIST)
      return node_fail(node, NULL, error,
                       "this must be a list of groups; write it like ({ key = value; }, { key = value; })");
    return read_named(c, node, key, items, error);
  default: return value_read(c, key, node, target + key->offset, error);
  }
}

static bool read_keys(Case *c, Node *group, const Key *keys, char *target, Error *error) {
  for (const Key *key = keys; key->name; key++)
    if (!key->is_of_model && !read_key(c, group, key, target, error)) return false;
  return true;
}

static bool read_group(Case *c, Node *group, const Key *keys, char *target, Error *error) {
  return is_group(group, error) && knows_all_keys(group, keys, error) && read_keys(c, group, keys, target, error);
}

static bool read_model_keys(Case *c, const ModelKeys *added, char *settings, Error *error) {
  Node *group = added->group ? node_find(c->root, added->group) : c->root;
  if (!added->item_bytes) return read_keys(c, group, added->keys, settings, error);
  GPtrArray *items = create_list(c, settings + added->offset);
  for (guint i = 0; i < node_length(group); i++) {
    char *item = g_malloc0(added->item_bytes);
    g_ptr_array_add(items, item);
    if (!read_keys(c, node_child(group, i), added->keys, item, error)) return false;
  }
  return true;
}

/* Reads the keys of the models that imply some of the flow's, or those of the others. */
static bool read_models(Case *c, bool early, Error *error) {
  FOR_EACH_MODEL(row) {
    const Model *model = models[row];
    if ((model->imply_flow != NULL) != early) continue;
    c->model_settings[row] = g_malloc0(model->settings_bytes);
    if (model->imply_keys) model->imply_keys(c->root);
    for (const ModelKeys *added = model->keys; added && added->keys; added++)
      if (!read_model_keys(c, added, c->model_settings[row], error)) return false;
    if (early && !model->imply_flow(c, error)) return false;
  }
  return true;
}

static bool read_root(Case *c, Error *error) {
  const Key *keys = case_keys(), *domain = key_find(keys, "domain");
  if (!knows_all_keys(c->root, keys, error)) return false;
  for (const Key *key = keys; key <= domain; key++)
    if (!read_key(c, c->root, key, (char *)c, error)) return false;
  return read_models(c, true, error) && read_keys(c, c->root, domain + 1, (char *)c, error) &&
         read_models(c, false, error);
}

/* Counts the entries of domain.size. Without that key, it looks at the origin or at the body that holds the fluid. */
static int count_dimensions(const Node *root) {
  const Node *inside = node_find(root, "domain.fluid_inside"), *bodies = node_find(root, "bodies");
  const Node *body = inside && inside->text && bodies ? node_find(bodies, inside->text) : NULL;
  const Node *vectors[] = {node_find(root, "domain.size"), node_find(root, "domain.origin"),
                           node_find(root, "domain.fluid_at"), body ? node_find(body, "center") : NULL,
                           body ? node_find(body, "min") : NULL};
  for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++)
    if (vectors[i]) return node_length(vectors[i]) == 2 ? 2 : 3;
  return 3;
}

static bool read_case(Case *c, char *const *overrides, Error *error) {
  if (!c->root || !tree_respell_keys(c->root, case_keys(), error) || !tree_override_all(c->root, overrides, error))
    return false;
  const Node *size = node_find(c->root, "domain.size");
  c->dimensions = count_dimensions(c->root);
  if (size && (size->kind != NODE_LIST || (int)node_length(size) != c->dimensions))
    return node_fail(
        size, NULL, error,
        "this must be a list of 2 or 3 numbers; write it like (2.5, 1), with decimal points and not commas");
  const Node *domain = node_find(c->root, "domain");
  if (domain && (!is_group(domain, error) || !knows_all_keys(domain, key_find(case_keys(), "domain")->members, error)))
    return false;
  if (domain && !size && !node_find(domain, "fluid_inside") && !node_find(domain, "fluid_at"))
    return node_fail(domain, "size", error, "this is missing; add it, in m");
  return read_root(c, error) && case_make_consistent(c, error);
}

Case *case_from_tree(Node *root, char *const *overrides, Error *error) {
  g_autoptr(Case) c = g_new0(Case, 1);
  c->constants = g_array_new(true, false, sizeof(Constant));
  c->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  c->needs = (ModelNeeds){.formulas = g_ptr_array_new(),
                          .carried_formulas = g_ptr_array_new(),
                          .items = g_ptr_array_new(),
                          .field_names = g_ptr_array_new()};
  c->moving_bodies = g_ptr_array_new();
  c->root = root;
  return read_case(c, overrides, error) ? g_steal_pointer(&c) : NULL;
}

Case *case_load(const char *path, char *const *overrides, Error *error) {
  return case_from_tree(syntax_read_file(path, error), overrides, error);
}

Case *case_from_text(const char *name, const char *text, char *const *overrides, Error *error) {
  return case_from_tree(syntax_read_text(name, text, error), overrides, error);
}
