/* What the commands on a porous specimen share: its case, from a scan or a case file, its pores, and the summary. */
#pragma once
#include "app/options.h"
#include "app/progress.h"

typedef struct {
  Options options;
  const World *world;
  Progress progress;
  bool is_case;        /* the argument is a case file rather than a scan */
  bool sets_tau;       /* the user has left the relaxation time open */
  GPtrArray *settings; /* the settings that complete the case; the user's own come after them */
  int axes;            /* a bit for each axis that was asked for */
  char *folder;
  Case *c; /* the case without the settings of any one axis */
  Pores pores;
  int cells[3];
  json_t *summary, *results;
  json_t *runs;         /* each axis's status */
  uint64_t fingerprint; /* on rank 0 */
} Specimen;

/* Reads the case that the command line describes. Call specimen_free even if this fails. */
bool specimen_open(Specimen *specimen, const Options *options, const World *world, Error *error);
void specimen_free(Specimen *specimen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Specimen, specimen_free)

/* Loads the case with the settings of one run, `more`, which end with NULL. If `more` is NULL, the key `sample` is left
 * out. */
Case *specimen_load_case(const Specimen *specimen, char *const *more, Error *error);

/* These two are for the commands with a solver of their own, whose cells are wholly solid or pore, and whose faces have
 * fixed conditions. The first refuses a case that needs more. */
bool specimen_has_only_voxels(const Specimen *specimen, Error *error);
bool specimen_read_tolerance(const Specimen *specimen, double *tolerance, Error *error);

/* Finds the pores, begins the summary with the porosities, and prints them. Returns a set-up that has only its mask,
 * which the caller frees, or NULL on an error. */
Setup *specimen_find_pores(Specimen *specimen, Hardware *hardware, Error *error);
/* Returns the share of the cells in pores that span any of `axes`, a bit each, or in all pores if `axes` is 0. */
double specimen_porosity(const Specimen *specimen, int axes);

/* Adds the result sample.WHAT. An `error` of NaN is not known. */
void specimen_put_result(Specimen *specimen, const char *what, const char *unit, double value, double error);
/* Returns "steady" if all runs have converged, and otherwise the status of one that has not. */
const char *specimen_status(const Specimen *specimen);
/* These two are for rank 0. The second ends what the command prints. */
bool specimen_save_summary(Specimen *specimen, Error *error);
void specimen_print_ending(const Specimen *specimen);
