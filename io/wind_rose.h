/* Reads a wind rose: how often the wind comes from each direction, and how strong it then is. */
#pragma once
#include <glib.h>

#include "base/error.h"

/* The share of all time with a wind from this sector above the speed V is frequency exp(-(V / scale)^shape). */
typedef struct {
  double direction; /* in degrees, from 0 to below 360 */
  double frequency, scale, shape;
} Sector;

/* Returns the sectors from which a wind ever blows, by rising direction, or NULL on an error. */
GArray *wind_rose_read(const char *path, GPtrArray *warnings, Error *error);
