/* The output folder. Unless it is forced to, Whorl replaces only what it wrote there for the same case. Every function
 * is collective. */
#pragma once
#include "output/outputs.h"
#include "run/earlier_run.h"

typedef struct {
  const World *world;
  const char *path;
  bool force, resume; /* the options --force and --resume */
  const char *study;  /* the command, if the folder holds a study of several runs */
  json_t *settings;   /* the case's, on rank 0; NULL until they are needed */
  int lock;           /* the locked file's descriptor, or -1 */
  bool is_prepared;   /* this process has prepared it, so a checkpoint in it is this run's */
} Folder;

/* Describes a folder without touching the disk. The path must outlive the Folder. */
Folder folder_of(const World *world, const char *path, bool force, bool resume);
/* Releases the lock, so that other runs may use the folder. */
void folder_close(Folder *folder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Folder, folder_close)

/* Locks the folder against other runs, if Whorl has written to it before. */
bool folder_lock(Folder *folder, Error *error);
/* An early check that changes nothing. It refuses the results of another case or of a study, and a checkpoint that is
 * not to be resumed. `resumes` says that the folder's checkpoint has been found to match the case. */
bool folder_admits_run(Folder *folder, const Case *c, bool resumes, Error *error);
/* Creates and locks the folder, marks it with the case, removes the files that this run will write anew, and saves the
 * case. A run that `resumes` retains what came before its checkpoint. A run that starts over calls this again. */
bool folder_prepare(Folder *folder, const Setup *setup, Outputs *outputs, bool timings, bool resumes, Error *error);
/* Prepares the folder for `whorl check`. On rank 0, `keeps_summary` is set if a run's summary is there, which should
 * stay because it tells more. */
bool folder_prepare_check(Folder *folder, const Case *c, bool resumes, bool *keeps_summary, Error *error);

/* Prepares the folder for the summary of a study, such as "converge". Each of its runs prepares a folder of its own. */
bool folder_prepare_study(const World *world, const char *path, const char *study, const Case *c, bool force,
                          bool resume, Error *error);
/* Prepares and locks the folder of a series of runs, such as a sweep, for the files of these names. Any series of that
 * command may go on in it, since each run guards its own folder. */
bool folder_prepare_series(Folder *folder, const char *command, const char *const *names, Error *error);
/* Prepares the folder for one file that belongs to no single case. */
bool folder_prepare_file(const World *world, const char *path, const char *name, bool force, Error *error);
bool folder_has_no_checkpoint(const World *world, const char *path, Error *error);
/* Removes a study's summary once one of its runs has begun, so that it cannot pass for the new one. */
void folder_forget_summary(const World *world, const char *path);
