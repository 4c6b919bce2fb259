#include "grid/link_groups.h"

#define SAME_PLANE 0.866 /* the cosine of 30 degrees */

int voxels_face_surface(const Voxels *voxels, int directions, ListedCell listed, int axis, int side) {
  int at[3];
  block_coordinates(&voxels->block, listed.cell, at);
  if (axis >= stencil_dimensions(directions) || block_global_coordinate(&voxels->block, axis, at[axis] + side) >= 0)
    return -1;
  const int out = stencil_direction(directions, axis == 0 ? side : 0, axis == 1 ? side : 0, axis == 2 ? side : 0);
  return voxels->surfaces[link_toward(listed, out)];
}

/* A link whose opposite is cut too may have been moved halfway, off its mesh. A ray then finds the mesh again. */
static Vec body_normal(const Voxels *voxels, const Scene *scene, int directions, uint32_t l) {
  const Link *link = &voxels->links[l];
  const Obstacle *obstacle = scene_obstacle_of(scene, voxels->surfaces[l]);
  const Vec step = link_velocity(directions, link), point = voxels_link_point(voxels, directions, link);
  Hits hits = no_hits();
  if (obstacle->mesh && link->distance == HALF_LINK) obstacle_trace(obstacle, &(Ray){point, step, -0.5, 0.5}, &hits);
  return scene_normal(scene, voxels->surfaces[l], isfinite(hits.first) ? vec_along(point, step, hits.first) : point,
                      step);
}

/* A pipe's end may lie in an open face of the domain. A link that leaves by an edge of that face then meets the rim,
 * and its wall is the one along the other face, not the end. */
static Vec normal_at_rim(const Voxels *voxels, const Scene *scene, int directions, ListedCell listed, Vec step,
                         Vec normal) {
  Vec side = vec(0, 0, 0);
  bool is_end = false;
  for (int a = 0; a < 3; a++) {
    const int there = step.at[a] != 0 ? voxels_face_surface(voxels, directions, listed, a, (int)step.at[a]) : -1;
    if (there < 0) continue;
    const Boundary *boundary = scene_surface(scene, there)->boundary;
    if (boundary && boundary_is_open(boundary))
      is_end |= fabs(normal.at[a]) > SAME_PLANE * vec_length(normal);
    else
      side = vec_scale(vec(a == 0, a == 1, a == 2), -step.at[a]);
  }
  return is_end && vec_length(side) > 0 ? side : normal;
}

static Vec link_normal(const Voxels *voxels, const Scene *scene, int directions, ListedCell listed, uint32_t l) {
  const int surface = voxels->surfaces[l];
  const Vec step = link_velocity(directions, &voxels->links[l]);
  Vec normal = vec(0, 0, 0);
  if (scene_surface(scene, surface)->opening) {
    normal = vec_scale(scene_surface(scene, surface)->opening->normal, -1);
  } else if (scene_surface(scene, surface)->body) {
    normal = body_normal(voxels, scene, directions, l);
    if (scene_obstacle_of(scene, surface)->holds_fluid)
      normal = normal_at_rim(voxels, scene, directions, listed, step, normal);
    if (stencil_dimensions(directions) == 2) normal.at[2] = 0;
  } else {
    for (int a = 0; a < 3; a++) {
      const int there = step.at[a] != 0 ? voxels_face_surface(voxels, directions, listed, a, (int)step.at[a]) : -1;
      if (there == surface || (there >= 0 && vec_length(normal) == 0))
        normal = vec_scale(vec(a == 0, a == 1, a == 2), -step.at[a]);
    }
  }
  return vec_unit(vec_length(normal) > 0 ? normal : vec_scale(step, -1));
}

static LinkGroup make_group(const Voxels *voxels, int directions, ListedCell listed, uint32_t members,
                            const Vec *normals) {
  LinkGroup group = {members, link_toward(listed, __builtin_ctz(members))};
  Vec reach = vec(0, 0, 0);
  for (int i = 0; i < directions; i++) {
    if (!(members >> i & 1)) continue;
    const Link *link = &voxels->links[link_toward(listed, i)];
    group.normal = vec_add(group.normal, normals[i]);
    reach =
        vec_along(reach, link_velocity(directions, link), (double)link->distance / WHOLE_LINK / count_bits(members));
  }
  group.normal = vec_unit(group.normal);
  group.height = MAX(0, -vec_dot(reach, group.normal));
  double squarest = 0;
  for (int i = 0; i < directions; i++) {
    if (!(members >> i & 1)) continue;
    const double cosine =
        -vec_dot(vec_unit(link_velocity(directions, &voxels->links[link_toward(listed, i)])), group.normal);
    if (cosine > squarest) group.link = link_toward(listed, i);
    squarest = MAX(squarest, cosine);
  }
  return group;
}

int voxels_group_links(const Voxels *voxels, const Scene *scene, int directions, ListedCell listed, const bool *wanted,
                       LinkGroup groups[MAX_DIRECTIONS]) {
  Vec normals[MAX_DIRECTIONS] = {0};
  int surfaces[MAX_DIRECTIONS] = {0}, count = 0;
  uint32_t left = 0;
  FOR_EACH_LINK(l, &listed) {
    if (!wanted[voxels->surfaces[l]]) continue;
    const int i = voxels->links[l].direction;
    normals[i] = link_normal(voxels, scene, directions, listed, l);
    surfaces[i] = voxels->surfaces[l];
    left |= 1U << i;
  }
  while (left) {
    const int first = __builtin_ctz(left);
    uint32_t members = 1U << first;
    for (int i = first; i < directions; i++)
      if (left >> i & 1 && surfaces[i] == surfaces[first] && vec_dot(normals[i], normals[first]) > SAME_PLANE)
        members |= 1U << i;
    left &= ~members;
    groups[count++] = make_group(voxels, directions, listed, members, normals);
  }
  return count;
}
