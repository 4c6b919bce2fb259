/* An image to paint on, with text, that is saved as a PNG. */
#pragma once
#include <stdint.h>

#include "base/error.h"

typedef struct {
  uint8_t red, green, blue;
} Colour;

typedef struct Canvas Canvas;

/* White to begin with. */
Canvas *canvas_create(int width, int height);
void canvas_free(Canvas *canvas);

/* y runs downwards. What falls outside is left out. */
void canvas_fill(Canvas *canvas, int x, int y, int width, int height, Colour colour);
/* Black UTF-8 text whose middle is level with y. `anchor` is 0 to begin at x, 0.5 to centre on it and 1 to end. */
void canvas_text(Canvas *canvas, int x, int y, double anchor, const char *text);
bool canvas_save(const Canvas *canvas, const char *path, Error *error);
