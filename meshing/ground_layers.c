#include "meshing/ground_layers.h"

#include "meshing/boxes.h"

#define PEOPLES_HEIGHT 1.5
#define CELLS_BELOW_MAP 2
#define LAYER_CELLS 6
#define RIM_CELLS 3 /* by which a layer is wider than the finer one in it */
enum { SOUNDINGS = 32 };

/* A building speeds the wind up within about its height from its walls. */
static Bounds around_buildings(const Survey *survey) {
  Bounds site = bounds_empty();
  FOR_EACH_SURVEYED(body, survey)
    if (!body->is_ground)
      site = bounds_around(site, bounds_grown(body->bounds, body->bounds.high.at[2] - body->bounds.low.at[2]));
  return site.low.at[0] <= site.high.at[0] ? site : bounds_grown((Bounds){0}, INFINITY);
}

MappedGround mapped_ground(const Survey *survey) {
  const Case *c = survey->c;
  const OutputSpec *map = NULL;
  for (guint i = c->outputs->len; i-- > 0;)
    if (((const OutputSpec *)c->outputs->pdata[i])->type == OUTPUT_MAP) map = c->outputs->pdata[i];
  Bounds site = around_buildings(survey);
  if (map && node_given(map->is.node, "min")) site.low = map->min;
  if (map && node_given(map->is.node, "max")) site.high = map->max;
  site = box_in_domain(c, site);
  Bounds ground = bounds_empty();
  for (int row = 0; row <= SOUNDINGS; row++)
    for (int column = 0; column <= SOUNDINGS; column++) {
      Vec point = vec(0, 0, 0);
      for (int a = 0; a < 2; a++)
        point.at[a] = site.low.at[a] + (site.high.at[a] - site.low.at[a]) * (a ? row : column) / SOUNDINGS;
      point.at[2] = -ground_map_height(&c->atmosphere->ground, point);
      bounds_include(&ground, point);
    }
  return (MappedGround){ground, (map ? map->height : PEOPLES_HEIGHT) / CELLS_BELOW_MAP};
}

Bounds ground_layer(const Case *c, const MappedGround *mapped, double spacing, int coarser) {
  Bounds box = bounds_grown(mapped->ground, coarser ? RIM_CELLS * spacing : 0);
  box.high.at[2] =
      mapped->ground.high.at[2] + MAX(LAYER_CELLS * spacing, CELLS_BELOW_MAP * mapped->spacing + 3 * spacing);
  return box_in_domain(c, box);
}
