#include "setup/sliding_check.h"

#include "case/formula_sampling.h"

/* The limit on through_share(). A prism of 12 sides has 0.13, and one of 4 has 0.44. */
#define MOST_THROUGH_SHARE 0.15

static bool crosses_face(const Setup *setup, const Boundary *wall, int face) {
  const Case *c = setup->c;
  const int axis = face / 2;
  g_autoptr(Formula) across = formula_create(&wall->velocity[axis]);
  for (int i = 0; i < SAMPLING_POINTS; i++) {
    Vec point = sampling_point(c, i);
    point.at[axis] = c->domain.origin.at[axis] + (face % 2) * c->domain.size.at[axis];
    const double time = sampling_share(i) * (double)setup->numerics.steps * setup->numerics.units.time_step;
    if (fabs(formula_value(across, point, time)) > 1e-6 * c->reference.velocity) return true;
  }
  return false;
}

static void check_wall(Setup *setup, const Boundary *wall) {
  for (int face = 0; face < 2 * setup->c->dimensions; face++)
    if (wall->faces >> face & 1 && crosses_face(setup, wall, face))
      add_line(setup->warnings,
               "boundaries.%s is a wall, but its velocity points through the face %c%c and so pumps fluid; set its %c "
               "part to 0, or use type = \"velocity\"",
               wall->is.name, 'x' + face / 2, face % 2 ? '+' : '-', 'x' + face / 2);
}

/* Returns the mean speed through a spinning body's surface, divided by the mean speed of that surface. Collective. */
static double through_share(const Setup *setup, const Body *body) {
  double speeds[2] = {0, 0};
  FOR_EACH_GRID(grid, setup) {
    const Voxels *voxels = &grid->voxels;
    const int directions = grid->numerics.variant.directions;
    for (uint32_t l = 0; l < voxels->link_count; l++) {
      if (scene_surface(grid->scene, voxels->surfaces[l])->body != body) continue;
      Vec step;
      for (int a = 0; a < 3; a++) step.at[a] = stencil_velocity(directions, voxels->links[l].direction, a);
      const Vec point = voxels_link_point(voxels, directions, &voxels->links[l]);
      const Vec velocity =
          vec_cross(body->spin.axis, vec_sub(units_to_point(&grid->numerics.units, point), body->spin.center));
      const Vec normal = scene_normal(grid->scene, voxels->surfaces[l], point, step);
      if (vec_length(normal) == 0) continue;
      speeds[0] += fabs(vec_dot(velocity, vec_unit(normal)));
      speeds[1] += vec_length(velocity);
    }
  }
  world_sum_reals(setup->world, speeds, 2);
  return speeds[0] / speeds[1];
}

bool sliding_check(Setup *setup, Error *error) {
  const Case *c = setup->c;
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->type == BOUNDARY_WALL) check_wall(setup, case_boundary(c, i));
  for (guint i = 0; i < c->bodies->len && !c->found.began_in_format_1; i++)
    if (case_body(c, i)->spin.rate != 0 && !case_body(c, i)->spin.surface_only &&
        through_share(setup, case_body(c, i)) > MOST_THROUGH_SHARE)
      return node_fail(case_body(c, i)->is.node, "spin", error,
                       "the body is not round about this axis, and Whorl cannot turn it; check spin.center and "
                       "spin.axis, or move just its surface with spin.surface_only = true");
  return true;
}
