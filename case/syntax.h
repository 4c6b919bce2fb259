/* From libconfig's syntax to a tree, around the traps that libconfig 1.5 sets for people who type. */
#pragma once
#include "case/node.h"

enum { MAX_CASE_BYTES = 1 << 20 };

/* NULL on an error. */
Node *syntax_read_file(const char *path, Error *error);
Node *syntax_read_text(const char *name, const char *text, Error *error);

/* One value, as --set gives it. What does not parse is a string, unless it opens a list or a group. */
Node *syntax_read_value(const char *text, const char *file, int line, Error *error);

/* The path of a file that `case_file` names, which may be spelt as on Windows. Free it. */
char *path_from_case(const char *case_file, const char *name);
