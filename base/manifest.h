/* The manifest lists the files that Whorl wrote in an output folder, each with a checksum. Entries are only ever
 * appended, and before the file takes its name. So the list stays valid for a killed run and for a copy of the
 * folder. */
#pragma once
#include <glib.h>
#include <stdbool.h>

#define MANIFEST_FILE ".written-by-whorl"
#define PARTIAL_SUFFIX ".partial"

/* Creates an empty manifest. An existing file of that name is replaced, unless `keep_existing` is set. On failure,
 * returns false and sets errno. */
bool manifest_create(const char *folder, bool keep_existing);

/* The manifest_add functions do nothing in a folder without a manifest. If one fails, the file counts as the user's. */

/* Records a line that identifies the case whose results the folder holds. */
void manifest_add_case(const char *folder, const char *line);
/* Records that the file `path` is about to hold these bytes. */
void manifest_add_bytes(const char *path, const void *data, size_t bytes);
/* Records that the file `path` is about to hold the contents of the file `source`, which may be `path` itself. */
void manifest_add_file(const char *path, const char *source);
/* Records that the file `path` will start with `beginning`, and may grow to any length. */
void manifest_add_growing(const char *path, const char *beginning);

typedef struct {
  char *folder;
  bool is_there, is_foreign;           /* is_foreign: a file that is not a manifest has the manifest's name */
  char *case_line;                     /* the last line given to manifest_add_case, or NULL */
  GHashTable *names, *whole, *growing; /* all file names; "NAME CHECKSUM" of finished files; entries of growing files */
} Manifest;

/* Reads a folder's manifest, which is empty if the folder has none. Free it with manifest_free. */
Manifest manifest_read(const char *folder);
void manifest_free(Manifest *manifest);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Manifest, manifest_free)

/* Whether Whorl ever wrote a file of this name. */
bool manifest_lists(const Manifest *manifest, const char *name);
/* Whether the file is there, and is as Whorl wrote it. */
bool manifest_matches(const Manifest *manifest, const char *name);

bool file_begins_with(const char *path, const char *beginning);
