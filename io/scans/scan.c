#include "io/scans/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <math.h>
#include <stdbool.h>
#include <unistd.h>
#include <zlib.h>

#include "io/scans/nrrd.h"
#include "io/scans/slice.h"
#include "io/scans/stack_description.h"

#define MOST_UNPACKED_BYTES 1e11
enum { MOST_SLICES = 100000 };

struct Scan {
  char *path;
  int size[3];
  SliceShape shape;
  double voxel[3];
  NrrdScan nrrd;
  int raw;            /* the descriptor of a raw file, or -1 */
  uint64_t raw_start; /* the offset of the first voxel, in bytes */
  bool is_big_endian;
  TIFF *stack;      /* an open TIFF stack, or NULL */
  GArray *pages;    /* uint64_t: the file offset of each page of the stack */
  GPtrArray *files; /* the path of each slice, if each is a file of its own */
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

/* Unpacks a gzipped file into a temporary one and returns its descriptor, since a TIFF needs random access. The copy is
 * unlinked at once, so it disappears when it is closed. */
static int unpack(const char *path, int packed, Error *error) {
  g_autofree char *name = NULL;
  const int copy = g_file_open_tmp(NULL, &name, NULL);
  if (name) g_unlink(name);
  gzFile stream = gzdopen(packed, "rb");
  char buffer[1 << 16];
  int bytes = 0;
  for (double total = 0; error_ok(error); total += bytes) {
    bytes = gzread(stream, buffer, sizeof buffer);
    if (bytes <= 0) break;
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

static int ignore_message(TIFF *tiff G_GNUC_UNUSED, void *context G_GNUC_UNUSED, const char *module G_GNUC_UNUSED,
                          const char *format G_GNUC_UNUSED, va_list arguments G_GNUC_UNUSED) {
  return true;
}

/* Takes ownership of the descriptor `file`. */
static TIFF *open_tiff(const char *path, int file, Error *error) {
  TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options, ignore_message, NULL);
  TIFFOpenOptionsSetWarningHandlerExtR(options, ignore_message, NULL);
  TIFF *tiff = TIFFFdOpenExt(file, path, "rm", options);
  TIFFOpenOptionsFree(options);
  if (tiff) return tiff;
  close(file);
  fail(path, "is damaged, or neither a PNG nor a TIFF; copy or export it again", error);
  return NULL;
}

/* Lists the offsets of a TIFF's pages, without previews and masks. Returns a description of the fault, or NULL. */
static const char *list_pages(TIFF *tiff, GArray *pages) {
  for (int read = 1;; read++) {
    uint32_t kind;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SUBFILETYPE, &kind);
    if (!(kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)))
      g_array_append_vals(pages, &(uint64_t){TIFFCurrentDirOffset(tiff)}, 1);
    if (TIFFLastDirectory(tiff)) return pages->len ? NULL : "has only previews; export it again";
    if (read == MOST_SLICES || !TIFFReadDirectory(tiff))
      return "is cut short, or has more than 100,000 pages; copy or export it again";
  }
}

static const char *read_page(TIFF *tiff, const GArray *pages, int page, Slice *slice) {
  return TIFFSetSubDirectory(tiff, g_array_index(pages, uint64_t, page)) ? slice_read_tiff(tiff, slice)
                                                                         : "is damaged; copy it again";
}

/* Reads a PNG or a one-page TIFF. For a TIFF, `voxel` receives the voxel's edges unless it is NULL. */
static bool read_slice_file(const char *path, Slice *slice, double *voxel, Error *error) {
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
    g_autoptr(GArray) pages = g_array_new(false, false, sizeof(uint64_t));
    fault = list_pages(tiff, pages);
    if (!fault)
      fault =
          pages->len == 1 ? read_page(tiff, pages, 0, slice) : "has several pages; name that file, and not its folder";
    if (!fault && voxel) memcpy(voxel, stack_describe(tiff).voxel, 3 * sizeof *voxel);
    TIFFClose(tiff);
  }
  return fault ? fail(path, fault, error) : error_ok(error);
}

/* Returns the last number in a name before its extension and its last `tail` characters, or -1 if there is none. The
 * name is truncated where that number starts. */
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
} SliceFile;

static void slice_file_clear(void *file) {
  g_free(((SliceFile *)file)->name);
  g_free(((SliceFile *)file)->stem);
}

static int by_number(const void *a, const void *b) {
  const SliceFile *first = a, *second = b;
  return first->number != second->number ? (first->number > second->number) - (first->number < second->number)
                                         : strcmp(first->name, second->name);
}

/* Returns the length of the suffix that all the names share, such as _8bit.png, less any digits at its start. */
static size_t common_tail(const SliceFile *files, guint count) {
  const char *tail = files[0].stem;
  for (guint i = 1; i < count; i++)
    while (!g_str_has_suffix(files[i].stem, tail)) tail++;
  return strlen(tail + strspn(tail, "0123456789"));
}

