#include "io/stl.h"

#include <glib/gstdio.h>
#include <string.h>

#include "io/input.h"
#include "io/polygons.h"

enum { HEADER_BYTES = 84, TRIANGLE_BYTES = 50 };
#define MOST_BYTES (HEADER_BYTES + (size_t)MOST_TRIANGLES * TRIANGLE_BYTES)

static uint32_t little_word(const char *bytes) {
  uint32_t word;
  memcpy(&word, bytes, sizeof word);
  return GUINT32_FROM_LE(word);
}

static Vec little_vector(const char *bytes) {
  Vec vector;
  for (size_t a = 0; a < 3; a++) {
    const uint32_t bits = little_word(bytes + 4 * a);
    float value;
    memcpy(&value, &bits, sizeof value);
    vector.at[a] = value;
  }
  return vector;
}

/* Whether 50 bytes look like a triangle rather than trailing junk. Padding repeats one byte, which makes corners equal.
 * A signature is text. Most other junk gives a number too large for a coordinate. */
static bool is_triangle(const char *record) {
  bool is_text = true;
  for (int i = 0; i < TRIANGLE_BYTES; i++) is_text &= g_ascii_isprint(record[i]) || g_ascii_isspace(record[i]);
  for (size_t k = 1; k < 4; k++)
    if (!(vec_length(little_vector(record + 12 * k)) < FARTHEST_CORNER) ||
        !memcmp(record + 12 * k, record + 12 * (k % 3 + 1), 12))
      return false;
  return !is_text;
}

/* Counts the triangles of a binary STL. The `stated` count may be too low, since some programs leave it at 0, or do not
 * raise it when they add a part. */
static size_t count_triangles(const char *data, size_t bytes, size_t stated) {
  size_t count = (bytes - HEADER_BYTES) / TRIANGLE_BYTES;
  while (count > stated && !is_triangle(data + HEADER_BYTES + (count - 1) * TRIANGLE_BYTES)) count--;
  return count;
}

/* Reads a binary STL. Stray bytes are accepted only at the end of the file. Eight stray bytes in the middle would leave
 * plausible corners but absurd normals, so the normals are checked too. The check is loose, since real files do not
 * always scale them to length 1. */
static bool read_binary(Stl *stl, const char *path, const char *data, uint32_t count, bool has_strays, Error *error) {
  g_ptr_array_add(stl->names, g_strdup(""));
  g_array_set_size(stl->solid_of, count);
  g_array_set_size(stl->corners, 3 * count);
  for (size_t i = 0; i < count; i++) {
    const char *record = data + HEADER_BYTES + i * TRIANGLE_BYTES;
    if (has_strays && vec_length(little_vector(record)) > FARTHEST_CORNER)
      return error_set(error, STATUS_BAD_INPUT,
                       "%s is too long, and out of step at triangle %zu; copy it again as binary, not as text", path,
                       i + 1);
    for (size_t k = 0; k < 3; k++) {
      const Vec corner = little_vector(record + 12 * (k + 1));
      if (!(vec_length(corner) < FARTHEST_CORNER))
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: triangle %zu has a corner that is not a number, or beyond 1e12; copy or export it again",
                         path, i + 1);
      g_array_index(stl->corners, Vec, 3 * i + k) = corner;
    }
  }
  return true;
}

typedef struct {
  char *at;
  int line;
} Cursor;

static void skip_space(Cursor *cursor) {
  for (; g_ascii_isspace(*cursor->at); cursor->at++) cursor->line += *cursor->at == '\n';
}

static bool take_word(Cursor *cursor, const char *word) {
  skip_space(cursor);
  if (g_ascii_strncasecmp(cursor->at, word, strlen(word))) return false;
  cursor->at += strlen(word);
  return true;
}

static char *take_rest_of_line(Cursor *cursor) {
  const size_t length = strcspn(cursor->at, "\r\n");
  cursor->at += length;
  return g_strstrip(g_strndup(cursor->at - length, length));
}

static bool take_number(Cursor *cursor, double *value) {
  skip_space(cursor);
  char *start = cursor->at, *end = start + strcspn(start, " \t\r\n");
  char *comma = memchr(start, ',', (size_t)(end - start)); /* some exporters write their locale's decimal mark */
  if (comma && comma + 1 < end) *comma = '.';
  *value = g_ascii_strtod(start, &cursor->at);
  return cursor->at == end && end > start && isfinite(*value);
}

