#include "base/manifest.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <unistd.h>
#include <xxhash.h>

#define HEADING "Whorl replaces only the files that this list shows to be its own."

/* A checksum covers only a file's length and END_BYTES at each end, so that large files need not be read again. */
enum { END_BYTES = 1 << 18 };

static uint64_t checksum(const char *head, const char *tail, size_t bytes) {
  const size_t end = MIN(bytes, END_BYTES);
  return XXH3_64bits_withSeed(tail, end, XXH3_64bits_withSeed(head, end, bytes));
}

/* Opens a regular file for reading and sets `bytes` to its size. Returns -1 for anything else. */
static int open_regular(const char *path, size_t *bytes) {
  GStatBuf info;
  if (g_stat(path, &info) || !S_ISREG(info.st_mode)) return -1;
  *bytes = (size_t)info.st_size;
  return open(path, O_RDONLY | O_CLOEXEC);
}

/* Returns the checksum of the file's first `most` bytes, or 0 if the file cannot be read. */
static uint64_t file_checksum(const char *path, size_t most) {
  size_t bytes;
  const int file = open_regular(path, &bytes);
  if (file < 0) return 0;
  bytes = MIN(bytes, most);
  const size_t end = MIN(bytes, END_BYTES);
  g_autofree char *ends = g_malloc(2 * end + 1);
  const bool is_read =
      pread(file, ends, end, 0) == (ssize_t)end && pread(file, ends + end, end, (off_t)(bytes - end)) == (ssize_t)end;
  close(file);
  return is_read ? checksum(ends, ends + end, bytes) : 0;
}

static uint64_t bytes_checksum(const char *data, size_t bytes) {
  return checksum(data, data + bytes - MIN(bytes, END_BYTES), bytes);
}

bool file_begins_with(const char *path, const char *beginning) {
  return file_checksum(path, strlen(beginning)) == bytes_checksum(beginning, strlen(beginning));
}

static bool is_empty(const char *path) { return file_checksum(path, 1) == bytes_checksum("", 0); }

static bool append(const char *folder, int flags, const char *text) {
  g_autofree char *path = g_build_filename(folder, MANIFEST_FILE, NULL);
  const int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK | flags, 0666);
  if (file < 0) return false;
  const bool written = write(file, text, strlen(text)) == (ssize_t)strlen(text);
  return !close(file) && written;
}

bool manifest_create(const char *folder, bool keep_existing) {
  g_autofree char *path = g_build_filename(folder, MANIFEST_FILE, NULL);
  if (!keep_existing) g_unlink(path);
  return append(folder, O_CREAT, file_begins_with(path, HEADING) ? "" : HEADING);
}

/* Each entry starts with a line break, so that an entry cut short by a full disk does not spoil the next. */
void manifest_add_case(const char *folder, const char *line) {
  g_autofree char *text = g_strconcat("\ncase ", line, NULL);
  append(folder, 0, text);
}

static void add_entry(const char *path, const char *kind, uint64_t sum, const char *more) {
  g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path),
                  *text = g_strdup_printf("\n%s %s %016" PRIx64 "%s", kind, name, sum, more);
  append(folder, 0, text);
}

void manifest_add_bytes(const char *path, const void *data, size_t bytes) {
  add_entry(path, "whole", bytes_checksum(data, bytes), "");
}

void manifest_add_file(const char *path, const char *source) {
  const uint64_t sum = file_checksum(source, SIZE_MAX);
  if (sum) add_entry(path, "whole", sum, "");
}

void manifest_add_growing(const char *path, const char *beginning) {
  g_autofree char *length = g_strdup_printf(" %zu", strlen(beginning));
  add_entry(path, "growing", bytes_checksum(beginning, strlen(beginning)), length);
}

/* An entry is "case LINE", "whole NAME CHECKSUM", or "growing NAME CHECKSUM LENGTH". The last checks only the first
 * LENGTH bytes. A "whole" entry supersedes earlier "growing" entries for that file. */
static void read_line(Manifest *m, const char *line) {
  if (g_str_has_prefix(line, "case ")) {
    g_free(m->case_line);
    m->case_line = g_strdup(line + strlen("case "));
    return;
  }
  g_auto(GStrv) words = g_strsplit(line, " ", 3);
  if (g_strv_length(words) < 3) return;
  if (g_str_equal(words[0], "growing")) {
    g_hash_table_insert(m->growing, g_strdup(words[1]), g_strdup(words[2]));
  } else if (g_str_equal(words[0], "whole")) {
    g_autofree char *partial = g_strconcat(words[1], PARTIAL_SUFFIX, NULL);
    g_hash_table_add(m->whole, g_strconcat(words[1], " ", words[2], NULL));
    g_hash_table_remove(m->growing, words[1]);
    g_hash_table_remove(m->growing, partial);
  } else {
    return;
  }
  g_hash_table_add(m->names, g_strdup(words[1]));
}

static GHashTable *create_set(void) { return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL); }

Manifest manifest_read(const char *folder) {
  Manifest m = {g_strdup(folder), .names = create_set(), .whole = create_set(),
                .growing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
  g_autofree char *path = g_build_filename(folder, MANIFEST_FILE, NULL), *text = NULL;
  GStatBuf info;
  m.is_there = file_begins_with(path, HEADING) && g_file_get_contents(path, &text, NULL, NULL);
  m.is_foreign = !m.is_there && !g_lstat(path, &info) && !is_empty(path);
  for (char *rest = text; rest;) read_line(&m, strsep(&rest, "\n"));
  return m;
}

void manifest_free(Manifest *m) {
  if (!m->folder) return;
  g_free(m->folder);
  g_free(m->case_line);
  g_hash_table_unref(m->names);
  g_hash_table_unref(m->whole);
  g_hash_table_unref(m->growing);
  *m = (Manifest){0};
}

bool manifest_lists(const Manifest *m, const char *name) { return g_hash_table_contains(m->names, name); }

bool manifest_matches(const Manifest *m, const char *name) {
  if (!manifest_lists(m, name)) return false;
  g_autofree char *path = g_build_filename(m->folder, name, NULL);
  if (is_empty(path)) return true; /* A crash may leave a file empty. */
  const char *growing = g_hash_table_lookup(m->growing, name);
  if (growing) {
    char *length;
    const uint64_t sum = g_ascii_strtoull(growing, &length, 16);
    return sum == file_checksum(path, g_ascii_strtoull(length, NULL, 10));
  }
  /* A run may have been killed after it finished a file, but before it removed PARTIAL_SUFFIX from the name. */
  const size_t stem = strlen(name) - (g_str_has_suffix(name, PARTIAL_SUFFIX) ? strlen(PARTIAL_SUFFIX) : 0);
  g_autofree char *entry = g_strdup_printf("%.*s %016" PRIx64, (int)stem, name, file_checksum(path, SIZE_MAX));
  return g_hash_table_contains(m->whole, entry);
}
