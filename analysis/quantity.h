/* The quantities that outputs name, as lists of channels with their units. */
#pragma once
#include "case/node.h"
#include "lattice/channels.h"
#include "lattice/units.h"

typedef struct {
  char name[32];
  const char *unit;
  const char *const *columns; /* the components' names in a CSV, without the statistic */
  size_t prefix_length;       /* of the statistic in the name */
  Channels channels;
  double scale, offset; /* from lattice units to SI */
  bool is_signed, needs_gradients;
} Quantity;

/* Adds the accumulators that it needs to `averages`. With `as_scalar` a vector stands for its length. An error is laid
 * at `node`. */
bool quantity_parse(Quantity *quantity, const char *name, bool as_scalar, const Units *units, Averages *averages,
                    const Node *node, Error *error);

/* SCALAR_SOLID or SCALAR_DRAWN. */
Quantity quantity_of_mask(Scalar which);
