/* The bodies' level is a shell round each body, with a box behind them where their shear layers begin. Each coarser
 * level is a box round them, with a longer piece of their wake. The sizes follow the grids on which the Ahmed body and
 * the sphere were validated. */
#include "meshing/layout.h"

#include "base/lines.h"
#include "geometry/passage/passage.h"
#include "meshing/boxes.h"

#define MARGIN_CELLS 14  /* a level reaches this many of its own cells beyond the bodies, */
#define MOST_MARGIN 0.25 /* but the finest no more than this share of their width, and each next one twice that */
#define FIRST_WAKE 0.3   /* in widths, on the finest level; each coarser one adds WAKE_GROWTH times the last addition */
#define WAKE_GROWTH 1.7
#define SLENDER 0.25 /* a shell replaces a whole box, with its wake, if it has less than this share of its volume */
#define ROUNDING_CELLS 2.5 /* a shell is rounded outwards */
#define NESTING_CELLS 3    /* the cells that the hierarchy adds round a finer region, on average */
enum { MOST_GROUPS = 4, MOST_SHELLED = 6 };

static Group *group_at(const Layout *l, guint index) { return &g_array_index(l->groups, Group, index); }
static const BodyMeasures *member(const Group *group, guint index) { return group->bodies->pdata[index]; }

static bool stands_in_fluid(const BodyMeasures *body) {
  return !body->obstacle || (!body->obstacle->holds_fluid && !body->is_ground);
}

/* The width is the least extent across the stream. It has a lower limit, since a thin plate has a wake too. */
static double width_of(const Layout *l, Bounds bounds) {
  const Case *c = l->survey->c;
  double longest = 0, width = INFINITY;
  for (int a = 0; a < c->dimensions; a++) {
    longest = MAX(longest, bounds.high.at[a] - bounds.low.at[a]);
    if (l->inlet < 0 || a != l->inlet / 2) width = MIN(width, bounds.high.at[a] - bounds.low.at[a]);
  }
  return MAX(width, MIN(longest, c->reference.length) / 8);
}

static Bounds surroundings(const BodyMeasures *body) {
  return bounds_grown(body->bounds, vec_length(vec_sub(body->bounds.high, body->bounds.low)) / 2);
}

static void find_groups(Layout *l) {
  const Survey *survey = l->survey;
  g_autoptr(GArray) places = boxes_create();
  FOR_EACH_SURVEYED(body, survey)
    if (stands_in_fluid(body)) boxes_add(places, surroundings(body));
  g_autoptr(GArray) boxes = boxes_around(survey->c, places, MOST_GROUPS);
  g_autofree bool *is_taken = g_new0(bool, survey->count);
  for (guint i = 0; i < boxes->len; i++) {
    Group group = {g_ptr_array_new(), bounds_empty()};
    FOR_EACH_SURVEYED(body, survey) {
      if (!stands_in_fluid(body) || is_taken[body - survey->bodies] ||
          !bounds_contain(boxes_at(boxes, i), surroundings(body)))
        continue;
      is_taken[body - survey->bodies] = true;
      g_ptr_array_add(group.bodies, (void *)body);
      group.bounds = bounds_around(group.bounds, body->bounds);
      group.solid += body->volume;
      group.moves |= !body->obstacle;
    }
    if (!group.bodies->len) {
      g_ptr_array_unref(group.bodies);
      continue;
    }
    group.width = width_of(l, group.bounds);
    group.solid = MIN(group.solid, MIN(volume_in_domain(survey->c, group.bounds), 0.9 * l->fluid));
    l->fluid -= group.solid;
    g_array_append_val(l->groups, group);
  }
}

Layout layout_create(const Survey *survey) {
  const Case *c = survey->c;
  Layout l = {survey, g_array_new(false, false, sizeof(Group)), g_array_new(false, false, sizeof(FixedBox)),
              volume_in_domain(c, (Bounds){c->domain.origin, vec_add(c->domain.origin, c->domain.size)}),
              case_first_inlet(c) && !c->atmosphere ? __builtin_ctz(case_first_inlet(c)->faces) : -1};
  FOR_EACH_SURVEYED(body, survey)
    if (body->obstacle && body->obstacle->holds_fluid) l.fluid = body->volume;
  if (c->passage) l.fluid = MIN(l.fluid, c->passage->volume);
  find_groups(&l);
  return l;
}

