#include "models/wall_function/lee.h"

#include "setup/laminar_bodies.h"

#define LEE_LENGTH 3      /* in cells */
#define STEEPEST_FALL 2.5 /* the flow leaves a steeper slope without a brake */
#define PROBE_STEP 0.25
/* The sines of the angles between a wall and the stream, 24 and 37 degrees, at which a smooth wall's layer may begin to
 * separate. A turbulent layer leaves a sphere at 30 degrees (Achenbach 1972). */
#define GENTLE_BACK 0.4
#define STEEP_BACK 0.6
/* A momentum thickness in cells. Above it the brake fades, and at twice it the cells resolve the separation. */
#define THIN_LAYER 0.5

typedef struct {
  Vec point, normal; /* the normal is zero if there is no wall, as in an opening */
} WallPoint;

/* Returns the wall below the place that lies `distance` along the tangent plane at `foot`. */
static WallPoint probe(const GridSetup *grid, WallPoint foot, Vec direction, double distance) {
  const Vec start = vec_add(vec_along(foot.point, direction, distance), foot.normal), down = vec_scale(foot.normal, -1);
  Hits hits = no_hits();
  scene_trace(grid->scene, start, down, 0, 1.5 + STEEPEST_FALL * distance, &hits);
  if (!isfinite(hits.first) || !scene_obstacle_of(grid->scene, hits.first_surface)) return (WallPoint){0};
  const Vec point = vec_along(start, down, hits.first);
  Vec normal = scene_normal(grid->scene, hits.first_surface, point, down);
  if (grid->c->dimensions == 2) normal.at[2] = 0;
  return (WallPoint){point, vec_length(normal) > 0 ? vec_unit(normal) : normal};
}

/* Returns the sine of the angle by which the wall turns away between two points along a direction. A concave turn
 * counts as 0. */
static double convex_turn(WallPoint from, WallPoint to, Vec direction) {
  const bool is_convex = vec_dot(vec_sub(to.normal, from.normal), direction) > 0;
  return is_convex ? vec_length(vec_cross(from.normal, to.normal)) : 0;
}

/* An edge is sharp if the wall turns within half a cell. Its lee lies below the tangent plane of the wall beyond it. */
static Lee find_along(const GridSetup *grid, Vec centre, WallPoint foot, Vec direction) {
  WallPoint behind[2] = {foot, foot};
  Lee lee = {0};
  for (int k = 1; k * PROBE_STEP <= LEE_LENGTH; k++) {
    const WallPoint ahead = probe(grid, foot, direction, k * PROBE_STEP);
    if (vec_length(ahead.normal) == 0) break;
    const double depth = vec_dot(vec_sub(ahead.point, centre), ahead.normal);
    const double sharpness =
        (convex_turn(behind[k % 2], ahead, direction) - ATTACHED_TURN) / (SEPARATED_TURN - ATTACHED_TURN);
    const double share = CLAMP(depth, 0, 1) * CLAMP(sharpness, 0, 1);
    if (share > lee.edge_share)
      lee = (Lee){{(float)ahead.normal.at[0], (float)ahead.normal.at[1], (float)ahead.normal.at[2]}, (float)share};
    behind[k % 2] = ahead;
  }
  return lee;
}

static Lee behind_edge(const GridSetup *grid, const Body *body, Vec centre, WallPoint near) {
  Lee lee = {0};
  /* On the front of a body the layer soon attaches again, behind a bubble that is smaller than a cell. */
  const double leeward = vec_length(body->stream) > 0 ? MIN(1, vec_dot(body->stream, near.normal) / ATTACHED_TURN) : 1;
  if (leeward <= 0) return lee;
  const WallPoint foot = probe(grid, near, near.normal, 0);
  if (vec_length(foot.normal) == 0) return lee;
  const Vec one = vec_unit(vec_cross(foot.normal, fabs(foot.normal.at[2]) < 0.9 ? vec(0, 0, 1) : vec(1, 0, 0)));
  const Vec tangents[2] = {one, vec_cross(foot.normal, one)};
  for (int k = 0; k < 2 * (grid->c->dimensions - 1); k++) {
    const Vec tangent = vec_scale(tangents[k / 2], k % 2 ? -1 : 1);
    const WallPoint beyond = probe(grid, foot, tangent, G_SQRT2 * LEE_LENGTH);
    if (convex_turn(foot, beyond, tangent) < ATTACHED_TURN) continue;
    const Vec direction = vec_unit(vec_along(beyond.normal, foot.normal, -vec_dot(beyond.normal, foot.normal)));
    const Lee found = find_along(grid, centre, foot, direction);
    if (found.edge_share > lee.edge_share) lee = found;
  }
  lee.edge_share *= (float)leeward;
  return lee;
}

/* Returns the momentum thickness in cells that a flat plate's layer would have, 0.036 x / Re_x^0.2. Returns 0 if the
 * layer has no known start. */
static double plate_thickness(const GridSetup *grid, const Body *body, Vec point) {
  const Units *units = &grid->numerics.units;
  const double run = body_run_at(body, units, point);
  const double reynolds = run * units->spacing * case_flow_speed(grid->c) / grid->c->fluid.kinematic_viscosity;
  return isinf(run) ? 0 : 0.036 * run / pow(reynolds, 0.2);
}

static double unresolved_share(double thickness) { return CLAMP(2 - thickness / THIN_LAYER, 0, 1); }

/* A layer that has slowed down to separation is about twice as thick as a flat plate's. */
static void add_round_back(const GridSetup *grid, const Body *body, WallPoint foot, Lee *lee) {
  const double thickness = 2 * plate_thickness(grid, body, foot.point);
  if (thickness == 0) return;
  const double steep = (vec_dot(body->stream, foot.normal) - GENTLE_BACK) / (STEEP_BACK - GENTLE_BACK);
  lee->round_share = (float)(CLAMP(steep, 0, 1) * unresolved_share(thickness));
  lee->thickness = (float)thickness;
}

Lee lee_find(const GridSetup *grid, const ModelledPatch *patch) {
  const Body *body = scene_surface(grid->scene, grid->voxels.surfaces[patch->group.link])->body;
  if (!body) return (Lee){0};
  int at[3];
  patch_coordinates(grid, patch, at);
  const WallPoint foot = {vec_along(vec_of_ints(at), patch->group.normal, -patch->group.height), patch->group.normal};
  Lee lee = behind_edge(grid, body, vec_of_ints(at), foot);
  lee.edge_share *= (float)unresolved_share(plate_thickness(grid, body, foot.point));
  if (!patch->motion) add_round_back(grid, body, foot, &lee);
  return lee;
}
