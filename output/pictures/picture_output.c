#include "output/pictures/picture_output.h"

#include "analysis/phase.h"
#include "output/pictures/phase_layers.h"
#include "output/pictures/phase_samples.h"
#include "output/pictures/ranges.h"
#include "output/pictures/subject.h"
#include "output/pictures/wall_samples.h"
#include "render/isosurface.h"
#include "render/shading.h"
#include "render/streamlines.h"

/* The most numbers that are sampled from the fluid: for a picture, and for the report's view. */
#define PICTURE_NUMBERS 1e8
#define VIEW_NUMBERS 8e6

static const Colour body_grey = {205, 208, 214}, floor_grey = {232, 234, 238}, solid_grey = {128, 128, 128},
                    flow_blue = {110, 160, 225}, white = {255, 255, 255}, dark = {70, 76, 88}, orange = {240, 100, 40};

/* The bodies will have moved on by the time that the writer draws them. */
typedef struct {
  const MovingWall *wall;
  const Units *units;
  BodyFrame place;
} MovedBody;

typedef struct {
  Subject subject;
  FluidSamples *samples; /* NULL if only walls are shown */
  GAsyncQueue *moved;    /* on rank 0, for each frame that is queued: a GArray of MovedBody */
  /* Only the writer of rank 0 uses the rest. */
  const SampledField *fluid;
  Sampler share; /* of the phase, if the case has one */
  SampledField walls;
  GArray *surfaces; /* FigureLayer: one for each item, made once for those that show a wall */
  Figure figure;
} Pictures;

static Pictures *state_of(const Output *output) { return output->parts->state; }
static const Shown *item_at(const Output *output, guint i) { return output->spec->show->pdata[i]; }

/* Streamlines that are coloured by a mean follow the mean flow. */
static const char *velocity_of(const Shown *item) {
  return item->color && !g_ascii_strncasecmp(item->color, "mean_", 5) ? "mean_velocity" : "velocity";
}

/* Returns the index of a quantity, or -1. With `components` 0, it may have any number. */
static int find_quantity(const Output *output, const char *name, int components) {
  for (int q = 0; q < output->quantity_count; q++)
    if (!g_ascii_strcasecmp(output->quantities[q].name, name) &&
        (!components || output->quantities[q].channels.count == components))
      return q;
  return -1;
}

static bool add_quantity(Output *part, const char *name, QuantityUse use, const Node *node, Error *error) {
  if (!name || find_quantity(part, name, use == AS_SCALAR ? 1 : 3) >= 0) return true;
  Quantity *quantity = &part->quantities[part->quantity_count];
  if (!quantity_parse(quantity, name, use, part->lattice->grid, &part->averages, node, error)) return false;
  part->quantity_count++;
  part->needs_gradients |= quantity->needs_gradients;
  return true;
}

static bool add_quantities(Output *part, const Shown *item, Error *error) {
  if (shown_is_wall(item)) return true;
  return add_quantity(part, item->is_phase ? NULL : item->iso, AS_SCALAR, shown_node(item, "iso"), error) &&
         add_quantity(part, item->streamlines > 0 ? velocity_of(item) : NULL, IN_FLUID, item->is.node, error) &&
         add_quantity(part, item->color, AS_SCALAR, shown_node(item, "color"), error);
}

GArray *picture_wall_quantities(const OutputSpec *spec, const Case *c) {
  GArray *items = g_array_new(false, false, sizeof(Shown));
  for (guint i = 0; i < spec->show->len; i++) {
    const Shown *item = spec->show->pdata[i];
    if (shown_is_wall(item) && item->color) g_array_append_vals(items, item, 1);
    if (item->all_bodies && !spec->is.node && !c->needs.phase)
      g_array_append_vals(items, &(Shown){.color = "mean_wall_shear_stress"}, 1);
  }
  return items;
}

static bool check_places(const Output *output, Error *error) {
  const Subject *s = &state_of(output)->subject;
  const Case *c = output_setup(output)->c;
  for (int a = 0; a < c->dimensions && output->spec->is.node; a++)
    if (!(s->framed.high.at[a] > s->framed.low.at[a]))
      return node_fail(output->spec->is.node, "min", error,
                       "nothing of the domain lies between min and max along %c; widen the box, in m", 'x' + a);
  for (guint i = 0; i < output->spec->show->len; i++) {
    const Shown *item = item_at(output, i);
    const double at = item->at - c->domain.origin.at[item->slice], slack = output_numerics(output)->units.spacing;
    if (item->is_slice && (at < -1e-6 * slack || at > s->domain.high.at[item->slice] + slack))
      return node_fail(item->is.node, "at", error,
                       "this is outside the domain along %c; give it in m, in the domain's coordinates",
                       'x' + item->slice);
  }
  return true;
}

