/* A pinhole camera. */
#pragma once
#include "base/vec.h"

typedef struct {
  Vec from, to, up;
  double half_height; /* of the picture, at a distance of 1 */
} Camera;

/* The camera's unit vectors. */
typedef struct {
  Vec right, up, ahead;
} CameraAxes;

CameraAxes camera_axes(const Camera *camera);

/* Returns the camera that looks along `direction` and just sees all of a box, above a strip for the colour bars.
 * `aspect` is the picture's width over its height. */
Camera camera_framing(Bounds subject, Vec direction, Vec up, double aspect);
