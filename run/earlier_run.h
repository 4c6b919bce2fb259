/* Reads what an earlier run has left in a folder: which files are Whorl's, and which case they belong to. Only rank 0
 * uses it. */
#pragma once
#include "base/manifest.h"
#include "run/identity.h"

#define CHECKPOINT_FILE "checkpoint.whorl"
#define PREVIOUS_CHECKPOINT_FILE "checkpoint.previous.whorl"

typedef struct {
  Manifest manifest;
  GPtrArray *names; /* the names of everything in the folder */
  bool is_unlisted; /* Whorl's results have no manifest, as in version 0.1, so they are known by their contents */
  json_t *summary;  /* summary.json, or NULL if Whorl did not write it */
  json_t *mark;     /* whose results these are: "settings" from case_settings, and a "study"'s command; or NULL */
} EarlierRun;

/* `has_checkpoint` says that the folder's checkpoint has been found to be Whorl's. */
EarlierRun earlier_run_read(const char *folder, bool has_checkpoint);
void earlier_run_free(EarlierRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EarlierRun, earlier_run_free)

/* Returns whether Whorl wrote a file, as far as the manifest or the file's contents show. */
bool earlier_run_wrote(const EarlierRun *run, const char *name);
/* Returns whether a file begins in the way that Whorl's files of that name do. */
bool earlier_run_resembles(const EarlierRun *run, const char *name);
/* Returns the status in the summary, or "" if there is none. */
const char *earlier_run_status(const EarlierRun *run);
/* Returns whether the folder holds more of Whorl's files than `whorl check` writes. */
bool earlier_run_has_results(const EarlierRun *run);
