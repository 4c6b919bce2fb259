#include "comm/communicator.h"

#include "comm/world_mpi.h"

typedef struct {
  const uint32_t *cells;
  const uint8_t *components;
  size_t count;
} DeviceList;

/* One direction of the traffic. MPI sees only `host`, since Debian's cannot take device pointers. */
typedef struct {
  DeviceList list;
  GArray *routes;
  char *device, *host;
  Event copied;
} Traffic;

struct Communicator {
  Device *device;
  MPI_Comm comm;
  MPI_Datatype item;
  size_t item_bytes;
  int field_count;
  Traffic out, in;
  DeviceList copy_from;
  const uint32_t *copy_to;
  Stream copies;
  Event gathered;
  MPI_Request *requests;
};

static DeviceList upload_list(Device *device, const CellList *list) {
  return (DeviceList){device_upload(device, list->cells->data, list->cells->len * sizeof(uint32_t)),
                      device_upload(device, list->components->data, list->components->len), list->cells->len};
}

static Traffic traffic_create(Device *device, const CellList *list, GArray *routes, size_t item_bytes) {
  Traffic traffic = {upload_list(device, list), g_array_ref(routes), .copied = device_event(device, false)};
  const size_t bytes = traffic.list.count * item_bytes;
  traffic.device = device_allocate(device, MEMORY_DEVICE, bytes);
  traffic.host = device->backend->is_host ? traffic.device : device_allocate(device, MEMORY_PINNED, bytes);
  return traffic;
}

Communicator *communicator_create(Device *device, const World *world, const Plan *plan, const Columns *fields,
                                  int field_count) {
  g_assert(field_count <= MAX_TRANSFER_FIELDS);
  Communicator *c = g_new0(Communicator, 1);
  *c = (Communicator){.device = device, .comm = world->comm, .field_count = field_count};
  const bool by_component = plan->send.components->len || plan->receive.components->len;
  for (int f = 0; f < field_count; f++)
    for (int i = 0; i < (by_component ? 1 : fields[f].count); i++) c->item_bytes += round_up(fields[f].width[i], 4);
  MPI_Type_contiguous((int)c->item_bytes, MPI_BYTE, &c->item);
  MPI_Type_commit(&c->item);
  c->out = traffic_create(device, &plan->send, plan->outgoing, c->item_bytes);
  c->in = traffic_create(device, &plan->receive, plan->incoming, c->item_bytes);
  c->copy_from = upload_list(device, &plan->copy_from);
  c->copy_to = device_upload(device, plan->copy_to.cells->data, c->copy_from.count * sizeof(uint32_t));
  c->gathered = device_event(device, false);
  if (!device->dry) c->copies = device->backend->stream_create(true);
  c->requests = g_new(MPI_Request, plan->outgoing->len + plan->incoming->len);
  return c;
}

void communicator_free(Communicator *c) {
  if (!c) return;
  if (!c->device->dry) c->device->backend->stream_free(c->copies);
  MPI_Type_free(&c->item);
  g_array_unref(c->out.routes);
  g_array_unref(c->in.routes);
  g_free(c->requests);
  g_free(c);
}

bool communicator_is_remote(const Communicator *c) { return c->out.list.count || c->in.list.count; }
bool communicator_has_copies(const Communicator *c) { return c->copy_from.count; }

static void transfer(const Communicator *c, Stream stream, const Columns *fields, const DeviceList *list,
                     TransferArguments a) {
  memcpy(a.fields, fields, (size_t)c->field_count * sizeof *fields);
  a.field_count = c->field_count;
  a.component = list->components;
  a.item_bytes = c->item_bytes;
  c->device->backend->transfer(stream, list->count, &a);
}

static void send_all(Communicator *c) {
  for (guint r = 0; r < c->out.routes->len; r++) {
    const Route route = g_array_index(c->out.routes, Route, r);
    MPI_Isend(c->out.host + route.first * c->item_bytes, (int)route.count, c->item, route.rank, 1, c->comm,
              &c->requests[c->in.routes->len + r]);
  }
}

void communicator_start(Communicator *c, Stream stream, const Columns *fields) {
  if (!communicator_is_remote(c)) return;
  const Backend *backend = c->device->backend;
  transfer(c, stream, fields, &c->out.list, (TransferArguments){.from = c->out.list.cells, .buffer = c->out.device});
  if (backend->is_host) {
    send_all(c);
  } else {
    backend->event_record(c->gathered, stream);
    backend->stream_after(c->copies, c->gathered);
    backend->copy(c->copies, c->out.host, c->out.device, c->out.list.count * c->item_bytes);
    backend->event_record(c->out.copied, c->copies);
    backend->event_wait(c->in.copied); /* the last messages have left the buffer that the next arrive in */
  }
  for (guint r = 0; r < c->in.routes->len; r++) {
    const Route route = g_array_index(c->in.routes, Route, r);
    MPI_Irecv(c->in.host + route.first * c->item_bytes, (int)route.count, c->item, route.rank, 1, c->comm,
              &c->requests[r]);
  }
}

void communicator_finish(Communicator *c, Stream stream, const Columns *fields) {
  if (!communicator_is_remote(c)) return;
  const Backend *backend = c->device->backend;
  if (!backend->is_host) {
    backend->event_wait(c->out.copied);
    send_all(c);
  }
  MPI_Waitall((int)(c->in.routes->len + c->out.routes->len), c->requests, MPI_STATUSES_IGNORE);
  if (!backend->is_host) {
    backend->copy(c->copies, c->in.device, c->in.host, c->in.list.count * c->item_bytes);
    backend->event_record(c->in.copied, c->copies);
    backend->stream_after(stream, c->in.copied);
  }
  transfer(c, stream, fields, &c->in.list, (TransferArguments){.to = c->in.list.cells, .buffer = c->in.device});
}

void communicator_copy(Communicator *c, Stream stream, const Columns *fields) {
  transfer(c, stream, fields, &c->copy_from, (TransferArguments){.from = c->copy_from.cells, .to = c->copy_to});
}
