#include "models/wall_function/wall_distance.h"

#include "geometry/distance.h"
#include "lattice/bricks.h"
#include "setup/laminar_bodies.h"

#define NO_WALL 1e6
/* Farther from a mesh than this many cells, the distance is extrapolated from the middle of a tile of cells. */
#define FAR 8
enum { TILE = 4 };

/* A boundary without `where` takes all of its face that others leave. Without one, that is the unnamed wall's. */
bool face_is_modelled(const GridSetup *grid, int face, double *roughness) {
  const Case *c = grid->c;
  bool is_taken = false, is_modelled = false;
  *roughness = 0;
  if (face >= 2 * c->dimensions || c->domain.periodic >> face / 2 & 1) return false;
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (!(b->faces >> face & 1)) continue;
    is_taken |= !node_given(b->is.node, "where");
    is_modelled |= grid->modelled.surfaces[1 + i];
    *roughness = MAX(*roughness, b->law.roughness / grid->numerics.units.spacing);
  }
  return is_modelled || (!is_taken && grid->modelled.surfaces[0]);
}

/* The cells of one tile that are fluid and in the block. */
typedef struct {
  Vec middle, point[TILE * TILE * TILE];
  uint32_t cell[TILE * TILE * TILE];
  int count;
} Tile;

/* Tiles lie at multiples of TILE in the whole domain, so the distances do not depend on the ranks. */
static void find_cells(const GridSetup *grid, const int corner[3], Tile *tile) {
  const Block *block = &grid->voxels.block;
  const double half = (TILE - 1) / 2.0;
  tile->middle = vec_add(vec_of_ints(corner), vec(half, half, grid->c->dimensions == 3 ? half : 0));
  tile->count = 0;
  for (int k = 0; k < TILE * TILE * TILE; k++) {
    const int at[3] = {corner[0] + k % TILE, corner[1] + k / TILE % TILE, corner[2] + k / TILE / TILE};
    if (!box_holds(box_of_block(block), at) || !mask_is_fluid(grid->voxels.mask[block_index_of_global(block, at)]))
      continue;
    tile->point[tile->count] = vec_of_ints(at);
    tile->cell[tile->count++] = block_index_of_global(block, at);
  }
}

static void measure_to_body(const GridSetup *grid, const Obstacle *obstacle, const Bounds *domain, const Tile *tile,
                            float *distances) {
  const int dimensions = grid->c->dimensions;
  const double roughness = obstacle->body->law.roughness / grid->numerics.units.spacing;
  double farthest = 0;
  for (int k = 0; k < tile->count; k++) farthest = MAX(farthest, fabsf(distances[tile->cell[k]]));
  Vec away = vec(0, 0, 0);
  const double middle = obstacle_distance(obstacle, tile->middle, domain, dimensions, farthest + TILE, &away);
  for (int k = 0; k < tile->count && middle < farthest + TILE; k++) {
    float *least = &distances[tile->cell[k]];
    Vec normal = away;
    const double distance =
        obstacle->mesh && middle > FAR
            ? middle + vec_dot(away, vec_sub(tile->point[k], tile->middle))
            : obstacle_distance(obstacle, tile->point[k], domain, dimensions, middle + TILE, &normal);
    if ((float)(distance + roughness) >= fabsf(*least)) continue;
    const Vec foot = vec_along(tile->point[k], normal, -distance);
    const bool is_laminar = body_is_laminar_at(obstacle->body, &grid->numerics.units, foot, normal);
    *least = (float)(distance + roughness) * (is_laminar ? -1.0F : 1.0F);
  }
}

static void measure_tile(const GridSetup *grid, const Bounds *domain, const Tile *tile, float *distances) {
  for (int k = 0; k < tile->count; k++) distances[tile->cell[k]] = (float)NO_WALL;
  for (int face = 0; face < 6 && tile->count; face++) {
    double roughness;
    if (!face_is_modelled(grid, face, &roughness)) continue;
    const int axis = face / 2;
    const double wall = face % 2 ? domain->high.at[axis] + case_wall_offset(grid->c, axis) : domain->low.at[axis];
    for (int k = 0; k < tile->count; k++)
      distances[tile->cell[k]] =
          MIN(distances[tile->cell[k]], (float)(fabs(tile->point[k].at[axis] - wall) + roughness));
  }
  for (const Obstacle *o = grid->scene->obstacles; o < grid->scene->obstacles + grid->scene->count && tile->count; o++)
    if (grid->modelled.surfaces[o->first_surface]) measure_to_body(grid, o, domain, tile, distances);
}

float *wall_distances(const GridSetup *grid) {
  const Block *block = &grid->voxels.block;
  const Box box = box_of_block(block);
  const Bounds domain = {vec(-0.5, -0.5, -0.5), vec_sub(vec_of_ints(block->domain), vec(0.5, 0.5, 0.5))};
  float *distances = g_new0(float, block->length);
#pragma omp parallel for collapse(2) schedule(dynamic)
  for (int z = box.low[2] / TILE * TILE; z < box.high[2]; z += TILE)
    for (int y = box.low[1] / TILE * TILE; y < box.high[1]; y += TILE) {
      const Box rows = block_narrow_box(block, box_overlap(box, (Box){{0, y, z}, {box.high[0], y + TILE, z + TILE}}));
      for (int x = rows.low[0] / TILE * TILE; x < rows.high[0]; x += TILE) {
        Tile tile;
        find_cells(grid, (int[]){x, y, z}, &tile);
        measure_tile(grid, &domain, &tile, distances);
      }
    }
  return distances;
}
