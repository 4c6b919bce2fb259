/* The interface in cells that have links. Beyond a wall the distance goes on with its gradient turned to the contact
 * angle (Akai, Bijeljic and Blunt 2018). Beyond any other boundary it is mirrored. */
#pragma once
#include "models/second_fluid/mixture.h"

/* Where the interface is nearly parallel to the wall, there is no direction in which to turn it. */
#define LEAST_TANGENT 0.05

/* The contact angle is measured through the first fluid, and the gradient points into the second. So the angle lies
 * between the gradient and the wall's normal. Returns the turned gradient along one axis. */
OPERATOR scalar turned_gradient(const Fluids *fluids, const scalar gradient[D], const float *normal, int axis) {
  if (dot(normal, normal) == 0) return 0;
  const scalar across = dot(gradient, normal), slope = square_root(dot(gradient, gradient));
  scalar tangent[D];
  FOR_EACH_AXIS(a) tangent[a] = gradient[a] - across * normal[a];
  const scalar length = greater(square_root(dot(tangent, tangent)), R(LEAST_TANGENT));
  return lesser(slope, 1) * (fluids->cosine * normal[axis] + fluids->sine * tangent[axis] * reciprocal(length));
}

OPERATOR void find_wall_interface(const FluidArguments *a, size_t item) {
  const Links *links = &a->view.links;
  const ListedCell listed = links->cells[item];
  const scalar own = a->distance[listed.cell];
  scalar distance[Q], rise[2 * D], gradient[D];
  FOR_EACH_DIRECTION(i)
    distance[i] = listed.cut >> i & 1 ? own : a->distance[listed.cell + offset_of(&a->view.block, i)];
  UNROLLED(face, 2 * D) rise[face] = distance[face_direction(face)] - own;
  FOR_EACH_AXIS(axis) {
    const bool is_one_sided = (listed.cut >> face_direction(2 * axis) | listed.cut >> face_direction(2 * axis + 1)) & 1;
    gradient[axis] = (is_one_sided ? R(1) : R(0.5)) * (rise[axis + axis + 1] - rise[axis + axis]);
  }
  for (uint32_t side = links->first_side[item]; side < links->first_side[item + 1]; side++)
    UNROLLED(face, 2 * D) {
      if (face != links->sides[side].face) continue;
      rise[face] =
          R(face % 2 ? 1 : -1) * turned_gradient(&a->fluids, gradient, a->wall_normals + 3 * (size_t)side, face / 2);
    }
  FOR_EACH_DIRECTION(i)
    FOR_EACH_AXIS(axis)
      if (listed.cut >> i & 1 && velocity(i, axis)) distance[i] += rise[axis + axis + (velocity(i, axis) > 0)];
  store_interface(a, listed.cell, interface_of(distance));
}
PARALLEL_FOR_HEAVY(find_interface_at_walls, FluidArguments, find_wall_interface)
