/* An image to paint on, with text, that is saved as a PNG. */
#pragma once
#include <stdint.h>

#include "base/error.h"

typedef struct {
  uint8_t red, green, blue;
} Colour;

typedef struct Canvas Canvas;

/* Returns a white canvas. All sizes and positions are in pixels. */
Canvas *canvas_create(int width, int height);
void canvas_free(Canvas *canvas);

/* Fills a rectangle, clipped to the canvas. y runs downwards. */
void canvas_fill(Canvas *canvas, int x, int y, int width, int height, Colour colour);
/* Pales a rectangle, so that text on it can be read. */
void canvas_veil(Canvas *canvas, int x, int y, int width, int height);
void canvas_set_text_size(Canvas *canvas, int pixels);
int canvas_text_width(Canvas *canvas, const char *text);
/* Draws black UTF-8 text, centred vertically on y. `anchor` is 0 to begin at x, 0.5 to centre on x, and 1 to end at
 * x. */
void canvas_text(Canvas *canvas, int x, int y, double anchor, const char *text);
bool canvas_save(const Canvas *canvas, const char *path, Error *error);
