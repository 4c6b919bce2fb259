#include "setup/checks/opening.h"

#include "base/text.h"
#include "geometry/passage/passage.h"

static const Obstacle *find_vessel(const Scene *scene) {
  for (int i = 0; i < scene->count; i++)
    if (scene->obstacles[i].openings) return &scene->obstacles[i];
  return scene->caps;
}

/* Returns whether an opening lies beyond the domain, or on a face that is periodic or has a boundary. */
static bool is_cut_off(const Setup *setup, const Opening *opening) {
  const Case *c = setup->c;
  for (int face = 0; face < 2 * c->dimensions; face++) {
    const int axis = face / 2;
    const double depth =
        face % 2 ? setup->numerics.cells[axis] - 0.5 - opening->centre.at[axis] : opening->centre.at[axis] + 0.5;
    bool is_taken = c->domain.periodic >> axis & 1 || (case_measures_permeability(c) && c->sample.axis == axis);
    for (guint i = 0; i < c->boundaries->len; i++) is_taken |= case_boundary(c, i)->faces >> face & 1;
    if (depth < (is_taken ? 0.5 : -0.5)) return true;
  }
  return false;
}

static int by_area(const void *a, const void *b) {
  const double first = ((const VesselOpening *)a)->area, second = ((const VesselOpening *)b)->area;
  return (first < 0.999 * second) - (second < 0.999 * first);
}

GArray *vessel_openings(const Setup *setup) {
  const Obstacle *vessel = find_vessel(setup->scene);
  const Units *units = &setup->numerics.units;
  GArray *list = g_array_new(false, false, sizeof(VesselOpening));
  for (guint i = 0; vessel && i < vessel->openings->len; i++) {
    const Opening *o = &g_array_index(vessel->openings, Opening, i);
    if (!o->surface && (o->kind == OPENING_FACE || is_cut_off(setup, o))) continue;
    const VesselOpening shown = {
        units_to_point(units, o->centre),
        o->normal,
        o->area * units_volume(units) / units->spacing,
        o->surface ? scene_surface(setup->scene, o->surface)->name : NULL,
        o->kind == OPENING_SOLID && vessel->surfaces > 1
            ? strchr(scene_surface(setup->scene, vessel->first_surface + o->solid)->name, '.') + 1
            : NULL,
        o->rim};
    g_array_append_val(list, shown);
  }
  g_array_sort(list, by_area);
  return list;
}

/* A closed tank has flat faces too, so flat faces count as openings only if the case names at least one. */
bool vessel_check(Setup *setup, bool only_planning, Error *error) {
  const Obstacle *vessel = find_vessel(setup->scene);
  bool any_named = false, any_open = false;
  for (guint i = 0; vessel && i < vessel->openings->len; i++) {
    const Opening *o = &g_array_index(vessel->openings, Opening, i);
    any_named |= o->surface != 0;
    any_open |= !is_cut_off(setup, o) &&
                (o->kind == OPENING_END || o->kind == OPENING_MOUTH ||
                 (o->kind == OPENING_SOLID && vessel->surfaces > 1 &&
                  g_regex_match_simple("\\..*(in|out)(let|flow)",
                                       scene_surface(setup->scene, vessel->first_surface + o->solid)->name,
                                       G_REGEX_CASELESS, 0)));
  }
  if (!vessel) return true;
  g_autoptr(GArray) list = vessel_openings(setup);
  g_autofree char *name = vessel->body ? g_strconcat("bodies.", vessel->body->is.name, NULL) : g_strdup("the passage");
  if (vessel->passage)
    add_line(setup->reasons,
             "passage: gaps in the part are closed if they are narrower than %.2g m, and open from %.2g m",
             vessel->passage->voxel, OPEN_GAP * vessel->passage->voxel);
  if (vessel->mesh && !list->len && !setup->c->boundaries->len && !setup->c->domain.periodic && only_planning)
    add_line(setup->reasons, "no openings: %s has neither open ends nor flat caps", name);
  for (guint i = 0; i < list->len && (any_named || any_open); i++) {
    const VesselOpening *o = &g_array_index(list, VesselOpening, i);
    if (o->boundary) continue;
    if (!any_named && only_planning) {
      add_line(setup->warnings,
               "a run would be refused, since no boundary names the openings of %s; paste their lines into the case",
               name);
      return true;
    }
    return node_fail(vessel->body ? vessel->body->is.node : node_find(setup->c->root, "domain.fluid_at"), NULL, error,
                     "no boundary names its opening of %.4g m²; add one with near = %s, of type "
                     "\"wall\" to close it. `whorl check --set boundaries=` lists them all",
                     o->area, point_text(o->centre, setup->c->dimensions).text);
  }
  return true;
}
