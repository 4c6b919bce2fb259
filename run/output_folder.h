/* The output folder. Unless it is forced to, Whorl replaces only what it wrote there for the same case. Every function
 * is collective. */
#pragma once
#include "output/outputs.h"
#include "run/earlier_run.h"

typedef struct {
  const World *world;
  const char *path;
  bool force, resume; /* as asked for */
  const char *study;  /* the command, if the folder is that of several runs */
  json_t *settings;   /* of the case, on rank 0, once they are needed */
  int lock;
  bool is_prepared; /* by this process, so a checkpoint in it is this run's */
} Folder;

/* Touches nothing. The path must outlive it. */
Folder folder_of(const World *world, const char *path, bool force, bool resume);
/* Lets other runs in. */
void folder_close(Folder *folder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Folder, folder_close)

/* Keeps other runs out, if Whorl has written to it before. */
bool folder_lock(Folder *folder, Error *error);
/* An early look, which changes nothing: refuses the results of another case or a study, and a checkpoint that is not
 * to be resumed. `resumes` says that its checkpoint has been found to match. */
bool folder_admits_run(Folder *folder, const Case *c, bool resumes, Error *error);
/* Makes and locks it, marks it with the case, removes the files that this run will write anew, and saves the case. A
 * run that `resumes` keeps what came before its checkpoint. A run that starts over calls it again. */
bool folder_prepare(Folder *folder, const Setup *setup, Outputs *outputs, bool timings, bool resumes, Error *error);
/* Likewise for `check`. On rank 0, `keeps_summary` says that a run's is there, which tells more. */
bool folder_prepare_check(Folder *folder, const Case *c, bool resumes, bool *keeps_summary, Error *error);

/* For the summary of a study, such as "converge". Each of its runs prepares a folder of its own. */
bool folder_prepare_study(const World *world, const char *path, const char *study, const Case *c, bool force,
                          bool resume, Error *error);
/* For a file that belongs to no one case. */
bool folder_prepare_file(const World *world, const char *path, const char *name, bool force, Error *error);
bool folder_has_no_checkpoint(const World *world, const char *path, Error *error);
/* Once a study's run has begun, so that an earlier summary cannot pass for the new one. */
void folder_forget_summary(const World *world, const char *path);
