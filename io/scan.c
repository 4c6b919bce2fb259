#include "io/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <math.h>
#include <stdbool.h>
#include <unistd.h>
#include <zlib.h>

#include "io/slice.h"

#define MOST_UNPACKED_BYTES 1e11
enum { MOST_SLICES = 100000 };

struct Scan {
  char *path;
  int size[3];
  SliceShape shape;
  int raw;          /* the descriptor of a raw file, or -1 */
  TIFF *stack;      /* or this, */
  GArray *pages;    /* with where each page begins, */
  GPtrArray *files; /* or a file for each slice */
};

static bool fail(const char *path, const char *fault, Error *error) {
  return error_set(error, STATUS_BAD_INPUT, "%s %s", path, fault);
}

static bool starts_with(int file, const char *magic, size_t bytes) {
  char start[32];
  return pread(file, start, bytes, 0) == (ssize_t)bytes && !memcmp(start, magic, bytes);
}

static bool is_png(int file) { return starts_with(file, "\x89PNG", 4); }
static bool is_tiff(int file) {
  return starts_with(file, "II*", 4) || starts_with(file, "MM\0*", 4) || starts_with(file, "II+", 4) ||
         starts_with(file, "MM\0+", 4);
}

/* A TIFF jumps about in its file, which a gzip stream cannot. The copy has no name, and goes when it is closed. */
static int unpack(const char *path, int packed, Error *error) {
  g_autofree char *name = NULL;
  const int copy = g_file_open_tmp(NULL, &name, NULL);
  if (name) g_unlink(name);
  gzFile stream = gzdopen(packed, "rb");
  char buffer[1 << 16];
  int bytes = 0;
  for (double total = 0; error_ok(error) && (bytes = gzread(stream, buffer, sizeof buffer)) > 0; total += bytes) {
    if (total > MOST_UNPACKED_BYTES) fail(path, "unpacks to more than 100 GB; unpack it yourself", error);
    if (write(copy, buffer, (size_t)bytes) != bytes)
      error_set(error, STATUS_RESOURCES, "%s cannot be unpacked in %s; unpack it yourself, or set TMPDIR", path,
                g_get_tmp_dir());
  }
  if (gzclose(stream) != Z_OK || bytes < 0) fail(path, "is damaged or cut short; copy it again", error);
  lseek(copy, 0, SEEK_SET);
  return copy;
}

static int open_file(const char *path, Error *error) {
  const int file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0) fail(path, "is no file or folder that can be read; check its path", error);
  if (starts_with(file, "version https://git-lfs", 23)) fail(path, "is a Git LFS pointer; run `git lfs pull`", error);
  return starts_with(file, "\x1f\x8b\x08", 3) ? unpack(path, file, error) : file;
}

static int keep_silent(TIFF *tiff G_GNUC_UNUSED, void *context G_GNUC_UNUSED, const char *module G_GNUC_UNUSED,
                       const char *format G_GNUC_UNUSED, va_list arguments G_GNUC_UNUSED) {
  return true;
}

/* Takes the descriptor over. */
static TIFF *open_tiff(const char *path, int file, Error *error) {
  TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options, keep_silent, NULL);
  TIFFOpenOptionsSetWarningHandlerExtR(options, keep_silent, NULL);
  TIFF *tiff = TIFFFdOpenExt(file, path, "rm", options);
  TIFFOpenOptionsFree(options);
  if (tiff) return tiff;
  close(file);
  fail(path, "is damaged, or neither a PNG nor a TIFF; copy or export it again", error);
  return NULL;
}

static bool read_slice_file(const char *path, Slice *slice, Error *error) {
  const int file = open_file(path, error);
  if (file < 0) return false;
  const char *fault = NULL;
  if (is_png(file)) {
    FILE *stream = fdopen(file, "rb");
    if (!stream) {
      close(file);
      return error_set(error, STATUS_RESOURCES, "%s cannot be read for lack of memory", path);
    }
    fault = slice_read_png(stream, slice);
    fclose(stream);
  } else {
    TIFF *tiff = open_tiff(path, file, error);
    if (!tiff) return false;
    fault = TIFFLastDirectory(tiff) ? slice_read_tiff(tiff, slice)
                                    : "has several pages; name that file, and not its folder";
    TIFFClose(tiff);
  }
  return fault ? fail(path, fault, error) : error_ok(error);
}

/* The last number before a name's tail, where it is then cut off; -1 without one. */
static int64_t cut_number(char *name, size_t tail) {
  char *end = MIN(strrchr(name, '.'), name + strlen(name) - tail);
  while (end > name && !g_ascii_isdigit(end[-1])) end--;
  char *start = end;
  while (start > name && g_ascii_isdigit(start[-1])) start--;
  const int64_t number = start < end ? g_ascii_strtoll(start, NULL, 10) : -1;
  *start = '\0';
  return number;
}

