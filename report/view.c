#include "report/view.h"

#include <jansson.h>

#include "report/page.h"

#define MOST_TRIANGLES 360000.0
enum { FEW_TRIANGLES = 2000, POSITION_STEPS = 65535, PLAIN = 255, PALETTE = 32 };

/* A vertex as view.js reads it. */
typedef struct {
  uint16_t at[3];
  int8_t normal[3];
  uint8_t share; /* of the colour bar, out of PLAIN - 1; or PLAIN */
} PackedVertex;

static bool is_large(const FigureLayer *layer) {
  return layer->bar != NO_BAR || facets_count(&layer->facets) > FEW_TRIANGLES;
}

/* Colours are given at vertices, so large triangles are first cut up. Streamlines follow one another in no order of
 * place, so their first triangles are a fair part of them. */
static Facets reduced(const FigureLayer *layer, Bounds box, double most) {
  const double even = sqrt(2.5 * facets_total_area(&layer->facets) / most),
               size = vec_length(vec_sub(box.high, box.low));
  if (layer->kind == LAYER_LINES) {
    const Facets first = {g_array_ref(layer->facets.vertices), g_array_copy(layer->facets.corners)};
    g_array_set_size(first.corners, 3 * (guint)MIN(most, (double)facets_count(&first)));
    return first;
  }
  const bool is_cut = layer->bar != NO_BAR && layer->kind != LAYER_ISO;
  g_auto(Facets) whole =
      is_cut ? facets_diced(&layer->facets, box, MAX(layer->spacing, 1.6 * even)) : facets_share(&layer->facets);
  Facets facets = facets_merged(&whole, box, (double)facets_count(&whole) > most ? even : size / 1e6);
  for (int tries = 1; (double)facets_count(&facets) > most; tries++) {
    facets_free(&facets);
    facets = facets_merged(&whole, box, even * pow(1.25, tries));
  }
  return facets;
}

static json_t *json_bytes(const void *data, size_t bytes) {
  g_autofree char *encoded = g_base64_encode(data, bytes);
  return json_string_nocheck(encoded);
}

static json_t *json_vec(Vec v) { return json_pack("[fff]", v.at[0], v.at[1], v.at[2]); }
static json_t *json_colour(Colour c) { return json_pack("[iii]", c.red, c.green, c.blue); }

static json_t *json_layer(const Figure *figure, const FigureLayer *layer, double most) {
  const Bounds tight = facets_bounds(&layer->facets),
               box = bounds_grown(tight, 1e-3 * vec_length(vec_sub(tight.high, tight.low)));
  const Vec size = vec_sub(box.high, box.low);
  g_auto(Facets) facets = reduced(layer, box, most);
  uint32_t count = 0;
  for (guint i = 0; i < facets.corners->len; i++) count = MAX(count, g_array_index(facets.corners, uint32_t, i) + 1);
  g_autofree PackedVertex *packed = g_new(PackedVertex, count + 1);
#pragma omp parallel for if (count > FEW_TRIANGLES)
  for (uint32_t i = 0; i < count; i++) {
    const Vertex *v = &g_array_index(facets.vertices, Vertex, i);
    const double share = figure_share_at(figure, layer, vertex_point(v), vertex_normal(v));
    packed[i].share = isnan(share) ? PLAIN : (uint8_t)lround(share * (PLAIN - 1));
    for (int a = 0; a < 3; a++) {
      packed[i].at[a] = (uint16_t)lround(POSITION_STEPS * CLAMP((v->at[a] - box.low.at[a]) / size.at[a], 0, 1));
      packed[i].normal[a] = (int8_t)lroundf(127 * v->normal[a]);
    }
  }
  json_t *palette = json_array();
  for (int i = 0; i < PALETTE; i++)
    json_array_append_new(palette, json_colour(layer->bar == NO_BAR ? layer->plain
                                                                    : colour_bar_at(figure_bar(figure, layer->bar),
                                                                                    i / (PALETTE - 1.0))));
  return json_pack("{ss sb sb sf so so so so so so}", "name", layer->name, "lit", layer->kind != LAYER_SLICE, "hollow",
                   layer->kind == LAYER_HOLLOW, "opacity", layer->clarity == OPAQUE ? 1 : 1.3 * CLEAR_OPACITY, "low",
                   json_vec(box.low), "size", json_vec(size), "plain", json_colour(layer->plain), "palette", palette,
                   "vertices", json_bytes(packed, count * sizeof *packed), "corners",
                   json_bytes(facets.corners->data, facets.corners->len * sizeof(uint32_t)));
}

static void add_bar(GString *page, const ColourBar *bar) {
  page_text(page, "<div class=bar>", bar->label, "<div style='background:linear-gradient(to right");
  for (int i = 0; i < PALETTE; i++) {
    const Colour c = colour_bar_at(bar, i / (PALETTE - 1.0));
    g_string_append_printf(page, ",#%02x%02x%02x", c.red, c.green, c.blue);
  }
  g_string_append(page, ")'>");
  const Ticks ticks = ticks_between(bar->low, bar->high, 5);
  for (int i = 0; i < ticks.count; i++)
    g_string_append_printf(page, "<span style='left:%.1f%%'>%s</span>",
                           100 * (tick_at(ticks, i).value - bar->low) / (bar->high - bar->low), tick_at(ticks, i).text);
  g_string_append(page, "</div></div>");
}

void view_add(GString *page, const Figure *figure) {
  int large = 0;
  for (guint i = 0; i < figure->layers->len; i++) large += is_large(figure_layer(figure, i));
  json_t *layers = json_array();
  for (guint i = 0; i < figure->layers->len; i++)
    if (facets_total_area(&figure_layer(figure, i)->facets) > 0)
      json_array_append_new(layers, json_layer(figure, figure_layer(figure, i), MOST_TRIANGLES / MAX(large, 1)));
  const Camera *camera = &figure->camera;
  json_t *view = json_pack("{so so so sf so}", "from", json_vec(camera->from), "to", json_vec(camera->to), "up",
                           json_vec(camera->up), "halfHeight", camera->half_height, "layers", layers);
  g_autofree char *text = json_dumps(view, JSON_COMPACT);
  json_decref(view);
  g_autoptr(GString) data = g_string_new(text);
  g_string_replace(data, "<", "\\u003c", 0); /* or a name could end the script */
  g_string_append(page, "<figure id=view><canvas></canvas><div class=bars>");
  for (int i = 0; i < (int)figure->bars->len; i++) add_bar(page, figure_bar(figure, i));
  page_text(page, "</div><figcaption><span class=layers></span>", figure->caption,
            ". Drag to turn, drag with Shift to move, scroll to zoom, and double-click to reset.</figcaption>"
            "<script type=application/json>");
  g_string_append(g_string_append_len(page, data->str, (gssize)data->len), "</script></figure>\n");
}