static double slice_position(const Output *output, const Shown *item) {
  const Subject *s = &state_of(output)->subject;
  const int axis = item->slice;
  if (!isnan(item->at)) return item->at - output_setup(output)->c->domain.origin.at[axis];
  const Bounds *about = s->has_bodies && s->stream.at[axis] == 0 ? &s->bodies : &s->framed;
  return (about->low.at[axis] + about->high.at[axis]) / 2;
}

/* Vortices go on beyond what the camera frames, unless the output gives a box. */
static Bounds sampled_bounds(const Output *output) {
  const Subject *s = &state_of(output)->subject;
  const Node *node = output->spec->is.node;
  Bounds bounds = s->framed;
  for (guint i = 0; i < output->spec->show->len; i++) {
    const Shown *item = item_at(output, i);
    if (item->iso && !item->is_phase && !node_given(node, "min") && !node_given(node, "max"))
      bounds = bounds_around(bounds, bounds_grown(s->framed, 0.5 * vec_length(vec_sub(s->framed.high, s->framed.low))));
    Vec on_slice = bounds.low;
    on_slice.at[item->slice] = slice_position(output, item);
    if (item->is_slice) bounds_include(&bounds, on_slice);
  }
  return bounds_moved(bounds, output_numerics(output)->units.origin);
}

static bool create(Output *output, Error *error) {
  if (output != output->parts) return true;
  Pictures *state = output->state = g_new0(Pictures, 1);
  state->moved = g_async_queue_new_full((GDestroyNotify)g_array_unref);
  state->subject = subject_find(output_setup(output), output->spec);
  FOR_EACH_PART(part, output)
    for (guint i = 0; i < output->spec->show->len; i++)
      if (!add_quantities(part, item_at(output, i), error)) return false;
  if (!check_places(output, error)) return false;
  if (output_setup(output)->c->needs.phase && picture_shows_flow(output->spec)) phase_samples_add(output);
  if (output->quantity_count)
    state->samples =
        fluid_samples_create(output, sampled_bounds(output), output->spec->is.node ? PICTURE_NUMBERS : VIEW_NUMBERS);
  return true;
}

static void release(Output *output) {
  Pictures *state = state_of(output);
  fluid_samples_free(state->samples);
  g_async_queue_unref(state->moved);
  sampled_field_free(&state->walls);
  figure_free(&state->figure);
  for (guint i = 0; state->surfaces && i < state->surfaces->len; i++)
    facets_free(&g_array_index(state->surfaces, FigureLayer, i).facets);
  if (state->surfaces) g_array_unref(state->surfaces);
}

static void trace_flow(const Output *output, const Shown *item, FigureLayer *layer) {
  Pictures *state = state_of(output);
  const Subject *s = &state->subject;
  const Case *c = output_setup(output)->c;
  if (item->iso) {
    const int index = find_quantity(output, item->iso, 1);
    const Quantity *q = &output->quantities[index];
    const Sampler sampler = output_sampler(output, state->fluid, index);
    const double value = isnan(item->value) ? choose_iso_value(output, q, sampler) : item->value;
    /* Q next to a wall is that of the wall's steps, and would hide the body. */
    const bool leaves_walls = q->channels.channel[0].scalar == SCALAR_Q_CRITERION && value > 0;
    layer->facets = isosurface_find(sampler, value - q->offset, q->needs_gradients, leaves_walls);
    g_snprintf(layer->name, sizeof layer->name, "%s = %.6g %s", q->name, value, q->unit);
    g_autofree char *more = g_strdup_printf(facets_count(&layer->facets) ? ",  %s" : ",  nowhere is %s", layer->name);
    g_strlcat(state->figure.caption, more, sizeof state->figure.caption);
  } else if (item->is_slice) {
    layer->facets = facets_create();
    const double at = c->dimensions == 2 ? 0 : slice_position(output, item);
    facets_add_rectangle(&layer->facets, s->framed, item->slice, at, 1);
    g_snprintf(layer->name, sizeof layer->name, "slice at %c = %.4g m", 'x' + item->slice,
               at + c->domain.origin.at[item->slice]);
  } else {
    const double margin = 0.04 * vec_length(vec_sub(s->bodies.high, s->bodies.low));
    const Bounds near = bounds_grown(s->bodies, margin);
    const bool hugs = s->has_bodies && c->dimensions == 3 && bounds_overlap(&s->bodies, &s->framed);
    layer->facets = streamlines_trace(
        &(Streamlines){output_sampler(output, state->fluid, find_quantity(output, velocity_of(item), 3)),
                       hugs ? bounds_around(near, bounds_moved(near, vec_scale(s->stream, 3 * margin))) : s->framed,
                       s->framed, (int)item->streamlines, 1e-6 * c->reference.velocity});
    g_strlcpy(layer->name, "streamlines", sizeof layer->name);
  }
}