void layout_free(Layout *l) {
  for (guint i = 0; i < l->groups->len; i++) g_ptr_array_unref(group_at(l, i)->bodies);
  g_array_unref(l->groups);
  g_array_unref(l->fixed_boxes);
}

/* One level's region round a group: a box, shells, or both. */
typedef struct {
  Bounds box; /* or empty */
  bool has_shells;
  double margin;
  double beyond_box; /* the fluid's volume less the box's; negative where the box holds solid */
} Region;

/* By Steiner's formula, with the surface's mean curvature taken from a rod or from a ball of the group's width. */
static double shell_volume(const Layout *l, const Group *group, double margin) {
  double volume = 0;
  for (guint i = 0; i < group->bodies->len; i++) {
    const BodyMeasures *body = member(group, i);
    const double diagonal =
        l->survey->c->dimensions == 3 ? vec_length(vec_sub(body->bounds.high, body->bounds.low)) : 1;
    volume += margin * (body->area + MAX(G_PI * diagonal, 2 * body->area / group->width) * margin);
  }
  return volume;
}

static double margin_of(double width, int doublings, double finest) {
  return ldexp(CLAMP(MOST_MARGIN * width, 4 * finest, MARGIN_CELLS * finest), doublings);
}

/* Returns shells alone, as wide as the bodies' own thickness calls for. That is 4 V / A for a rod. */
static Region slender_region(const Layout *l, const Group *group, int doublings, double finest) {
  double area = 0;
  for (guint i = 0; i < group->bodies->len; i++) area += member(group, i)->area;
  const double width = fmin(fmax(8 * group->solid / area, group->width / 8), group->width);
  const double margin = margin_of(width, doublings, finest);
  return (Region){bounds_empty(), true, margin,
                  shell_volume(l, group, margin + ldexp(ROUNDING_CELLS * finest, doublings))};
}

static Region region_of(const Layout *l, const Group *group, int doublings, double finest) {
  const Case *c = l->survey->c;
  const double cell = ldexp(finest, doublings);
  const double margin = MAX(margin_of(group->width, doublings, finest), group->moves ? SWEPT_MARGIN_CELLS * cell : 0);
  const double wake = FIRST_WAKE * group->width * (pow(WAKE_GROWTH, doublings + 1) - 1) / (WAKE_GROWTH - 1);
  const int axis = MAX(l->inlet, 0) / 2;
  const bool flows_up = l->inlet % 2 == 0;
  Bounds box = bounds_grown(group->bounds, margin);
  if (l->inlet >= 0) (flows_up ? &box.high : &box.low)->at[axis] += flows_up ? wake : -wake;
  for (int a = 0; a < 2 && c->atmosphere; a++) { /* the wind turns, and one grid serves all its directions */
    box.low.at[a] -= wake / 2;
    box.high.at[a] += wake / 2;
  }
  const Region whole = {box, false, margin, -group->solid};
  if (group->bodies->len > MOST_SHELLED || group->moves) return whole;
  const double fluid = volume_in_domain(c, box) - group->solid;
  const double shells = shell_volume(l, group, margin + ROUNDING_CELLS * cell);
  const Region slender = slender_region(l, group, doublings, finest);
  if (slender.beyond_box < SLENDER * (volume_in_domain(c, bounds_grown(group->bounds, slender.margin)) - group->solid))
    return slender;
  if (doublings > 0 || c->atmosphere) return whole;
  const double reach = MIN(group->width, group->bounds.high.at[axis] - group->bounds.low.at[axis]) * 0.7;
  if (flows_up)
    box.low.at[axis] = group->bounds.high.at[axis] - reach;
  else
    box.high.at[axis] = group->bounds.low.at[axis] + reach;
  if (l->inlet < 0) box = bounds_empty();
  /* Roughly the share of the rear box that is neither solid nor in a shell. */
  const double rear = volume_in_domain(c, box), share = 1.3 * MAX(0, fluid - shells) / (fluid + group->solid);
  return shells + share * rear < 0.8 * fluid ? (Region){box, true, margin, shells + (share - 1) * rear} : whole;
}

