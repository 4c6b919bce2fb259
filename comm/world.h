/* A group of ranks. Every function that takes a World and data is collective. */
#pragma once
#include "base/error.h"
#include "lattice/totals.h"

typedef struct World World;

/* How halos travel between GPUs. */
typedef enum {
  TRANSPORT_IPC,       /* straight from card to card within a machine where that works, and otherwise as PINNED */
  TRANSPORT_PINNED,    /* through host memory */
  TRANSPORT_CUDA_AWARE /* MPI is given the device's pointers */
} Transport;
extern const char *const transport_names[];

/* Starts MPI, once in a program, and returns all its ranks. */
World *world_start(Transport transport);
/* Refuses the lone rank that each process is when the launcher belongs to another MPI. */
bool world_matches_launcher(const World *world, Error *error);
/* The ranks of an MPI_Comm, to which this points, in a program that starts and ends MPI itself. */
World *world_borrow(const void *comm);
/* Whether this MPI can serve the transport that was asked for. */
bool world_has_transport(const World *world);
/* The first `count` ranks; NULL on the others. */
World *world_of_first(const World *world, int count);
/* The same ranks, for another thread. Its messages move only while this thread, which frees it, waits for messages of
 * its own or calls world_serve. It cannot trade. */
World *world_for_thread(const World *world);
/* Not collective. */
void world_serve(const World *world);
/* Freeing the world that world_start gave ends MPI. */
void world_free(World *world);

int world_rank(const World *world);
int world_size(const World *world);
/* Among the ranks that share this machine. */
int world_node_rank(const World *world);
int world_node_size(const World *world);
const char *world_library(void);

/* Gives every rank the error of the first rank that has one, and returns whether there is none. */
bool world_agree(const World *world, Error *error);
bool world_any(const World *world, bool flag);

/* These leave the result on every rank, in place. */
void world_sum(const World *world, uint64_t *values, size_t count);
void world_sum_reals(const World *world, double *values, size_t count); /* its rounding depends on the ranks */
void world_max_words(const World *world, uint64_t *values, size_t count);
void world_max_each(const World *world, double *values, size_t count);
/* The sum of the counts of the ranks before this one, and of all. */
uint64_t world_count_before(const World *world, uint64_t count, uint64_t *total);
double world_max(const World *world, double value);
void world_sum_totals(const World *world, Totals *totals, size_t count);
/* For arrays in which each entry is set on one rank and zero on the others. */
void world_merge(const World *world, void *data, size_t bytes);

/* Every rank's bytes in rank order, on rank 0, which frees them; NULL elsewhere. */
void *world_gather(const World *world, const void *data, size_t bytes, size_t *total_bytes);
/* Likewise on every rank. */
void *world_share(const World *world, const void *data, size_t bytes, size_t *total_bytes);
/* The items of the ranks on this machine, in their order. Free it. For the set-up only. */
void *world_share_on_node(const World *world, const void *item, size_t bytes);
/* Sends so many items to each rank in turn. Returns those that came, in rank order, and counts them. Free it. */
void *world_trade(const World *world, const void *items, size_t item_bytes, const int *counts, int *counts_in);
