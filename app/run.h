/* Takes one case from the command line to its printed results, for `run`, `check` and each run of a study. */
#pragma once
#include "app/options.h"
#include "app/progress.h"

typedef struct {
  Progress *progress;       /* the caller owns it */
  bool is_brief;            /* job_run does not print the results */
  Case *c;                  /* if it is NULL, job_prepare loads the case on the command line */
  const char *study_folder; /* see RunOptions */
  /* A point of a sweep prints no more than its progress, uses the sweep's hardware, and keeps in step with the others.
   */
  bool is_silent;
  const Hardware *hardware;
  Stop (*between_steps)(void *context); /* is called while the job's work on the device is done */
  void *context;
  char *folder;
  guint warned; /* the warnings that have been printed */
  Simulation *simulation;
} Job;

/* Fails if the command line names no case file. */
bool case_options_check(const Options *options, Error *error);
/* Returns --output, or else a name such as wing.out for wing.cfg. The caller frees it. */
char *output_folder(const Options *options);
/* The same for a command of many runs, such as wing_sweep.out. */
char *study_folder(const Options *options);
/* Returns the summary of a run of this case that has come to its end in the folder, or NULL. The caller releases it.
 * The results of another case are an error, and with --force nothing counts. Not collective. */
json_t *finished_summary(const Options *options, const char *folder, const Case *c, Error *error);

/* Loads the case, sets it up and prints the set-up. Call job_free even if this fails. */
bool job_prepare(Job *job, const Options *options, const World *world, bool only_check, Error *error);
bool job_run(Job *job, Error *error);
void job_free(Job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_free)
