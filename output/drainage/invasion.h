/* The pressure at which each pore was invaded, as a field and as a picture. These are for rank 0. */
#pragma once
#include "solver/drainage/drainage.h"

bool invasion_field_write(const Drainage *drainage, const Units *units, const char *path, Error *error);
/* In 3D it shows the non-wetting fluid when it first joins the ends, and in 2D at the last point. */
bool invasion_picture_write(const Drainage *drainage, const Units *units, const char *path, Error *error);
