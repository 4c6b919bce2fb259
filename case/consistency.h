#pragma once
#include "case/case.h"

/* Checks what no key can check on its own, and fills in the defaults that depend on other keys. */
bool case_make_consistent(Case *c, Error *error);

/* Refuses the first of some KEYS that a group has, as not working with `what`. */
bool group_lacks(const Node *group, const char *const *keys, const char *what, Error *error);
#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
