/* Rough measures of a case's bodies, for planning a grid before there is one. */
#pragma once
#include "geometry/scene.h"

/* The part of a body within the domain, in m. In 2D the area is a length, and the volume an area. */
typedef struct {
  const Body *body;
  Bounds bounds;
  double area, volume;
  bool is_ground;
} BodyMeasures;

/* Returns the BodyMeasures of the bodies that meet the domain, other than images, or NULL on an error. The case needs a
 * size. */
GArray *bodies_measure(const Case *c, Error *error);

/* Returns the volume of the part of a box that lies within the domain. */
double volume_in_domain(const Case *c, Bounds box);
