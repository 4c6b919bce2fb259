/* The exchange of cells between ranks, over MPI or by CUDA inter-process communication (IPC).
 *
 * With IPC, the MPI message is empty. It only says that the sender's buffer is ready, and the receiver then copies
 * directly from that buffer. The buffer has two halves, used in turn. A half is refilled only after the neighbour's
 * next message, which the neighbour sends once its copy has ended. */
#include "comm/communicator.h"

#include "comm/world_mpi.h"

/* An IPC buffer is a multiple of this size, since smaller GPU allocations share their pages with others. */
enum { IPC_GRANULE = 2 << 20 };

typedef struct {
  const uint32_t *cells;
  const uint8_t *components;
  size_t count;
} DeviceList;

/* The cells and buffers of one direction: outgoing or incoming. */
typedef struct {
  DeviceList list;
  char *device, *host; /* one buffer, unless MPI needs a copy in pinned host memory */
  Event copied;
} Traffic;

/* What a rank tells a neighbour so that the neighbour can read the rank's outgoing buffer. */
typedef struct {
  MemoryHandle handle;
  uint64_t offset, half_bytes; /* where the neighbour's data starts in a half, and the size of a half */
  int64_t node;
} IpcOffer;

typedef struct {
  Route route;
  IpcOffer offer;
  char *opened; /* the neighbour's buffer, or NULL if its data comes through MPI */
} Neighbour;

struct Communicator {
  Device *device;
  const World *world;
  Transport transport;
  bool ipc_is_faulty, is_deferred;
  MPI_Datatype item;
  size_t item_bytes;
  int field_count;
  Traffic out, in;
  size_t half; /* which half of the outgoing buffers is in use: 0 or 1 */
  Neighbour *neighbours;
  int neighbour_count;
  DeviceList copy_from, copy_to;
  Stream copies;
  Event gathered;
  MPI_Request *requests; /* two for each neighbour */
};

static DeviceList upload_list(Device *device, const CellList *list) {
  return (DeviceList){device_upload(device, list->cells->data, list->cells->len * sizeof(uint32_t)),
                      device_upload(device, list->components->data, list->components->len), list->cells->len};
}

/* Whether MPI is given host copies of the device's buffers. */
static bool is_staged(const Communicator *c) {
  return !c->device->backend->is_host && c->transport != TRANSPORT_CUDA_AWARE;
}

static Traffic traffic_create(const Communicator *c, const CellList *list, bool for_ipc) {
  Traffic traffic = {upload_list(c->device, list), .copied = device_event(c->device, false)};
  const size_t bytes = traffic.list.count * c->item_bytes;
  traffic.device = device_allocate(c->device, MEMORY_DEVICE, for_ipc ? round_up(2 * bytes, IPC_GRANULE) : bytes);
  traffic.host = is_staged(c) ? device_allocate(c->device, MEMORY_PINNED, bytes) : traffic.device;
  return traffic;
}

static void close_neighbours(Communicator *c) {
  for (int i = 0; i < c->neighbour_count; i++)
    if (c->neighbours[i].opened) c->device->backend->memory_close(g_steal_pointer(&c->neighbours[i].opened));
  world_any(c->world, false); /* a barrier, so that no buffer is freed while another rank has it open */
}

/* Returns one byte of the test pattern that first fills a rank's outgoing buffer. It is a hash of the rank and the
 * offset, and is never zero. */
static char pattern(int rank, size_t offset) { return (char)(mix_bits((uint64_t)rank << 48 | offset) | 1); }

static void write_pattern(Communicator *c) {
  const size_t bytes = 2 * c->out.list.count * c->item_bytes;
  g_autofree char *contents = g_malloc(bytes);
  for (size_t i = 0; i < bytes; i++) contents[i] = pattern(c->world->rank, i);
  c->device->backend->copy(c->copies, c->out.device, contents, bytes);
  c->device->backend->stream_wait(c->copies);
}

/* Checks that the neighbour's test pattern can be copied intact. With the IOMMU on, a copy between two PCIe cards can
 * report success and yet deliver wrong bytes. */