static bool is_empty(Bounds box) { return box.low.at[0] > box.high.at[0]; }

double layout_volume(const Layout *l, int doublings, double finest) {
  const Case *c = l->survey->c;
  if (doublings >= l->levels) return l->fluid;
  const double cell = ldexp(finest, doublings);
  g_autoptr(GArray) boxes = boxes_create();
  double volume = 0;
  for (guint i = 0; i < l->groups->len && doublings >= 0; i++) {
    const Region region = region_of(l, group_at(l, i), doublings, finest);
    if (!is_empty(region.box)) boxes_add(boxes, bounds_grown(region.box, region.has_shells ? 0 : cell));
    volume += region.beyond_box;
  }
  for (guint i = 0; i < l->fixed_boxes->len; i++) {
    const FixedBox *fixed = &g_array_index(l->fixed_boxes, FixedBox, i);
    if (fixed->doublings <= doublings)
      boxes_add(boxes, bounds_grown(fixed->box, cell * (1 + NESTING_CELLS * (fixed->doublings < doublings))));
  }
  return CLAMP(volume + volume_of_union(c, boxes), 0, l->fluid);
}

static double own_region_volume(const Layout *l, const Refinement *region) {
  if (!region->around) return volume_in_domain(l->survey->c, (Bounds){region->min, region->max});
  FOR_EACH_SURVEYED(body, l->survey)
    if (body->obstacle && g_str_equal(body->obstacle->body->is.name, region->around))
      return body->area * region->distance;
  return 0;
}

double layout_cells(const Layout *l, double finest, bool by_steps) {
  const Case *c = l->survey->c;
  int first = 0;
  for (guint i = 0; i < l->fixed_boxes->len; i++)
    first = MIN(first, g_array_index(l->fixed_boxes, FixedBox, i).doublings);
  double cells = 0, within = 0;
  for (int doublings = first; doublings <= l->levels; doublings++) {
    const double volume = MAX(within, layout_volume(l, doublings, finest));
    cells += ldexp((volume - within) / pow(ldexp(finest, doublings), c->dimensions), by_steps ? MAX(0, -doublings) : 0);
    within = volume;
  }
  for (guint i = 0; i < c->refinements->len; i++) {
    const Refinement *region = case_refinement(c, i);
    cells += own_region_volume(l, region) / pow(ldexp(finest, l->levels - (int)region->level), c->dimensions);
  }
  return cells;
}

static void write_box(const Case *c, const char *name, int level, guint number, Bounds box, GPtrArray *settings) {
  g_autofree char *low = case_vector_text(c, box.low), *high = case_vector_text(c, box.high);
  add_line(settings, "refine.laid_%s_%d_%u={level=%d; min=%s; max=%s;}", name, level, number, level, low, high);
}

static void write_group(const Layout *l, guint index, int level, double finest, GPtrArray *settings) {
  const Group *group = group_at(l, index);
  const Region region = region_of(l, group, l->levels - level, finest);
  if (!is_empty(region.box))
    write_box(l->survey->c, region.has_shells ? "rear" : "box", level, index + 1, region.box, settings);
  for (guint i = 0; i < group->bodies->len && region.has_shells; i++)
    add_line(settings, "refine.laid_shell_%d_%d={level=%d; around=\"%s\"; distance=%.3e;}", level,
             (int)(member(group, i) - l->survey->bodies) + 1, level, member(group, i)->obstacle->body->is.name,
             region.margin);
}

void layout_write(const Layout *l, double finest, GPtrArray *settings) {
  add_line(settings, "domain.spacing=%.17e", ldexp(finest, l->levels));
  for (int level = 1; level <= l->levels; level++)
    for (guint i = 0; i < l->groups->len; i++) write_group(l, i, level, finest, settings);
  for (guint i = 0; i < l->fixed_boxes->len; i++) {
    const FixedBox *fixed = &g_array_index(l->fixed_boxes, FixedBox, i);
    write_box(l->survey->c, fixed->name, l->levels - fixed->doublings, i + 1, fixed->box, settings);
  }
}
