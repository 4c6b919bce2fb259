/* What an earlier run has left in a folder: which files are Whorl's, and of which case. For rank 0. */
#pragma once
#include "base/manifest.h"
#include "run/identity.h"

#define CHECKPOINT_FILE "checkpoint.whorl"
#define PREVIOUS_CHECKPOINT_FILE "checkpoint.previous.whorl"

typedef struct {
  Manifest manifest;
  GPtrArray *names; /* of all that is in the folder */
  bool is_unlisted; /* Whorl's results without a manifest, as version 0.1 left them; they are known by their looks */
  json_t *summary;  /* if it is Whorl's */
  json_t *mark;     /* "settings" as case_settings gives them, and the command of a "study"; or NULL */
} EarlierRun;

/* `has_checkpoint` says that the folder's checkpoint has been found to be Whorl's. */
EarlierRun earlier_run_read(const char *folder, bool has_checkpoint);
void earlier_run_free(EarlierRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EarlierRun, earlier_run_free)

bool earlier_run_wrote(const EarlierRun *run, const char *name);
/* Whether a file begins as Whorl's of such a name do. */
bool earlier_run_resembles(const EarlierRun *run, const char *name);
/* That of its summary, or "". */
const char *earlier_run_status(const EarlierRun *run);
/* More than `check` writes. */
bool earlier_run_has_results(const EarlierRun *run);