typedef struct {
  int64_t number;
  char *name, *stem;
} Numbered;

static void numbered_clear(void *file) {
  g_free(((Numbered *)file)->name);
  g_free(((Numbered *)file)->stem);
}

static int by_number(const void *a, const void *b) {
  const Numbered *first = a, *second = b;
  return first->number != second->number ? (first->number > second->number) - (first->number < second->number)
                                         : strcmp(first->name, second->name);
}

/* The length of what all the names end with, such as _8bit.png, without any digits that it begins with. */
static size_t common_tail(const Numbered *files, guint count) {
  const char *tail = files[0].stem;
  for (guint i = 1; i < count; i++)
    while (!g_str_has_suffix(files[i].stem, tail)) tail++;
  return strlen(tail + strspn(tail, "0123456789"));
}

bool scan_is_slice(const char *name) {
  return g_regex_match_simple("^[^.].*\\.(png|tiff?)$", name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* A stray picture or a missing one would change the rock without a sign. */
static bool list_folder(Scan *scan, Error *error) {
  g_autoptr(GDir) folder = g_dir_open(scan->path, 0, NULL);
  g_autoptr(GArray) found = g_array_new(false, false, sizeof(Numbered));
  g_array_set_clear_func(found, numbered_clear);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    if (!scan_is_slice(name)) continue;
    Numbered file = {0, g_strdup(name), g_ascii_strdown(name, -1)};
    g_array_append_val(found, file);
  }
  if (!found->len || found->len > MOST_SLICES)
    return fail(scan->path, "has no PNG or TIFF slices, or more than 100,000; name the folder of one scan", error);
  Numbered *files = (Numbered *)(void *)found->data;
  const size_t tail = common_tail(files, found->len);
  for (guint i = 0; i < found->len; i++) files[i].number = cut_number(files[i].stem, tail);
  g_array_sort(found, by_number);
  for (guint i = 0; i < found->len; i++) {
    if (i && (!g_str_equal(files[i].stem, files[i - 1].stem) || files[i - 1].number < 0 ||
              files[i].number == files[i - 1].number))
      return error_set(error, STATUS_BAD_INPUT, "%s: %s and %s are not of one numbered series; move the stray one away",
                       scan->path, files[i - 1].name, files[i].name);
    if (i && files[i].number - files[i - 1].number != files[1].number - files[0].number)
      return error_set(error, STATUS_BAD_INPUT,
                       "%s: the numbers go %s, %s and later %s, %s; add the slices that are missing", scan->path,
                       files[0].name, files[1].name, files[i - 1].name, files[i].name);
    g_ptr_array_add(scan->files, g_build_filename(scan->path, files[i].name, NULL));
  }
  return true;
}

/* ImageJ describes a stack of more than 4 GB in its first page alone. */
static bool list_pages(Scan *scan, Slice *first, Error *error) {
  const char *fault = slice_read_tiff(scan->stack, first), *description = "";
  if (fault) return fail(scan->path, fault, error);
  TIFFGetField(scan->stack, TIFFTAG_IMAGEDESCRIPTION, &description);
  const char *images = strstr(description, "\nimages=");
  const int64_t promised = images ? g_ascii_strtoll(images + strlen("\nimages="), NULL, 10) : 0;
  if (strstr(description, "\nchannels=") && !strstr(description, "\nchannels=1\n") && strstr(description, "\nslices="))
    return fail(scan->path, "has several channels; save one of them", error);
  for (bool more = true; more;) {
    g_array_append_vals(scan->pages, &(uint64_t){TIFFCurrentDirOffset(scan->stack)}, 1);
    more = !TIFFLastDirectory(scan->stack);
    if (more && (scan->pages->len == MOST_SLICES || !TIFFReadDirectory(scan->stack)))
      return fail(scan->path, "is cut short, or has more than 100,000 pages; copy or export it again", error);
  }
  return promised <= scan->pages->len ||
         fail(scan->path, "lists fewer pages than it says it has; save it as raw data or as a BigTIFF", error);
}

static bool measure_raw(Scan *scan, const int dims[3], int bits, Error *error) {
  const int64_t bytes = lseek(scan->raw, 0, SEEK_END), side = llround(cbrt((double)bytes));
  const double voxels = (double)dims[0] * dims[1] * dims[2];
  g_autofree char *hint =
      bytes && side * side * side == bytes ? g_strdup_printf(", perhaps %1$d,%1$d,%1$d", (int)side) : g_strdup("");
  if (voxels == 0)
    return error_set(error, STATUS_BAD_INPUT,
                     "%s is neither a TIFF nor a PNG, so it is taken as %.0f raw bytes; give its dims%s", scan->path,
                     (double)bytes, hint);
  scan->shape = (SliceShape){dims[0], dims[1], bits ? bits : 8};
  if (scan->shape.bits != 8 && scan->shape.bits != 16)
    return fail(scan->path, "is raw, so its bits are 8 or 16; give one of those", error);
  if ((double)bytes != voxels * scan->shape.bits / 8)
    return error_set(error, STATUS_BAD_INPUT,
                     "%s has %.0f bytes, and %d x %d x %d voxels of %d bits take %.0f; check its dims%s, its bits, and "
                     "that it has no header",
                     scan->path, (double)bytes, dims[0], dims[1], dims[2], scan->shape.bits,
                     voxels * scan->shape.bits / 8, hint);
  return true;
}

static bool open_scan(Scan *scan, const int dims[3], int bits, Error *error) {
  Slice first = {0};
  if (g_file_test(scan->path, G_FILE_TEST_IS_DIR))
    list_folder(scan, error);
  else
    scan->raw = open_file(scan->path, error);
  if (!error_ok(error)) return false;
  if (is_png(scan->raw)) g_ptr_array_add(scan->files, g_strdup(scan->path));
  if (scan->files->len) {
    read_slice_file(scan->files->pdata[0], &first, error);
  } else if (is_tiff(scan->raw)) {
    scan->stack = open_tiff(scan->path, g_steal_fd(&scan->raw), error);
    if (scan->stack) list_pages(scan, &first, error);
  } else {
    memcpy(scan->size, dims, sizeof scan->size);
    return measure_raw(scan, dims, bits, error);
  }
  scan->shape = first.shape;
  memcpy(scan->size, (int[]){first.shape.width, first.shape.height, (int)(scan->files->len + scan->pages->len)},
         sizeof scan->size);
  if (bits && bits != first.shape.bits)
    fail(scan->path, "has other bits, and says so itself; leave its bits out", error);
  if (dims[0] && memcmp(dims, scan->size, sizeof scan->size) != 0)
    error_set(error, STATUS_BAD_INPUT, "%s has %d x %d x %d voxels; leave its dims out", scan->path, scan->size[0],
              scan->size[1], scan->size[2]);
  return error_ok(error);
}

Scan *scan_open(const char *path, const int dims[3], int bits, Error *error) {
  g_autoptr(Scan) scan = g_new0(Scan, 1);
  *scan = (Scan){g_strdup(path), .raw = -1, .pages = g_array_new(false, false, sizeof(uint64_t)),
                 .files = g_ptr_array_new_with_free_func(g_free)};
  return open_scan(scan, dims, bits, error) ? g_steal_pointer(&scan) : NULL;
}

void scan_close(Scan *scan) {
  if (!scan) return;
  if (scan->raw >= 0) close(scan->raw);
  if (scan->stack) TIFFClose(scan->stack);
  g_array_unref(scan->pages);
  g_ptr_array_unref(scan->files);
  g_free(scan->path);
  g_free(scan);
}

const int *scan_size(const Scan *scan) { return scan->size; }

/* Wide values are little-endian. */
static bool read_raw(const Scan *scan, int z, const Slice *slice, Error *error) {
  const size_t width = (size_t)scan->shape.bits / 8, row = (size_t)scan->size[0], count = (size_t)slice->rows * row;
  g_autofree uint8_t *bytes = g_malloc_n(count, width);
  const size_t first = ((size_t)z * (size_t)scan->size[1] + (size_t)slice->first_row) * row;
  if (pread(scan->raw, bytes, count * width, (off_t)(first * width)) != (ssize_t)(count * width))
    return fail(scan->path, "cannot be read to its end; check the disk", error);
  for (size_t i = 0; i < count; i++)
    slice->values[i] = width == 1 ? bytes[i] : (uint16_t)(bytes[2 * i] | bytes[2 * i + 1] << 8);
  return true;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the slice writes through it
bool scan_read(Scan *scan, int z, int first_row, int rows, uint16_t *values, Error *error) {
  Slice slice = {scan->shape, first_row, rows, values};
  if (scan->files->len) return read_slice_file(scan->files->pdata[z], &slice, error);
  if (!scan->stack) return read_raw(scan, z, &slice, error);
  const char *fault = TIFFSetSubDirectory(scan->stack, g_array_index(scan->pages, uint64_t, z))
                          ? slice_read_tiff(scan->stack, &slice)
                          : "is damaged; copy it again";
  return !fault || error_set(error, STATUS_BAD_INPUT, "%s: page %d %s", scan->path, z + 1, fault);
}
