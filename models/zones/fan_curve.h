/* A fan's pressure rise as a function of its flow. */
#pragma once
#include <glib.h>

#include "base/error.h"

enum { MOST_CURVE_POINTS = 1000 };

/* In m³/s and Pa, by rising flow. */
typedef struct {
  int count;
  double flow[MOST_CURVE_POINTS], pressure[MOST_CURVE_POINTS];
} FanCurve;

/* Reads the columns of the flow and the pressure. Their headings may name a data sheet's units, such as CFM and mmH2O.
 */
bool fan_curve_read(FanCurve *curve, const char *path, Error *error);
/* Returns the first and the last point in words. The caller frees the text. */
char *fan_curve_ends(const FanCurve *curve, int dimensions);
/* Warns once if the flows do not suit the pressures in a fan of this area, as when their units are wrong. */
void fan_curve_check(const FanCurve *curve, const char *zone, double area, double density, GPtrArray *warnings);
/* Interpolates along straight lines. Beyond its ends the curve goes on falling as it does there. */
double fan_curve_at(const FanCurve *curve, double flow);
