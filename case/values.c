#include "case/values.h"

#include "base/text.h"
#include "case/extensions.h"
#include "case/syntax.h"

static bool read_expression(const Case *c, const Node *node, unsigned variables, Expression *expression, Error *error) {
  if (node->kind == NODE_NUMBER) {
    *expression = (Expression){.value = node->number, .node = node};
    return isfinite(node->number) || node_fail(node, NULL, error, "the number is too large; check its exponent");
  }
  if (node->kind != NODE_TEXT)
    return node_fail(node, NULL, error, "this must be one number; write it bare, or as a formula in quotes");
  Error problem = {0};
  const bool good = expression_parse(expression, node->text, c->constants, variables, &problem);
  expression->node = node;
  return good || node_fail(node, NULL, error, "%s", problem.message);
}

bool value_read_number(const Case *c, const Node *node, double *number, Error *error) {
  Expression expression = {0};
  const bool good = read_expression(c, node, 0, &expression, error);
  *number = expression.value;
  return good;
}

static bool read_in_range(const Case *c, const Key *key, const Node *node, double *number, Error *error) {
  if (key->word && node->kind == NODE_TEXT && !g_ascii_strcasecmp(node->text, key->word)) {
    *number = NAN;
    return true;
  }
  if (!value_read_number(c, node, number, error)) return false;
  const NumberText given = number_text(*number);
  if (key->type == KEY_WHOLE) {
    if (fabs(*number - round(*number)) > 1e-6)
      return node_fail(node, NULL, error, "%s is not a whole number; round it", given.text);
    *number = round(*number);
  }
  if (key->most == 0) return true;
  if (*number > key->most)
    return node_fail(node, NULL, error, "%s is too large; give at most %g", given.text, key->most);
  if (*number > key->above) return true;
  if (key->above < 0) return node_fail(node, NULL, error, "%s is negative; give 0 or more", given.text);
  return node_fail(node, NULL, error, "%s is too small; give more than %g", given.text, key->above);
}

static bool has_entries(const Case *c, const Node *node, int count, Error *error) {
  if (node->kind == NODE_LIST && (int)node_length(node) == count) return true;
  const char *example = count == 2 ? "(1.5, 2)" : "(1.5, 0, 2)";
  if (node->kind != NODE_LIST)
    return node_fail(node, NULL, error, "this must be a list of %d numbers; write it like %s", count, example);
  return node_fail(
      node, NULL, error,
      "this has %u entries, and needs %d in a %dD case; write it like %s, with decimal points and not commas",
      node_length(node), count, c->dimensions, example);
}

static bool read_entries(const Case *c, const Key *key, const Node *node, int count, Vec *vector, Error *error) {
  if (!has_entries(c, node, count, error)) return false;
  for (int a = 0; a < count; a++)
    if (!read_in_range(c, key, node_child(node, (guint)a), &vector->at[a], error)) return false;
  return true;
}

static bool read_spread(const Case *c, const Key *key, const Node *node, Vec *vector, Error *error) {
  const bool good = node->kind == NODE_LIST ? read_entries(c, key, node, c->dimensions, vector, error)
                                            : read_in_range(c, key, node, &vector->at[0], error);
  for (int a = node->kind == NODE_LIST ? c->dimensions : 1; a < 3; a++) vector->at[a] = vector->at[0];
  return good;
}

static bool read_direction(const Case *c, const Key *key, const Node *node, Vec *vector, Error *error) {
  *vector = vec(0, 0, 0);
  if (node->kind == NODE_TEXT) {
    if (!g_regex_match_simple("^([+-]?[xyz]|[xyz][+-])$", node->text, G_REGEX_CASELESS, 0))
      return node_fail(node, NULL, error, "\"%s\" is no axis; write \"x\", \"y\", \"z\" or a vector", node->text);
    vector->at[g_ascii_tolower(node->text[strspn(node->text, "+-")]) - 'x'] = strchr(node->text, '-') ? -1 : 1;
    return true;
  }
  if (!read_entries(c, key, node, node_length(node) == 3 ? 3 : c->dimensions, vector, error)) return false;
  if (vec_length(*vector) == 0)
    return node_fail(node, NULL, error, "a vector of zeros has no direction; write one like (1, 0, 0)");
  *vector = vec_unit(*vector);
  return true;
}

static bool read_word(const Node *node, const char **word, Error *error) {
  *word = node->text;
  return node->kind == NODE_TEXT || node_fail(node, NULL, error, "this must be a word; write it in double quotes");
}