static void colour_layer(const Output *output, const Shown *item, FigureLayer *layer) {
  Pictures *state = state_of(output);
  if (!item->color) return;
  const int q = find_quantity(output, item->color, 1);
  layer->sampler = output_sampler(output, state->fluid, q);
  layer->offset = output->quantities[q].offset;
  layer->bar = figure_add_bar(&state->figure,
                              choose_colour_bar(output, &state->subject, item, &output->quantities[q], layer->sampler));
}

static void add_phase(const Output *output, const Shown *item) {
  Pictures *state = state_of(output);
  const PhaseShape shape = phase_samples_shape(output, state->share, item->value, state->subject.framed);
  FigureLayer layer = {.bar = NO_BAR, .spacing = state->fluid->grids->spacing};
  g_strlcpy(layer.name, phase_samples_show_first_fluid(output) ? "fluid" : item->iso, sizeof layer.name);
  colour_layer(output, item, &layer);
  phase_layers_add(&state->figure, layer, &shape, output->spec);
}

static FigureLayer flow_layer(const Output *output, const Shown *item) {
  Pictures *state = state_of(output);
  const bool is_flat = output_setup(output)->c->dimensions == 2;
  FigureLayer layer = {.kind = item->is_slice ? LAYER_SLICE
                               : item->iso    ? LAYER_ISO
                                              : LAYER_LINES,
                       .plain = item->is_slice ? solid_grey
                                : is_flat      ? white
                                               : flow_blue,
                       .bar = NO_BAR,
                       .spacing = state->fluid->grids[state->fluid->count - 1].spacing};
  trace_flow(output, item, &layer);
  colour_layer(output, item, &layer);
  if (item->is_slice && item->color &&
      quantity_ends_at_gas(&output->quantities[find_quantity(output, item->color, 1)], output_setup(output)->c))
    layer.share = state->share;
  return layer;
}

Sampler picture_wall_sampler(const Output *output, const char *name, double *offset) {
  const int q = find_quantity(output->walls, name, 0);
  *offset = output->walls->quantities[q].offset;
  return output_sampler(output->walls, &state_of(output)->walls, q);
}

/* The layer gets facets of its own, since the fixed ones are shared with later frames. */
static void add_moved_body(FigureLayer *layer, const MovedBody *body, const Case *c) {
  g_autoptr(GArray) corners = subject_moved_corners(body->wall, &body->place, body->units, c);
  g_auto(Facets) fixed = layer->facets;
  layer->facets = (Facets){g_array_copy(fixed.vertices), g_array_copy(fixed.corners)};
  facets_add_surface(&layer->facets, (Vec *)(void *)corners->data, corners->len);
  layer->spacing = MIN(layer->spacing, body->units->spacing);
}

/* A vessel with nothing shown in it is seen from outside. */
static FigureLayer wall_layer(const Output *output, guint index, const GArray *moved) {
  Pictures *state = state_of(output);
  const Shown *item = item_at(output, index);
  const Case *c = output_setup(output)->c;
  FigureLayer *made = &g_array_index(state->surfaces, FigureLayer, index);
  if (!made->facets.vertices) {
    bool one_sided;
    made->facets = subject_surface(&state->subject, output_setup(output), item, &made->spacing, &one_sided);
    const bool is_closed_vessel =
        !state->samples && (c->domain.is_in_part || (c->container && shown_has_body(item, c, c->container)));
    made->kind = one_sided && !is_closed_vessel ? LAYER_HOLLOW : LAYER_WALL;
    made->plain = facets_count(&made->facets) <= 12 && one_sided ? floor_grey : body_grey;
    made->bar = NO_BAR;
    g_strlcpy(made->name, item->all_bodies ? "bodies" : item->surface, sizeof made->name);
  }
  FigureLayer layer = *made;
  layer.facets = facets_share(&made->facets);
  for (const MovedBody *body = (MovedBody *)(void *)moved->data; body < (MovedBody *)(void *)moved->data + moved->len;
       body++) {
    if (c->dimensions == 2 || !shown_has_body(item, c, body->wall->body)) continue;
    add_moved_body(&layer, body, c);
  }
  if (!item->color || !output->walls) return layer;
  layer.sampler = picture_wall_sampler(output, item->color, &layer.offset);
  const Quantity *q = &output->walls->quantities[find_quantity(output->walls, item->color, 0)];
  layer.bar = figure_add_bar(&state->figure, choose_colour_bar(output, &state->subject, item, q, layer.sampler));
  return layer;
}

