#include "models/moving_bodies/plan.h"

#include "base/lines.h"
#include "models/moving_bodies/samples.h"

static bool holds_middle(const GridSetup *grid, const BodySurface *surface, const Units *units, Vec shift) {
  const Bounds bounds = surface_reach(surface, vec(0, 0, 0), NULL, false);
  const Vec middle = vec_add(units_to_point(units, vec_scale(vec_add(bounds.low, bounds.high), 0.5)), shift),
            at = units_to_lattice(&grid->numerics.units, middle);
  const Box extent = grid->voxels.grid->extent;
  bool is_within = true;
  for (int a = 0; a < units->dimensions; a++) is_within &= at.at[a] >= extent.low[a] && at.at[a] < extent.high[a];
  return is_within;
}

static void describe_surface(BodyPlan *plan, const GridSetup *home, Error *error) {
  const Body *body = plan->rigid.motion->body;
  plan->bins = surface_bin(&plan->surface, plan->rigid.pivot);
  plan->mesh = surface_mesh(&plan->surface);
  plan->samples = surface_samples(&plan->surface, &plan->mesh);
  plan->is_modelled = surface_is_modelled(&(Surface){.body = body}, &home->numerics);
  if (plan->bins.longest_list >> BIN_FACET_BITS)
    node_fail(body->is.node, "stl", error, "over 130,000 triangles lie within a few cells; export a coarser surface");
}

/* A body belongs to the finest grid that holds its middle. The first step shows whether that grid holds all of it. */
static bool plan_body(Setup *setup, const BodyMotion *motion, Error *error) {
  const Case *c = setup->c;
  BodyPlan plan = {0};
  g_auto(Drive) drive = drive_create(motion);
  const GridSetup *home = setup->grids;
  if (surface_load(&plan.surface, c, motion->body, &setup->numerics.units, setup->numerics.cells, error))
    FOR_EACH_GRID(grid, setup)
      if (holds_middle(grid, &plan.surface, &setup->numerics.units, drive_displacement(&drive, 0))) home = grid;
  if (home != setup->grids) {
    surface_free(&plan.surface);
    surface_load(&plan.surface, c, motion->body, &home->numerics.units, home->numerics.cells, error);
  }
  if (error_ok(error) && rigid_create(&plan.rigid, c, motion, &home->numerics, &plan.surface, error)) {
    const Vec size = vec_sub(plan.rigid.reach.high, plan.rigid.reach.low);
    const int *cells = home->numerics.cells;
    if (MAX(MAX(size.at[0], size.at[1]), size.at[2]) > 3.0 * MAX(MAX(cells[0], cells[1]), cells[2]) + 12)
      node_fail(motion->body->is.node, NULL, error, "this is far larger than the domain; check its `scale`");
    else
      describe_surface(&plan, home, error);
  }
  g_array_append_val(motion_plan_of(home)->bodies, plan);
  return error_ok(error);
}

bool moving_bodies_plan(Setup *setup, Error *error) {
  g_autoptr(GPtrArray) motions = moving_motions(setup->c);
  FOR_EACH_GRID(grid, setup) motion_plan_of(grid)->bodies = g_array_new(false, false, sizeof(BodyPlan));
  for (guint i = 0; i < motions->len && error_ok(error); i++) plan_body(setup, motions->pdata[i], error);
  return error_ok(error);
}

void moving_bodies_free_plan(GridSetup *grid) {
  GArray *bodies = motion_plan_of(grid)->bodies;
  for (guint i = 0; bodies && i < bodies->len; i++) {
    BodyPlan *plan = &g_array_index(bodies, BodyPlan, i);
    drive_free(&plan->rigid.drive);
    surface_free(&plan->surface);
    surface_bins_free(&plan->bins);
    g_free(plan->mesh.triangles);
    g_free(plan->mesh.tree);
    g_clear_pointer(&plan->samples, g_array_unref);
  }
  if (bodies) g_array_unref(bodies);
}

void moving_bodies_describe(const Setup *setup, GPtrArray *lines) {
  FOR_EACH_GRID(grid, setup)
    for (guint i = 0; i < motion_plan_of(grid)->bodies->len; i++) {
      const BodyPlan *plan = &g_array_index(motion_plan_of(grid)->bodies, BodyPlan, i);
      const RigidBody *rigid = &plan->rigid;
      const Vec size = vec_sub(rigid->reach.high, rigid->reach.low);
      add_line(lines, "moving");
      add_line(lines, "%s: %s, of %.4g m%s, within %.1f x %.1f x %.1f cells of level %d%s",
               rigid->motion->body->is.name, motion_is_free(rigid->motion) ? "free" : "driven",
               rigid->solid.volume * units_volume(&grid->numerics.units), setup->c->dimensions == 2 ? "²" : "³",
               size.at[0], size.at[1], size.at[2], grid->numerics.level,
               plan->is_modelled ? ", with the wall model" : "");
    }
}
