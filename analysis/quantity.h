/* The quantities that outputs name, as lists of channels with their units. */
#pragma once
#include "lattice/channels.h"
#include "setup/setup.h"

typedef struct {
  char name[72];
  const char *unit;
  const char *const *columns; /* the components' names in a CSV, without the statistic */
  size_t prefix_length;       /* of the statistic in the name */
  Channels channels;
  double scale, offset; /* from lattice units to SI */
  bool is_signed, needs_gradients;
} Quantity;

typedef enum {
  IN_FLUID,
  AS_SCALAR /* in the fluid too, where a vector stands for its length */,
  ON_SURFACE
} QuantityUse;

/* Adds the accumulators that it needs to `averages`. An error is laid at `node`. */
bool quantity_parse(Quantity *quantity, const char *name, QuantityUse use, const GridSetup *setup, Averages *averages,
                    const Node *node, Error *error);

static inline Channels field_channels(const ModelField *field) {
  return channels_of(SCALAR_MODEL_FIELD + field->index, 1);
}

/* Whether a channel is a size, such as a speed or a variance, which cannot be below 0. */
bool channel_is_size(Channel channel);

/* SCALAR_SOLID or SCALAR_DRAWN. */
Quantity quantity_of_mask(Scalar which);
