#include "comm/remote_cells.h"

/* A rank's wishes in the order of their holders, and those that it got from all ranks in turn. */
typedef struct {
  uint32_t *order;
  int *asked, *granted; /* counts by rank; `asked` ends with those that no rank holds */
  uint32_t *cells;      /* granted */
  size_t count;
} Post;

static Post post_wishes(const Decomposition *d, const World *world, const Block *block, const GArray *wishes) {
  const int ranks = world_size(world);
  Post post = {g_new0(uint32_t, wishes->len + 1), g_new0(int, ranks + 1), g_new0(int, ranks)};
  g_autofree int *holder = g_new(int, wishes->len), *next = g_new0(int, ranks + 1);
  for (guint i = 0; i < wishes->len; i++)
    post.asked[holder[i] = decomposition_holder(d, g_array_index(wishes, Wish, i).at, i ? holder[i - 1] : 0)]++;
  for (int rank = 0; rank < ranks; rank++) next[rank + 1] = next[rank] + post.asked[rank];
  g_autofree Wish *sorted = g_new(Wish, wishes->len);
  for (guint i = 0; i < wishes->len; i++) {
    post.order[next[holder[i]]] = i;
    sorted[next[holder[i]]++] = g_array_index(wishes, Wish, i);
  }
  g_autofree Wish *arrived = world_trade(world, sorted, sizeof *sorted, post.asked, post.granted);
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

Loans loans_plan(const Decomposition *d, const World *world, const Block *block, const GArray *wishes) {
  Post post = post_wishes(d, world, block, wishes);
  Loans loans = {plan_create(), g_array_new(false, false, sizeof(uint32_t)), g_new(uint32_t, wishes->len), post.count,
                 world_any(world, wishes->len)};
  g_array_append_vals(loans.lent, post.cells, (guint)post.count);
  uint32_t lent_row = 0, wish = 0;
  for (int peer = 0; peer < world_size(world); peer++) {
    const bool is_self = peer == world_rank(world);
    for (int i = 0; i < post.granted[peer]; i++, lent_row++) {
      if (is_self)
        loans.row_of[post.order[wish++]] = lent_row;
      else
        g_array_append_val(loans.plan.send.cells, lent_row);
    }
    for (int i = 0; i < post.asked[peer] && !is_self; i++) {
      const uint32_t row = loans.row_of[post.order[wish++]] = (uint32_t)loans.rows++;
      g_array_append_val(loans.plan.receive.cells, row);
    }
    plan_end_route(&loans.plan, peer);
  }
  while (wish < wishes->len) loans.row_of[post.order[wish++]] = (uint32_t)loans.rows++;
  post_free(&post);
  return loans;
}

void loans_free(Loans *loans) {
  if (!loans->lent) return;
  plan_free(&loans->plan);
  g_array_unref(loans->lent);
  g_free(loans->row_of);
}

uint8_t *loans_fetch_masks(const Decomposition *d, const World *world, const Block *block, const uint8_t *mask,
                           const GArray *wishes) {
  Post post = post_wishes(d, world, block, wishes);
  g_autofree uint8_t *given = g_malloc(post.count);
  for (size_t i = 0; i < post.count; i++) given[i] = mask[post.cells[i]];
  g_autofree uint8_t *answers = world_trade(world, given, 1, post.granted, post.asked);
  uint8_t *masks = g_malloc0(wishes->len + 1);
  for (guint i = 0; i < wishes->len - (guint)post.asked[world_size(world)]; i++) masks[post.order[i]] = answers[i];
  post_free(&post);
  return masks;
}
