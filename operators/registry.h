/* The collisions, by name. To add one, write collide_NAME in a header of its own, include it in collide.h, and list it
 * here: the case file and the kernels of both back ends are made from this list. */
#pragma once
#include "base/portable.h"

#define FOR_EACH_OWN_COLLISION(X) X(bgk) X(trt) X(regularized) X(cumulant)

/* COLLISION_added stands for any collision that an extension adds. An extension's kernels are compiled for its
 * collision alone. */
#define COLLISION_ENUMERATOR(name) COLLISION_##name,
typedef enum { FOR_EACH_OWN_COLLISION(COLLISION_ENUMERATOR) COLLISION_added } Collision;

#ifdef WHORL_COLLISION
#define FOR_EACH_COLLISION(X) X(added)
#else
#define FOR_EACH_COLLISION FOR_EACH_OWN_COLLISION
#endif

#define COLLISION_NAME(name) #name,

/* Whether only density, momentum and stress survive the collision, so that it can run on moment storage. */
PORTABLE bool collision_stores_moments(int collision) {
  return collision == COLLISION_regularized || collision == COLLISION_cumulant;
}
