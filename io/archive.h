/* The file of a checkpoint. It holds named JSON values, called facts, and named sections of fixed-size records.
 * docs/checkpoint-format.md has the layout.
 *
 * The same calls save and load, so each part of a run describes its state once. A failure is reported only on closing.
 * It changes neither what later calls return nor which of them are collective. */
#pragma once
#include <jansson.h>

#include "comm/world.h"

enum { ARCHIVE_VERSION = 2 };

typedef struct Archive Archive;

/* archive_create starts saving, and archive_open starts loading. Opening reads and checks only the table of contents,
 * and returns NULL on an error. Both are collective, as is archive_close. */
Archive *archive_create(const World *world, const char *path);
Archive *archive_open(const World *world, const char *path, Error *error);
/* Closes and frees the archive. A new file takes its name only if nothing failed and `error` is clear. The file that
 * had the name is then renamed to `previous`. */
bool archive_close(Archive *archive, const char *previous, Error *error);

/* Prefixes all later names with this grid's number, as in "grid1.moments". Names in grid 0 have no prefix. */
void archive_enter_grid(Archive *archive, int grid);

/* Whether the archive is being loaded rather than saved. */
bool archive_loads(const Archive *archive);
int archive_format(const Archive *archive);
/* Marks the file as damaged, because the loaded value `what` makes no sense. */
void archive_reject(Archive *archive, const char *what);

/* Saves or loads a fact; rank 0's value is the one saved. Takes ownership of `value`. Returns the value in the archive,
 * which the archive owns, or NULL if there is none. */
const json_t *archive_fact(Archive *archive, const char *name, json_t *value);
/* Saves or loads an integer fact. A value outside 0 to `most` marks the file as damaged. */
void archive_count(Archive *archive, const char *name, int64_t *count, int64_t most);

/* Whether the section exists. It is false only when loading a file that lacks it, as one of an earlier format may. */
bool archive_has(const Archive *archive, const char *name);
/* Returns the number of records in a section being loaded, or 0 if it is missing or has records of another size. */
uint64_t archive_records(const Archive *archive, const char *name, size_t record_bytes);

/* Saves or loads a section that is spread over the ranks. Between archive_begin and archive_end, each rank moves its
 * own records, in any order. Records that no rank saves are zero. archive_end is collective. */
void archive_begin(Archive *archive, const char *name, size_t record_bytes, uint64_t records);
void archive_transfer(Archive *archive, uint64_t first, size_t count, void *records);
void archive_end(Archive *archive);

/* Saves or loads a section of which every rank holds a full copy. Collective. */
void archive_replicated(Archive *archive, const char *name, size_t record_bytes, size_t count, void *records);
