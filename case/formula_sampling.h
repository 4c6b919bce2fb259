/* Samples a case's formulas at a few irregular points and times, which no symmetry or period is likely to match. */
#pragma once
#include "case/case.h"

enum { SAMPLING_POINTS = 24 };

/* Returns a term of the golden-ratio sequence, which covers the range from 0 to 1 evenly. */
static inline double sampling_share(int index) { return fmod(index * 0.6180339887498949, 1); }

/* Returns a term of a quasi-random sequence of points in the domain, in m. */
Vec sampling_point(const Case *c, int index);

/* Returns the Expressions of the boundaries and the models that depend on time. The caller frees the array. */
GPtrArray *sampling_changing_formulas(const Case *c);

/* Returns the power of two by which a sampling interval must be divided to resolve every formula of time, in a run that
 * lasts until `end`. The interval is not divided to below `shortest`. All times are in s. */
double sampling_divisor(const Case *c, double interval, double shortest, double end);
