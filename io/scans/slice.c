#include "io/scans/slice.h"

#include <glib.h>
#include <png.h>
#include <stdbool.h>

#define MOST_PIXELS 4e8
static const char damaged[] = "is damaged or cut short; copy or export it again";
static const char coloured[] = "is in colour; save the scan as grey values";

/* Sets the slice's shape. When values are being read, the shape must equal the one that the slice already has. */
static const char *take_shape(Slice *slice, uint32_t width, uint32_t height, NumberType type) {
  if (!width || !height || width > 1000000 || height > 1000000 || (double)width * height > MOST_PIXELS)
    return "has more than 400 million pixels in a slice, or none; crop it";
  const SliceShape shape = {(int)width, (int)height, type};
  if (slice->values && memcmp(&shape, &slice->shape, sizeof shape) != 0)
    return "differs from the first slice in size or bit depth; export them all alike";
  slice->shape = shape;
  return NULL;
}

/* Decodes `count` pixels of row y from column `first`, if that row is wanted. `samples` is the number of values in a
 * pixel, of which any alpha is ignored. Returns false if a pixel is not grey. */
static bool take_row(const Slice *slice, const uint8_t *row, int samples, int y, int first, int count) {
  if (y < slice->first_row || y >= slice->first_row + slice->rows) return true;
  double *values = slice->values + (size_t)(y - slice->first_row) * (size_t)slice->shape.width + first;
  g_autofree double *all = samples > 1 ? g_new(double, (size_t)count *(size_t)samples) : NULL;
  numbers_decode(slice->shape.type, G_BYTE_ORDER == G_BIG_ENDIAN, row, (size_t)count * (size_t)samples,
                 all ? all : values);
  for (size_t x = 0; all && x < (size_t)count; x++) {
    const double *pixel = all + x * (size_t)samples;
    values[x] = pixel[0];
    if (samples > 2 && (pixel[1] != pixel[0] || pixel[2] != pixel[0])) return false;
  }
  return true;
}

static void png_failed(png_structp png, png_const_charp message G_GNUC_UNUSED) { png_longjmp(png, 1); }
static void png_warned(png_structp png G_GNUC_UNUSED, png_const_charp message G_GNUC_UNUSED) {}

/* Each slice may number its palette differently, so a palette image is read by colour and not by index. */
static const char *decode_png(png_structp png, png_infop info, Slice *slice, uint8_t **pixels) {
  if (setjmp(png_jmpbuf(png))) return damaged;
  png_read_info(png, info);
  if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE) png_set_palette_to_rgb(png);
  if (G_BYTE_ORDER == G_LITTLE_ENDIAN) png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  const char *fault = take_shape(slice, png_get_image_width(png, info), png_get_image_height(png, info),
                                 (NumberType){NUMBER_UNSIGNED, png_get_bit_depth(png, info)});
  if (fault || !slice->values) return fault;
  const size_t row_bytes = png_get_rowbytes(png, info), stride = passes > 1 ? row_bytes : 0;
  *pixels = g_malloc0(row_bytes + stride * (size_t)slice->shape.height);
  for (int pass = 1; pass <= passes; pass++)
    for (int y = 0; y < (pass < passes ? slice->shape.height : slice->first_row + slice->rows); y++) {
      png_read_row(png, *pixels + stride * (size_t)y, NULL);
      if (pass == passes &&
          !take_row(slice, *pixels + stride * (size_t)y, png_get_channels(png, info), y, 0, slice->shape.width))
        return coloured;
    }
  return NULL;
}

const char *slice_read_png(FILE *file, Slice *slice) {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, png_failed, png_warned);
  png_infop info = png_create_info_struct(png);
  g_autofree uint8_t *pixels = NULL;
  png_init_io(png, file);
  const char *fault = decode_png(png, info, slice, &pixels);
  png_destroy_read_struct(&png, &info, NULL);
  return fault;
}

/* Decodes the wanted rows of a page. A strip is treated as a tile that is as wide as the page. */
static const char *decode_tiff(TIFF *tiff, const Slice *slice, int samples) {
  const bool tiled = TIFFIsTiled(tiff);
  uint32_t width = (uint32_t)slice->shape.width, height = 0;
  if (tiled) TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &width);
  TIFFGetFieldDefaulted(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, &height);
  if (!tiled) height = MIN(height, (uint32_t)slice->shape.height);
  const tmsize_t row_bytes = tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
  if (!width || !height || (double)width * height > MOST_PIXELS ||
      (double)row_bytes * 8 < (double)width * samples * slice->shape.type.bits)
    return damaged;
  g_autofree uint8_t *pixels = g_malloc0_n(height, (size_t)row_bytes);
  for (int top = slice->first_row - slice->first_row % (int)height; top < slice->first_row + slice->rows;
       top += (int)height)
    for (int left = 0; left < slice->shape.width; left += (int)width) {
      const int rows = MIN((int)height, slice->shape.height - top);
      const tmsize_t read = tiled
                                ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, (uint32_t)left, (uint32_t)top, 0, 0),
                                                      pixels, row_bytes * height)
                                : TIFFReadEncodedStrip(tiff, (uint32_t)top / height, pixels, row_bytes * rows);
      if (read < row_bytes * rows) return damaged;
      for (int y = 0; y < rows; y++)
        if (!take_row(slice, pixels + y * row_bytes, samples, top + y, left,
                      MIN((int)width, slice->shape.width - left)))
          return coloured;
    }
  return NULL;
}

const char *slice_read_tiff(TIFF *tiff, Slice *slice) {
  uint32_t width = 0, height = 0;
  uint16_t bits, samples, format, planes, colours = PHOTOMETRIC_MINISBLACK;
  TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
  TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
  TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &colours);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &bits);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &samples);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &format);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &planes);
  NumberType type = {NUMBER_UNSIGNED, bits};
  if (format == SAMPLEFORMAT_IEEEFP) type.kind = NUMBER_FLOAT;
  if (format == SAMPLEFORMAT_INT) type.kind = NUMBER_SIGNED;
  if (format > SAMPLEFORMAT_VOID || !number_type_is_known(type))
    return "holds complex numbers, or ones of an unusual width; save it with 8, 16 or 32 bits";
  if (samples > 1 && (samples > 4 || planes != PLANARCONFIG_CONTIG || (samples > 2) != (colours == PHOTOMETRIC_RGB)))
    return "has several values to a pixel; save the scan as grey pages";
  const char *fault = take_shape(slice, width, height, type);
  return fault || !slice->values ? fault : decode_tiff(tiff, slice, samples);
}
