/* Reads a case: the file, then the overrides, then every key of the table, and last the checks across keys. */
#pragma once
#include "case/case.h"

/* Reads a case file and applies the KEY=VALUE overrides. Their list ends with NULL, and may itself be NULL. Each
 * function here returns a case that the caller frees, or NULL on an error. */
Case *case_load(const char *path, char *const *overrides, Error *error);
/* Reads a case from text in memory, which messages call `name`. */
Case *case_from_text(const char *name, const char *text, char *const *overrides, Error *error);
/* Reads a case from a parsed tree, and takes ownership of the tree. */
Case *case_from_tree(Node *root, char *const *overrides, Error *error);
