#include "setup/checks/sliding.h"

#include "case/formula_sampling.h"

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

void sliding_check(Setup *setup) {
  const Case *c = setup->c;
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->type == BOUNDARY_WALL) check_wall(setup, case_boundary(c, i));
}
