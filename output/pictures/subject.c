#include "output/pictures/subject.h"

#include "geometry/tessellate.h"

static Vec in_metres(const Units *units, Vec lattice) { return vec_sub(units_to_point(units, lattice), units->origin); }

static Bounds cut_to(Bounds bounds, Bounds limits) {
  for (int a = 0; a < 3; a++) {
    bounds.low.at[a] = CLAMP(bounds.low.at[a], limits.low.at[a], limits.high.at[a]);
    bounds.high.at[a] = CLAMP(bounds.high.at[a], limits.low.at[a], limits.high.at[a]);
  }
  return bounds;
}

static Vec stream_of(const Case *c) {
  const Boundary *inlet = case_first_inlet(c);
  Vec stream = vec(0, 0, 0);
  if (!inlet || case_is_internal(c)) return stream;
  const int face = __builtin_ctz(inlet->faces);
  stream.at[face / 2] = face % 2 ? -1 : 1;
  return stream;
}

bool picture_shows_flow(const OutputSpec *spec) {
  for (guint i = 0; i < spec->show->len; i++)
    if (!shown_is_wall(spec->show->pdata[i])) return true;
  return false;
}

/* A wake is a few times as long as its body is thick. */
static Bounds with_wake(const Subject *s, int dimensions) {
  const Vec size = vec_sub(s->bodies.high, s->bodies.low);
  const double length = fabs(vec_dot(size, s->stream));
  double thickness = INFINITY;
  for (int a = 0; a < dimensions; a++)
    if (s->stream.at[a] == 0) thickness = MIN(thickness, size.at[a]);
  if (vec_length(s->stream) == 0) return bounds_grown(s->bodies, 0.5 * vec_length(size));
  thickness = MAX(thickness, 0.15 * length);
  const Bounds near = bounds_grown(s->bodies, (dimensions == 2 ? 1.5 : 0.25) * thickness);
  const double wake = dimensions == 2 ? 7 * thickness : MAX(0.6 * length, 4 * thickness - length);
  return bounds_around(near, bounds_moved(near, vec_scale(s->stream, wake)));
}

Subject subject_find(const Setup *setup, const OutputSpec *spec) {
  const Case *c = setup->c;
  const Units *units = &setup->numerics.units;
  Subject s = {{vec(0, 0, 0), vec_scale(vec_of_ints(setup->numerics.cells), units->spacing)},
               bounds_empty(),
               .stream = stream_of(c)};
  if (c->dimensions == 2) s.domain.high.at[2] = 0;
  for (const Obstacle *o = setup->scene->obstacles; o < setup->scene->obstacles + setup->scene->count; o++) {
    if (o->image || o->holds_fluid || o->is_ground) continue;
    s.bodies = bounds_around(s.bodies, (Bounds){in_metres(units, o->bounds.low), in_metres(units, o->bounds.high)});
    s.has_bodies = !case_is_internal(c);
  }
  for (guint i = 0; i < c->moving_bodies->len; i++) {
    s.bodies = bounds_around(s.bodies, bounds_moved(case_moving_body(c, i)->swept, vec_scale(units->origin, -1)));
    s.has_bodies = !case_is_internal(c);
  }
  s.has_bodies &= !c->needs.phase; /* the subject is then the whole tank */
  s.bodies = s.has_bodies ? cut_to(s.bodies, s.domain) : s.domain;
  s.framed = s.has_bodies && picture_shows_flow(spec) ? with_wake(&s, c->dimensions) : s.bodies;
  if (spec->is.node && node_given(spec->is.node, "min")) s.framed.low = vec_sub(spec->min, units->origin);
  if (spec->is.node && node_given(spec->is.node, "max")) s.framed.high = vec_sub(spec->max, units->origin);
  s.framed = cut_to(s.framed, s.domain);
  return s;
}

/* The camera sees the longest horizontal side from left to right, from above and a little from the front. A slice that
 * it would see edge on turns it. */
static Vec best_direction(const Subject *s, const OutputSpec *spec, int up) {
  const Vec size = vec_sub(s->framed.high, s->framed.low);
  int along = up == 0;
  const int other = 3 - up - along;
  if (s->stream.at[other] != 0 || (s->stream.at[along] == 0 && size.at[other] > 1.5 * size.at[along])) along = other;
  Vec right = vec(0, 0, 0), above = right;
  right.at[along] = s->stream.at[along] < 0 ? -1 : 1;
  above.at[up] = 1;
  double weights[3] = {0.5, 0.5, 0.5};
  weights[3 - up - along] = 1;
  for (guint i = 0; i < spec->show->len; i++) {
    const Shown *item = spec->show->pdata[i];
    if (item->is_slice) weights[item->slice] = 1.1;
  }
  return vec_along(vec_along(vec_scale(vec_cross(above, right), weights[3 - up - along]), right, weights[along]), above,
                   -weights[up]);
}

Camera subject_camera(const Subject *s, const Case *c, const OutputSpec *spec) {
  const double aspect = spec->is.node ? spec->pixels.at[0] / spec->pixels.at[1] : 2;
  if (c->dimensions == 2) return camera_framing(s->framed, vec(0, 0, -1), vec(0, 1, 0), aspect);
  const int up = case_vertical_axis(c);
  Camera camera = camera_framing(s->framed, best_direction(s, spec, up), vec(up == 0, up == 1, up == 2), aspect);
  if (!spec->is.node) return camera;
  const Vec back = vec_sub(camera.from, camera.to);
  if (node_given(spec->is.node, "camera.to")) camera.to = vec_sub(spec->camera.to, c->domain.origin);
  camera.from = node_given(spec->is.node, "camera.from") ? vec_sub(spec->camera.from, c->domain.origin)
                                                         : vec_add(camera.to, back);
  return camera;
}

