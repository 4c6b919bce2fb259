/* The finest level is a shell round each body, with a box behind the bodies where their shear layers begin. Each
 * coarser level is a box round all of them, with a longer piece of their wake. The sizes follow the grids on which the
 * Ahmed body and the sphere were validated. */
#include "meshing/budget.h"

#include "base/lines.h"
#include "case/read.h"
#include "geometry/domain_box.h"
#include "meshing/measures.h"

#define MARGIN_CELLS 14  /* a level reaches this many of its own cells beyond the bodies, */
#define MOST_MARGIN 0.25 /* but the finest no more than this share of their width, and each next one twice that */
#define FIRST_WAKE 0.3   /* in widths, on the finest level; each coarser one adds WAKE_GROWTH times the last addition */
#define WAKE_GROWTH 1.7
#define AIMED_SHARE 0.92    /* of the budget, since the count is an estimate */
#define COARSE_SHARE 0.2    /* of the budget; level 0 gets no more while another level can take over */
#define MOST_SHORTFALL 0.85 /* the spacing may be this much coarser than the budget allows, to divide the domain */
enum { LEAST_ACROSS = 16, MOST_LEVELS = 8, MOST_SHELLS = 32, MEASURING_CELLS = 200 };

typedef struct {
  const Case *c;
  GArray *bodies;    /* BodyMeasures */
  Bounds all;        /* of the bodies in the fluid, without the ground */
  double width;      /* of those bounds, across the stream */
  double solid;      /* the bodies' volume */
  double fluid;      /* the fluid's */
  double least_side; /* of the domain */
  int inlet;         /* its face, or -1 */
} Layout;

static const BodyMeasures *body_at(const Layout *l, guint index) {
  return &g_array_index(l->bodies, BodyMeasures, index);
}

static void survey(Layout *l) {
  const Case *c = l->c;
  l->all = bounds_empty();
  l->inlet = case_first_inlet(c) ? __builtin_ctz(case_first_inlet(c)->faces) : -1;
  l->least_side = INFINITY;
  l->fluid = volume_in_domain(c, (Bounds){c->domain.origin, vec_add(c->domain.origin, c->domain.size)});
  for (guint i = 0; i < l->bodies->len; i++) {
    const BodyMeasures *m = body_at(l, i);
    if (m->body == c->container) l->fluid = m->volume;
    if (m->body == c->container || m->is_ground) continue;
    l->all = bounds_around(l->all, m->bounds);
    l->solid += m->volume;
  }
  l->solid = MIN(l->solid, MIN(volume_in_domain(c, l->all), 0.9 * l->fluid));
  l->fluid -= l->solid;
  /* The width is the least extent across the stream. It has a lower limit, since a thin plate has a wake too. */
  double longest = 0;
  l->width = INFINITY;
  for (int a = 0; a < c->dimensions; a++) {
    l->least_side = MIN(l->least_side, c->domain.size.at[a]);
    longest = MAX(longest, l->all.high.at[a] - l->all.low.at[a]);
    if (l->inlet < 0 || a != l->inlet / 2) l->width = MIN(l->width, l->all.high.at[a] - l->all.low.at[a]);
  }
  l->width = MAX(l->width, MIN(longest, c->reference.length) / 8);
}

/* A level's cells are the finest ones, doubled `doublings` times. */
static double margin_of(const Layout *l, int doublings, double finest) {
  return ldexp(CLAMP(MOST_MARGIN * l->width, 4 * finest, MARGIN_CELLS * finest), doublings);
}

static Bounds box_of(const Layout *l, int doublings, double finest) {
  Bounds box = bounds_grown(l->all, margin_of(l, doublings, finest));
  const double wake = FIRST_WAKE * l->width * (pow(WAKE_GROWTH, doublings + 1) - 1) / (WAKE_GROWTH - 1);
  if (l->inlet >= 0) (l->inlet % 2 ? &box.low : &box.high)->at[l->inlet / 2] += l->inlet % 2 ? -wake : wake;
  return box;
}

