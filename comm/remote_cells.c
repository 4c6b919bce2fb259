#include "comm/remote_cells.h"

/* A rank's wishes in the order of their holders, and those that it got from all ranks in turn. */
typedef struct {
  uint32_t *order;
  int *asked, *granted; /* counts by rank; `asked` ends with those that no rank holds */
  uint32_t *cells;      /* granted */
  size_t count;
} Post;

static Post post_requests(const Decomposition *d, const World *world, const Block *block, const GArray *requests) {
  const int ranks = world_size(world);
  Post post = {g_new0(uint32_t, requests->len + 1), g_new0(int, ranks + 1), g_new0(int, ranks)};
  g_autofree int *holder = g_new(int, requests->len), *next = g_new0(int, ranks + 1);
  for (guint i = 0; i < requests->len; i++)
    post.asked[holder[i] =
                   decomposition_holder(d, g_array_index(requests, CellRequest, i).at, i ? holder[i - 1] : 0)]++;
  for (int rank = 0; rank < ranks; rank++) next[rank + 1] = next[rank] + post.asked[rank];
  g_autofree CellRequest *sorted = g_new(CellRequest, requests->len);
  for (guint i = 0; i < requests->len; i++) {
    post.order[next[holder[i]]] = i;
    sorted[next[holder[i]]++] = g_array_index(requests, CellRequest, i);
  }
  g_autofree CellRequest *arrived = world_trade(world, sorted, sizeof *sorted, post.asked, post.granted);
  for (int rank = 0; rank < ranks; rank++) post.count += (size_t)post.granted[rank];
  post.cells = g_new0(uint32_t, post.count + 1);
  for (size_t i = 0; i < post.count; i++) post.cells[i] = block_index_of_global(block, arrived[i].at);
  return post;
}

static void post_free(Post *post) {
  g_free(post->order);
  g_free(post->asked);
  g_free(post->granted);
  g_free(post->cells);
}

RemoteCells remote_cells_plan(const Decomposition *d, const World *world, const Block *block, const GArray *requests) {
  Post post = post_requests(d, world, block, requests);
  RemoteCells remote = {plan_create(), g_array_new(false, false, sizeof(uint32_t)), g_new(uint32_t, requests->len),
                        post.count, world_any(world, requests->len)};
  g_array_append_vals(remote.send_list, post.cells, (guint)post.count);
  uint32_t send_row = 0, request = 0;
  for (int peer = 0; peer < world_size(world); peer++) {
    const bool is_self = peer == world_rank(world);
    for (int i = 0; i < post.granted[peer]; i++, send_row++) {
      if (is_self)
        remote.row_of[post.order[request++]] = send_row;
      else
        g_array_append_val(remote.plan.send.cells, send_row);
    }
    for (int i = 0; i < post.asked[peer] && !is_self; i++) {
      const uint32_t row = remote.row_of[post.order[request++]] = (uint32_t)remote.rows++;
      g_array_append_val(remote.plan.receive.cells, row);
    }
    plan_end_route(&remote.plan, peer);
  }
  while (request < requests->len) remote.row_of[post.order[request++]] = (uint32_t)remote.rows++;
  post_free(&post);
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
  Post post = post_requests(d, world, block, requests);
  g_autofree uint8_t *given = g_malloc(post.count);
  for (size_t i = 0; i < post.count; i++) given[i] = mask[post.cells[i]];
  g_autofree uint8_t *answers = world_trade(world, given, 1, post.granted, post.asked);
  uint8_t *masks = g_malloc0(requests->len + 1);
  for (guint i = 0; i < requests->len - (guint)post.asked[world_size(world)]; i++) masks[post.order[i]] = answers[i];
  post_free(&post);
  return masks;
}
