/* Looks at a case's formulas in a few places and times that follow no pattern. */
#pragma once
#include "case/case.h"

enum { SAMPLING_POINTS = 24 };

/* From 0 to 1, by the golden ratio. */
static inline double sampling_share(int index) { return fmod(index * 0.6180339887498949, 1); }

/* In the domain. */
Vec sampling_point(const Case *c, int index);

/* The Expressions of the boundaries and the models that use the time. Free it. */
GPtrArray *sampling_changing_formulas(const Case *c);

/* The power of two that an interval must be divided by, so that samples follow all that the boundaries and bodies
 * impose in a run. Times are in s. */
double sampling_divisor(const Case *c, double interval, double shortest, double end);
