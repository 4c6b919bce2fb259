#include "render/figure.h"

Figure figure_create(void) {
  return (Figure){g_array_new(false, false, sizeof(FigureLayer)), g_array_new(false, false, sizeof(ColourBar))};
}

void figure_free(Figure *figure) {
  if (!figure->layers) return;
  for (guint i = 0; i < figure->layers->len; i++) facets_free(&g_array_index(figure->layers, FigureLayer, i).facets);
  g_clear_pointer(&figure->layers, g_array_unref);
  g_clear_pointer(&figure->bars, g_array_unref);
}

int figure_add_bar(Figure *figure, ColourBar bar) {
  for (int i = 0; i < (int)figure->bars->len; i++) {
    const ColourBar *other = figure_bar(figure, i);
    if (g_str_equal(other->label, bar.label) && other->low == bar.low && other->high == bar.high) return i;
    if (other->is_signed == bar.is_signed) bar.is_second = !other->is_second;
  }
  g_array_append_val(figure->bars, bar);
  return (int)figure->bars->len - 1;
}

/* The samples lie in the cells next to the wall, which on a coarser level are farther out. Reading in front of a thin
 * wall keeps its two sides apart. */
bool wall_sample(Sampler sampler, double spacing, Vec point, Vec normal, Vec *value) {
  static const double heights[] = {0.7, 0.1, 1.6};
  for (size_t i = 0; i < G_N_ELEMENTS(heights); i++)
    if (sampler_at(sampler, vec_along(point, normal, heights[i] * spacing), value) > 0) return true;
  return false;
}

double figure_phase_at(const FigureLayer *layer, Vec point) {
  Vec share;
  return layer->share.field && sampler_at(layer->share, point, &share) > 0.45 ? share.at[0] : NAN;
}

double figure_share_at(const Figure *figure, const FigureLayer *layer, Vec point, Vec normal) {
  if (layer->bar == NO_BAR) return NAN;
  Vec value;
  const bool is_wall = layer->kind == LAYER_WALL || layer->kind == LAYER_HOLLOW;
  if (is_wall ? !wall_sample(layer->sampler, layer->spacing, point, normal, &value)
              : sampler_at(layer->sampler, point, &value) <=
                    (layer->kind == LAYER_SLICE && !(figure_phase_at(layer, point) >= 0.5) ? 0.45 : 0))
    return NAN;
  const ColourBar *bar = figure_bar(figure, layer->bar);
  const double share = (layer->offset + sampler_size(layer->sampler, value) - bar->low) / (bar->high - bar->low);
  return CLAMP(share, 0, 1);
}

Colour colour_bar_at(const ColourBar *bar, double share) {
  if (bar->is_second) return (bar->is_signed ? colour_second_diverging : colour_second_sequential)(share);
  return (bar->is_signed ? colour_diverging : colour_sequential)(share);
}
