/* Measures the bodies' area projected along the drag direction. A body that holds the fluid does not count. */
#pragma once
#include "geometry/scene.h"

/* Returns the frontal area in m² (m in 2D) that the bodies have before they are rotated. An area of 0 is an error. */
double frontal_area(const Scene *scene, const Case *c, const Units *units, const int cells[3], Error *error);

/* Returns the blockage ratio: the projected area of the bodies within the domain, over that of the domain itself. */
double blockage_ratio(const Scene *scene, const Case *c, const int cells[3]);