static bool pattern_arrives(Communicator *c, const Neighbour *n) {
  const Backend *backend = c->device->backend;
  const size_t bytes = n->route.in.count * c->item_bytes;
  for (size_t half = 0; half < 2; half++) {
    const size_t from = half * n->offer.half_bytes + n->offer.offset;
    backend->copy(c->copies, c->in.device, n->opened + from, bytes);
    backend->copy(c->copies, c->in.host, c->in.device, bytes);
    backend->stream_wait(c->copies);
    for (size_t i = 0; i < bytes; i++)
      if (c->in.host[i] != pattern(n->route.rank, from + i)) return false;
  }
  return true;
}

/* Opens the buffers of the neighbours on the same machine, and returns whether IPC is to be used. If any rank fails, or
 * no rank has such a neighbour, all ranks go through host memory instead. Collective. */
static bool open_neighbours(Communicator *c) {
  const Backend *backend = c->device->backend;
  IpcOffer own = {.half_bytes = c->out.list.count * c->item_bytes, .node = c->world->node};
  bool failed = !error_ok(&c->device->error);
  if (!failed && c->neighbour_count) failed = !c->out.device || !backend->memory_offer(c->out.device, &own.handle);
  bool used = false, garbled = false;
  if (world_any(c->world, failed)) return false;
  write_pattern(c);
  for (int i = 0; i < c->neighbour_count; i++) { /* every rank goes in rising order, which avoids deadlock */
    Neighbour *n = &c->neighbours[i];
    own.offset = n->route.out.first * c->item_bytes;
    MPI_Sendrecv(&own, sizeof own, MPI_BYTE, n->route.rank, 2, &n->offer, sizeof own, MPI_BYTE, n->route.rank, 2,
                 c->world->comm, MPI_STATUS_IGNORE);
    if (n->offer.node != own.node) continue;
    n->opened = backend->memory_open(&n->offer.handle);
    failed |= !n->opened;
    garbled |= n->opened && !pattern_arrives(c, n);
    used = true;
  }
  c->ipc_is_faulty = world_any(c->world, garbled);
  if (!c->ipc_is_faulty && !world_any(c->world, failed) && world_any(c->world, used)) return true;
  close_neighbours(c);
  return false;
}

Communicator *communicator_create(Device *device, const World *world, const Plan *plan, const Columns *fields,
                                  int field_count) {
  g_assert(field_count <= MAX_TRANSFER_FIELDS);
  Communicator *c = g_new0(Communicator, 1);
  *c = (Communicator){device, world, world->transport, .field_count = field_count,
                      .neighbour_count = (int)plan->routes->len};
  if (c->transport == TRANSPORT_IPC && !device->backend->memory_offer) c->transport = TRANSPORT_PINNED;
  const bool by_component = plan->send.components->len || plan->receive.components->len;
  for (int f = 0; f < field_count; f++)
    for (int i = 0; i < (by_component ? 1 : fields[f].count); i++) c->item_bytes += fields[f].width[i];
  if (c->neighbour_count) {
    MPI_Type_contiguous((int)c->item_bytes, MPI_BYTE, &c->item);
    MPI_Type_commit(&c->item);
  }
  c->out = traffic_create(c, &plan->send, c->transport == TRANSPORT_IPC);
  c->in = traffic_create(c, &plan->receive, false);
  c->copy_from = upload_list(device, &plan->copy_from);
  c->copy_to = upload_list(device, &plan->copy_to);
  c->gathered = device_event(device, false);
  c->neighbours = g_new0(Neighbour, c->neighbour_count);
  for (int i = 0; i < c->neighbour_count; i++) c->neighbours[i].route = g_array_index(plan->routes, Route, i);
  c->requests = g_malloc_n(plan->routes->len, 2 * sizeof(MPI_Request));
  if (device->dry) return c;
  c->copies = device->backend->stream_create(true);
  if (c->transport == TRANSPORT_IPC && !open_neighbours(c)) c->transport = TRANSPORT_PINNED;
  return c;
}

void communicator_free(Communicator *c) {
  if (!c) return;
  if (!c->device->dry) c->device->backend->stream_free(c->copies);
  if (c->transport == TRANSPORT_IPC) close_neighbours(c);
  if (c->neighbour_count) MPI_Type_free(&c->item);
  g_free(c->neighbours);
  g_free(c->requests);
  g_free(c);
}

