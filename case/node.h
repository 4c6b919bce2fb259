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
  const char *file; /* interned; "--set" for an override, whose number is then the line */
  int line;
  bool is_default;
} Node;

Node *node_create(NodeKind kind, const char *file, int line);
void node_free(Node *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Node, node_free)

/* Takes the child over. One with a name replaces any other of that name. */
void node_put(Node *parent, const char *name, Node *child);
void node_remove(Node *parent, const char *name);
/* By a dotted path; NULL if it is not there. */
Node *node_find(const Node *node, const char *path);
/* Whether the user gave it. */
bool node_given(const Node *node, const char *path);

/* Of a setting that is there. */
static inline const char *node_text(const Node *node, const char *path) { return node_find(node, path)->text; }

static inline bool node_names_file(const Node *node) {
  return node->kind == NODE_TEXT && node->name &&
         g_strv_contains((const char *const[]){"stl", "file", "image", NULL}, node->name);
}

static inline guint node_length(const Node *node) { return node->children->len; }
static inline Node *node_child(const Node *node, guint index) { return node->children->pdata[index]; }

/* "FILE:LINE: KEY: " and the message, for the setting at `path` below a node (or the node itself, for NULL). If that is
 * missing, the line is that of the nearest group around it. Always returns false. */
bool node_fail(const Node *node, const char *path, Error *error, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* The text of a case file that reads back as this tree. */
char *node_print(const Node *root);

/* Refuses the first of some KEYS that a group has, as not working with `what`. */
bool group_lacks(const Node *group, const char *const *keys, const char *what, Error *error);
#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
