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
/* These two create a handle without MPI's own types, for other languages. The first takes all ranks, and starts MPI if
 * nothing has. The second takes a communicator's Fortran handle. */
Whorl *whorl_create_world(void);
Whorl *whorl_create_fortran(int comm);
/* Gives this rank's number and the count of all ranks. It too starts MPI if nothing has. */
void whorl_world_ranks(int *rank, int *count);
/* Ends MPI, if Whorl has started it. Unless `in_order` is set, it does so only on a single rank: a rank that has failed
 * alone would wait for the others. */
void whorl_end_mpi(int in_order);
void whorl_free(Whorl *whorl);
/* Returns the message of the last failure, or an empty string. */
const char *whorl_error(const Whorl *whorl);

/* These two calls describe the case, before it starts: by a file, by settings in the form that --set takes, or by both.
 * The case file is read at once. The STLs, scans and tables that it names are read when the case starts. */
int whorl_read_case(Whorl *whorl, const char *path);
int whorl_set(Whorl *whorl, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The same as whorl_set, without a format. */
int whorl_set_text(Whorl *whorl, const char *setting);
/* Chooses the back end: "auto", "cpu" or "cuda". */
int whorl_use_backend(Whorl *whorl, const char *name);
/* Loads an extension that adds a collision or a post-processor. It is then available to the whole process. */
int whorl_load_extension(Whorl *whorl, const char *path);

/* whorl_run calls `watch` several times a second, with the flow's time in s, the share of the steps that is done, and
 * the speed. If it returns other than 0 on any rank, the run stops with a checkpoint. */
typedef int WhorlWatch(void *context, double time, double share, double mlups);
int whorl_on_progress(Whorl *whorl, WhorlWatch *watch, void *context);

/* Runs the case to its end and writes its files in `folder`, as `whorl run` does. */
int whorl_run(Whorl *whorl, const char *folder, int flags);
/* Sets the case up without running it, and writes nothing. Call either this or whorl_run. */
int whorl_start(Whorl *whorl);
/* Advances the case after whorl_start or whorl_run, even beyond its end time. */
int whorl_step(Whorl *whorl, int64_t steps);
/* The same, but on one rank it does not wait for the steps, and measures the results only when they are asked for. So
 * it is cheap to call often, and a divergence may show only in a later call. */
int whorl_advance(Whorl *whorl, int64_t steps);
/* Changes a value that the case gives to a boundary, a body or a source, such as "boundaries.inlet.velocity", from the
 * next step on. The value is in the case file's syntax. A refusal leaves the handle usable. */
int whorl_change(Whorl *whorl, const char *key, const char *value);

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
/* Returns the text of summary.json as it stands, or NULL after a failure. It is valid until the next call. */
const char *whorl_summary(Whorl *whorl);
int whorl_state_hash(Whorl *whorl, uint64_t *hash);
/* Gives the number of rows in the history of whorl_run. Unless `values` is NULL, it fills that with one column: a
 * result's, "time" or "step". */
int whorl_history(Whorl *whorl, const char *name, int64_t *rows, double *values);

/* Gives the number of components of a quantity. A quantity is "solid", or any that a volume output takes, without a
 * statistic such as mean_. A vector has three components, even in 2D. */
int whorl_components(Whorl *whorl, const char *quantity, int *count);
/* Fills `values` with the quantity's components for each cell of a box, with x varying fastest. A refined cell gives
 * the average over its fluid, and "solid" is then the solid fraction. A solid cell reads as at rest, at the case's
 * level of pressure and temperature. */
int whorl_field(Whorl *whorl, const char *quantity, const int first[3], const int count[3], double *values);

/* A quantity on one rank's box of cells of one grid, in the memory of the device, with the components together and x
 * varying next. Cells that are solid or belong to other grids read as a solid cell does, but for a rim of copies. */
typedef struct {
  void *data;
  int device;       /* CUDA's number, or -1 for the host's memory */
  int number_bytes; /* 4 for float, or 8 for double */
  int components;
  int first[3], count[3]; /* in the cells of that grid's level */
  double spacing;
} WhorlArray;

/* Fills a new array, which is complete on return. The grids count from level 0, as in the summary. The array outlives
 * the handle, until whorl_array_free. */
int whorl_array(Whorl *whorl, const char *quantity, int grid, WhorlArray *array);
void whorl_array_free(WhorlArray *array);

#ifdef __cplusplus
}
#endif
#endif
