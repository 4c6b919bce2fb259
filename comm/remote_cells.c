#include "comm/remote_cells.h"

/* The outcome of sending each request to the rank that holds its cell. */
typedef struct {
  uint32_t *order; /* the indices of this rank's requests, sorted by holder */
  int *sent;       /* the number of requests sent to each rank, and then the number for cells that no rank holds */
  int *received;   /* the number of requests received from each rank */
  uint32_t *cells; /* the cells of this block that were requested, in the order of the requesting ranks */
  size_t count;    /* the length of `cells` */
} Routing;

static Routing route_requests(const Decomposition *d, const World *world, const Block *block, const GArray *requests) {
  const int ranks = world_size(world);
  Routing routing = {g_new0(uint32_t, requests->len + 1), g_new0(int, ranks + 1), g_new0(int, ranks)};
  g_autofree int *holder = g_new(int, requests->len), *next = g_new0(int, ranks + 1);
  for (guint i = 0; i < requests->len; i++) {
    const int likely = i ? holder[i - 1] : 0;
    holder[i] = decomposition_holder(d, g_array_index(requests, CellRequest, i).at, likely);
    routing.sent[holder[i]]++;
  }
  for (int rank = 0; rank < ranks; rank++) next[rank + 1] = next[rank] + routing.sent[rank];
  g_autofree CellRequest *sorted = g_new(CellRequest, requests->len);
  for (guint i = 0; i < requests->len; i++) {
    const int place = next[holder[i]]++;
    routing.order[place] = i;
    sorted[place] = g_array_index(requests, CellRequest, i);
  }
  g_autofree CellRequest *arrived = world_all_to_all(world, sorted, sizeof *sorted, routing.sent, routing.received);
  for (int rank = 0; rank < ranks; rank++) routing.count += (size_t)routing.received[rank];
  routing.cells = g_new0(uint32_t, routing.count + 1);
  for (size_t i = 0; i < routing.count; i++) routing.cells[i] = block_index_of_global(block, arrived[i].at);
  return routing;
}

static void routing_free(Routing *routing) {
  g_free(routing->order);
  g_free(routing->sent);
  g_free(routing->received);
  g_free(routing->cells);
}

RemoteCells remote_cells_plan(const Decomposition *d, const World *world, const Block *block, const GArray *requests) {
  Routing routing = route_requests(d, world, block, requests);
  RemoteCells remote = {plan_create(), g_array_new(false, false, sizeof(uint32_t)), g_new(uint32_t, requests->len),
                        routing.count, world_any(world, requests->len)};
  g_array_append_vals(remote.send_list, routing.cells, (guint)routing.count);
  uint32_t send_row = 0, request = 0;
  for (int peer = 0; peer < world_size(world); peer++) {
    const bool is_self = peer == world_rank(world);
    for (int i = 0; i < routing.received[peer]; i++, send_row++) {
      if (is_self)
        remote.row_of[routing.order[request++]] = send_row;
      else
        g_array_append_val(remote.plan.send.cells, send_row);
    }
    for (int i = 0; i < routing.sent[peer] && !is_self; i++) {
      const uint32_t row = (uint32_t)remote.rows++;
      remote.row_of[routing.order[request++]] = row;
      g_array_append_val(remote.plan.receive.cells, row);
    }
    plan_end_route(&remote.plan, peer);
  }
  while (request < requests->len) remote.row_of[routing.order[request++]] = (uint32_t)remote.rows++;
  routing_free(&routing);
  return remote;
}

void remote_cells_free(RemoteCells *remote) {
  if (!remote->send_list) return;
  plan_free(&remote->plan);
  g_array_unref(remote->send_list);
  g_free(remote->row_of);
}

uint8_t *remote_cells_fetch_masks(const Decomposition *d, const World *world, const Block *block, const uint8_t *mask,
                                  const GArray *requests) {
  Routing routing = route_requests(d, world, block, requests);
  g_autofree uint8_t *own_masks = g_malloc(routing.count);
  for (size_t i = 0; i < routing.count; i++) own_masks[i] = mask[routing.cells[i]];
  g_autofree uint8_t *answers = world_all_to_all(world, own_masks, 1, routing.received, routing.sent);
  uint8_t *masks = g_malloc0(requests->len + 1);
  for (guint i = 0; i < requests->len - (guint)routing.sent[world_size(world)]; i++)
    masks[routing.order[i]] = answers[i];
  routing_free(&routing);
  return masks;
}