bool communicator_is_remote(const Communicator *c) { return c->neighbour_count; }

bool communicator_ipc_is_faulty(const Communicator *c) { return c->ipc_is_faulty; }

const char *communicator_transport(const Communicator *c) {
  if (world_size(c->world) == 1) return "none";
  return c->device->backend->is_host ? "host" : transport_names[c->transport];
}

static void transfer(const Communicator *c, Stream stream, const Columns *fields, const DeviceList *list,
                     TransferArguments a) {
  memcpy(a.fields, fields, (size_t)c->field_count * sizeof *fields);
  a.field_count = c->field_count;
  a.component = list->components;
  a.item_bytes = c->item_bytes;
  c->device->backend->transfer(stream, list->count, &a);
}

static void post_messages(Communicator *c) {
  for (int i = 0; i < c->neighbour_count; i++) {
    const Route route = c->neighbours[i].route;
    const bool direct = c->neighbours[i].opened;
    MPI_Irecv(c->in.host + route.in.first * c->item_bytes, direct ? 0 : (int)route.in.count, c->item, route.rank, 1,
              c->world->comm, &c->requests[i]);
    MPI_Isend(c->out.host + route.out.first * c->item_bytes, direct ? 0 : (int)route.out.count, c->item, route.rank, 1,
              c->world->comm, &c->requests[c->neighbour_count + i]);
  }
}

void communicator_start(Communicator *c, Stream stream, const Columns *fields) {
  if (!communicator_is_remote(c)) return;
  const Backend *backend = c->device->backend;
  if (c->transport == TRANSPORT_IPC) c->half = !c->half;
  char *gathered = c->out.device + c->half * c->out.list.count * c->item_bytes;
  transfer(c, stream, fields, &c->out.list, (TransferArguments){.from = c->out.list.cells, .buffer = gathered});
  if (backend->is_host) return post_messages(c);
  backend->event_record(c->gathered, stream);
  backend->stream_after(c->copies, c->gathered);
  for (int i = 0; i < c->neighbour_count && is_staged(c); i++) {
    const size_t offset = c->neighbours[i].route.out.first * c->item_bytes;
    if (!c->neighbours[i].opened)
      backend->copy(c->copies, c->out.host + offset, gathered + offset,
                    c->neighbours[i].route.out.count * c->item_bytes);
  }
  backend->event_record(c->out.copied, c->copies);
}

void communicator_finish(Communicator *c, Stream stream, const Columns *fields) {
  if (!communicator_is_remote(c)) return;
  const Backend *backend = c->device->backend;
  if (!backend->is_host) {
    backend->event_wait(c->out.copied); /* then the previous scatter has ended too, and its buffers are free */
    post_messages(c);
  }
  world_wait(c->world, 2 * c->neighbour_count, c->requests);
  if (is_staged(c)) {
    for (int i = 0; i < c->neighbour_count; i++) {
      const Neighbour *n = &c->neighbours[i];
      const size_t offset = n->route.in.first * c->item_bytes;
      const char *source =
          n->opened ? n->opened + c->half * n->offer.half_bytes + n->offer.offset : c->in.host + offset;
      backend->copy(c->copies, c->in.device + offset, source, n->route.in.count * c->item_bytes);
    }
    backend->event_record(c->in.copied, c->copies);
    backend->stream_after(stream, c->in.copied);
  }
  transfer(c, stream, fields, &c->in.list, (TransferArguments){.to = c->in.list.cells, .buffer = c->in.device});
}

void communicator_copy(Communicator *c, Stream stream, const Columns *fields) {
  transfer(
      c, stream, fields, &c->copy_from,
      (TransferArguments){.from = c->copy_from.cells, .to = c->copy_to.cells, .to_component = c->copy_to.components});
}

void communicator_defer(Communicator *c, Stream stream, const Columns *fields) {
  communicator_copy(c, stream, fields);
  c->is_deferred = true;
}

void communicator_complete(Communicator *c, Stream stream, const Columns *fields) {
  if (!c->is_deferred) return;
  c->is_deferred = false;
  communicator_start(c, stream, fields);
  communicator_finish(c, stream, fields);
}
