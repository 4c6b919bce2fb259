/* Changes a case's tree before it is read: it normalises the spelling of keys, and applies --set. */
#pragma once
#include "case/keys.h"

/* Respells each key as the table has it, since keys may be written in any letter case. The names of items and constants
 * stay as they are. */
bool tree_respell_keys(Node *group, const Key *keys, Error *error);

/* Applies one KEY=VALUE; an empty VALUE deletes the key. `number` is the override's position, for messages. */
bool tree_override(Node *root, const char *setting, int number, Error *error);
/* Applies a list of overrides that ends with NULL. A new constant that no formula uses is refused as misspelt. */
bool tree_override_all(Node *root, char *const *settings, Error *error);
