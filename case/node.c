#include "case/node.h"

#include <math.h>

#include "base/text.h"

Node *node_create(NodeKind kind, const char *file, int line) {
  Node *node = g_new0(Node, 1);
  *node = (Node){.kind = kind, .file = g_intern_string(file), .line = line};
  node->children = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
  return node;
}

void node_free(Node *node) {
  if (!node) return;
  g_ptr_array_unref(node->children);
  g_free(node->name);
  g_free(node->text);
  g_free(node);
}

static Node *child_named(const Node *parent, const char *name, size_t length) {
  for (guint i = 0; i < node_length(parent); i++) {
    Node *child = node_child(parent, i);
    if (child->name && strlen(child->name) == length && !strncmp(child->name, name, length)) return child;
  }
  return NULL;
}

void node_put(Node *parent, const char *name, Node *child) {
  guint place = node_length(parent);
  child->name = g_strdup(name);
  child->parent = parent;
  if (name && g_ptr_array_find(parent->children, child_named(parent, name, strlen(name)), &place))
    g_ptr_array_remove_index(parent->children, place);
  g_ptr_array_insert(parent->children, (gint)place, child);
}

Node *node_copy_given(const Node *node) {
  Node *copy = node_create(node->kind, node->file, node->line);
  copy->number = node->number;
  copy->text = g_strdup(node->text);
  for (guint i = 0; i < node_length(node); i++)
    if (!node_child(node, i)->is_default && !node_child(node, i)->is_comment)
      node_put(copy, node_child(node, i)->name, node_copy_given(node_child(node, i)));
  return copy;
}

void node_remove(Node *parent, const char *name) {
  g_ptr_array_remove(parent->children, child_named(parent, name, strlen(name)));
}

/* Follows the path as far as it exists, and leaves the rest of it in `*path`. */
static const Node *descend(const Node *node, const char **path) {
  while (**path) {
    const size_t length = strcspn(*path, ".");
    const Node *child = child_named(node, *path, length);
    if (!child) break;
    node = child;
    *path += length + ((*path)[length] == '.');
  }
  return node;
}

Node *node_find(const Node *node, const char *path) {
  const Node *found = descend(node, &path);
  return *path ? NULL : (Node *)found;
}

bool node_given(const Node *node, const char *path) {
  const Node *found = node_find(node, path);
  return found && !found->is_default;
}

bool node_fail(const Node *node, const char *path, Error *error, const char *format, ...) {
  const char *missing = path ? path : "";
  node = descend(node, &missing);
  g_autoptr(GString) key = g_string_new(missing);
  for (const Node *above = node; above->parent; above = above->parent) {
    if (!above->name) continue;
    if (key->len) g_string_prepend_c(key, '.');
    g_string_prepend(key, above->name);
  }
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return error_set(error, STATUS_BAD_INPUT, "%s:%d: %s: %s", node->file, node->line, key->str, message);
}

static void print_text(GString *out, const char *text) {
  g_string_append_c(out, '"');
  for (; *text; text++) {
    if (*text == '"' || *text == '\\') g_string_append_c(out, '\\');
    if (g_ascii_iscntrl(*text))
      g_string_append_printf(out, "\\x%02x", *text);
    else
      g_string_append_c(out, *text);
  }
  g_string_append_c(out, '"');
}

static void print_value(GString *out, const Node *node, int depth) {
  switch (node->kind) {
  case NODE_NUMBER: g_string_append(out, number_text(node->number).text); break;
  case NODE_FLAG: g_string_append(out, node->number != 0 ? "true" : "false"); break;
  case NODE_TEXT: print_text(out, node->text); break;
  case NODE_LIST:
    g_string_append_c(out, '(');
    for (guint i = 0; i < node_length(node); i++) {
      if (i) g_string_append(out, ", ");
      print_value(out, node_child(node, i), depth);
    }
    g_string_append_c(out, ')');
    break;
  case NODE_GROUP:
    if (depth) g_string_append(out, "{\n");
    for (guint i = 0; i < node_length(node); i++) {
      const Node *child = node_child(node, i);
      g_autoptr(GString) value = g_string_new("");
      g_autofree char *start = g_strdup_printf("\n%*s", 2 * depth, ""), *remark = g_strconcat(start, "# ", NULL);
      print_value(value, child, depth + 1);
      if (child->is_comment) g_string_replace(value, start, remark, 0);
      g_string_append_printf(out, "%s%s = %s;\n", (child->is_comment ? remark : start) + 1, child->name, value->str);
    }
    if (depth) g_string_append_printf(out, "%*s}", 2 * depth - 2, "");
    break;
  }
}

char *node_print(const Node *root) {
  GString *out = g_string_new("");
  print_value(out, root, 0);
  return g_string_free(out, false);
}

bool group_lacks(const Node *group, const char *const *keys, const char *what, Error *error) {
  for (; *keys; keys++) {
    const Node *node = node_find(group, *keys);
    const bool is_off = !node_given(group, *keys) || (node->kind == NODE_GROUP && !node_length(node)) ||
                        (node->kind <= NODE_FLAG && node->kind != NODE_TEXT && node->number == 0);
    if (!is_off) return node_fail(node, NULL, error, "this does not work with %s; remove one of them", what);
  }
  return true;
}

bool group_lacks_since(const Node *group, const char *const *keys, const char *rival, const char *reason,
                       Error *error) {
  g_autofree char *what = g_strdup_printf("`%s`, since %s", rival, reason);
  return group_lacks(group, keys, what, error);
}
