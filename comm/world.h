/* A World is a group of MPI ranks. Every function that takes a World and data is collective. */
#pragma once
#include "base/error.h"
#include "lattice/totals.h"

typedef struct World World;

/* How halos travel between GPUs. */
typedef enum {
  TRANSPORT_IPC,       /* directly between the GPUs of one machine where that works, and otherwise as PINNED */
  TRANSPORT_PINNED,    /* through host memory */
  TRANSPORT_CUDA_AWARE /* MPI is given the device's pointers */
} Transport;
extern const char *const transport_names[];

/* Starts MPI, once in a program, and returns all its ranks. */
World *world_start(Transport transport);
/* Fails if a launcher started several ranks but each one sees itself alone, as when it belongs to another MPI. */
bool world_matches_launcher(const World *world, Error *error);
/* Returns the ranks of the MPI_Comm that `comm` points to, for a program that starts and ends MPI itself. */
World *world_from_comm(const void *comm);
/* Whether this MPI can serve the transport that was asked for. */
bool world_has_transport(const World *world);
/* Returns a world of the calling thread alone. It never calls MPI, so any thread may use it. */
World *world_alone(void);
/* Returns a world of the first `count` ranks, or NULL on the other ranks. */
World *world_of_first(const World *world, int count);
/* Returns a world of the same ranks for another thread to use. That thread's messages move only while the calling
 * thread waits for messages of its own or calls world_serve. The calling thread frees the new world, which does not
 * support world_all_to_all. */
World *world_for_thread(const World *world);
/* Makes progress on the messages of the worlds from world_for_thread. Not collective. */
void world_serve(const World *world);
/* Freeing the world that world_start gave ends MPI. */
void world_free(World *world);

int world_rank(const World *world);
int world_size(const World *world);
/* These two give the rank and the size among the ranks that share this machine. */
int world_node_rank(const World *world);
int world_node_size(const World *world);
/* Returns the name and version of the MPI library. */
const char *world_library(void);

/* Gives every rank the error of the first rank that has one, and returns whether there is none. */
bool world_agree(const World *world, Error *error);
/* Whether the flag is set on any rank. */
bool world_any(const World *world, bool flag);

/* These reductions leave the result on every rank, in place. */
void world_sum(const World *world, uint64_t *values, size_t count);
void world_sum_reals(const World *world, double *values, size_t count); /* the rounding depends on the rank count */
void world_max_words(const World *world, uint64_t *values, size_t count);
void world_max_each(const World *world, double *values, size_t count);
/* Returns the sum of `count` over the ranks before this one, and sets `total` to the sum over all ranks. */
uint64_t world_count_before(const World *world, uint64_t count, uint64_t *total);
double world_max(const World *world, double value);
void world_sum_totals(const World *world, Totals *totals, size_t count);
/* Combines arrays by bitwise OR. Each entry must be set on one rank and zero on the others. */
void world_merge(const World *world, void *data, size_t bytes);

/* Returns all ranks' bytes in rank order on rank 0, which frees them. Returns NULL on the other ranks. */
void *world_gather(const World *world, const void *data, size_t bytes, size_t *total_bytes);
/* Returns all ranks' bytes in rank order on every rank. The caller frees them. */
void *world_all_gather(const World *world, const void *data, size_t bytes, size_t *total_bytes);
/* Returns one item from each rank on this machine, in rank order. The caller frees them. For set-up only. */
void *world_all_gather_on_node(const World *world, const void *item, size_t bytes);
/* An all-to-all exchange. `items` is sorted by destination, with counts[r] items for rank r. Returns the items
 * received, in rank order, and sets counts_in[r] to the number from rank r. The caller frees them. */
void *world_all_to_all(const World *world, const void *items, size_t item_bytes, const int *counts, int *counts_in);
