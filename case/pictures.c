/* Checks what pictures show, and fills in what they leave out. */
#include "case/consistency.h"

enum { MOST_SHOWN = 16, MOST_PIXELS = 7680 * 4320, MANY_LINES = 80, FEW_LINES = 40 };
#define SHEDDING_REYNOLDS 300 /* a body's wake has vortices from about here on */

static bool is_drawn(const Body *body) { return !body->image; }

static bool has_free_body(const Case *c) {
  for (guint i = 0; i < c->bodies->len && !c->domain.is_in_part; i++)
    if (is_drawn(case_body(c, i)) && case_body(c, i) != c->container) return true;
  return false;
}

static void show(OutputSpec *spec, Shown item) {
  item.is = spec->is;
  g_ptr_array_add(spec->show, g_memdup2(&item, sizeof item));
}

static void show_walls(const Case *c, OutputSpec *spec, bool by_means) {
  const char *pressure = by_means ? "mean_pressure" : "pressure";
  if (c->container) show(spec, (Shown){.surface = c->container->is.name, .color = pressure});
  if (c->domain.is_in_part) show(spec, (Shown){.all_bodies = true, .color = pressure});
  if (!has_free_body(c)) return;
  show(spec, (Shown){.all_bodies = true, .color = by_means ? "mean_cp" : "cp"});
  for (guint i = 0; i < c->boundaries->len && case_first_inlet(c) && !c->container; i++) {
    const Boundary *b = case_boundary(c, i);
    if (b->type == BOUNDARY_WALL && b->faces == 1U << 4) show(spec, (Shown){.surface = b->is.name});
  }
}

/* The middle plane should hold gravity, and cross a lid or an inlet. */
static int telling_plane(const Case *c) {
  bool crosses_y = c->gravity.at[1] != 0;
  for (guint i = 0; i < c->boundaries->len; i++)
    crosses_y |= !(case_boundary(c, i)->faces & ~(3U << 2)) && node_given(case_boundary(c, i)->is.node, "velocity");
  return c->dimensions == 2 || crosses_y ? 2 : 1;
}

static void show_flow(const Case *c, OutputSpec *spec, bool may_have_vortices) {
  const double reynolds = c->reference.velocity * c->reference.length / c->fluid.kinematic_viscosity;
  const bool has_bodies = c->dimensions == 3 && has_free_body(c);
  if (has_bodies && may_have_vortices && reynolds >= SHEDDING_REYNOLDS)
    return show(spec, (Shown){.iso = "q_criterion", .value = NAN, .color = "speed"});
  const char *color = node_given(c->root, "heat") ? "temperature" : "speed";
  const bool has_slice = c->dimensions == 2 || (!has_bodies && !case_is_internal(c));
  if (has_slice) show(spec, (Shown){.is_slice = true, .slice = telling_plane(c), .at = NAN, .color = color});
  show(spec, (Shown){.streamlines = spec->is.node && has_bodies ? MANY_LINES : FEW_LINES,
                     .color = c->dimensions == 2 ? NULL : "speed"});
}

/* The bodies are plain, since they are seen through the phase. */
static void show_phase(const Case *c, OutputSpec *spec) {
  if (c->dimensions == 3 && c->container && is_drawn(c->container))
    show(spec, (Shown){.surface = c->container->is.name});
  if (c->dimensions == 3 && (c->domain.is_in_part || has_free_body(c))) show(spec, (Shown){.all_bodies = true});
  show(spec, (Shown){.iso = c->needs.phase, .is_phase = true, .value = 0.5});
}

static bool check_surface(const Case *c, const Shown *item, Error *error) {
  for (guint i = 0; i < c->bodies->len; i++)
    if (g_str_equal(case_body(c, i)->is.name, item->surface))
      return is_drawn(case_body(c, i)) || node_fail(item->is.node, "surface", error,
                                                    "an image has no surface to show; a slice shows its solid in grey");
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (g_str_equal(b->is.name, item->surface) && b->type == BOUNDARY_WALL && b->faces) return true;
  }
  return node_fail(item->is.node, "surface", error,
                   "`%s` is neither a body nor a boundary of type wall; name one of those%s%s", item->surface,
                   c->needs.phase ? ", or " : "", c->needs.phase ?: "");
}

