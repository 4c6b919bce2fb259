/* Pedestrian comfort by the criteria of Lawson (2001), with the limits that the City of London (2019) uses. */
#pragma once
#include "io/wind_rose.h"

/* The last is not one of comfort. */
enum { LAWSON_CLASSES = 5, LAWSON_UNSAFE = LAWSON_CLASSES };

typedef struct {
  double speed, rare_speed; /* those that are exceeded 5% and 0.022% of the time, in m/s */
  int lawson;               /* the class, from 0 for frequent sitting to 4 for uncomfortable */
  bool is_unsafe;
} Comfort;

/* Returns the mean speed, or that which feels the same as the gusts if it is higher. */
double comfort_felt_speed(double mean, double deviation);

/* `ratios` has, for each Sector, the felt speed over the rose's. */
Comfort comfort_of(const GArray *rose, const double *ratios);
