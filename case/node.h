/* A case file as a tree of settings, each of which knows where it was written. */
#pragma once
#include <glib.h>

#include "base/error.h"

typedef enum { NODE_NUMBER, NODE_TEXT, NODE_FLAG, NODE_LIST, NODE_GROUP } NodeKind;

typedef struct Node {
  NodeKind kind;
  char *name; /* NULL in a list, and at the root */
  double number;
  char *text;
  GPtrArray *children;
  struct Node *parent;
  const char *file; /* an interned string, or "--set" for an override; `line` then counts the overrides */
  int line;
  bool is_default; /* Whorl added this setting; the user did not give it */
  bool is_comment; /* it follows from another key, and so is printed as a comment */
} Node;

Node *node_create(NodeKind kind, const char *file, int line);
void node_free(Node *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Node, node_free)

/* Returns a copy of a tree without its defaults, and without what follows from other keys. */
Node *node_copy_given(const Node *node);

/* Adds a child, which the parent then owns. A named child replaces any other of that name. */
void node_put(Node *parent, const char *name, Node *child);
void node_remove(Node *parent, const char *name);
/* Returns the setting at a dotted path below a node, or NULL if there is none. */
Node *node_find(const Node *node, const char *path);
/* Returns whether the setting at a dotted path exists and is not a default. */
bool node_given(const Node *node, const char *path);

/* Returns the text of a setting, which must exist. */
static inline const char *node_text(const Node *node, const char *path) { return node_find(node, path)->text; }

static inline bool node_names_file(const Node *node) {
  return node->kind == NODE_TEXT && node->name &&
         g_strv_contains((const char *const[]){"stl", "file", "image", NULL}, node->name);
}

static inline guint node_length(const Node *node) { return node->children->len; }
static inline Node *node_child(const Node *node, guint index) { return node->children->pdata[index]; }

/* Sets the error to "FILE:LINE: KEY: " and the message. KEY is the setting at `path` below the node, or the node itself
 * if `path` is NULL. If that setting is missing, the line is that of the nearest group around it. Always returns
 * false. */
bool node_fail(const Node *node, const char *path, Error *error, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Returns the text of a case file that reads back as this tree. The caller frees it. */
char *node_print(const Node *root);

/* Returns true if the group uses none of `keys`, a list made by KEYS(). Otherwise it refuses the first, as not working
 * with `what`. A key that is 0, false or an empty group counts as unused. */
bool group_lacks(const Node *group, const char *const *keys, const char *what, Error *error);
/* The same, for the key `rival`, with the reason why they do not work together. */
bool group_lacks_since(const Node *group, const char *const *keys, const char *rival, const char *reason, Error *error);
#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
