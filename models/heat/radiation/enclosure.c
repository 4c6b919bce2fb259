#include "models/heat/radiation/enclosure.h"

#define COLDEST_USUAL 150 /* in K; a case below that is likely to be in degrees Celsius */

static bool check_case(const Setup *setup, Error *error) {
  const Case *c = setup->c;
  const HeatSettings *heat = heat_settings(c);
  if (case_has_image(c))
    return node_fail(heat->radiates, NULL, error,
                     "radiation needs surfaces, and an `image` has none; give that body as an STL, or remove this");
  for (guint i = 0; i < c->moving_bodies->len; i++) {
    const Named body = case_moving_body(c, i)->is;
    if (node_given(body.node, "emissivity"))
      return node_fail(body.node, "emissivity", error, "a body that moves cannot radiate; remove this");
    add_line(setup->warnings, "bodies.%s moves, so radiation passes through it", body.name);
  }
  const double coldest = MIN(heat->advected.least_temperature, heat->reference_temperature);
  if (coldest <= 0)
    return node_fail(heat->radiates, NULL, error,
                     "radiation needs absolute temperatures, and the case has one of %.4g; give them all in kelvins",
                     coldest);
  if (coldest < COLDEST_USUAL)
    add_line(setup->warnings, "the case radiates, and has a temperature of %.4g K; check that all are in kelvins",
             coldest);
  return true;
}

bool enclosure_create(Enclosure *enclosure, const Setup *setup, Error *error) {
  if (!check_case(setup, error)) return false;
  *enclosure =
      (Enclosure){radiating_facets_create(setup), g_new(GridFacets, setup->hierarchy.count), setup->hierarchy.count};
  FOR_EACH_GRID(grid, setup) enclosure->grids[grid_index(grid)] = facets_of_grid(&enclosure->facets, grid);
  enclosure->network = view_factors_find(setup, &enclosure->facets, enclosure->grids);
  add_line(setup->reasons, "radiation: among %u facets; a wall or a body without an emissivity has %g",
           enclosure->facets.list->len, USUAL_EMISSIVITY);
  return true;
}

void enclosure_free(Enclosure *enclosure) {
  for (int i = 0; i < enclosure->grid_count; i++) grid_facets_free(&enclosure->grids[i]);
  g_free(enclosure->grids);
  radiating_facets_free(&enclosure->facets);
  equations_free(&enclosure->network);
}
