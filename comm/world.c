#include <dlfcn.h>
#include <glib.h>

#include "comm/leak_check.h"
#include "comm/world_mpi.h"

enum { MOST_MESSAGE_BYTES = 1 << 30 };

const char *const transport_names[] = {"ipc", "pinned", "cuda-aware", NULL};

/* Open MPI's own query. It is looked up by name, since the library at run time may not be the one that was built with.
 */
static bool takes_device_memory(void) {
  int (*query)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
  return query && query();
}

static World *world_of(MPI_Comm comm, Transport transport) {
  World *world = g_new0(World, 1);
  *world = (World){.comm = comm, .transport = transport};
  MPI_Comm_rank(comm, &world->rank);
  MPI_Comm_size(comm, &world->size);
  MPI_Comm node;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &world->node_rank);
  MPI_Comm_size(node, &world->node_size);
  MPI_Allreduce(&world->rank, &world->node, 1, MPI_INT, MPI_MIN, node);
  MPI_Comm_free(&node);
  return world;
}

World *world_start(Transport transport) {
  /* Without this, Open MPI started on its own wants ssh. */
  g_setenv("OMPI_MCA_ess_singleton_isolated", "1", false);
  /* In version 4, runs started that way would share one scratch folder, and remove it under each other.
   * mpirun sets its own. */
  g_autofree char *scratch = g_strdup_printf("%s/whorl-mpi-%08x%08x", g_get_tmp_dir(), g_random_int(), g_random_int());
  g_setenv("OMPI_MCA_orte_top_session_dir", scratch, false);
  /* conda-forge's build says that it takes device pointers, and crashes on them unless this is set. */
  if (transport == TRANSPORT_CUDA_AWARE && takes_device_memory()) g_setenv("OMPI_MCA_opal_cuda_support", "1", true);
  int threading;
  UNCHECKED_FOR_LEAKS(MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &threading));
  return world_of(MPI_COMM_WORLD, transport);
}

World *world_borrow(const void *comm) {
  MPI_Comm own;
  MPI_Comm_dup(*(const MPI_Comm *)comm, &own);
  return world_of(own, TRANSPORT_IPC);
}

bool world_has_transport(const World *world) {
  return world->transport != TRANSPORT_CUDA_AWARE || takes_device_memory();
}

World *world_of_first(const World *world, int count) {
  MPI_Comm comm;
  MPI_Comm_split(world->comm, world->rank < count ? 0 : MPI_UNDEFINED, 0, &comm);
  return comm == MPI_COMM_NULL ? NULL : world_of(comm, world->transport);
}

World *world_duplicate(const World *world) {
  int threading;
  MPI_Query_thread(&threading);
  if (threading < MPI_THREAD_MULTIPLE) return NULL;
  World *twin = g_memdup2(world, sizeof *world);
  MPI_Comm_dup(world->comm, &twin->comm);
  return twin;
}

void world_free(World *world) {
  if (!world) return;
  if (world->comm == MPI_COMM_WORLD) {
    CHECK_FOR_LEAKS();
    MPI_Finalize();
  } else {
    MPI_Comm_free(&world->comm);
  }
  g_free(world);
}

int world_rank(const World *world) { return world->rank; }
int world_size(const World *world) { return world->size; }
int world_node_rank(const World *world) { return world->node_rank; }
int world_node_size(const World *world) { return world->node_size; }

const char *world_library(void) {
  static char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length;
  MPI_Get_library_version(version, &length);
  version[strcspn(version, ",\n")] = '\0';
  return version;
}

bool world_agree(const World *world, Error *error) {
  int first = error_ok(error) ? world->size : world->rank;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, world->comm);
  if (first == world->size) return true;
  MPI_Bcast(error, sizeof *error, MPI_BYTE, first, world->comm);
  return false;
}

bool world_any(const World *world, bool flag) { return world_max(world, flag) > 0; }

void world_sum(const World *world, uint64_t *values, size_t count) {
  MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_UINT64_T, MPI_SUM, world->comm);
}

uint64_t world_count_before(const World *world, uint64_t count, uint64_t *total) {
  uint64_t through;
  MPI_Scan(&count, &through, 1, MPI_UINT64_T, MPI_SUM, world->comm);
  MPI_Allreduce(&count, total, 1, MPI_UINT64_T, MPI_SUM, world->comm);
  return through - count;
}

