/* The bodies' shadow along the drag direction, in m² (m in 2D). A body that holds the fluid casts none. */
#pragma once
#include "geometry/scene.h"

/* Of the bodies as they are before they are rotated. */
double frontal_area(const Scene *scene, const Case *c, const Units *units, const int cells[3], Error *error);

/* The share of the domain's own shadow that is taken by the parts of the bodies within it. */
double shadow_blockage(const Scene *scene, const Case *c, const int cells[3]);
