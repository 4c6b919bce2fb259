/* Changes to a case's tree before it is read. */
#pragma once
#include "case/keys.h"

/* Keys count in any letter case, so they are respelt as the table has them. Names and constants keep theirs. */
bool tree_respell_keys(Node *group, const Key *keys, Error *error);

/* Applies KEY=VALUE, the `number`-th override. */
bool tree_override(Node *root, const char *setting, int number, Error *error);
/* Each in turn, until NULL. A constant that they add and that nothing uses is taken as misspelt. */
bool tree_override_all(Node *root, char *const *settings, Error *error);
