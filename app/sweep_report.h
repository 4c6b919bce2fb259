/* Writes a sweep's table and its report, from the points that have a summary so far. Only rank 0 calls this. */
#pragma once
#include "app/sweep_points.h"

bool sweep_report_write(const Sweep *sweep, const char *title, bool goes_on, Error *error);
/* Returns a point's status and its answer, in one line. The caller frees it. */
char *sweep_point_line(const Sweep *sweep, guint point);
