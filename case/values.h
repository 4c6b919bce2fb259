/* Reads one setting into its member of a struct, by its key's type. */
#pragma once
#include "case/keys.h"

/* Reads a value of any type but a group. It may rewrite the node into the form in which it is saved. */
bool value_read(const Case *c, const Key *key, Node *node, void *member, Error *error);

/* Reads a number, or evaluates a formula of the constants. */
bool value_read_number(const Case *c, const Node *node, double *number, Error *error);
