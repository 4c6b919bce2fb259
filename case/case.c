#include "case/case.h"

#include "case/consistency.h"
#include "case/materials.h"
#include "case/override.h"
#include "case/syntax.h"
#include "case/values.h"

static bool has_word(const char *words, const char *word) {
  g_auto(GStrv) list = g_strsplit(words ? words : "", " ", -1);
  return word && g_strv_contains((const char *const *)list, word);
}

static Node *put_default(Node *group, const char *name, const char *text) {
  Error ignored = {0};
  Node *node = syntax_read_value(text, group->file, group->line, &ignored);
  node->is_default = true;
  node_put(group, name, node);
  return node;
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

/* What decides which of a group's keys apply. */
static const char *kind_of(const Node *group) {
  const Node *type = node_find(group, "type"), *shape = node_find(group, "shape");
  return type ? type->text : shape ? shape->text : node_find(group, "image") ? "image" : "stl";
}

static GPtrArray **named_items(Case *c, const Key *key) { return (GPtrArray **)((char *)c + key->offset); }

static bool read_group(Case *c, Node *group, const Key *keys, char *target, Error *error);

static bool read_named(Case *c, Node *group, const Key *key, GPtrArray *items, Error *error) {
  for (guint i = 0; i < node_length(group); i++) {
    Node *node = node_child(group, i);
    if (key_find(key->beside, node->name)) continue;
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

/* Constants may use each other in any order, so each pass takes those that have become known. */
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
  if (key->only && !has_word(key->only, kind_of(group)))
    return !node || node_fail(node, NULL, error, "this does not go with \"%s\"; remove it", kind_of(group));
  const char *rival = key->third && node_find(group, key->third) ? key->third : key->alternative;
  const bool replaced = rival && node_find(group, rival);
  if (node && replaced) return node_fail(node, NULL, error, "`%s` is given too; remove one of them", rival);
  if (!node && key->fallback) node = put_default(group, key->name, key->fallback);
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
    return is_group(node, error) && read_named(c, node, key, *named_items(c, key), error) &&
           (!key->beside || read_key(c, node, key->beside, target, error));
  default: return value_read(c, key, node, target + key->offset, error);
  }
}

static bool read_group(Case *c, Node *group, const Key *keys, char *target, Error *error) {
  if (!is_group(group, error) || !knows_all_keys(group, keys, error)) return false;
  for (const Key *key = keys; key->name; key++)
    if (!read_key(c, group, key, target, error)) return false;
  return true;
}

/* Without a size, the body that holds the fluid tells. */
static int count_dimensions(const Node *root) {
  const Node *inside = node_find(root, "domain.fluid_inside"), *bodies = node_find(root, "bodies");
  const Node *body = inside && inside->text && bodies ? node_find(bodies, inside->text) : NULL;
  const Node *vectors[] = {node_find(root, "domain.size"), node_find(root, "domain.origin"),
                           body ? node_find(body, "center") : NULL, body ? node_find(body, "min") : NULL};
  for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++)
    if (vectors[i]) return node_length(vectors[i]) == 2 ? 2 : 3;
  return 3;
}

static bool read_case(Case *c, char *const *overrides, Error *error) {
  if (!c->root || !tree_respell_keys(c->root, case_keys, error) || !tree_override_all(c->root, overrides, error))
    return false;
  const Node *size = node_find(c->root, "domain.size");
  c->dimensions = count_dimensions(c->root);
  if (size && (size->kind != NODE_LIST || (int)node_length(size) != c->dimensions))
    return node_fail(
        size, NULL, error,
        "this must be a list of 2 or 3 numbers; write it like (2.5, 1), with decimal points and not commas");
  const Node *domain = node_find(c->root, "domain");
  if (domain && (!is_group(domain, error) || !knows_all_keys(domain, key_find(case_keys, "domain")->members, error)))
    return false;
  if (domain && !size && !node_find(domain, "fluid_inside"))
    return node_fail(domain, "size", error, "this is missing; add it, in m");
  material_imply_heat(c->root);
  return read_group(c, c->root, case_keys, (char *)c, error) && case_make_consistent(c, error);
}

Case *case_from_tree(Node *root, char *const *overrides, Error *error) {
  g_autoptr(Case) c = g_new0(Case, 1);
  c->constants = g_array_new(true, false, sizeof(Constant));
  for (const Key *key = case_keys; key->name; key++)
    if (key->type == KEY_NAMED) *named_items(c, key) = g_ptr_array_new_with_free_func(g_free);
  c->root = root;
  return read_case(c, overrides, error) ? g_steal_pointer(&c) : NULL;
}

Case *case_load(const char *path, char *const *overrides, Error *error) {
  return case_from_tree(syntax_read_file(path, error), overrides, error);
}

Case *case_from_text(const char *name, const char *text, char *const *overrides, Error *error) {
  return case_from_tree(syntax_read_text(name, text, error), overrides, error);
}

void case_free(Case *c) {
  if (!c) return;
  node_free(c->root);
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->waveform.knots) g_array_unref(case_boundary(c, i)->waveform.knots);
  g_array_unref(c->constants);
  for (const Key *key = case_keys; key->name; key++)
    if (key->type == KEY_NAMED) g_ptr_array_unref(*named_items(c, key));
  g_free(c);
}

void case_note_default(Case *c, const char *path, const char *format, ...) {
  if (node_given(c->root, path)) return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  const char *name = strrchr(path, '.');
  g_autofree char *group = g_strndup(path, (size_t)(name - path));
  put_default(node_find(c->root, group), name + 1, text);
}

char *case_vector_text(const Case *c, Vec v) {
  if (c->dimensions == 2) return g_strdup_printf("(%.17e, %.17e)", v.at[0], v.at[1]);
  return g_strdup_printf("(%.17e, %.17e, %.17e)", v.at[0], v.at[1], v.at[2]);
}

double case_wall_offset(const Case *c, int axis) {
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->faces >> (2 * axis + 1) & 1 &&
        (case_boundary(c, i)->type != BOUNDARY_WALL || case_boundary(c, i)->velocity[0].node))
      return 0;
  const double exact = c->domain.size.at[axis] / c->domain.spacing, offset = exact - round(exact);
  const bool fits = axis >= c->dimensions || fabs(offset) < 1e-3 || c->domain.periodic >> axis & 1;
  return fits || c->finest_level || case_has_heat(c) || c->species->len || case_measures_permeability(c) ||
                 c->found.began_in_format_1
             ? 0
             : offset;
}
