#include "render/camera.h"

#include <glib.h>

#define HALF_HEIGHT 0.2 /* a long lens, which distorts little */
/* The part of the picture's half height that the subject may take, and how far above the middle it lies. */
#define FILLED 0.82
#define RAISED 0.07

CameraAxes camera_axes(const Camera *camera) {
  const Vec ahead = vec_unit(vec_sub(camera->to, camera->from));
  Vec right = vec_cross(ahead, camera->up);
  if (vec_length(right) < 1e-6) right = vec_cross(ahead, vec(camera->up.at[1], camera->up.at[2], camera->up.at[0]));
  right = vec_unit(right);
  return (CameraAxes){right, vec_cross(right, ahead), ahead};
}

Camera camera_framing(Bounds subject, Vec direction, Vec up, double aspect) {
  const Vec middle = vec_scale(vec_add(subject.low, subject.high), 0.5);
  Camera camera = {vec_sub(middle, direction), middle, up, HALF_HEIGHT};
  const CameraAxes axes = camera_axes(&camera);
  double distance = 0;
  for (int k = 0; k < 8; k++) {
    Vec corner;
    for (int a = 0; a < 3; a++) corner.at[a] = (k >> a & 1 ? subject.high : subject.low).at[a] - middle.at[a];
    const double reach =
        MAX(fabs(vec_dot(corner, axes.right)) / (0.97 * aspect), fabs(vec_dot(corner, axes.up)) / FILLED);
    distance = MAX(distance, reach / HALF_HEIGHT - vec_dot(corner, axes.ahead));
  }
  camera.to = vec_along(middle, axes.up, -RAISED * HALF_HEIGHT * distance);
  camera.from = vec_along(camera.to, axes.ahead, -distance);
  return camera;
}
