#include "io/animation.h"

#include <png.h>
#include <stdbool.h>
#include <webp/encode.h>
#include <webp/mux.h>

/* An animation lasts about FILM_MILLISECONDS, at 5 to 25 frames a second. */
enum { QUALITY = 88, FILM_MILLISECONDS = 8000, SHORTEST_FRAME = 40, LONGEST_FRAME = 200 };

typedef struct {
  uint8_t *bytes;
  size_t size;
  png_uint_32 width, height;
} Frame;

static Frame encode(const char *path) {
  png_image image = {.version = PNG_IMAGE_VERSION};
  if (!png_image_begin_read_from_file(&image, path)) return (Frame){0};
  image.format = PNG_FORMAT_RGB;
  Frame frame = {.width = image.width, .height = image.height};
  g_autofree uint8_t *pixels = g_try_malloc_n(image.width, (size_t)3 * image.height);
  if (pixels && png_image_finish_read(&image, NULL, pixels, 0, NULL))
    frame.size =
        WebPEncodeRGB(pixels, (int)image.width, (int)image.height, 3 * (int)image.width, QUALITY, &frame.bytes);
  png_image_free(&image);
  return frame;
}

GBytes *webp_of_pictures(const GPtrArray *paths) {
  g_autofree Frame *frames = g_new0(Frame, paths->len + 1);
#pragma omp parallel for schedule(dynamic)
  for (guint i = 0; i < paths->len; i++) frames[i] = encode(paths->pdata[i]);
  WebPMux *mux = WebPMuxNew();
  const Frame *first = NULL;
  for (const Frame *frame = frames; frame < frames + paths->len; frame++) {
    if (!first && frame->size) first = frame;
    if (frame->size && frame->width == first->width && frame->height == first->height)
      WebPMuxPushFrame(
          mux,
          &(WebPMuxFrameInfo){{frame->bytes, frame->size},
                              .duration = CLAMP(FILM_MILLISECONDS / (int)paths->len, SHORTEST_FRAME, LONGEST_FRAME),
                              .id = WEBP_CHUNK_ANMF},
          true);
    WebPFree(frame->bytes);
  }
  WebPMuxSetAnimationParams(mux, &(WebPMuxAnimParams){UINT32_MAX, 0});
  WebPData whole = {0};
  const bool is_made = first && WebPMuxAssemble(mux, &whole) == WEBP_MUX_OK;
  WebPMuxDelete(mux);
  return is_made ? g_bytes_new_with_free_func(whole.bytes, whole.size, WebPFree, (void *)whole.bytes) : NULL;
}
