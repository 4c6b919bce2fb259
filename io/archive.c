#include "io/archive.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <unistd.h>
#include <xxhash.h>

#include "comm/shared_file.h"

static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "numbers are saved as they lie in memory");

enum { MOST_TABLE_BYTES = 1 << 30 };

typedef struct {
  char magic[8];
  uint64_t version, table_offset, table_bytes, table_checksum;
} Header;

static const char magic[8] = {'W', 'H', 'O', 'R', 'L', 'C', 'K', 'P'};

typedef struct {
  uint64_t offset, record_bytes, records, checksum;
} Section;

struct Archive {
  const World *world;
  char *path;
  SharedFile *file; /* when saving */
  int descriptor;   /* when loading */
  json_t *table, *facts, *sections;
  int format;
  uint64_t end; /* the file offset at which the sections end */
  Error error;
  char prefix[24]; /* put before every name: see archive_enter_grid */
  /* The section between archive_begin and archive_end, and the checksum of the records moved so far. */
  char *name;
  Section section;
  uint64_t sum;
};

void archive_enter_grid(Archive *a, int grid) {
  g_snprintf(a->prefix, sizeof a->prefix, "grid%d.", grid);
  if (!grid) *a->prefix = '\0';
}

static char *full_name(const Archive *a, const char *name) { return g_strconcat(a->prefix, name, NULL); }

bool archive_loads(const Archive *a) { return !a->file; }

int archive_format(const Archive *a) { return a->format; }

void archive_reject(Archive *a, const char *what) {
  error_set(&a->error, STATUS_BAD_INPUT, "%s is damaged (%s)", a->path, what);
}

static Archive *archive_of(const World *world, const char *path) {
  Archive *a = g_new0(Archive, 1);
  *a = (Archive){world, g_strdup(path), .descriptor = -1, .format = ARCHIVE_VERSION, .end = sizeof(Header)};
  return a;
}

static void take_table(Archive *a, json_t *table) {
  a->table = table;
  a->facts = json_object_get(table, "facts");
  a->sections = json_object_get(table, "sections");
}

Archive *archive_create(const World *world, const char *path) {
  Archive *a = archive_of(world, path);
  a->file = shared_file_open(world, path);
  take_table(a, json_pack("{s{} s{}}", "facts", "sections"));
  return a;
}

static bool read_at(Archive *a, uint64_t offset, void *data, size_t bytes) {
  for (size_t done = 0; done < bytes && error_ok(&a->error);) {
    const ssize_t got = pread(a->descriptor, (char *)data + done, bytes - done, (off_t)(offset + done));
    if (got == 0) archive_reject(a, "it is cut short");
    if (got < 0) error_set(&a->error, STATUS_RESOURCES, "%s cannot be read (%s)", a->path, g_strerror(errno));
    done += (size_t)got;
  }
  return error_ok(&a->error);
}

static void read_table(Archive *a) {
  Header header = {{0}};
  if (!read_at(a, 0, &header, sizeof header)) return;
  if (memcmp(header.magic, magic, sizeof magic) != 0 || header.version == 0)
    return archive_reject(a, "it does not begin as a checkpoint does");
  if (header.version > ARCHIVE_VERSION) {
    error_set(&a->error, STATUS_BAD_INPUT,
              "%s is in format %" G_GUINT64_FORMAT ", and needs a newer Whorl than this one, which reads up to %d",
              a->path, header.version, ARCHIVE_VERSION);
    return;
  }
  a->format = (int)header.version;
  const uint64_t size = (uint64_t)lseek(a->descriptor, 0, SEEK_END);
  if (header.table_bytes > MIN(size, MOST_TABLE_BYTES) || header.table_offset != size - header.table_bytes)
    return archive_reject(a, "it is not as long as its header says");
  g_autofree char *text = g_malloc(header.table_bytes + 1);
  a->end = header.table_offset;
  if (!read_at(a, a->end, text, header.table_bytes)) return;
  if (XXH3_64bits(text, header.table_bytes) == header.table_checksum)
    take_table(a, json_loadb(text, header.table_bytes, 0, NULL));
  if (!json_is_object(a->facts) || !json_is_object(a->sections)) archive_reject(a, "its table fails its checksum");
}

Archive *archive_open(const World *world, const char *path, Error *error) {
  Archive *a = archive_of(world, path);
  a->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (a->descriptor < 0) error_set(&a->error, STATUS_RESOURCES, "%s cannot be read (%s)", path, g_strerror(errno));
  read_table(a);
  if (world_agree(world, &a->error)) return a;
  archive_close(a, NULL, error);
  return NULL;
}

static void write_table(Archive *a) {
  g_autofree char *text = json_dumps(a->table, JSON_INDENT(1));
  Header header = {{0}, ARCHIVE_VERSION, a->end, strlen(text), XXH3_64bits(text, strlen(text))};
  memcpy(header.magic, magic, sizeof magic);
  shared_file_write(a->file, header.table_offset, text, header.table_bytes);
  shared_file_write(a->file, 0, &header, sizeof header);
}

