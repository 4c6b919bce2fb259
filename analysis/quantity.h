/* The quantities that outputs name, as lists of channels with their units. */
#pragma once
#include "lattice/channels.h"
#include "solver/solver.h"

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

/* Whether it is the temperature, in a case with solids that conduct. */
static inline bool quantity_is_in_solids(const Quantity *quantity, const Lattice *lattice) {
  return lattice->solids.show && quantity->channels.channel[0].scalar == SCALAR_MODEL_FIELD;
}

/* Returns the solid cells in which the quantity has a value, up to date. */
static inline SolidCells quantity_solids(const Quantity *quantity, Lattice *lattice) {
  return quantity_is_in_solids(quantity, lattice) ? lattice->solids.show(lattice) : (SolidCells){0};
}

static inline bool quantity_is_wall_heat(const Quantity *quantity) {
  const int number = quantity->channels.channel[0].scalar - SCALAR_WALL_HEAT;
  return number >= 0 && number < PATCH_HEAT_NUMBERS;
}

/* Returns whether a channel is a magnitude, such as a speed or a variance, which cannot be negative. */
bool channel_is_magnitude(Channel channel);

/* Returns a quantity that is read from the mask. `which` is SCALAR_SOLID, SCALAR_DRAWN or SCALAR_DRAWN_WITHOUT_HEAT. */
Quantity quantity_of_mask(Scalar which);