bool scan_is_slice(const char *name) {
  return g_regex_match_simple("^[^.].*\\.(png|tiff?)(\\.gz)?$", name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Lists a folder's slices in order. They must form one evenly numbered series, since a stray or missing picture would
 * silently change the geometry. */
static bool list_folder(Scan *scan, Error *error) {
  g_autoptr(GDir) folder = g_dir_open(scan->path, 0, NULL);
  g_autoptr(GArray) found = g_array_new(false, false, sizeof(SliceFile));
  g_array_set_clear_func(found, slice_file_clear);
  while (folder) {
    const char *name = g_dir_read_name(folder);
    if (!name) break;
    if (!scan_is_slice(name)) continue;
    SliceFile file = {0, g_strdup(name), g_ascii_strdown(name, -1)};
    if (g_str_has_suffix(file.stem, ".gz")) *strrchr(file.stem, '.') = '\0';
    g_array_append_val(found, file);
  }
  if (!found->len || found->len > MOST_SLICES)
    return fail(scan->path, "has no PNG or TIFF slices, or more than 100,000; name the folder of one scan", error);
  SliceFile *files = (SliceFile *)(void *)found->data;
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

/* ImageJ writes a stack of more than 4 GB as a single page, followed by the other slices' data. Such a stack is read as
 * a raw file. */
static bool open_packed(Scan *scan, double slices, Error *error) {
  uint16_t compression, samples;
  TIFFGetFieldDefaulted(scan->stack, TIFFTAG_COMPRESSION, &compression);
  TIFFGetFieldDefaulted(scan->stack, TIFFTAG_SAMPLESPERPIXEL, &samples);
  scan->raw = dup(TIFFFileno(scan->stack));
  scan->raw_start = TIFFGetStrileOffset(scan->stack, 0);
  scan->is_big_endian = TIFFIsBigEndian(scan->stack);
  const double bytes = slices * scan->shape.width * scan->shape.height * scan->shape.type.bits / 8;
  if (compression != COMPRESSION_NONE || samples != 1 || scan->shape.type.bits % 8 || TIFFIsTiled(scan->stack) ||
      slices > MOST_SLICES || (double)scan->raw_start + bytes > (double)lseek(scan->raw, 0, SEEK_END))
    return fail(scan->path, "has fewer slices than it says it has; copy or export it again", error);
  TIFFClose(g_steal_pointer(&scan->stack));
  scan->size[2] = (int)slices;
  return true;
}

static bool open_stack(Scan *scan, Error *error) {
  Slice first = {0};
  scan->stack = open_tiff(scan->path, g_steal_fd(&scan->raw), error);
  if (!scan->stack) return false;
  const char *fault = list_pages(scan->stack, scan->pages);
  if (!fault) fault = read_page(scan->stack, scan->pages, 0, &first);
  if (fault) return fail(scan->path, fault, error);
  const StackDescription description = stack_describe(scan->stack);
  scan->shape = first.shape;
  scan->size[2] = (int)scan->pages->len;
  memcpy(scan->voxel, description.voxel, sizeof scan->voxel);
  if (description.long_axes > 1)
    return fail(scan->path, "holds several volumes, such as channels or times; save one of them", error);
  if (description.is_packed && scan->pages->len == 1 && description.pages > 1)
    return open_packed(scan, description.pages, error);
  return description.pages <= scan->pages->len ||
         fail(scan->path, "has fewer pages than it says it has; copy it again, or name the folder of its slices",
              error);
}

static bool open_slices(Scan *scan, Error *error) {
  Slice first = {0};
  read_slice_file(scan->files->pdata[0], &first, scan->voxel, error);
  scan->shape = first.shape;
  scan->size[2] = (int)scan->files->len;
  return error_ok(error);
}

static bool open_nrrd(Scan *scan, Error *error) {
  if (!nrrd_open(&scan->nrrd, scan->path, error)) return false;
  scan->shape = (SliceShape){scan->nrrd.size[0], scan->nrrd.size[1]};
  scan->size[2] = scan->nrrd.size[2];
  memcpy(scan->voxel, scan->nrrd.voxel, sizeof scan->voxel);
  return true;
}

/* Refuses NumPy and MetaImage files, which would otherwise be taken for raw data. */
static bool is_readable(const Scan *scan, Error *error) {
  if (starts_with(scan->raw, "\x93NUMPY", 6))
    return fail(scan->path, "is a NumPy file; save it as a TIFF, with tifffile.imwrite(\"scan.tif\", numpy.load(FILE))",
                error);
  if (starts_with(scan->raw, "ObjectType", 10) || starts_with(scan->raw, "NDims", 5))
    return fail(scan->path,
                "is a MetaImage (mhd or mha); open it in Fiji or 3D Slicer, and save it as a TIFF or an NRRD", error);
  return true;
}

static bool measure_raw(Scan *scan, const int dims[3], int bits, Error *error) {
  const int64_t bytes = lseek(scan->raw, 0, SEEK_END), side = llround(cbrt((double)bytes));
  const double voxels = (double)dims[0] * dims[1] * dims[2];
  g_autofree char *hint =
      bytes && side * side * side == bytes ? g_strdup_printf(", perhaps %1$d,%1$d,%1$d", (int)side) : g_strdup("");
  if (voxels == 0)
    return error_set(error, STATUS_BAD_INPUT,
                     "%s is no TIFF, PNG or NRRD, so it is taken as %.0f raw bytes; give its dims%s", scan->path,
                     (double)bytes, hint);
  bits = bits ? bits : 8;
  scan->shape = (SliceShape){dims[0], dims[1], {NUMBER_UNSIGNED, bits}};
  if (bits != 8 && bits != 16) return fail(scan->path, "is raw, so its bits are 8 or 16; give one of those", error);
  if ((double)bytes != voxels * bits / 8)
    return error_set(error, STATUS_BAD_INPUT,
                     "%s has %.0f bytes, and %d x %d x %d voxels of %d bits take %.0f; check its dims%s, its bits, and "
                     "that it has no header",
                     scan->path, (double)bytes, dims[0], dims[1], dims[2], bits, voxels * bits / 8, hint);
  return true;
}

static bool open_scan(Scan *scan, const int dims[3], int bits, Error *error) {
  if (g_file_test(scan->path, G_FILE_TEST_IS_DIR))
    list_folder(scan, error);
  else
    scan->raw = open_file(scan->path, error);
  if (!error_ok(error) || !is_readable(scan, error)) return false;
  if (is_png(scan->raw)) g_ptr_array_add(scan->files, g_strdup(scan->path));
  if (scan->files->len) {
    open_slices(scan, error);
  } else if (is_tiff(scan->raw)) {
    open_stack(scan, error);
  } else if (starts_with(scan->raw, "NRRD000", 7)) {
    open_nrrd(scan, error);
  } else {
    memcpy(scan->size, dims, sizeof scan->size);
    return measure_raw(scan, dims, bits, error);
  }
  scan->size[0] = scan->shape.width;
  scan->size[1] = scan->shape.height;
  if (bits && bits != scan->shape.type.bits)
    fail(scan->path, "says itself how many bits it has; leave its bits out", error);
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
  nrrd_close(&scan->nrrd);
  if (scan->stack) TIFFClose(scan->stack);
  g_array_unref(scan->pages);
  g_ptr_array_unref(scan->files);
  g_free(scan->path);
  g_free(scan);
}

const int *scan_size(const Scan *scan) { return scan->size; }

Vec scan_voxel_shape(const Scan *scan) {
  Vec shape = vec(1, 1, 1);
  for (int a = 1; a < 3; a++) {
    const double ratio = fabs(scan->voxel[a] / scan->voxel[0]);
    if (ratio > 1e-3 && ratio < 1e3 && fabs(ratio - 1) > 0.01 && scan->size[a] > 1) shape.at[a] = ratio;
  }
  return shape;
}

static bool read_raw(const Scan *scan, size_t first, size_t count, double *values, Error *error) {
  const size_t width = (size_t)scan->shape.type.bits / 8;
  g_autofree uint8_t *bytes = g_malloc_n(count, width);
  if (pread(scan->raw, bytes, count * width, (off_t)(scan->raw_start + first * width)) != (ssize_t)(count * width))
    return fail(scan->path, "cannot be read to its end; check the disk", error);
  numbers_decode(scan->shape.type, scan->is_big_endian, bytes, count, values);
  return true;
}

bool scan_read(Scan *scan, int z, int first_row, int rows, double *values, Error *error) {
  Slice slice = {scan->shape, first_row, rows, values};
  const size_t row = (size_t)scan->size[0], first = ((size_t)z * (size_t)scan->size[1] + (size_t)first_row) * row;
  if (scan->files->len) return read_slice_file(scan->files->pdata[z], &slice, NULL, error);
  if (scan->nrrd.nrrd) {
    nrrd_read(&scan->nrrd, first, (size_t)rows * row, values);
    return true;
  }
  if (!scan->stack) return read_raw(scan, first, (size_t)rows * row, values, error);
  const char *fault = read_page(scan->stack, scan->pages, z, &slice);
  return !fault || error_set(error, STATUS_BAD_INPUT, "%s: page %d %s", scan->path, z + 1, fault);
}
