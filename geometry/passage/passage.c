#include "geometry/passage/passage.h"

#include "geometry/mesh.h"
#include "geometry/passage/sight.h"

void passage_free(Passage *passage) {
  mesh_free(passage->walls);
  flood_free(&passage->flood);
  g_ptr_array_unref(passage->mouths);
  g_free(passage);
}

typedef struct {
  const Mesh *walls;
  Vec point;
  Cube *leaf;
} Lookout;

static bool is_in_sight(Cube cube, void *context) {
  const Lookout *from = context;
  const Bounds bounds = cube_bounds(cube);
  Vec step;
  for (int a = 0; a < 3; a++)
    step.at[a] = CLAMP(from->point.at[a], bounds.low.at[a], bounds.high.at[a]) - from->point.at[a];
  *from->leaf = cube;
  return vec_length(step) == 0 || isinf(sight_distance(from->walls, from->point, step, 1));
}

bool passage_leaf_at(const Passage *passage, Vec point, Cube *leaf) {
  Lookout from = {passage->walls, point, leaf};
  for (int reach = 0; reach <= OPEN_GAP; reach++)
    if (flood_visit(&passage->flood, bounds_grown((Bounds){point, point}, reach), is_in_sight, &from)) return true;
  return false;
}

bool passage_holds(const Passage *passage, Vec point) {
  Cube leaf;
  return passage_leaf_at(passage, point, &leaf) && flood_is_wet(&passage->flood, leaf);
}
