/* An eddy viscosity could carry that stress, but would damp the gusts too. So the stress is imposed, as a share of the
 * ground's that fades with height (Brown, Hobson and Wood 2001; Chow and others 2005). Each cell finds the ground's
 * stress from its own speed, by the law of the wall. In a logarithmic layer the forces on a column then add up to 0. */
#include "models/atmosphere/ground_stress.h"

#include "models/atmosphere/kernels.h"

#define SMOOTH_LENGTH 0.127 /* a smooth wall's z0, in viscous lengths */

/* Returns the share of the ground's stress that is missing at a height in cells. It was fitted to an empty fetch. */
static double missing_share(double height) {
  static const double shares[] = {0, 0, 0.63, 0.32, 0.17, 0.085, 0.044, 0.022, 0};
  const int last = G_N_ELEMENTS(shares) - 1, below = (int)CLAMP(height, 0, last - 1);
  return shares[below] + (CLAMP(height, 0, last) - below) * (shares[below + 1] - shares[below]);
}
enum { STRESSED_CELLS = 8 };

typedef struct {
  double level, roughness; /* in cells */
} Ground;

/* `patches` has each boundary's formula `where`, if it lies on the floor. */
static Ground ground_under(const GridSetup *grid, const GPtrArray *patches, Vec column) {
  const Case *c = grid->c;
  const Units *units = &grid->numerics.units;
  Ground ground = {-0.5, c->atmosphere->roughness};
  const Vec floor = units_to_point(units, vec(column.at[0], column.at[1], ground.level));
  for (guint i = 0; i < patches->len; i++)
    if (patches->pdata[i] && formula_value(patches->pdata[i], floor, 0) != 0)
      ground.roughness = grid->modelled.surfaces[1 + i] ? case_boundary(c, i)->law.roughness : NAN;
  for (const Obstacle *o = grid->scene->obstacles; o < grid->scene->obstacles + grid->scene->count; o++) {
    const double level = o->body->is_terrain ? obstacle_ground_level(o, column) : -INFINITY;
    if (level > ground.level)
      ground = (Ground){level, grid->modelled.surfaces[o->first_surface] ? o->body->law.roughness : NAN};
  }
  ground.roughness += SMOOTH_LENGTH * c->fluid.kinematic_viscosity / c->atmosphere->friction;
  ground.roughness /= units->spacing;
  return ground;
}

GArray *ground_stress_cells(const GridSetup *grid) {
  const Block *block = &grid->voxels.block;
  const Box box = box_of_block(block);
  GArray *cells = g_array_new(false, false, sizeof(GroundCell));
  g_autoptr(GPtrArray) patches = g_ptr_array_new_with_free_func((GDestroyNotify)formula_free);
  for (guint i = 0; i < grid->c->boundaries->len; i++) {
    const Boundary *b = case_boundary(grid->c, i);
    g_ptr_array_add(patches, b->faces >> 4 & 1 && b->where.node ? formula_create(&b->where) : NULL);
  }
  for (int y = box.low[1]; y < box.high[1]; y++)
    for (int x = box.low[0]; x < box.high[0]; x++) {
      const Ground ground = ground_under(grid, patches, vec(x, y, 0));
      if (isnan(ground.roughness)) continue;
      const int first = (int)ceil(ground.level), end = MIN(first + STRESSED_CELLS + 1, box.high[2]);
      for (int z = MAX(first, box.low[2]); z < end; z++) {
        const uint32_t cell = block_index_of_global(block, (int[]){x, y, z});
        const double height = z - ground.level, u_plus = MAX(log1p(MAX(height, 0.5) / ground.roughness), 1) / KARMAN;
        const double force = missing_share(height + 0.5) - missing_share(z == first ? 0 : height - 0.5);
        if (force != 0 && mask_is_fluid(grid->voxels.mask[cell]))
          g_array_append_vals(cells, &(GroundCell){cell, (float)(force / (u_plus * u_plus))}, 1);
      }
    }
  return cells;
}
