/* Rough measures of a case's bodies, for planning a grid before there is one. */
#pragma once
#include "geometry/scene.h"

/* The part of a body within the domain, in m. In 2D the area is a length, and the volume an area. */
typedef struct {
  const Obstacle *obstacle; /* NULL for a body that moves; it has only bounds, which hold all that it sweeps */
  Bounds bounds;
  double area, volume;
  bool is_ground;
} BodyMeasures;

typedef struct {
  const Case *c;
  Units units; /* of the scene */
  Scene *scene;
  BodyMeasures *bodies; /* those that meet the domain, other than images */
  guint count;
} Survey;

#define FOR_EACH_SURVEYED(body, survey)                                                                                \
  for (const BodyMeasures *(body) = (survey)->bodies; (body) < (survey)->bodies + (survey)->count; (body)++)

/* Fits the case's domain to a provisional spacing, and measures its bodies. Returns NULL on an error. */
Survey *survey_create(Case *c, Error *error);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

/* Returns a body's triangles, as tessellate_obstacle gives them. The caller frees them. */
GArray *survey_triangles(const Survey *survey, const Obstacle *obstacle);
