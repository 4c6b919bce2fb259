/* What a picture is of, and from where it is best seen. Positions are in m from the domain's origin. */
#pragma once
#include "render/camera.h"
#include "render/facets.h"
#include "solver/solver.h"

typedef struct {
  Bounds domain, bodies; /* `bodies` is the whole subject unless they stand in the fluid */
  Bounds framed;         /* the bodies with their wake, or the box that the output gives */
  Vec stream;            /* the direction of the flow that the bodies stand in, or zero */
  bool has_bodies;
} Subject;

/* Returns whether it shows more than walls. */
bool picture_shows_flow(const OutputSpec *spec);
Subject subject_find(const Setup *setup, const OutputSpec *spec);
Camera subject_camera(const Subject *subject, const Case *c, const OutputSpec *spec);

/* Returns the triangles of an item's bodies or wall, with their normals into the fluid. Sets the spacing of the cells
 * at them, and whether they are meant to be seen from the fluid's side alone. */
Facets subject_surface(const Subject *subject, const Setup *setup, const Shown *item, double *spacing, bool *one_sided);

/* Returns three Vec for each triangle of a moving body. In 2D they form its outline, just in front of its plane. */
GArray *subject_moved_corners(const MovingWall *wall, const BodyFrame *place, const Units *units, const Case *c);
