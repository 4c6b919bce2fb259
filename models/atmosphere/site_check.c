#include "models/atmosphere/site_check.h"

#include "base/text.h"
#include "case/keys.h"

#define LEAST_HEIGHTS 3  /* of the air, over that of the tallest building or hill */
#define MOST_COVER 0.25  /* of the domain, by a body that is not ground */
#define MOST_DIP 0.25    /* of terrain below the floor, in cells */
enum { SOUNDINGS = 64 }; /* along each side of the domain */

/* The upper side of a body within the domain. */
typedef struct {
  double cover;           /* the share of the domain that it lies over */
  double lowest, highest; /* in m */
} Relief;

static Relief relief_of(const Setup *setup, const Obstacle *obstacle) {
  const Numerics *n = &setup->numerics;
  Relief relief = {0, INFINITY, -INFINITY};
  for (int row = 0; row < SOUNDINGS; row++)
    for (int column = 0; column < SOUNDINGS; column++) {
      const Vec at =
          vec(n->cells[0] * (column + 0.5) / SOUNDINGS - 0.5, n->cells[1] * (row + 0.5) / SOUNDINGS - 0.5, 0);
      const double level = units_to_point(&n->units, vec(0, 0, obstacle_ground_level(obstacle, at))).at[2];
      if (!isfinite(level)) continue;
      relief =
          (Relief){relief.cover + 1.0 / (SOUNDINGS * SOUNDINGS), MIN(relief.lowest, level), MAX(relief.highest, level)};
    }
  return relief;
}

static void check_height(Setup *setup, const Body *body, double base, double top) {
  const Case *c = setup->c;
  const double floor = c->domain.origin.at[2], depth = floor + c->domain.size.at[2] - base;
  if (LEAST_HEIGHTS * (top - base) <= (1 + 1e-4) * depth) return;
  add_line(
      setup->warnings,
      "bodies.%s is %.3g m high, in %.3g m of air, so the wind over it is too fast; make the domain reach z = %.5g m, "
      "which is five times as high",
      body->is.name, top - base, depth, base + 5 * (top - base));
}

static void check_terrain(Setup *setup, const Obstacle *obstacle) {
  const Case *c = setup->c;
  const Relief relief = relief_of(setup, obstacle);
  const double floor = c->domain.origin.at[2];
  if (relief.cover == 0) return;
  if (relief.cover > 0.5 && relief.lowest < floor - MOST_DIP * c->domain.spacing)
    add_line(setup->warnings,
             "bodies.%s dips to z = %.5g m, and the domain's floor at %.5g m fills its valleys; lower domain.origin",
             obstacle->body->is.name, relief.lowest, floor);
  check_height(setup, obstacle->body, MAX(relief.lowest, floor), relief.highest);
}

/* The inlet and the outlet impose an undisturbed wind, so a building needs room before and behind it. */
static void check_room(Setup *setup, const Body *body, Bounds bounds, double height) {
  const Case *c = setup->c;
  for (int face = 0; face < 4; face++) {
    const int a = face / 2;
    const double gap = face % 2 ? c->domain.origin.at[a] + c->domain.size.at[a] - bounds.high.at[a]
                                : bounds.low.at[a] - c->domain.origin.at[a];
    const double leaving = c->atmosphere->stream.at[a] * (face % 2 ? 1 : -1);
    if (leaving == 0 || gap > height) continue;
    add_line(setup->warnings,
             "bodies.%s is %.3g m from the face %s, where the wind %s, so its flow is distorted; leave five times its "
             "height, or %.3g m",
             body->is.name, gap < 1e-3 * height ? 0 : gap, face_names[face], leaving > 0 ? "leaves" : "enters",
             5 * height);
    return;
  }
}

static void check_building(Setup *setup, const Obstacle *obstacle) {
  const Units *units = &setup->numerics.units;
  const double cover = relief_of(setup, obstacle).cover;
  if (cover > MOST_COVER) {
    add_line(
        setup->warnings,
        "bodies.%s lies over %.0f%% of the domain, so it is not ground, and heights do not count from it; if it is "
        "terrain, fit the domain within it or name it in atmosphere.terrain, and if not, widen the domain",
        obstacle->body->is.name, 100 * cover);
    return;
  }
  const Bounds bounds = {units_to_point(units, obstacle->drawn.low), units_to_point(units, obstacle->drawn.high)};
  const Vec middle = vec_scale(vec_add(bounds.low, bounds.high), 0.5);
  const double base = middle.at[2] - ground_map_height(&setup->c->atmosphere->ground, middle);
  check_height(setup, obstacle->body, base, bounds.high.at[2]);
  check_room(setup, obstacle->body, bounds, bounds.high.at[2] - base);
}

void site_check(Setup *setup) {
  for (const Obstacle *o = setup->scene->obstacles; o < setup->scene->obstacles + setup->scene->count; o++)
    (o->body->is_terrain ? check_terrain : check_building)(setup, o);
}

static bool is_stretched(const Obstacle *obstacle) {
  for (int a = 0; a < 2; a++)
    if (obstacle->bounds.low.at[a] < obstacle->drawn.low.at[a] - 0.01 ||
        obstacle->bounds.high.at[a] > obstacle->drawn.high.at[a] + 0.01)
      return true;
  return false;
}

void site_describe(const Setup *setup, GPtrArray *lines) {
  const Case *c = setup->c;
  const guint before = lines->len;
  for (const Obstacle *o = setup->scene->obstacles; o < setup->scene->obstacles + setup->scene->count; o++) {
    if (!o->body->is_terrain) continue;
    const Relief relief = relief_of(setup, o);
    add_line(lines, "ground");
    add_line(lines, "bodies.%s, up to z = %.5g m, with a roughness of %.3g m%s", o->body->is.name, relief.highest,
             o->body->law.roughness, is_stretched(o) ? "; its edges are stretched to the faces" : "");
  }
  if (lines->len == before) {
    add_line(lines, "ground");
    add_line(lines, "the domain's floor, at z = %.5g m", c->domain.origin.at[2]);
  }
  if (!c->bodies->len) return;
  add_line(lines, "moments");
  add_line(lines, "about %s", point_text(c->reference.center, 3).text);
}
