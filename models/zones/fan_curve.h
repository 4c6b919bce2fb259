/* A fan's pressure rise as a function of its flow. */
#pragma once
#include "base/error.h"

enum { MOST_CURVE_POINTS = 1000 };

/* In m³/s and Pa, by rising flow. */
typedef struct {
  int count;
  double flow[MOST_CURVE_POINTS], pressure[MOST_CURVE_POINTS];
} FanCurve;

/* Reads two columns. Their headings may name a data sheet's units, such as CFM and mmH2O. */
bool fan_curve_read(FanCurve *curve, const char *path, Error *error);
/* Interpolates along straight lines. Beyond its ends the curve goes on falling as it does there. */
double fan_curve_at(const FanCurve *curve, double flow);
