#include "output/pictures/phase_layers.h"

static const Colour solid_grey = {128, 128, 128}, line_colour = {20, 24, 32};

/* Plain fluid is clear. With a bar it is opaque, so that its colours can be read. */
static void add_body_of_fluid(Figure *figure, FigureLayer layer, const PhaseShape *shape) {
  const bool is_clear = layer.bar == NO_BAR;
  layer.kind = LAYER_ISO;
  layer.plain = colour_of_phase(1);
  layer.clarity = is_clear ? CLEAR_SURFACE : OPAQUE;
  layer.facets = phase_surface_find(shape, false);
  g_array_append_val(figure->layers, layer);
  g_strlcat(layer.name, " at the walls", sizeof layer.name);
  layer.kind = is_clear ? LAYER_HOLLOW : LAYER_ISO;
  layer.clarity = is_clear ? CLEAR_SIDE : OPAQUE;
  layer.facets = phase_surface_find(shape, true);
  g_array_append_val(figure->layers, layer);
}

static void add_area(Figure *figure, FigureLayer layer, const PhaseShape *shape) {
  layer.kind = LAYER_SLICE;
  layer.plain = solid_grey;
  layer.share = shape->share;
  layer.facets = facets_create();
  facets_add_rectangle(&layer.facets, shape->within, 2, 0, 1);
  g_array_append_val(figure->layers, layer);
}

static void add_line_of_surface(Figure *figure, FigureLayer layer, const PhaseShape *shape) {
  g_auto(Facets) band = phase_surface_find(shape, false);
  g_autoptr(GArray) ends = phase_surface_lines(&band);
  layer.kind = LAYER_LINES;
  layer.plain = line_colour;
  layer.facets = facets_create();
  for (guint i = 0; i < ends->len; i += 2) {
    Vec line[2];
    for (guint k = 0; k < 2; k++) {
      line[k] = vertex_point(&g_array_index(band.vertices, Vertex, g_array_index(ends, uint32_t, i + k)));
      line[k].at[2] = 0;
    }
    facets_add_tube(&layer.facets, line, 2, vec_length(vec_sub(shape->within.high, shape->within.low)) / 700, 6);
  }
  g_array_append_val(figure->layers, layer);
}

/* In 2D the phase is an area, unless that would hide a slice. */
void phase_layers_add(Figure *figure, FigureLayer like, const PhaseShape *shape, const OutputSpec *picture) {
  bool has_slice = false;
  for (guint i = 0; i < picture->show->len; i++) has_slice |= ((const Shown *)picture->show->pdata[i])->is_slice;
  if (shape->dimensions == 3)
    add_body_of_fluid(figure, like, shape);
  else if (has_slice || shape->value != 0.5)
    add_line_of_surface(figure, like, shape);
  else
    add_area(figure, like, shape);
}
