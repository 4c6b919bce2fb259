/* One case from the command line to its printed results: `run`, `check`, and each grid of `converge`. */
#pragma once
#include "app/options.h"
#include "app/progress.h"

typedef struct {
  Progress *progress;       /* the caller's */
  bool is_brief;            /* it leaves the results for the caller to print */
  Case *c;                  /* if it is NULL, that of the command line is loaded */
  const char *study_folder; /* see RunOptions */
  char *folder;
  Simulation *simulation;
} Job;

bool case_options_check(const Options *options, Error *error);
char *output_folder(const Options *options);

/* Loads the case, sets it up and prints that. Free the job either way. */
bool job_prepare(Job *job, const Options *options, const World *world, bool only_check, Error *error);
bool job_run(Job *job, Error *error);
void job_free(Job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_free)
