/* The curves of drainage as a table and as a page. These are for rank 0. */
#pragma once
#include "solver/drainage/drainage.h"

/* Writes drainage.csv. */
bool drainage_table_write(const Drainage *drainage, const char *folder, Error *error);
/* Writes report.html, with the picture at that path unless it is NULL. */
bool drainage_report_write(const Drainage *drainage, const char *title, const GPtrArray *warnings, const char *picture,
                           const char *folder, Error *error);
