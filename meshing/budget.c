/* The bodies' shells and wakes come first. Shares of the budget then go to the shear of a coarse run, and to the
 * details of the surfaces. Last, all cells are scaled to fit the budget. */
#include "meshing/budget.h"

#include "base/lines.h"
#include "case/read.h"
#include "meshing/boxes.h"
#include "meshing/details.h"
#include "meshing/ground_layers.h"
#include "meshing/layout.h"

/* Shares of the budget. */
#define AIMED_SHARE 0.92 /* since the count is an estimate */
#define COARSE_SHARE 0.2 /* level 0 gets no more while another level can take over */
#define SHEAR_SHARE 0.15
#define DETAIL_SHARE 0.3
#define UNIFORM_SHARE 1.5 /* replaces both where the grid would otherwise be uniform */

#define MOST_SHORTFALL 0.85 /* the spacing may be this much coarser than the budget allows, to divide the domain */
#define MOST_COARSENING 1.5 /* of the bodies' cells, for the sake of the ground's */
#define DETAIL_CELLS 8      /* wanted across a detail's size */
/* Below this cell Reynolds number the time step shrinks with the square of the finest spacing. A further level would
 * then cost far more than its cells, and is not added once the reference length has this many. */
#define LEAST_CELL_REYNOLDS 0.3
#define RESOLVED_CELLS 20
#define WALL_MODEL_REYNOLDS 1e4
enum { LEAST_ACROSS = 16, MOST_LEVELS = 8, MOST_BOXES = 4, SHEAR_LEVELS = 3, DETAIL_LEVELS = 2, TRIES = 8 };

static double least_side(const Case *c) {
  return MIN(MIN(c->domain.size.at[0], c->domain.size.at[1]), c->dimensions == 3 ? c->domain.size.at[2] : INFINITY);
}

/* Returns the finest spacing at the bodies that keeps to the budget. */
static double finest_spacing(const Layout *l) {
  const Case *c = l->survey->c;
  double fine = 1e-9 * least_side(c), coarse = 1e3 * least_side(c);
  for (int round = 0; round < 40; round++) {
    const double middle = sqrt(fine * coarse);
    if (layout_cells(l, middle, false) > AIMED_SHARE * c->domain.cells)
      fine = middle;
    else
      coarse = middle;
  }
  return coarse;
}

static void choose_levels(Layout *l) {
  const Case *c = l->survey->c;
  while (l->groups->len && l->levels < MOST_LEVELS) {
    Layout deeper = *l;
    deeper.levels++;
    const double finest = finest_spacing(l), spacing = ldexp(finest, l->levels), next = finest_spacing(&deeper);
    const bool is_cheap = l->fluid / pow(spacing, c->dimensions) < COARSE_SHARE * c->domain.cells;
    const bool fills_domain = layout_volume(&deeper, l->levels, next) > 0.5 * l->fluid;
    const bool is_viscous = c->reference.velocity * next < LEAST_CELL_REYNOLDS * c->fluid.kinematic_viscosity &&
                            c->reference.length > RESOLVED_CELLS * finest;
    if (is_cheap || fills_domain || is_viscous || least_side(c) / ldexp(next, deeper.levels) < LEAST_ACROSS) break;
    l->levels++;
  }
}

/* Adds boxes round the places, but not those that other regions already cover. */
static void add_fixed_boxes(Layout *l, const char *name, GArray *places, int doublings, double finest) {
  /* A moving body must lie on one level, so cells finer than its own take in all that it sweeps. */
  FOR_EACH_SURVEYED(body, l->survey)
    if (!body->obstacle && doublings < 0 && (places->len || (!l->levels && doublings == -1)))
      boxes_add(places, bounds_grown(body->bounds, ldexp(SWEPT_MARGIN_CELLS * finest, doublings)));
  g_autoptr(GArray) boxes = boxes_around(l->survey->c, places, MOST_BOXES);
  for (guint i = 0; i < boxes->len; i++) {
    const double before = layout_volume(l, doublings, finest);
    const FixedBox fixed = {name, boxes_at(boxes, i), doublings};
    g_array_append_val(l->fixed_boxes, fixed);
    if (layout_volume(l, doublings, finest) <= before * (1 + 1e-9))
      g_array_set_size(l->fixed_boxes, l->fixed_boxes->len - 1);
  }
}

/* Extra levels at bodies are weighed by their steps, since they could otherwise double the run time. */
static double cost_of(const Layout *l, double finest) { return layout_cells(l, finest, l->levels > 0); }

/* Takes back the fixed boxes from `first` on, if they cost more than `most` cells. */
static bool affords(Layout *l, guint first, double finest, double most) {
  if (cost_of(l, finest) <= most) return true;
  g_array_set_size(l->fixed_boxes, first);
  return false;
}

