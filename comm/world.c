#include "comm/world.h"

#include <dlfcn.h>
#include <glib.h>

#include "comm/leak_check.h"
#include "comm/world_mpi.h"

enum { MOST_MESSAGE_BYTES = 1 << 30 };

const char *const transport_names[] = {"ipc", "pinned", "cuda-aware", NULL};

/* The next two functions look their symbols up by name, since the MPI library at run time may differ from the one that
 * Whorl was built with. MPI must have started before the query is called. */
static bool takes_device_memory(void) {
  int (*query)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
  return query && query();
}

static bool is_open_mpi_with_cuda(void) {
  const bool *has_cuda = dlsym(RTLD_DEFAULT, "opal_built_with_cuda_support");
  return has_cuda && *has_cuda;
}

static World *world_of(MPI_Comm comm, Transport transport) {
  World *world = g_new0(World, 1);
  *world = (World){.comm = comm, .transport = transport, .relays = g_ptr_array_new()};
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
  /* Without this setting, Open MPI needs ssh when it is started without mpirun. */
  g_setenv("OMPI_MCA_ess_singleton_isolated", "1", false);
  /* In Open MPI 4, runs started without mpirun would share one scratch folder, and each would remove it while the
   * others use it. mpirun overrides this setting with its own. */
  g_autofree char *scratch = g_strdup_printf("%s/whorl-mpi-%08x%08x", g_get_tmp_dir(), g_random_int(), g_random_int());
  g_setenv("OMPI_MCA_orte_top_session_dir", scratch, false);
  /* conda-forge's build says that it takes device pointers, and crashes on them unless this is set. */
  if (transport == TRANSPORT_CUDA_AWARE && is_open_mpi_with_cuda()) g_setenv("OMPI_MCA_opal_cuda_support", "1", true);
  int threading;
  UNCHECKED_FOR_LEAKS(MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading));
  return world_of(MPI_COMM_WORLD, transport);
}

/* The innermost launcher's variable is checked first, since mpirun may itself have been started by srun. A shell from
 * `srun --pty` is exempt, because it inherits the task count of its job. */
