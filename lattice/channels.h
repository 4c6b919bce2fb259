/* The numbers that can be observed at a cell, in lattice units. Outputs ask for lists of channels. */
#pragma once
#include "lattice/patches.h"

typedef enum {
  SCALAR_VELOCITY = 0, /* x, y, z */
  SCALAR_SPEED = 3,
  SCALAR_DENSITY, /* the excess over 1 */
  SCALAR_SOLID,
  SCALAR_DRAWN, /* 1 if the cell is solid or a thin wall crosses it */
  /* The following need the cell's neighbours. */
  SCALAR_VORTICITY, /* x, y, z */
  SCALAR_VORTICITY_SIZE = SCALAR_VORTICITY + 3,
  SCALAR_Q_CRITERION,
  SCALAR_STRAIN_RATE,
  /* The following, and the density, are defined on wall patches. */
  SCALAR_WALL_SHEAR, /* x, y, z */
  SCALAR_Y_PLUS = SCALAR_WALL_SHEAR + 3,
  SCALAR_WALL_SHEAR_SIZE,
  SCALAR_MODEL_FIELD, /* the first of LatticeView.model_fields; each is read times its gain */
  SCALAR_WALL_HEAT = SCALAR_MODEL_FIELD + (int)MAX_MODEL_FIELDS,          /* the first number of a PatchHeat */
  SCALAR_DRAWN_WITHOUT_HEAT = SCALAR_WALL_HEAT + (int)PATCH_HEAT_NUMBERS, /* as SCALAR_DRAWN, but 0 in SolidCells */
  SCALAR_VISCOSITY                                                        /* the fluid's own, without eddies */
} Scalar;

/* The cells of a block that lie in solids which conduct heat. The first of the models' fields is then the temperature.
 */
typedef struct {
  const uint64_t *cells; /* their global indices, in rising order */
  const float *temperatures;
  uint32_t count;
} SolidCells;

/* Checkpoints store these numbers and those of Scalar, so a new one goes at the end. */
typedef enum {
  STATISTIC_NONE,
  STATISTIC_MEAN,
  STATISTIC_MAX,
  STATISTIC_COVARIANCE,
  STATISTIC_RMS,
  STATISTIC_OSCILLATION, /* the oscillatory shear index of the wall shear stress */
  STATISTIC_MIN
} Statistic;

/* Whether its accumulator holds a value of the scalar, which needs no further arithmetic. */
PORTABLE bool statistic_is_value(int statistic) {
  return statistic == STATISTIC_MEAN || statistic == STATISTIC_MAX || statistic == STATISTIC_MIN;
}

/* One number that an output asks for: a Scalar, or a Statistic of it. */
typedef struct {
  uint8_t statistic;
  uint8_t scalar, partner; /* the two factors of a covariance; otherwise the same */
  uint8_t index;           /* the accumulator that holds a statistic */
} Channel;

enum { MAX_CHANNELS = 6, MAX_ACCUMULATORS = 51 + 4 * (int)MAX_MODEL_FIELDS };

typedef struct {
  Channel channel[MAX_CHANNELS];
  int count;
} Channels;

/* Returns the channels for the present values of `count` consecutive scalars. */
static inline Channels channels_of(int first, int count) {
  Channels channels = {{{0}}, count};
  for (int i = 0; i < count; i++) channels.channel[i].scalar = channels.channel[i].partner = (uint8_t)(first + i);
  return channels;
}

typedef struct {
  Channel of;
  uint8_t mean_index, partner_mean_index; /* the means that a covariance is taken about */
} Accumulator;

/* Running statistics of the cells of one output: a column of scalars for each accumulator. */
typedef struct {
  Accumulator accumulator[MAX_ACCUMULATORS];
  int count;
  void *values;
  size_t length;          /* of each column */
  double weight, samples; /* the next sample's weight, 1 unless the interval has changed; and the sum of all weights */
} Averages;

/* The velocities just beyond each face (x-, x+, ... z+) that borders another rank: three scalars a cell. */
typedef struct {
  const void *velocity[6];
} VelocityHalo;

/* Returns a cell's index within a face that is normal to `axis`. */
PORTABLE size_t velocity_halo_place(const Block *block, int axis, const int at[3]) {
  if (axis == 0) return (size_t)at[1] + (size_t)block->size[1] * (size_t)at[2];
  return (size_t)at[0] + (size_t)block->size[0] * (size_t)(axis == 1 ? at[2] : at[1]);
}
