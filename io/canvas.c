#include "io/canvas.h"

#include <freetype/freetype.h>
#include <png.h>

#include "io/files.h"

/* The font is built in, so pictures look the same on a cluster that has none. */
__asm__(".pushsection .rodata\nwhorl_font: .incbin \"" WHORL_FONT "\"\nwhorl_font_end:\n.popsection");
extern const unsigned char whorl_font[], whorl_font_end[];

enum { TEXT_PIXELS = 15 };

struct Canvas {
  int width, height, text_size;
  Colour *pixels;
  FT_Library library;
  FT_Face face;
};

Canvas *canvas_create(int width, int height) {
  Canvas *canvas = g_new0(Canvas, 1);
  *canvas = (Canvas){width, height, 0, g_new(Colour, (size_t)width * (size_t)height)};
  canvas_fill(canvas, 0, 0, width, height, (Colour){255, 255, 255});
  FT_Init_FreeType(&canvas->library);
  FT_New_Memory_Face(canvas->library, whorl_font, whorl_font_end - whorl_font, 0, &canvas->face);
  canvas_set_text_size(canvas, TEXT_PIXELS);
  return canvas;
}

void canvas_set_text_size(Canvas *canvas, int pixels) {
  canvas->text_size = pixels;
  FT_Set_Pixel_Sizes(canvas->face, 0, (FT_UInt)pixels);
}

void canvas_free(Canvas *canvas) {
  FT_Done_FreeType(canvas->library);
  g_free(canvas->pixels);
  g_free(canvas);
}

void canvas_fill(Canvas *canvas, int x, int y, int width, int height, Colour colour) {
  for (int row = MAX(y, 0); row < MIN(y + height, canvas->height); row++)
    for (int column = MAX(x, 0); column < MIN(x + width, canvas->width); column++)
      canvas->pixels[(size_t)row * (size_t)canvas->width + (size_t)column] = colour;
}

/* Mixes a grey into a pixel. `cover` is its share, out of 255. */
static void blend(Canvas *canvas, int x, int y, int grey, int cover) {
  if (x < 0 || y < 0 || x >= canvas->width || y >= canvas->height) return;
  Colour *pixel = &canvas->pixels[(size_t)y * (size_t)canvas->width + (size_t)x];
  uint8_t *const parts[] = {&pixel->red, &pixel->green, &pixel->blue};
  for (int k = 0; k < 3; k++) *parts[k] = (uint8_t)((*parts[k] * (255 - cover) + grey * cover) / 255);
}

void canvas_veil(Canvas *canvas, int x, int y, int width, int height) {
  for (int row = y; row < y + height; row++)
    for (int column = x; column < x + width; column++) blend(canvas, column, row, 255, 190);
}

static void paint_glyph(Canvas *canvas, int x, int baseline) {
  FT_GlyphSlot glyph = canvas->face->glyph;
  for (int row = 0; row < (int)glyph->bitmap.rows; row++)
    for (int column = 0; column < (int)glyph->bitmap.width; column++)
      blend(canvas, x + glyph->bitmap_left + column, baseline - glyph->bitmap_top + row, 0,
            glyph->bitmap.buffer[row * glyph->bitmap.pitch + column]);
}

/* Returns the text's width in pixels, and draws the text if `paint` is set. */
static int lay_out_text(Canvas *canvas, int x, int baseline, const char *text, bool paint) {
  int width = 0;
  for (; *text; text = g_utf8_next_char(text)) {
    if (FT_Load_Char(canvas->face, g_utf8_get_char(text), FT_LOAD_RENDER)) continue;
    if (paint) paint_glyph(canvas, x + width, baseline);
    width += (int)(canvas->face->glyph->advance.x / 64);
  }
  return width;
}

int canvas_text_width(Canvas *canvas, const char *text) { return lay_out_text(canvas, 0, 0, text, false); }

void canvas_text(Canvas *canvas, int x, int y, double anchor, const char *text) {
  const int width = canvas_text_width(canvas, text);
  lay_out_text(canvas, x - (int)(anchor * width), y + canvas->text_size / 3, text, true);
}

bool canvas_save(const Canvas *canvas, const char *path, Error *error) {
  png_image image = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)canvas->width,
                     .height = (png_uint_32)canvas->height,
                     .format = PNG_FORMAT_RGB,
                     .flags = PNG_IMAGE_FLAG_FAST};
  png_alloc_size_t bytes = PNG_IMAGE_PNG_SIZE_MAX(image);
  g_autofree void *data = g_malloc(bytes);
  if (!png_image_write_to_memory(&image, data, &bytes, false, canvas->pixels, 0, NULL))
    return error_set(error, STATUS_RESOURCES, "%s: %s", path, image.message);
  return file_save(path, data, bytes, error);
}