void world_max_words(const World *world, uint64_t *values, size_t count) {
  MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_UINT64_T, MPI_MAX, world->comm);
}

void world_max_each(const World *world, double *values, size_t count) {
  MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_MAX, world->comm);
}

double world_max(const World *world, double value) {
  world_max_each(world, &value, 1);
  return value;
}

void world_sum_totals(const World *world, Totals *totals, size_t count) {
  /* Only the first has a peak that matters. */
  uint64_t peak = totals[0].peak;
  MPI_Allreduce(MPI_IN_PLACE, &peak, 1, MPI_UINT64_T, MPI_MAX, world->comm);
  world_sum(world, (uint64_t *)totals, count * sizeof *totals / sizeof(uint64_t));
  totals[0].peak = peak;
  for (size_t i = 0; i < count; i++) totals_carry(&totals[i]);
}

void world_sum_reals(const World *world, double *values, size_t count) {
  const size_t most = MOST_MESSAGE_BYTES / sizeof *values;
  for (size_t done = 0; done < count; done += most)
    MPI_Allreduce(MPI_IN_PLACE, values + done, (int)MIN(count - done, most), MPI_DOUBLE, MPI_SUM, world->comm);
}

void world_merge(const World *world, void *data, size_t bytes) {
  for (size_t done = 0; done < bytes && world->size > 1; done += MOST_MESSAGE_BYTES)
    MPI_Allreduce(MPI_IN_PLACE, (char *)data + done, (int)MIN(bytes - done, MOST_MESSAGE_BYTES), MPI_BYTE, MPI_BOR,
                  world->comm);
}

void *world_gather(const World *world, const void *data, size_t bytes, size_t *total_bytes) {
  g_autofree uint64_t *sizes = g_new0(uint64_t, world->size);
  sizes[world->rank] = bytes;
  world_sum(world, sizes, (size_t)world->size);
  *total_bytes = 0;
  for (int rank = 0; rank < world->size; rank++) *total_bytes += sizes[rank];
  char *all = world->rank == 0 ? g_malloc(*total_bytes + 1) : NULL, *next = all;
  if (all && bytes) memcpy(all, data, bytes);
  for (int rank = 1; rank < world->size; rank++) {
    if (all) next += sizes[rank - 1];
    for (size_t done = 0; done < sizes[rank]; done += MOST_MESSAGE_BYTES) {
      const int part = (int)MIN(sizes[rank] - done, MOST_MESSAGE_BYTES);
      if (all) MPI_Recv(next + done, part, MPI_BYTE, rank, 0, world->comm, MPI_STATUS_IGNORE);
      if (world->rank == rank) MPI_Send((const char *)data + done, part, MPI_BYTE, 0, 0, world->comm);
    }
  }
  return all;
}

void *world_share(const World *world, const void *data, size_t bytes, size_t *total_bytes) {
  uint64_t total;
  const uint64_t before = world_count_before(world, bytes, &total);
  char *all = g_malloc0(total + 1);
  if (bytes) memcpy(all + before, data, bytes);
  world_merge(world, all, *total_bytes = total);
  return all;
}

void *world_trade(const World *world, const void *items, size_t item_bytes, const int *counts, int *counts_in) {
  MPI_Alltoall(counts, 1, MPI_INT, counts_in, 1, MPI_INT, world->comm);
  g_autofree int *first = g_new0(int, world->size + 1), *first_in = g_new0(int, world->size + 1);
  for (int rank = 0; rank < world->size; rank++) {
    first[rank + 1] = first[rank] + counts[rank];
    first_in[rank + 1] = first_in[rank] + counts_in[rank];
  }
  void *arrived = g_malloc0_n((size_t)first_in[world->size] + 1, item_bytes);
  MPI_Datatype item;
  MPI_Type_contiguous((int)item_bytes, MPI_BYTE, &item);
  MPI_Type_commit(&item);
  MPI_Alltoallv(items, counts, first, item, arrived, counts_in, first_in, item, world->comm);
  MPI_Type_free(&item);
  return arrived;
}
