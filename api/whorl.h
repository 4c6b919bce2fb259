/* Whorl, a lattice-Boltzmann fluid solver, as a library. All numbers are in SI units.
 *
 * Every rank of the communicator makes the same calls, and gets the same answers. A call returns 0, or the status that
 * the program `whorl` would exit with; whorl_error then has the message. After a failure all later calls on that handle
 * fail too, so a program may check just its last. Only asking for a result or a field that is not there leaves it
 * sound. Nothing is printed, and numbers in text have decimal points in any locale. */
#ifndef WHORL_H
#define WHORL_H

#include <mpi.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Whorl Whorl;

enum { WHORL_OK = 0, WHORL_BAD_INPUT = 2, WHORL_DIVERGED = 3, WHORL_NO_RESOURCES = 4 };
enum { WHORL_RESUME = 1, WHORL_FORCE = 2 };

const char *whorl_version(void);

/* The caller starts MPI before this, and ends it after whorl_free. With MPI_THREAD_MULTIPLE, files are written while
 * the steps go on. */
Whorl *whorl_create(MPI_Comm comm);
void whorl_free(Whorl *whorl);
/* That of the last failure, or empty. */
const char *whorl_error(const Whorl *whorl);

/* Before the start, these describe the case: by a file, by settings as those of --set, or by both. The file is read at
 * once; the STLs, scans and tables that it names, at the start. */
int whorl_read_case(Whorl *whorl, const char *path);
int whorl_set(Whorl *whorl, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* "auto", "cpu" or "cuda". */
int whorl_use_backend(Whorl *whorl, const char *name);
/* Adds a collision or a post-processor, for the whole process. */
int whorl_load_extension(Whorl *whorl, const char *path);

/* Either runs the case to its end and writes its files, as `whorl run` does, */
int whorl_run(Whorl *whorl, const char *folder, int flags);
/* or sets it up, and writes nothing. After either, it may be stepped on, even beyond its end. */
int whorl_start(Whorl *whorl);
int whorl_step(Whorl *whorl, int64_t steps);

/* How whorl_run ended: "finished", "steady", "stopped" or "diverged". Empty without a run. */
const char *whorl_ending(const Whorl *whorl);

/* The rest needs a case that has started. */
int whorl_clock(Whorl *whorl, int64_t *step, double *time_step);
/* Cell i along an axis has its centre at origin + (i + 1/2) spacing. */
int whorl_grid(Whorl *whorl, int cells[3], double origin[3], double *spacing);
/* These give NULL past the last. */
const char *whorl_warning(const Whorl *whorl, int index);
const char *whorl_result_name(const Whorl *whorl, int index);

/* The present value of a result, such as "cylinder.cd". Forces and flow rates are 0 before the first step. */
int whorl_result(Whorl *whorl, const char *name, double *value);

/* A quantity is one of a volume output without a statistic, or "solid". A vector has three components, even in 2D. */
int whorl_components(Whorl *whorl, const char *quantity, int *count);
/* Its components for each cell of a box, x fastest. Refined cells are averaged over their fluid, and "solid" is then a
 * share. A solid cell is at rest, at the case's level of pressure and temperature. */
int whorl_field(Whorl *whorl, const char *quantity, const int first[3], const int count[3], double *values);

#ifdef __cplusplus
}
#endif
#endif