static bool take_facet(Cursor *cursor, Stl *stl, uint32_t solid) {
  char *loop = cursor->at; /* skips the normal, which may be any text */
  while (*loop && loop - cursor->at < 256 && g_ascii_strncasecmp(loop, "outer", strlen("outer"))) loop++;
  for (; cursor->at < loop; cursor->at++) cursor->line += *cursor->at == '\n';
  if (!take_word(cursor, "outer") || !take_word(cursor, "loop")) return false;
  for (int corner = 0; corner < 3; corner++) {
    Vec point;
    if (!take_word(cursor, "vertex")) return false;
    for (int a = 0; a < 3; a++)
      if (!take_number(cursor, &point.at[a])) return false;
    g_array_append_val(stl->corners, point);
  }
  g_array_append_val(stl->solid_of, solid);
  return take_word(cursor, "endloop") && take_word(cursor, "endfacet");
}

static bool read_text(Stl *stl, const char *path, Cursor cursor, Error *error) {
  g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
  bool good = true;
  while (good && take_word(&cursor, "solid")) {
    const uint32_t solid = stl_solid_named(stl, known, take_rest_of_line(&cursor));
    while (good && take_word(&cursor, "facet")) good = take_facet(&cursor, stl, solid);
    good = good && (take_word(&cursor, "endsolid") || take_word(&cursor, "end solid"));
    if (good) g_free(take_rest_of_line(&cursor));
  }
  if (good && (*cursor.at == '\0' || *cursor.at == '\x1a')) return true;
  return error_set(error, STATUS_BAD_INPUT, "%s:%d: %s; export the STL again", path, cursor.line,
                   *cursor.at ? "expected a facet with three vertices of three numbers each" : "the file is cut short");
}

/* Detects the format and reads the file. A binary STL may begin with any words, often "solid", so it is recognised by
 * its size. In a text file, the bytes of the triangle count give a number above any limit. */
static bool read_any(Stl *stl, const char *path, GString *contents, Error *error) {
  const size_t bytes = contents->len, stated = bytes >= HEADER_BYTES ? little_word(contents->str + 80) : 0;
  const size_t binary_bytes = HEADER_BYTES + TRIANGLE_BYTES * stated;
  if (bytes != binary_bytes && !g_ascii_strncasecmp(contents->str, "ply", 3) && g_ascii_isspace(contents->str[3]))
    return polygons_read(stl, path, contents, "ply", error);
  if (bytes >= binary_bytes)
    return read_binary(stl, path, contents->str, (uint32_t)count_triangles(contents->str, bytes, stated),
                       bytes > binary_bytes, error);
  if (!input_to_text(contents))
    return error_set(error, STATUS_BAD_INPUT,
                     "%s has %zu bytes, but as a binary STL of %zu triangles it needs %zu, and it is no OBJ or PLY; "
                     "copy it again, or export it as one of these",
                     path, bytes, stated, binary_bytes);
  const Cursor start = {contents->str, 1};
  Cursor peek = start;
  if (take_word(&peek, "solid")) return read_text(stl, path, start, error);
  if (g_regex_match_simple("^[ \\t]*v[ \\t]", contents->str, G_REGEX_MULTILINE | G_REGEX_RAW, 0))
    return polygons_read(stl, path, contents, "obj", error);
  return error_set(error, STATUS_BAD_INPUT, "%s is not an STL, OBJ or PLY file; export the surface as one of these",
                   path);
}

bool stl_read(Stl *stl, const char *path, Error *error) {
  *stl = (Stl){g_array_new(false, false, sizeof(Vec)), g_array_new(false, true, sizeof(uint32_t)),
               g_ptr_array_new_with_free_func(g_free)};
  GStatBuf status;
  const bool exists = g_stat(path, &status) == 0, fits = !exists || (size_t)status.st_size <= MOST_BYTES;
  if (exists && !S_ISREG(status.st_mode))
    return error_set(error, STATUS_BAD_INPUT, "%s is not a plain file; name an STL, OBJ or PLY file", path);
  g_autoptr(GString) contents = fits ? input_read(path, MOST_BYTES, error) : NULL;
  if (fits && !contents) return false;
  if (!fits || contents->len > MOST_BYTES)
    return error_set(error, STATUS_BAD_INPUT,
                     "%s is too large: the limit is 2 GB, or 40 million triangles; export it coarser, and as binary",
                     path);
  return read_any(stl, path, contents, error) &&
         (stl->solid_of->len ||
          error_set(error, STATUS_BAD_INPUT, "%s has no triangles; export it again, with its faces", path));
}
