#include "output/pictures/drag_profile.h"

#include "output/pictures/picture_output.h"

#define MOST_PIECES 1e6

static void add_pieces(DragProfile *profile, const Output *view, const FigureLayer *bodies, const Facets *pieces) {
  const Setup *setup = output_setup(view);
  const Case *c = setup->c;
  const double dynamic = 0.5 * c->fluid.density * c->reference.velocity * c->reference.velocity;
  const double first = profile->station[0] - vec_dot(c->domain.origin, c->reference.drag),
               step = profile->station[1] - profile->station[0];
  double cp_offset, shear_offset;
  const Sampler cp = picture_wall_sampler(view, "mean_cp", &cp_offset),
                shear = picture_wall_sampler(view, "mean_wall_shear_stress", &shear_offset);
  for (size_t t = 0; t < facets_count(pieces); t++) {
    const Vec area = vec_scale(facets_area(pieces, t), 1 / setup->reference_area);
    Vec centre = vec(0, 0, 0), pressure, stress;
    for (int k = 0; k < 3; k++) centre = vec_along(centre, vertex_point(facets_corner(pieces, t, k)), 1.0 / 3);
    if (vec_length(area) == 0 || !wall_sample(cp, bodies->spacing, centre, vec_unit(area), &pressure) ||
        !wall_sample(shear, bodies->spacing, centre, vec_unit(area), &stress))
      continue;
    const int station = (int)CLAMP(ceil((vec_dot(centre, c->reference.drag) - first) / step), 1, DRAG_STATIONS - 1);
    profile->by_pressure[station] -= (cp_offset + pressure.at[0]) * vec_dot(area, c->reference.drag);
    profile->by_friction[station] += vec_dot(stress, c->reference.drag) * vec_length(area) / dynamic;
  }
}

bool drag_profile_find(DragProfile *profile, const Output *view) {
  const Case *c = output_setup(view)->c;
  guint item = 0;
  while (item < view->spec->show->len && !((const Shown *)view->spec->show->pdata[item])->all_bodies) item++;
  if (item == view->spec->show->len || c->moving_bodies->len || c->needs.phase) return false;
  const FigureLayer *bodies = figure_layer(picture_figure(view), item);
  double low = INFINITY, high = -INFINITY;
  for (guint i = 0; i < bodies->facets.vertices->len; i++) {
    const Vec point = vec_add(c->domain.origin, vertex_point(&g_array_index(bodies->facets.vertices, Vertex, i)));
    low = MIN(low, vec_dot(point, c->reference.drag));
    high = MAX(high, vec_dot(point, c->reference.drag));
  }
  if (!(high - low > bodies->spacing)) return false;
  *profile = (DragProfile){0};
  for (int i = 0; i < DRAG_STATIONS; i++) profile->station[i] = low + (high - low) * i / (DRAG_STATIONS - 1);
  g_auto(Facets) pieces =
      facets_diced(&bodies->facets, bounds_grown(facets_bounds(&bodies->facets), bodies->spacing),
                   MAX(bodies->spacing / 2, sqrt(facets_total_area(&bodies->facets) / MOST_PIECES)));
  add_pieces(profile, view, bodies, &pieces);
  for (int i = 1; i < DRAG_STATIONS; i++) {
    profile->by_pressure[i] += profile->by_pressure[i - 1];
    profile->by_friction[i] += profile->by_friction[i - 1];
  }
  return true;
}
