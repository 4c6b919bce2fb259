/* The interface in cells that have links. Beyond a wall the distance goes on with its gradient turned to the contact
 * angle (Ding and Spelt 2007). Beyond any other boundary it is mirrored. */
#pragma once
#include "models/second_fluid/mixture.h"

/* Of the distance across the wall. It is 1 at rest, and this limits it while the angle is far from its own. */
#define MOST_SLOPE 1.5

/* The contact angle is measured through the first fluid, and the gradient points into the second. So the angle lies
 * between the gradient and the wall's normal. Returns the turned gradient along one axis. */
OPERATOR scalar turned_gradient(const Fluids *fluids, const scalar gradient[D], const float *normal, int axis) {
  const scalar across = dot(gradient, normal);
  scalar tangent[D];
  FOR_EACH_AXIS(a) tangent[a] = gradient[a] - across * normal[a];
  const scalar turned = fluids->cotangent * square_root(dot(tangent, tangent));
  const scalar limited = lesser(greater(turned, R(-MOST_SLOPE)), R(MOST_SLOPE));
  return gradient[axis] + fluids->wetting * (limited - across) * normal[axis];
}

OPERATOR int face_towards(int i, int axis) { return axis + axis + (velocity(i, axis) > 0); }

/* Returns the mixed derivative along two axes, from the quadrants of their plane that no boundary cuts. */
OPERATOR scalar mixed_derivative(const scalar distance[Q], uint32_t cut, int u, int v) {
  scalar sum = 0, count = 0;
  FOR_EACH_DIRECTION(i) {
    if (stencil_axes(Q, i) != (1 << u | 1 << v)) continue;
    const int along_u = face_direction(face_towards(i, u)), along_v = face_direction(face_towards(i, v));
    if ((cut >> i | cut >> along_u | cut >> along_v) & 1) continue;
    sum += R(velocity(i, u) * velocity(i, v)) * (distance[i] - distance[along_u] - distance[along_v] + distance[REST]);
    count += 1;
  }
  return sum * reciprocal(greater(count, 1));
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
  unsigned mirrors = 0; /* a bit for each face */
  scalar twist[SHEARS];
  FOR_EACH_SHEAR(s) twist[s] = mixed_derivative(distance, listed.cut, shear_row(s), shear_column(s));
  for (uint32_t side = links->first_side[item]; side < links->first_side[item + 1]; side++) {
    const float *normal = a->wall_normals + 3 * (size_t)side;
    const bool is_wall = dot(normal, normal) > 0;
    if (!is_wall) mirrors |= 1U << links->sides[side].face;
    UNROLLED(face, 2 * D)
      if (is_wall && face == links->sides[side].face)
        rise[face] = R(face % 2 ? 1 : -1) * turned_gradient(&a->fluids, gradient, normal, face / 2);
  }
  FOR_EACH_DIRECTION(i) {
    if (!(listed.cut >> i & 1)) continue;
    FOR_EACH_AXIS(axis)
      if (velocity(i, axis)) distance[i] += rise[face_towards(i, axis)];
    FOR_EACH_SHEAR(s) {
      const int u = shear_row(s), v = shear_column(s);
      if (!((mirrors >> face_towards(i, u) | mirrors >> face_towards(i, v)) & 1))
        distance[i] = add_signed(distance[i], velocity(i, u) * velocity(i, v), twist[s]);
    }
  }
  store_interface(a, listed.cell, interface_of(distance));
}
PARALLEL_FOR_HEAVY(find_interface_at_walls, FluidArguments, find_wall_interface)
