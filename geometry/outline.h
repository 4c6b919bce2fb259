/* Tells a round body from one with sharp edges, by its outline in a stream. */
#pragma once
#include "geometry/scene.h"

/* Whether the front of a 3D body turns gradually into a stream along an axis, as that of a sphere does. */
bool outline_is_round(const Scene *scene, const Obstacle *obstacle, const int cells[3], int axis, int side);
