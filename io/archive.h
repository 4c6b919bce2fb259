/* The container of a checkpoint: named facts, and named sections of records. docs/checkpoint-format.md has the layout.
 *
 * The same calls save and load, so each part of a run describes its state once. A failure is kept for the close, and
 * changes neither what later calls return nor which of them are collective. */
#pragma once
#include <jansson.h>

#include "comm/world.h"

enum { ARCHIVE_VERSION = 2 };

typedef struct Archive Archive;

/* These are collective. Opening reads and checks only the table; NULL on an error. */
Archive *archive_create(const World *world, const char *path);
Archive *archive_open(const World *world, const char *path, Error *error);
/* Frees it. A new archive takes its name only if all went well, the caller's `error` included; the file that had the
 * name becomes `previous`. */
bool archive_close(Archive *archive, const char *previous, Error *error);

/* From now on the names are those of this grid: "grid1.moments", and so on. Those of grid 0 have no prefix. */
void archive_enter_grid(Archive *archive, int grid);

bool archive_loads(const Archive *archive);
/* Notes that what was loaded makes no sense. */
void archive_reject(Archive *archive, const char *what);

/* Rank 0's facts are the ones saved. This takes the value over, and returns the saved one, or NULL if there is none. */
const json_t *archive_fact(Archive *archive, const char *name, json_t *value);
/* From 0 to `most`. */
void archive_count(Archive *archive, const char *name, int64_t *count, int64_t most);

/* False only while loading a file without this section, as one of an earlier format may be. */
bool archive_has(const Archive *archive, const char *name);
/* Of a section being loaded; 0 if it is not there, or has records of another size. */
uint64_t archive_records(const Archive *archive, const char *name, size_t record_bytes);

/* A section of which each rank moves its own records, in any order. Records that nobody saves are zero. The end is
 * collective. */
void archive_begin(Archive *archive, const char *name, size_t record_bytes, uint64_t records);
void archive_move(Archive *archive, uint64_t first, size_t count, void *records);
void archive_end(Archive *archive);

/* A section that all ranks hold whole. Collective. */
void archive_whole(Archive *archive, const char *name, size_t record_bytes, size_t count, void *records);