static void add_body(Facets *facets, const Setup *setup, int body) {
  const Numerics n = numerics_of_level(&setup->numerics, setup->body_levels[body]);
  g_autoptr(GArray) corners = g_array_new(false, false, sizeof(Vec));
  tessellate_obstacle(corners, &setup->scenes[n.level]->obstacles[body], &n.units, n.cells);
  Vec *points = (Vec *)(void *)corners->data;
  for (guint i = 0; i < corners->len; i++) points[i] = in_metres(&n.units, points[i]);
  facets_add_surface(facets, points, corners->len);
}

/* A floor under bodies reaches a little beyond what is framed. */
static void add_faces(Facets *facets, const Subject *s, const Boundary *b) {
  const Bounds part =
      cut_to(bounds_grown(s->framed, 0.08 * vec_length(vec_sub(s->framed.high, s->framed.low))), s->domain);
  for (int face = 0; face < 6; face++)
    if (b->faces >> face & 1)
      facets_add_rectangle(facets, part, face / 2, (face % 2 ? s->domain.high : s->domain.low).at[face / 2],
                           face % 2 ? -1 : 1);
}

/* Of a part, only the walls of the passage are drawn, since the rest would hide them. */
static Facets wetted_facets(const Facets *all, const Subject *s, const Setup *setup, double spacing) {
  const Units *units = &setup->numerics.units;
  Facets diced = facets_diced(all, bounds_grown(s->domain, 1e-3 * spacing), spacing);
  uint32_t *corners = (uint32_t *)(void *)diced.corners->data;
  size_t kept = 0;
  for (size_t t = 0; t < facets_count(&diced); t++) {
    const Vec area = facets_area(&diced, t);
    if (vec_length(area) == 0) continue;
    Vec above = vec_along(units->origin, vec_unit(area), 0.1 * spacing);
    for (int k = 0; k < 3; k++) above = vec_along(above, vertex_point(facets_corner(&diced, t, k)), 1.0 / 3);
    if (caps_enclose(setup->scene->caps, units_to_lattice(units, above)))
      memmove(corners + 3 * kept++, corners + 3 * t, 3 * sizeof *corners);
  }
  g_array_set_size(diced.corners, (guint)(3 * kept));
  return diced;
}

Facets subject_surface(const Subject *s, const Setup *setup, const Shown *item, double *spacing, bool *one_sided) {
  g_auto(Facets) facets = facets_create();
  bool reaches_out = false, shows_part = false;
  int level = 0;
  *one_sided = false;
  for (int i = 0; i < setup->scene->count; i++) {
    const Obstacle *o = &setup->scene->obstacles[i];
    if (!shown_has_body(item, setup->c, o->body)) continue;
    add_body(&facets, setup, i);
    level = MAX(level, setup->body_levels[i]);
    shows_part = setup->scene->caps;
    *one_sided |= o->body->sheet || o->holds_fluid;
    const Units *units = &setup->numerics.units;
    reaches_out |=
        !bounds_contain(s->domain, (Bounds){in_metres(units, o->bounds.low), in_metres(units, o->bounds.high)});
  }
  for (guint i = 0; i < setup->c->boundaries->len; i++) {
    if (g_strcmp0(case_boundary(setup->c, i)->is.name, item->surface)) continue;
    add_faces(&facets, s, case_boundary(setup->c, i));
    level = setup->c->finest_level;
    *one_sided = true;
  }
  *spacing = ldexp(setup->numerics.units.spacing, -level);
  if (shows_part) {
    *one_sided = true;
    return wetted_facets(&facets, s, setup, MAX(*spacing, vec_length(s->domain.high) / 1000));
  }
  if (!reaches_out) return facets_share(&facets);
  return facets_diced(&facets, bounds_grown(s->domain, 1e-3 * *spacing), 2 * vec_length(s->domain.high));
}

GArray *subject_moved_corners(const MovingWall *wall, const BodyFrame *place, const Units *units, const Case *c) {
  static const int ends[6] = {0, 1, 0, 1, 1, 0}, sides[6] = {-1, -1, 1, -1, 1, 1};
  GArray *corners = g_array_new(false, false, sizeof(Vec));
  for (guint i = 0; i < wall->corners->len; i += 3) {
    Triangle t = {0};
    Vec section[2];
    for (guint k = 0; k < 3; k++) t.corner[k] = frame_place(place, g_array_index(wall->corners, Vec, i + k));
    if (c->dimensions == 3) g_array_append_vals(corners, t.corner, 3);
    if (c->dimensions == 3 || !triangle_section(&t, section)) continue;
    const Vec across = vec_scale(vec_unit(triangle_area(&t)), 0.5);
    for (int k = 0; k < 6; k++) {
      const Vec corner = vec_along(section[ends[k]], across, sides[k]);
      g_array_append_val(corners, corner);
    }
  }
  for (Vec *corner = (Vec *)(void *)corners->data; corner < (Vec *)(void *)corners->data + corners->len; corner++) {
    *corner = in_metres(units, *corner);
    if (c->dimensions == 2) corner->at[2] = units->spacing;
  }
  return corners;
}