bool archive_close(Archive *a, const char *previous, Error *error) {
  if (!error_ok(&a->error)) error_set(error, a->error.status, "%s", a->error.message);
  if (a->file && world_rank(a->world) == 0) write_table(a);
  if (a->file) shared_file_close_durably(a->file, previous, error);
  if (a->descriptor >= 0) close(a->descriptor);
  const bool good = world_agree(a->world, error);
  json_decref(a->table);
  g_free(a->path);
  g_free(a);
  return good;
}

const json_t *archive_fact(Archive *a, const char *name, json_t *value) {
  g_autofree char *key = full_name(a, name);
  if (archive_loads(a))
    json_decref(value);
  else
    json_object_set_new(a->facts, key, value);
  return json_object_get(a->facts, key);
}

void archive_count(Archive *a, const char *name, int64_t *count, int64_t most) {
  const json_t *saved = archive_fact(a, name, json_integer(*count));
  if (json_is_integer(saved) && json_integer_value(saved) >= 0 && json_integer_value(saved) <= most)
    *count = json_integer_value(saved);
  else
    archive_reject(a, name);
}

/* Looks a section up in the table. The result is all zero if the section is missing or does not fit in the file. */
static Section section_named(const Archive *a, const char *name) {
  json_int_t offset, record_bytes, records;
  const char *checksum;
  g_autofree char *key = full_name(a, name);
  if (json_unpack(json_object_get(a->sections, key), "{sI sI sI ss}", "offset", &offset, "record_bytes", &record_bytes,
                  "records", &records, "checksum", &checksum) ||
      record_bytes <= 0 || (uint64_t)offset > a->end ||
      (uint64_t)records > (a->end - (uint64_t)offset) / (uint64_t)record_bytes)
    return (Section){0};
  return (Section){(uint64_t)offset, (uint64_t)record_bytes, (uint64_t)records, g_ascii_strtoull(checksum, NULL, 16)};
}

bool archive_has(const Archive *a, const char *name) {
  return !archive_loads(a) || section_named(a, name).record_bytes > 0;
}

uint64_t archive_records(const Archive *a, const char *name, size_t record_bytes) {
  const Section section = section_named(a, name);
  return section.record_bytes == record_bytes ? section.records : 0;
}

void archive_begin(Archive *a, const char *name, size_t record_bytes, uint64_t records) {
  a->name = full_name(a, name);
  a->sum = 0;
  a->section = archive_loads(a) ? section_named(a, name) : (Section){a->end, record_bytes, records, 0};
  if (a->section.record_bytes != record_bytes || a->section.records != records) archive_reject(a, a->name);
  if (!archive_loads(a)) a->end += record_bytes * records;
}

/* The checksum is a sum of the records' hashes, so it does not depend on which rank holds which record. Records that
 * are all zero add nothing, so no rank needs to hold them. */
static uint64_t checksum_of(const char *records, size_t record_bytes, uint64_t first, size_t count) {
  uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum) if (count > 20000)
  for (size_t i = 0; i < count; i++) {
    const char *record = records + i * record_bytes;
    if (*record || memcmp(record, record + 1, record_bytes - 1) != 0)
      sum += XXH3_64bits_withSeed(record, record_bytes, first + i);
  }
  return sum;
}

void archive_transfer(Archive *a, uint64_t first, size_t count, void *records) {
  const uint64_t offset = a->section.offset + first * a->section.record_bytes, bytes = count * a->section.record_bytes;
  if (!archive_loads(a))
    shared_file_write(a->file, offset, records, bytes);
  else if (!read_at(a, offset, records, bytes))
    return;
  a->sum += checksum_of(records, a->section.record_bytes, first, count);
}

static void end_section(Archive *a) {
  g_autofree char *name = g_steal_pointer(&a->name), *failure = g_strconcat(name, " fails its checksum", NULL);
  if (archive_loads(a) && a->sum != a->section.checksum) archive_reject(a, failure);
  if (!archive_loads(a))
    json_object_set_new(a->sections, name,
                        json_pack("{sI sI sI so}", "offset", (json_int_t)a->section.offset, "record_bytes",
                                  (json_int_t)a->section.record_bytes, "records", (json_int_t)a->section.records,
                                  "checksum", json_sprintf("%016" G_GINT64_MODIFIER "x", a->sum)));
}

void archive_end(Archive *a) {
  world_sum(a->world, &a->sum, 1);
  end_section(a);
}

void archive_replicated(Archive *a, const char *name, size_t record_bytes, size_t count, void *records) {
  archive_begin(a, name, record_bytes, count);
  if (archive_loads(a) || world_rank(a->world) == 0) archive_transfer(a, 0, count, records);
  end_section(a);
}