static bool read_choice(const Key *key, Node *node, int *index, Error *error) {
  for (*index = 0; node->kind == NODE_TEXT && key->choices[*index]; ++*index)
    if (!g_ascii_strcasecmp(g_strstrip(node->text), key->choices[*index])) {
      g_strlcpy(node->text, key->choices[*index], strlen(node->text) + 1);
      return true;
    }
  g_autofree char *choices = g_strjoinv("\", \"", (char **)key->choices);
  if (node->kind != NODE_TEXT) return node_fail(node, NULL, error, "this must be a word; write one of \"%s\"", choices);
  return node_fail(node, NULL, error, "\"%s\" is not a choice here; write one of \"%s\"%s", node->text, choices,
                   key->choices == collision_names ? ", or add yours with --load" : "");
}

/* One word may stand for a list of one. */
static void make_list(Node *node) {
  if (node->kind != NODE_TEXT) return;
  Node *word = node_create(NODE_TEXT, node->file, node->line);
  word->text = g_steal_pointer(&node->text);
  node->kind = NODE_LIST;
  node_put(node, NULL, word);
}

static bool read_words(const Key *key, Node *node, unsigned *chosen, Error *error) {
  make_list(node);
  if (node->kind != NODE_LIST)
    return node_fail(node, NULL, error, "this must be a list of words; write it like (\"a\", \"b\")");
  for (guint i = 0; i < node_length(node); i++) {
    const char *word;
    int index = 0;
    if (chosen ? !read_choice(key, node_child(node, i), &index, error) : !read_word(node_child(node, i), &word, error))
      return false;
    if (chosen) *chosen |= 1U << index;
  }
  return true;
}

static bool read_path(const Case *c, Node *node, const char **path, Error *error) {
  if (!read_word(node, path, error)) return false;
  g_autofree char *given = node->text;
  g_autofree char *joined = path_from_case(g_str_equal(node->file, "--set") ? c->root->file : node->file, given);
  char *resolved = realpath(joined, NULL);
  node->text = resolved ? resolved : g_canonicalize_filename(joined, NULL);
  *path = node->text;
  return resolved || !g_regex_match_simple("^[A-Za-z]:[\\\\/[:cntrl:]]", given, G_REGEX_RAW, 0) ||
         node_fail(node, NULL, error, "%.2s is a drive of Windows; give the path from the case file's folder", given);
}

bool value_read(const Case *c, const Key *key, Node *node, void *member, Error *error) {
  Vec *vector = member;
  const unsigned variables = key->variables & (c->dimensions == 2 ? ~(unsigned)USES_Z : ~0U);
  switch (key->type) {
  case KEY_FLAG:
    *(bool *)member = node->number != 0;
    return node->kind == NODE_FLAG ||
           node_fail(node, NULL, error, "this must be true or false; write it without quotes");
  case KEY_CHOICE: return read_choice(key, node, member, error);
  case KEY_CHOICES: return read_words(key, node, member, error);
  case KEY_WORD: return read_word(node, member, error);
  case KEY_WORDS: *(const Node **)member = node; return read_words(key, node, NULL, error);
  case KEY_PATH: return read_path(c, node, member, error);
  case KEY_VECTOR: return read_entries(c, key, node, c->dimensions, vector, error);
  case KEY_SPREAD: return read_spread(c, key, node, vector, error);
  case KEY_DIRECTION: return read_direction(c, key, node, vector, error);
  case KEY_ANGLES:
    if (c->dimensions == 2 && node->kind != NODE_LIST) return value_read_number(c, node, &vector->at[2], error);
    return read_entries(c, key, node, 3, vector, error);
  case KEY_INTERVAL:
    return read_entries(c, key, node, 2, vector, error) &&
           (vector->at[0] < vector->at[1] ||
            node_fail(node, NULL, error, "the ends do not rise; write the lower first"));
  case KEY_PIXELS:
    if (node->kind == NODE_LIST) read_entries(c, key, node, 2, vector, error);
    if (node->kind != NODE_LIST && read_in_range(c, key, node, &vector->at[0], error))
      vector->at[1] = vector->at[0] * 9 / 16;
    *vector = vec(round(vector->at[0]), round(vector->at[1]), 0);
    return error_ok(error);
  case KEY_FIELD: return read_expression(c, node, variables, member, error);
  case KEY_CUSTOM: return key->read(c, key, node, member, error);
  case KEY_FIELD_VECTOR:
    for (int a = 0; a < c->dimensions && has_entries(c, node, c->dimensions, error); a++)
      read_expression(c, node_child(node, (guint)a), variables, (Expression *)member + a, error);
    return error_ok(error);
  default: return read_in_range(c, key, node, member, error);
  }
}