/* Returns the part of the finest box that lies round the bodies' rear. */
static Bounds rear_box(const Layout *l, double finest) {
  Bounds box = box_of(l, 0, finest);
  const int axis = l->inlet / 2;
  const double reach = MIN(l->width, l->all.high.at[axis] - l->all.low.at[axis]) * 0.7;
  if (l->inlet % 2)
    box.high.at[axis] = l->all.low.at[axis] + reach;
  else
    box.low.at[axis] = l->all.high.at[axis] - reach;
  return box;
}

/* Returns the fluid volume of shells and the rear box, or infinity if the whole box would do as well. */
static double shell_volume(const Layout *l, double finest) {
  const double margin = margin_of(l, 0, finest) + 2 * finest; /* a shell is rounded outwards */
  const double whole = volume_in_domain(l->c, box_of(l, 0, finest)) - l->solid;
  double volume = 0;
  for (guint i = 0; i < l->bodies->len; i++) volume += body_at(l, i)->is_ground ? 0 : body_at(l, i)->area * margin;
  volume *= 1 + 2 * margin / l->width; /* a shell is larger than the convex surface under it */
  if (l->inlet >= 0) {
    const double rear = volume_in_domain(l->c, rear_box(l, finest));
    /* Roughly the share of the rear box that is neither solid nor in a shell. */
    volume += rear * MAX(0, whole - volume) / (whole + l->solid) * 1.3;
  }
  return l->bodies->len <= MOST_SHELLS && volume < 0.8 * whole ? volume : INFINITY;
}

static double own_region_volume(const Layout *l, const Refinement *region) {
  for (guint i = 0; i < l->bodies->len && region->around; i++)
    if (g_str_equal(body_at(l, i)->body->is.name, region->around)) return body_at(l, i)->area * region->distance;
  return region->around ? 0 : volume_in_domain(l->c, (Bounds){region->min, region->max});
}

/* Estimates the fluid cells, with those of the case's own regions as if they overlapped no others. */
static double count_cells(const Layout *l, double spacing, int levels) {
  const int dimensions = l->c->dimensions;
  const double finest = ldexp(spacing, -levels);
  double cells = 0, within = 0;
  for (int doublings = 0; doublings <= levels; doublings++) {
    const Bounds rounded_outwards = bounds_grown(box_of(l, doublings, finest), ldexp(finest, doublings));
    double volume = doublings == levels ? l->fluid : volume_in_domain(l->c, rounded_outwards) - l->solid;
    if (doublings == 0 && levels) volume = MIN(volume, shell_volume(l, finest));
    cells += MAX(0, volume - within) / pow(ldexp(finest, doublings), dimensions);
    within = volume;
  }
  for (guint i = 0; i < l->c->refinements->len; i++) {
    const Refinement *region = case_refinement(l->c, i);
    cells += own_region_volume(l, region) / pow(ldexp(spacing, -(int)region->level), dimensions);
  }
  return cells;
}

/* Returns the finest spacing of level 0 that keeps to the budget. */
static double spacing_for(const Layout *l, int levels) {
  double fine = 1e-7 * l->least_side, coarse = 1e3 * l->least_side;
  for (int round = 0; round < 60; round++) {
    const double middle = sqrt(fine * coarse);
    if (count_cells(l, middle, levels) > AIMED_SHARE * l->c->domain.cells)
      fine = middle;
    else
      coarse = middle;
  }
  return coarse;
}

static int choose_levels(const Layout *l) {
  int levels = 0;
  while (l->all.low.at[0] <= l->all.high.at[0] && levels < MOST_LEVELS) {
    const double spacing = spacing_for(l, levels), next = spacing_for(l, levels + 1);
    const bool is_cheap = l->fluid / pow(spacing, l->c->dimensions) < COARSE_SHARE * l->c->domain.cells;
    const bool fills_domain = volume_in_domain(l->c, box_of(l, levels, ldexp(next, -levels - 1))) > 0.5 * l->fluid;
    if (is_cheap || fills_domain || l->least_side / next < LEAST_ACROSS) break;
    levels++;
  }
  return levels;
}

/* Returns the harm of moving an axis's upper face to fit the cells. An outlet may move, and a periodic face cannot. */
static int harm_of_moving(const Case *c, int axis) {
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->faces >> (2 * axis + 1) & 1 && case_boundary(c, i)->type == BOUNDARY_PRESSURE) return 1;
  return c->domain.periodic >> axis & 1 ? 9 : 3;
}

