/* The quantities that outputs name, as lists of channels with their units. */
#pragma once
#include "lattice/channels.h"
#include "setup/setup.h"

typedef struct {
  char name[72];
  const char *unit;
  const char *const *columns; /* the components' names in a CSV, without the statistic */
  size_t prefix_length;       /* the length of the statistic's prefix in `name`, such as "mean_" */
  Channels channels;
  double scale, offset; /* the SI value is offset + scale * the lattice value */
  bool is_signed, needs_gradients;
} Quantity;

typedef enum {
  IN_FLUID,
  AS_SCALAR, /* in the fluid, with a vector replaced by its magnitude */
  ON_SURFACE
} QuantityUse;

/* Looks up a quantity by name, and adds the accumulators that it needs to `averages`. An error is reported at
 * `node`. */
bool quantity_parse(Quantity *quantity, const char *name, QuantityUse use, const GridSetup *grid, Averages *averages,
                    const Node *node, Error *error);

static inline Channels field_channels(const ModelField *field) {
  return channels_of(SCALAR_MODEL_FIELD + field->index, 1);
}

/* Returns whether a channel is a magnitude, such as a speed or a variance, which cannot be negative. */
bool channel_is_magnitude(Channel channel);

/* Returns a quantity that is read from the mask. `which` is SCALAR_SOLID or SCALAR_DRAWN. */
Quantity quantity_of_mask(Scalar which);
