/* Reads a case: the file, then the overrides, then every key of the table, and last the checks across keys. */
#pragma once
#include "case/case.h"

/* Reads a file and applies the KEY=VALUE overrides, which end with NULL and may be NULL. NULL on an error. */
Case *case_load(const char *path, char *const *overrides, Error *error);
/* The same for text in memory, which messages call `name`. */
Case *case_from_text(const char *name, const char *text, char *const *overrides, Error *error);
/* The same for a file that has been read, whose tree it takes over. */
Case *case_from_tree(Node *root, char *const *overrides, Error *error);
