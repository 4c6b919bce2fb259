/* All that a picture in 3D shows: layers of triangles, their colours, and a camera. Lengths are in m. */
#pragma once
#include "render/camera.h"
#include "render/colour_map.h"
#include "render/facets.h"
#include "render/sampled_field.h"

typedef struct {
  char label[112];
  double low, high;
  bool is_signed; /* the colours diverge from the middle */
  bool is_second; /* it has other hues than the bar of its kind before it */
} ColourBar;

typedef enum {
  LAYER_ISO,
  LAYER_LINES,
  LAYER_WALL,   /* its colour is read a little in front of it */
  LAYER_HOLLOW, /* a wall round the fluid, of which only the far side is drawn */
  LAYER_SLICE   /* it is not shaded, so that its colours can be read off the bar */
} LayerKind;

/* Of the clear layers, a point of a picture shows the nearest free surface and the nearest side. */
typedef enum { OPAQUE, CLEAR_SURFACE, CLEAR_SIDE, CLARITIES } Clarity;
#define CLEAR_OPACITY 0.5 /* seen straight on */

enum { NO_BAR = -1 };

typedef struct {
  char name[112];
  LayerKind kind;
  Facets facets;
  Colour plain; /* without a bar, and where there is no fluid */
  int bar;
  Sampler sampler;
  double offset;  /* is added to the sampled number */
  double spacing; /* of the cells at a wall, or of the finest samples */
  Clarity clarity;
  Sampler share; /* if it has a field, a slice shows only the phase that has this share, and is pale elsewhere */
} FigureLayer;

typedef struct {
  GArray *layers, *bars; /* FigureLayer and ColourBar */
  Bounds subject;
  Camera camera;
  char caption[256];
} Figure;

Figure figure_create(void);
void figure_free(Figure *figure);

static inline const FigureLayer *figure_layer(const Figure *f, guint i) {
  return &g_array_index(f->layers, FigureLayer, i);
}
static inline const ColourBar *figure_bar(const Figure *f, int i) { return &g_array_index(f->bars, ColourBar, i); }

/* Returns the index of an equal bar, which is added if there is none. */
int figure_add_bar(Figure *figure, ColourBar bar);
/* Reads a wall's samples in front of a point of it. Returns false if there are none. */
bool wall_sample(Sampler sampler, double spacing, Vec point, Vec normal, Vec *value);
/* Returns the share of a slice's phase at a point, or NaN in a solid or without a phase. */
double figure_phase_at(const FigureLayer *layer, Vec point);
/* Returns where a point of a layer lies on its bar, from 0 to 1, or NaN if it has the plain colour. */
double figure_share_at(const Figure *figure, const FigureLayer *layer, Vec point, Vec normal);
Colour colour_bar_at(const ColourBar *bar, double share);
