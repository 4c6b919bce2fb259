/* Parses libconfig's syntax into a tree, and works around the pitfalls that libconfig 1.5 has for hand-written
 * files. */
#pragma once
#include "case/node.h"

enum { MAX_CASE_BYTES = 1 << 20 };

/* These return a tree that the caller frees, or NULL on an error. */
Node *syntax_read_file(const char *path, Error *error);
Node *syntax_read_text(const char *name, const char *text, Error *error);

/* Parses one value, as --set gives it. Text that does not parse becomes a string, unless it opens a list or a group. */
Node *syntax_read_value(const char *text, const char *file, int line, Error *error);

/* Returns the path of a file that `case_file` names. The name may be spelt as on Windows. The caller frees the path. */
char *path_from_case(const char *case_file, const char *name);