/* Each halving of the vorticity doubles the cells, so that all cells see a like difference of velocity. The weakest
 * vorticity is left out until the rest is affordable. With no levels round bodies, it is all or nothing. */
static void refine_shear(Layout *l, const GArray *shear, double finest) {
  const Case *c = l->survey->c;
  const double most = cost_of(l, finest) + (l->levels ? SHEAR_SHARE : UNIFORM_SHARE) * c->domain.cells;
  const int first = l->levels > 1 ? 1 : l->levels - 1, last = MIN(first + SHEAR_LEVELS, l->levels) - 1;
  double strong = c->reference.velocity / c->reference.length;
  for (int attempt = 0; attempt < (l->levels ? TRIES : 1); attempt++, strong *= 1.5) {
    for (int doublings = first; doublings <= last; doublings++) {
      g_autoptr(GArray) places = boxes_create();
      for (guint i = 0; i < shear->len; i++)
        if (g_array_index(shear, Shear, i).vorticity > ldexp(strong, first - doublings))
          boxes_add(places, g_array_index(shear, Shear, i).place);
      add_fixed_boxes(l, "shear", places, doublings, finest);
    }
    if (affords(l, 0, finest, most)) return;
  }
}

/* The widest details are left out until the rest is affordable. The wall model loses accuracy where levels meet, so
 * where it may act, a body is refined whole or not at all. */
static void refine_details(Layout *l, double finest) {
  const Case *c = l->survey->c;
  const double most = cost_of(l, finest) + (l->levels ? DETAIL_SHARE : UNIFORM_SHARE) * c->domain.cells;
  const bool is_whole =
      c->reference.velocity * c->reference.length > WALL_MODEL_REYNOLDS * c->fluid.kinematic_viscosity;
  const guint first = l->fixed_boxes->len;
  g_autoptr(GArray) details = details_find(l->survey, finest, DETAIL_CELLS);
  double wanted = DETAIL_CELLS;
  for (int attempt = 0; attempt < TRIES; attempt++, wanted /= 1.4) {
    for (int halvings = 1; halvings <= DETAIL_LEVELS; halvings++) {
      const double cell = ldexp(finest, -halvings);
      g_autoptr(GArray) places = boxes_create();
      for (const Detail *d = (Detail *)details->data; d < (Detail *)details->data + details->len; d++)
        if (d->size < 2 * wanted * cell)
          boxes_add(places, bounds_grown(is_whole ? d->body->bounds : d->place, MAX(d->size, 4 * cell)));
      add_fixed_boxes(l, "detail", places, -halvings, finest);
    }
    if (affords(l, first, finest, most)) return;
  }
}

/* Lays the ground's layers, the finest with the bodies' cells halved `halvings` times. Their thickness and the spacing
 * depend on each other, so both are found in a few rounds. Returns the spacing at the bodies. */
static double lay_ground(Layout *l, const MappedGround *mapped, int halvings) {
  g_array_set_size(l->fixed_boxes, 0);
  double finest = finest_spacing(l);
  for (int round = 0; round < 3; round++) {
    g_array_set_size(l->fixed_boxes, 0);
    for (int doublings = -halvings; doublings < l->levels; doublings++) {
      const FixedBox layer = {
          "ground", ground_layer(l->survey->c, mapped, ldexp(finest, doublings), doublings + halvings), doublings};
      g_array_append_val(l->fixed_boxes, layer);
    }
    finest = finest_spacing(l);
  }
  return finest;
}

/* In a wind the ground gets the bodies' cells, or finer ones if those resolve its map and the bodies lose little. */
static void refine_ground(Layout *l) {
  const MappedGround mapped = mapped_ground(l->survey);
  const double plain = lay_ground(l, &mapped, 0);
  for (int halvings = 0; halvings <= DETAIL_LEVELS && !l->survey->c->moving_bodies->len; halvings++) {
    const double finest = lay_ground(l, &mapped, halvings);
    if (finest > MOST_COARSENING * plain) break;
    if (ldexp(finest, -halvings) <= 0.95 * mapped.spacing) return; /* fitting it to the domain widens it a little */
  }
  lay_ground(l, &mapped, 0);
}

static double fitted_size(const Case *c, int axis, double spacing) {
  return MAX(1, round(c->domain.size.at[axis] / spacing)) * spacing;
}

/* Returns the harm of moving an axis's upper face by a given share. An inlet or an outlet may move, unlike a wall. */
static double harm_of_moving(const Case *c, int axis) {
  if (c->atmosphere) return 1; /* the same for every direction of the wind */
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->faces >> (2 * axis + 1) & 1 && boundary_is_open(case_boundary(c, i))) return 0.02;
  return c->domain.periodic >> axis & 1 ? 3 : 1;
}

