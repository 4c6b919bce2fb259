/* Whorl, a lattice-Boltzmann fluid solver, as a library. All numbers are in SI units.
 *
 * Every rank of the communicator makes the same calls, and gets the same answers. A call returns 0, or the status that
 * the program `whorl` would exit with; whorl_error then has the message. After a failure, all later calls on that
 * handle fail too, so a program may check just its last call. The exception is asking for a result, a field or a box
 * that does not exist, which leaves the handle usable. Nothing is printed, and numbers in text have decimal points in
 * any locale. */
#ifndef WHORL_H
#define WHORL_H

#include <mpi.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Whorl Whorl;

enum { WHORL_OK = 0, WHORL_BAD_INPUT = 2, WHORL_DIVERGED = 3, WHORL_NO_RESOURCES = 4 };
/* Flags for whorl_run, which act as --resume and --force do. */
enum { WHORL_RESUME = 1, WHORL_FORCE = 2 };

const char *whorl_version(void);

/* Creates a handle on the ranks of `comm`. The caller starts MPI before this call, and ends it after whorl_free.
 * Whorl's own threads never call MPI, so MPI_THREAD_FUNNELED is enough. */
Whorl *whorl_create(MPI_Comm comm);
void whorl_free(Whorl *whorl);
/* Returns the message of the last failure, or an empty string. */
const char *whorl_error(const Whorl *whorl);

/* These two calls describe the case, before it starts: by a file, by settings in the form that --set takes, or by both.
 * The case file is read at once. The STLs, scans and tables that it names are read when the case starts. */
int whorl_read_case(Whorl *whorl, const char *path);
int whorl_set(Whorl *whorl, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Chooses the back end: "auto", "cpu" or "cuda". */
int whorl_use_backend(Whorl *whorl, const char *name);
/* Loads an extension that adds a collision or a post-processor. It is then available to the whole process. */
int whorl_load_extension(Whorl *whorl, const char *path);

/* Runs the case to its end and writes its files in `folder`, as `whorl run` does. */
int whorl_run(Whorl *whorl, const char *folder, int flags);
/* Sets the case up without running it, and writes nothing. Call either this or whorl_run. */
int whorl_start(Whorl *whorl);
/* Advances the case after whorl_start or whorl_run, even beyond its end time. */
int whorl_step(Whorl *whorl, int64_t steps);

/* Returns how whorl_run ended: "finished", "steady", "stopped" or "diverged". Without a run, the string is empty. */
const char *whorl_ending(const Whorl *whorl);

/* The calls below need a case that has started. */

/* Gives the number of steps taken, and the time step in seconds. */
int whorl_clock(Whorl *whorl, int64_t *step, double *time_step);
/* Gives the size and position of the grid. Cell i along an axis has its centre at origin + (i + 1/2) spacing. */
int whorl_grid(Whorl *whorl, int cells[3], double origin[3], double *spacing);
/* These two calls list the warnings and the names of the results, from index 0. They return NULL past the last. */
const char *whorl_warning(const Whorl *whorl, int index);
const char *whorl_result_name(const Whorl *whorl, int index);

/* Gives the present value of a result, such as "cylinder.cd". Forces and flow rates are 0 before the first step. */
int whorl_result(Whorl *whorl, const char *name, double *value);

/* Gives the number of components of a quantity. A quantity is "solid", or any that a volume output takes, without a
 * statistic such as mean_. A vector has three components, even in 2D. */
int whorl_components(Whorl *whorl, const char *quantity, int *count);
/* Fills `values` with the quantity's components for each cell of a box, with x varying fastest. A refined cell gives
 * the average over its fluid, and "solid" is then the solid fraction. A solid cell reads as at rest, at the case's
 * level of pressure and temperature. */
int whorl_field(Whorl *whorl, const char *quantity, const int first[3], const int count[3], double *values);

#ifdef __cplusplus
}
#endif
#endif
