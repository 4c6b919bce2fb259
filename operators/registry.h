/* The collisions, by name. To add one, write collide_NAME in a header of its own, include it in collide.h, and list it
 * here: the case file and the kernels of both back ends are made from this list. */
#pragma once

#define FOR_EACH_COLLISION(X) X(bgk) X(trt) X(regularized)

#define COLLISION_ENUMERATOR(name) COLLISION_##name,
typedef enum { FOR_EACH_COLLISION(COLLISION_ENUMERATOR) COLLISION_COUNT } Collision;

#define COLLISION_NAME(name) #name,