/* Widens a spacing a little, so that it divides the domain's sides as well as it can. */
static double fitted_spacing(const Case *c, double least) {
  double best = INFINITY, least_harm = INFINITY;
  for (int a = 0; a < c->dimensions; a++) {
    const int most = (int)CLAMP(c->domain.size.at[a] / least, 1, 2e6);
    for (int cells = most; cells == most || cells >= MOST_SHORTFALL * most; cells--) {
      const double spacing = c->domain.size.at[a] / cells;
      double harm = 1e-5 * fabs(spacing / least - 1); /* decides between equal fits */
      for (int b = 0; b < c->dimensions; b++)
        harm += harm_of_moving(c, b) * fabs(fitted_size(c, b, spacing) / c->domain.size.at[b] - 1);
      if (harm >= least_harm) continue;
      best = spacing;
      least_harm = harm;
    }
  }
  return best;
}

/* A period must be whole cells, and no spacing divides two arbitrary lengths. */
static void fit_periods(const Case *c, double spacing, GPtrArray *settings) {
  Vec size = c->domain.size;
  for (int a = 0; a < c->dimensions; a++)
    if (c->domain.periodic >> a & 1) size.at[a] = fitted_size(c, a, spacing);
  g_autofree char *text = case_vector_text(c, size);
  if (vec_length(vec_sub(size, c->domain.size)) > 1e-4 * spacing) add_line(settings, "domain.size=%s", text);
}

/* Returns the case with the layout's grid, or NULL on an error. Messages about its spacing point at the budget. */
static Case *case_with(const Layout *l, GPtrArray *settings, Error *error) {
  const Case *c = l->survey->c;
  const bool has_size = node_given(c->root, "domain.size");
  const double least = ldexp(finest_spacing(l), l->levels), spacing = has_size ? fitted_spacing(c, least) : least;
  g_ptr_array_set_size(settings, 0);
  layout_write(l, ldexp(spacing, -l->levels), settings);
  if (has_size) fit_periods(c, spacing, settings);
  g_ptr_array_add(settings, NULL);
  Case *changed = case_from_tree(node_copy_given(c->root), (char **)settings->pdata, error);
  g_ptr_array_set_size(settings, (int)settings->len - 1);
  if (!changed) return NULL;
  Node *laid = node_find(changed->root, "domain.spacing");
  laid->file = node_find(c->root, "domain.cells")->file;
  laid->line = node_find(c->root, "domain.cells")->line;
  return changed;
}

static Case *laid_case(Case *c, const GArray *shear, GPtrArray *settings, Error *error) {
  g_autoptr(Survey) survey = survey_create(c, error);
  if (!survey) return NULL;
  g_auto(Layout) layout = layout_create(survey);
  choose_levels(&layout);
  if (c->atmosphere) {
    refine_ground(&layout);
  } else if (shear) {
    const double finest = finest_spacing(&layout);
    refine_shear(&layout, shear, finest);
    refine_details(&layout, finest);
  }
  /* Reading refuses whatever does not work with `refine`. Such a case gets a uniform grid. */
  Case *refined = case_with(&layout, settings, &(Error){0});
  if (refined) return refined;
  layout.levels = 0;
  g_array_set_size(layout.fixed_boxes, 0);
  return case_with(&layout, settings, error);
}

bool budget_lay_grid(Case *c, const GArray *shear, GPtrArray *settings, Error *error) {
  g_autoptr(Case) laid = laid_case(c, shear, settings, error);
  if (!laid) return false;
  const Case budgeted = *c;
  laid->may_pass_end = c->may_pass_end;
  *c = *laid;
  *laid = budgeted;
  return true;
}

static guint count_settings(const GPtrArray *settings, const char *prefix) {
  guint count = 0;
  for (guint i = 0; i < settings->len; i++) count += g_str_has_prefix(settings->pdata[i], prefix);
  return count;
}

void budget_explain(const GPtrArray *settings, GPtrArray *reasons, GPtrArray *warnings) {
  if (count_settings(settings, "domain.size"))
    add_line(warnings, "no spacing near the budget divides all periodic axes, so one changes by a fraction of a cell; "
                       "case.cfg has the size");
  const guint all = count_settings(settings, "refine."), shear = count_settings(settings, "refine.laid_shear"),
              details = count_settings(settings, "refine.laid_detail");
  const guint ground = count_settings(settings, "refine.laid_ground");
  if (ground)
    add_line(reasons, "regions: %u round the bodies, %u on the ground", all - ground, ground);
  else if (all)
    add_line(reasons, "regions: %u round the bodies, %u where a coarse run shears, %u at tight curves and narrow gaps",
             all - shear - details, shear, details);
}