static bool check_item(const Case *c, Shown *item, Error *error) {
  const Node *node = item->is.node;
  item->is_slice = node_given(node, "slice");
  if (!!item->surface + !!item->iso + (item->streamlines > 0) + item->is_slice != 1)
    return node_fail(node, NULL, error,
                     "each item needs exactly one of `surface`, `iso`, `streamlines` and `slice`; write them like "
                     "({ surface = \"wing\"; }, { streamlines = 100; })");
  if (!item->iso && !group_lacks(node, KEYS("value"), "an item without `iso`", error)) return false;
  if (!item->is_slice && !group_lacks(node, KEYS("at"), "an item without `slice`", error)) return false;
  if (item->surface && !g_strcmp0(item->surface, c->needs.phase)) item->iso = g_steal_pointer(&item->surface);
  item->is_phase = item->iso && c->needs.phase && !g_ascii_strcasecmp(item->iso, c->needs.phase);
  if (item->is_phase && node_given(node, "value") && !(item->value > 0 && item->value < 1))
    return node_fail(node, "value", error, "this is a share of a cell; give a number between 0 and 1, or remove it");
  if (c->dimensions == 2 && !item->is_phase && (item->surface || item->iso || (item->is_slice && item->slice != 2)))
    return node_fail(node, NULL, error, "a 2D case is flat; show { slice = \"z\"; } or streamlines");
  if (!node_given(node, "value")) item->value = item->is_phase ? 0.5 : NAN;
  if (!node_given(node, "at")) item->at = NAN;
  if (!item->color && !item->surface && !item->is_phase) item->color = "speed";
  if (item->color && !g_ascii_strcasecmp(item->color, "none")) item->color = NULL;
  return !item->surface || check_surface(c, item, error);
}

static bool check_picture(const Case *c, OutputSpec *spec, Error *error) {
  const Node *node = spec->is.node;
  spec->png = true;
  if (spec->pixels.at[0] * spec->pixels.at[1] > MOST_PIXELS)
    return node_fail(node, "pixels", error, "this is more than 7680 by 4320 in all; give fewer");
  if (node_given(node, "camera.from") && node_given(node, "camera.to") &&
      vec_length(vec_sub(spec->camera.from, spec->camera.to)) == 0)
    return node_fail(node, "camera.to", error, "this is where the camera is; move one of the two");
  if (c->dimensions == 2 && !group_lacks(node, KEYS("camera"), "a 2D case, where `min` and `max` frame it", error))
    return false;
  if (!node_given(node, "show") && c->needs.phase) {
    show_phase(c, spec);
    return true;
  }
  if (!node_given(node, "show")) {
    if (c->dimensions == 3) show_walls(c, spec, false);
    show_flow(c, spec, true);
    return true;
  }
  if (!spec->show->len || spec->show->len > MOST_SHOWN)
    return node_fail(node, "show", error, "this has %u items; give 1 to 16, or remove it", spec->show->len);
  for (guint i = 0; i < spec->show->len && error_ok(error); i++) check_item(c, spec->show->pdata[i], error);
  return error_ok(error);
}

/* Beside a picture of the user's, the view only measures the loads along the bodies. */
bool case_check_pictures(Case *c, Error *error) {
  bool has_picture = false;
  for (guint i = 0; i < c->outputs->len && error_ok(error); i++) {
    OutputSpec *spec = c->outputs->pdata[i];
    if (spec->type == OUTPUT_PICTURE) has_picture = check_picture(c, spec, error);
  }
  const bool needs_view = c->needs.phase ? c->final && !has_picture : c->final || has_free_body(c);
  if (c->dimensions == 2 || !needs_view) return error_ok(error);
  c->view = (OutputSpec){{"final.view"}, OUTPUT_PICTURE, .show = g_ptr_array_new_with_free_func(g_free)};
  g_ptr_array_add(c->lists, c->view.show);
  if (c->needs.phase) {
    show_phase(c, &c->view);
    return error_ok(error);
  }
  show_walls(c, &c->view, true);
  if (!has_picture) show_flow(c, &c->view, false);
  return error_ok(error);
}