static void compose(const Output *output, double time, const GArray *moved) {
  Pictures *state = state_of(output);
  const Subject *s = &state->subject;
  const Case *c = output_setup(output)->c;
  if (!state->surfaces)
    state->surfaces = g_array_set_size(g_array_new(false, true, sizeof(FigureLayer)), output->spec->show->len);
  if (output->walls) wall_samples_update(&state->walls, output->walls);
  figure_free(&state->figure);
  state->figure = figure_create();
  state->figure.subject = s->framed;
  state->figure.camera = subject_camera(s, c, output->spec);
  g_snprintf(state->figure.caption, sizeof state->figure.caption, "t = %.5g s", time);
  if (state->samples && c->needs.phase) state->share = phase_samples_blank(output, state->fluid);
  for (guint i = 0; i < output->spec->show->len; i++) {
    if (item_at(output, i)->is_phase) {
      add_phase(output, item_at(output, i));
      continue;
    }
    const FigureLayer layer =
        shown_is_wall(item_at(output, i)) ? wall_layer(output, i, moved) : flow_layer(output, item_at(output, i));
    g_array_append_val(state->figure.layers, layer);
  }
  if (moved->len && c->dimensions == 2) {
    FigureLayer layer = {"moving bodies", LAYER_WALL, facets_create(), orange, NO_BAR};
    for (guint i = 0; i < moved->len; i++) add_moved_body(&layer, &g_array_index(moved, MovedBody, i), c);
    g_array_append_val(state->figure.layers, layer);
  }
  const bool has_own_walls = c->needs.phase ? c->container || c->domain.is_in_part : case_is_internal(c);
  if (s->has_bodies || has_own_walls || c->dimensions == 2) return;
  FigureLayer outline = {"outline", LAYER_LINES, facets_create(), dark, NO_BAR};
  facets_add_outline(&outline.facets, s->framed, vec_length(vec_sub(s->framed.high, s->framed.low)) / 900);
  g_array_append_val(state->figure.layers, outline);
}

static void draw_frame(const Piece *piece, Writer *writer) {
  Output *output = piece->context;
  Pictures *state = state_of(output);
  if (state->samples) state->fluid = fluid_samples_gather(state->samples, writer->world);
  const bool draws = world_rank(writer->world) == 0 && error_ok(&writer->error);
  g_autoptr(GArray) moved = g_async_queue_try_pop(state->moved);
  if (draws) compose(output, piece->time, moved);
  if (!output->spec->is.node) return;
  if (draws) {
    g_autofree char *path = output_frame_path(output, "png");
    Canvas *canvas = figure_paint(&state->figure, (int)output->spec->pixels.at[0], (int)output->spec->pixels.at[1]);
    canvas_save(canvas, path, &writer->error);
    canvas_free(canvas);
  }
  output_end_frame(output, piece->time, writer);
}

static GArray *moved_bodies(const Solver *solver) {
  GArray *moved = g_array_new(false, false, sizeof(MovedBody));
  FOR_EACH_LATTICE(lattice, solver) FOR_EACH_MOVING_WALL(wall, lattice)
  g_array_append_vals(moved, &(MovedBody){wall, &lattice->grid->numerics.units, wall->frame}, 1);
  return moved;
}

static void queue(Output *output) {
  if (world_rank(output_setup(output)->world) == 0)
    g_async_queue_push(state_of(output)->moved, moved_bodies(output->lattice->solver));
  fluid_samples_queue(output);
  output_call(output, draw_frame, 0);
}

const Figure *picture_figure(const Output *output) {
  return state_of(output)->figure.layers ? &state_of(output)->figure : NULL;
}

const OutputKind picture_output = {create, queue, release};
