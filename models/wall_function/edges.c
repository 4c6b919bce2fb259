#include "models/wall_function/edges.h"

#define LEE_LENGTH 3      /* in cells */
#define STEEPEST_FALL 2.5 /* the lattice's flow leaves a wall that falls more steeply by itself */
#define PROBE_STEP 0.25

typedef struct {
  Vec point, normal; /* the normal is zero if there is no wall */
} WallPoint;

/* Returns the wall below the place that lies `distance` along the tangent plane at `foot`. */
static WallPoint probe(const GridSetup *grid, WallPoint foot, Vec direction, double distance) {
  const Vec start = vec_add(vec_along(foot.point, direction, distance), foot.normal), down = vec_scale(foot.normal, -1);
  Hits hits = no_hits();
  scene_trace(grid->scene, start, down, 0, 1.5 + STEEPEST_FALL * distance, &hits);
  if (!isfinite(hits.first)) return (WallPoint){0};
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
    if (share > lee.share)
      lee = (Lee){{(float)ahead.normal.at[0], (float)ahead.normal.at[1], (float)ahead.normal.at[2]}, (float)share};
    behind[k % 2] = ahead;
  }
  return lee;
}

Lee edge_lee(const GridSetup *grid, const ModelledPatch *patch) {
  Lee lee = {0};
  const Body *body = scene_surface(grid->scene, grid->voxels.surfaces[patch->group.link])->body;
  if (!body) return lee;
  /* On the front of a body the layer soon attaches again, behind a bubble that is smaller than a cell. */
  const double leeward =
      vec_length(body->stream) > 0 ? MIN(1, vec_dot(body->stream, patch->group.normal) / ATTACHED_TURN) : 1;
  if (leeward <= 0) return lee;
  int at[3];
  patch_coordinates(grid, patch, at);
  const Vec centre = vec_of_ints(at), normal = patch->group.normal;
  const WallPoint foot = probe(grid, (WallPoint){vec_along(centre, normal, -patch->group.height), normal}, normal, 0);
  if (vec_length(foot.normal) == 0) return lee;
  const Vec one = vec_unit(vec_cross(foot.normal, fabs(foot.normal.at[2]) < 0.9 ? vec(0, 0, 1) : vec(1, 0, 0)));
  const Vec tangents[2] = {one, vec_cross(foot.normal, one)};
  for (int k = 0; k < 2 * (grid->c->dimensions - 1); k++) {
    const Vec tangent = vec_scale(tangents[k / 2], k % 2 ? -1 : 1);
    const WallPoint beyond = probe(grid, foot, tangent, G_SQRT2 * LEE_LENGTH);
    if (convex_turn(foot, beyond, tangent) < ATTACHED_TURN) continue;
    const Vec direction = vec_unit(vec_along(beyond.normal, foot.normal, -vec_dot(beyond.normal, foot.normal)));
    const Lee found = find_along(grid, centre, foot, direction);
    if (found.share > lee.share) lee = found;
  }
  lee.share *= (float)leeward;
  return lee;
}