bool world_matches_launcher(const World *world, Error *error) {
  static const char *const counts[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", NULL};
  const char *const *name = counts;
  while (*name && !g_getenv(*name)) name++;
  if (!*name || world->size > 1 || (g_str_has_prefix(*name, "SLURM") && g_getenv("SLURM_PTY_PORT"))) return true;
  const gint64 launched = g_ascii_strtoll(g_getenv(*name), NULL, 10);
  return launched <= 1 || error_set(error, STATUS_BAD_INPUT,
                                    "%" G_GINT64_FORMAT
                                    " ranks were started (%s), but %s sees each alone; use that MPI's own mpiexec, or "
                                    "give srun the --mpi that it needs; for separate runs, unset %s",
                                    launched, *name, world_library(), *name);
}

World *world_from_comm(const void *comm) {
  MPI_Comm own;
  MPI_Comm_dup(*(const MPI_Comm *)comm, &own);
  return world_of(own, TRANSPORT_IPC);
}

bool world_has_transport(const World *world) {
  return world->transport != TRANSPORT_CUDA_AWARE || takes_device_memory();
}

World *world_alone(void) {
  return g_memdup2(&(World){MPI_COMM_NULL, .size = 1, .node_size = 1, .relays = g_ptr_array_new()}, sizeof(World));
}

World *world_of_first(const World *world, int count) {
  if (world->size == 1) return world_alone();
  MPI_Comm comm;
  MPI_Comm_split(world->comm, world->rank < count ? 0 : MPI_UNDEFINED, 0, &comm);
  return comm == MPI_COMM_NULL ? NULL : world_of(comm, world->transport);
}

World *world_for_thread(const World *world) {
  if (world->size == 1) return world_alone();
  World *copy = g_memdup2(world, sizeof *world);
  MPI_Comm_dup(world->comm, &copy->comm);
  copy->relays = g_ptr_array_new();
  copy->relay = relay_create(world, copy->comm);
  return copy;
}

void world_free(World *world) {
  if (!world) return;
  if (world->relay) relay_free(world->relay);
  g_ptr_array_unref(world->relays);
  if (world->comm == MPI_COMM_WORLD) {
    CHECK_FOR_LEAKS();
    MPI_Finalize();
  } else if (world->comm != MPI_COMM_NULL) {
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

static void reduce(const World *world, void *values, size_t count, MPI_Datatype type, MPI_Op operation) {
  world_pass(world, (Message){MESSAGE_REDUCE, values, count, type, operation});
}

bool world_agree(const World *world, Error *error) {
  int first = error_ok(error) ? world->size : world->rank;
  reduce(world, &first, 1, MPI_INT, MPI_MIN);
  if (first == world->size) return true;
  world_pass(world, (Message){MESSAGE_BROADCAST, error, sizeof *error, MPI_BYTE, .peer = first});
  return false;
}

bool world_any(const World *world, bool flag) { return world_max(world, flag) > 0; }

void world_sum(const World *world, uint64_t *values, size_t count) {
  reduce(world, values, count, MPI_UINT64_T, MPI_SUM);
}

uint64_t world_count_before(const World *world, uint64_t count, uint64_t *total) {
  uint64_t inclusive_sum = count;
  *total = count;
  world_pass(world, (Message){MESSAGE_SCAN, &inclusive_sum, 1, MPI_UINT64_T, MPI_SUM});
  world_sum(world, total, 1);
  return inclusive_sum - count;
}

void world_max_words(const World *world, uint64_t *values, size_t count) {
  reduce(world, values, count, MPI_UINT64_T, MPI_MAX);
}

void world_max_each(const World *world, double *values, size_t count) {
  reduce(world, values, count, MPI_DOUBLE, MPI_MAX);
}

double world_max(const World *world, double value) {
  world_max_each(world, &value, 1);
  return value;
}

void world_sum_totals(const World *world, Totals *totals, size_t count) {
  /* Only the peak of totals[0] is used. It is a maximum, so it is reduced apart from the sums. */
  uint64_t peak = totals[0].peak;
  reduce(world, &peak, 1, MPI_UINT64_T, MPI_MAX);
  world_sum(world, (uint64_t *)totals, count * sizeof *totals / sizeof(uint64_t));
  totals[0].peak = peak;
  for (size_t i = 0; i < count; i++) totals_carry(&totals[i]);
}

void world_sum_reals(const World *world, double *values, size_t count) {
  const size_t most = MOST_MESSAGE_BYTES / sizeof *values;
  for (size_t done = 0; done < count; done += most)
    reduce(world, values + done, MIN(count - done, most), MPI_DOUBLE, MPI_SUM);
}

void world_merge(const World *world, void *data, size_t bytes) {
  for (size_t done = 0; done < bytes && world->size > 1; done += MOST_MESSAGE_BYTES)
    reduce(world, (char *)data + done, MIN(bytes - done, MOST_MESSAGE_BYTES), MPI_BYTE, MPI_BOR);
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
      const size_t part = MIN(sizes[rank] - done, MOST_MESSAGE_BYTES);
      if (all) world_pass(world, (Message){MESSAGE_RECEIVE, next + done, part, MPI_BYTE, .peer = rank});
      if (world->rank == rank) world_pass(world, (Message){MESSAGE_SEND, (char *)data + done, part, MPI_BYTE});
    }
  }
  return all;
}

void *world_all_gather(const World *world, const void *data, size_t bytes, size_t *total_bytes) {
  uint64_t total;
  const uint64_t before = world_count_before(world, bytes, &total);
  char *all = g_malloc0(total + 1);
  if (bytes) memcpy(all + before, data, bytes);
  world_merge(world, all, total);
  *total_bytes = total;
  return all;
}

void *world_all_gather_on_node(const World *world, const void *item, size_t bytes) {
  if (world->size == 1) return g_memdup2(item, bytes);
  void *all = g_malloc_n((size_t)world->node_size, bytes);
  MPI_Comm node;
  MPI_Comm_split(world->comm, world->node, 0, &node);
  MPI_Allgather(item, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, node);
  MPI_Comm_free(&node);
  return all;
}

void *world_all_to_all(const World *world, const void *items, size_t item_bytes, const int *counts, int *counts_in) {
  if (world->size == 1) {
    void *own = g_malloc0_n((size_t)(counts_in[0] = counts[0]) + 1, item_bytes);
    return counts[0] ? memcpy(own, items, (size_t)counts[0] * item_bytes) : own;
  }
  MPI_Request request;
  MPI_Ialltoall(counts, 1, MPI_INT, counts_in, 1, MPI_INT, world->comm, &request);
  world_wait(world, 1, &request);
  g_autofree int *first = g_new0(int, world->size + 1), *first_in = g_new0(int, world->size + 1);
  for (int rank = 0; rank < world->size; rank++) {
    first[rank + 1] = first[rank] + counts[rank];
    first_in[rank + 1] = first_in[rank] + counts_in[rank];
  }
  void *arrived = g_malloc0_n((size_t)first_in[world->size] + 1, item_bytes);
  MPI_Datatype item;
  MPI_Type_contiguous((int)item_bytes, MPI_BYTE, &item);
  MPI_Type_commit(&item);
  MPI_Ialltoallv(items, counts, first, item, arrived, counts_in, first_in, item, world->comm, &request);
  world_wait(world, 1, &request);
  MPI_Type_free(&item);
  return arrived;
}
