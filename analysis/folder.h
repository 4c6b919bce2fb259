/* The output folder: whose it is, and what an earlier run has left in it. */
#pragma once
#include "analysis/outputs.h"

#define CHECKPOINT_FILE "checkpoint.whorl"
#define PREVIOUS_CHECKPOINT_FILE "checkpoint.previous.whorl"

/* Whether it holds the summary of a run. */
bool folder_has_results(const char *folder);

/* The rest are collective. */

bool folder_has_no_checkpoint(const World *world, const char *folder, Error *error);
/* Refuses a folder that holds a checkpoint, or the results of a case with another fingerprint than rank 0's. */
bool folder_is_free(uint64_t fingerprint, const World *world, const char *folder, Error *error);
/* Refuses one whose summary is that of three grids. */
bool folder_has_no_study(const World *world, const char *folder, Error *error);
/* Once a study's run has begun, so that an earlier summary cannot pass for the new one. */
void folder_forget_summary(const World *world, const char *folder);
bool folder_create(const World *world, const char *folder, Error *error);
/* Keeps other runs out until `*lock`, which starts as -1, is unlocked. It does nothing while there is no folder. */
bool folder_lock(const World *world, const char *folder, int *lock, Error *error);
void folder_unlock(int *lock);
/* Removes the files that this run will write anew, and saves the case. A run that `resumes` keeps what came before its
 * checkpoint. */
bool folder_prepare(const Setup *setup, const char *folder, Outputs *outputs, bool resumes, Error *error);
