#include "geometry/image.h"

#include "base/lines.h"

/* Warns if the middle slice has too many distinct values to be labels. Such values are grey levels, or the fringes that
 * JPEG leaves between two labels. */
static void warn_if_not_labels(Scan *scan, const Body *body, GPtrArray *warnings) {
  enum { MOST_LABELS = 12, MOST_ROWS = 256 };
  const int *size = scan_size(scan), rows = MIN(size[1], MOST_ROWS);
  const size_t pixels = (size_t)size[0] * (size_t)rows;
  g_autofree double *values = g_new(double, pixels);
  if (!scan_read(scan, size[2] / 2, (size[1] - rows) / 2, rows, values, &(Error){0})) return;
  double seen[MOST_LABELS + 1];
  int kinds = 0;
  for (size_t i = 0; i < pixels && kinds <= MOST_LABELS; i++) {
    int k = 0;
    while (k < kinds && seen[k] != values[i]) k++;
    if (k == kinds && !isnan(values[i])) seen[kinds++] = values[i];
  }
  if (kinds > MOST_LABELS)
    add_line(warnings,
             "the scan of bodies.%s has %d values or more, and only %g is taken as pore; if it is grey, or was once a "
             "JPEG, give a threshold instead",
             body->is.name, kinds, body->pore);
}

Image *image_open(const Body *body, const Units *units, GPtrArray *warnings, Error *error) {
  const int dims[3] = {(int)body->dims.at[0], (int)body->dims.at[1],
                       units->dimensions == 3 ? (int)body->dims.at[2] : body->dims.at[0] > 0};
  Error problem = {0};
  g_autoptr(Scan) scan = scan_open(body->image, dims, (int)body->bits, &problem);
  if (scan && units->dimensions == 2 && scan_size(scan)[2] > 1)
    error_set(&problem, STATUS_BAD_INPUT, "%s has %d slices; give a 2D case one", body->image, scan_size(scan)[2]);
  if (!scan || !error_ok(&problem)) {
    node_fail(body->is.node, "image", error, "%s", problem.message);
    return NULL;
  }
  if (!node_given(body->is.node, "threshold")) warn_if_not_labels(scan, body, warnings);
  Image *image = g_new0(Image, 1);
  *image = (Image){scan, .slices = g_new0(uint8_t *, scan_size(scan)[2]), .box = *body};
  image->box.shape = SHAPE_BOX;
  image->box.max = vec_scale(vec_of_ints(scan_size(scan)), body->voxel_size);
  /* If the scale differs among the axes, the user has set the voxels' shape, and the file's is ignored. */
  if (body->scale.at[0] == body->scale.at[1] && (units->dimensions == 2 || body->scale.at[0] == body->scale.at[2]))
    image->box.scale = vec_scale(scan_voxel_shape(scan), body->scale.at[0]);
  image->place = shape_create(&image->box, units);
  scan = NULL;
  return image;
}

void image_unload(Image *image) {
  for (int z = 0; z < scan_size(image->scan)[2]; z++) g_clear_pointer(&image->slices[z], g_free);
  image->loaded = (Box){0};
}

void image_free(Image *image) {
  if (!image) return;
  image_unload(image);
  scan_close(image->scan);
  g_free(image->slices);
  g_free(image);
}

/* Returns the voxels under one piece of a block: the block itself, or one of the 26 pieces of its halo, which may lie
 * across a periodic face. Pieces are numbered like the directions of D3Q27. */
static Box voxels_under(const Image *image, const Block *block, int piece) {
  Bounds own = bounds_empty();
  for (int corner = 0; corner < 8; corner++) {
    Vec point = image->place.origin;
    for (int a = 0; a < 3; a++) {
      const int side = stencil_velocity(27, piece, a), last = block->size[a] - 1;
      int local = (corner >> a & 1) * last;
      if (side) local = side < 0 ? -1 : last + 1;
      const int global = block_global_coordinate(block, a, local);
      if (global < 0) return (Box){0};
      point = vec_along(point, image->place.along[a], global);
    }
    bounds_include(&own, vec_scale(point, 1 / image->place.body->voxel_size));
  }
  Box box;
  for (int a = 0; a < 3; a++) {
    box.low[a] = (int)CLAMP(own.low.at[a] - 1e-3, 0, scan_size(image->scan)[a]);
    box.high[a] = (int)CLAMP(own.high.at[a] + 1.001, 0, scan_size(image->scan)[a]);
  }
  return box;
}

bool image_load(Image *image, const Block *block, Error *error) {
  const Body *body = image->place.body;
  const int *size = scan_size(image->scan);
  image_unload(image);
  Box *box = &image->loaded;
  g_autofree bool *wanted = g_new0(bool, size[2]);
  for (int piece = 0; piece < 27; piece++) {
    const Box under = voxels_under(image, block, piece);
    if (box_cells(under) == 0) continue;
    *box = box_cells(*box) > 0 ? box_around(*box, under) : under;
    for (int z = under.low[2]; z < under.high[2]; z++) wanted[z] = true;
  }
  const size_t width = (size_t)(box->high[0] - box->low[0]), rows = (size_t)(box->high[1] - box->low[1]);
  g_autofree double *values = g_malloc_n(rows * (size_t)size[0], sizeof *values);
  const bool by_threshold = node_given(body->is.node, "threshold");
  Error problem = {0};
  for (int z = 0; z < size[2]; z++) {
    if (!wanted[z]) continue;
    if (!scan_read(image->scan, z, box->low[1], (int)rows, values, &problem))
      return node_fail(body->is.node, "image", error, "%s", problem.message);
    uint8_t *solid = g_malloc_n(rows, width);
    image->slices[z] = solid;
    for (size_t y = 0; y < rows; y++) {
      const double *row = values + y * (size_t)size[0] + box->low[0];
      for (size_t x = 0; x < width; x++)
        solid[y * width + x] = !scan_is_pore(row[x], by_threshold ? body->threshold : body->pore, by_threshold);
    }
  }
  return true;
}
