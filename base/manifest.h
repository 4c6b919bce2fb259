/* An output folder's list of the files that Whorl wrote there, each with a checksum. Lines are only ever added, and
 * before their file takes its name, so the list holds for a run that is killed and for a copy of the folder. */
#pragma once
#include <glib.h>
#include <stdbool.h>

#define MANIFEST_FILE ".written-by-whorl"
#define PARTIAL_SUFFIX ".partial"

/* Makes an empty one, in place of whatever is there unless it `keeps` that. False, with errno, if it cannot. */
bool manifest_create(const char *folder, bool keeps);

/* These do nothing in a folder that has no manifest. If they fail, the file counts as the user's. */

void manifest_add_case(const char *folder, const char *line);
/* The file `path` is about to hold these bytes, */
void manifest_add_bytes(const char *path, const void *data, size_t bytes);
/* or those of the file `source`, which may be itself, */
void manifest_add_file(const char *path, const char *source);
/* or to grow from these. */
void manifest_add_growing(const char *path, const char *beginning);

typedef struct {
  char *folder;
  bool is_there, is_foreign; /* the second if another file has its name */
  char *case_line;           /* the last one, or NULL */
  GHashTable *names, *whole, *growing;
} Manifest;

Manifest manifest_read(const char *folder);
void manifest_free(Manifest *manifest);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Manifest, manifest_free)

/* Whether Whorl ever wrote a file of this name. */
bool manifest_names(const Manifest *manifest, const char *name);
/* Whether the file is there, and is as Whorl wrote it. */
bool manifest_matches(const Manifest *manifest, const char *name);

bool file_begins_with(const char *path, const char *beginning);