static int misfit(const Case *c, double spacing) {
  int harm = 0;
  for (int a = 0; a < c->dimensions; a++) {
    const double cells = c->domain.size.at[a] / spacing;
    if (fabs(cells - round(cells)) > 1e-4) harm += harm_of_moving(c, a);
  }
  return harm;
}

/* Widens a spacing a little, so that it divides as many of the domain's sides as it can. */
static double fitted_spacing(const Case *c, double least) {
  double best = INFINITY;
  int least_misfit = INT_MAX;
  for (int a = 0; a < c->dimensions; a++) {
    const int most = (int)CLAMP(c->domain.size.at[a] / least, 1, 2e6);
    for (int cells = most; cells == most || cells >= MOST_SHORTFALL * most; cells--) {
      const double spacing = c->domain.size.at[a] / cells;
      const int harm = misfit(c, spacing);
      if (harm > least_misfit || (harm == least_misfit && spacing >= best)) continue;
      best = spacing;
      least_misfit = harm;
    }
  }
  return best;
}

static void add_box(const Case *c, const char *name, int level, Bounds box, GPtrArray *settings) {
  g_autofree char *low = case_vector_text(c, box.low), *high = case_vector_text(c, box.high);
  add_line(settings, "refine.laid_%s_%d={level=%d; min=%s; max=%s;}", name, level, level, low, high);
}

static void write_grid(const Layout *l, int levels, GPtrArray *settings) {
  const Case *c = l->c;
  const double least = spacing_for(l, levels);
  const double spacing = node_given(c->root, "domain.size") ? fitted_spacing(c, least) : least,
               finest = ldexp(spacing, -levels);
  const bool has_shells = levels && isfinite(shell_volume(l, finest));
  add_line(settings, "domain.spacing=%.17e", spacing);
  for (int level = 1; level <= levels - has_shells; level++)
    add_box(c, "box", level, box_of(l, levels - level, finest), settings);
  if (!has_shells) return;
  if (l->inlet >= 0) add_box(c, "rear", levels, rear_box(l, finest), settings);
  for (guint i = 0; i < l->bodies->len; i++) {
    const char *name = body_at(l, i)->body->is.name;
    if (body_at(l, i)->is_ground || body_at(l, i)->body == c->container) continue;
    add_line(settings, "refine.laid_shell_%u={level=%d; around=\"%s\"; distance=%.3e;}", i + 1, levels, name,
             margin_of(l, 0, finest));
  }
}

static Case *case_with(const Case *c, GPtrArray *settings, Error *error) {
  g_ptr_array_add(settings, NULL);
  Case *changed = case_from_tree(node_copy_given(c->root), (char **)settings->pdata, error);
  g_ptr_array_set_size(settings, (int)settings->len - 1);
  return changed;
}

/* Reads the case with one level, since reading refuses whatever does not work with `refine`. */
static bool admits_levels(const Layout *l) {
  g_autoptr(GPtrArray) settings = lines_create();
  write_grid(l, 1, settings);
  g_autoptr(Case) refined = case_with(l->c, settings, &(Error){0});
  return refined;
}

bool budget_lay_grid(Case *c, GPtrArray *settings, Error *error) {
  if (!node_find(c->root, "domain.cells")) return true;
  const Bounds held = c->container ? scene_body_bounds(c->container, c->dimensions, error) : bounds_empty();
  const Vec size = node_find(c->root, "domain.size") ? c->domain.size : vec_sub(held.high, held.low);
  c->domain.spacing = vec_length(size) / MEASURING_CELLS;
  g_autoptr(GArray) bodies = error_ok(error) && domain_fit(c, error) ? bodies_measure(c, error) : NULL;
  if (!bodies) return false;
  Layout layout = {c, bodies};
  survey(&layout);
  const int levels = choose_levels(&layout);
  write_grid(&layout, levels && admits_levels(&layout) ? levels : 0, settings);
  g_autoptr(Case) laid = case_with(c, settings, error);
  if (!laid) return false;
  const Case budgeted = *c;
  laid->may_pass_end = c->may_pass_end;
  *c = *laid;
  *laid = budgeted;
  return true;
}
