/* The listed cells of moment storage on the CPU. The neighbours of a batch of cells are collided together, in vectors,
 * and each cell then picks its populations from them. */
#pragma once
#include "cpu/moment_kernels.h"
#include "kernels/moment_state.h"

enum { BATCH_CELLS = 32, NO_PLACE = UINT16_MAX };

typedef struct {
  uint32_t cells[BATCH_CELLS * Q];
  int count;
  scalar sent[BATCH_CELLS * Q / GATHERED_CELLS][Q][GATHERED_CELLS];
} Batch;

typedef struct {
  const Batch *batch;
  uint16_t place[Q]; /* in the batch, of the neighbour in each direction */
} Senders;

OPERATOR scalar sent_from_place(const Batch *batch, unsigned place, int i) {
  return batch->sent[place / GATHERED_CELLS][i][place % GATHERED_CELLS];
}

OPERATOR void sent_by_own_cell(const Senders *senders, scalar sent[Q]) {
  FOR_EACH_DIRECTION(i) sent[i] = sent_from_place(senders->batch, senders->place[REST], i);
}

OPERATOR scalar sent_by_neighbour(const Senders *senders, int out, int across, int mirrored) {
  return sent_from_place(senders->batch, senders->place[scaled_direction(out, across, 0)],
                         scaled_direction(opposite(out), mirrored, -1));
}

#include "kernels/listed_moments.h"

/* Returns a bit for each direction in which a cell pulls from its neighbour. */
OPERATOR uint32_t sending_directions(const LatticeView *view, ListedCell listed) {
  uint32_t directions = ~listed.cut;
  const Link *link = view->links.links + listed.first_link;
  FOR_EACH_DIRECTION(out) {
    if (out == REST || !(listed.cut >> out & 1)) continue;
    if (link->rule != RULE_WALL) directions |= 1U << scaled_direction(out, link->across, 0);
    link++;
  }
  return directions;
}

/* Cells that follow each other along x share most of their neighbours, so those of the cell `before` are used again. */
OPERATOR void add_senders(const LatticeView *view, ListedCell listed, const Senders *before, Batch *batch,
                          Senders *senders) {
  const Neighbours around = block_neighbours(&view->block, listed.cell);
  const uint32_t directions = sending_directions(view, listed);
  senders->batch = batch;
  FOR_EACH_DIRECTION(i) {
    senders->place[i] = NO_PLACE;
    if (!(directions >> i & 1)) continue;
    const uint32_t cell = neighbour_at(&around, velocity(i, 0), velocity(i, 1), velocity(i, 2));
    const bool may_share = i + 1 < Q && velocity(i + 1, 0) == velocity(i, 0) + 1;
    uint16_t place = may_share && before ? before->place[(i + 1) % Q] : NO_PLACE;
    if (place == NO_PLACE || batch->cells[place] != cell) {
      place = (uint16_t)batch->count++;
      batch->cells[place] = cell;
      prefetch_cell(&view->state, cell);
    }
    senders->place[i] = place;
  }
}

static void pull_batch(const StepArguments *a, const ListedCell *cells, size_t count) {
  Batch batch;
  Senders senders[BATCH_CELLS];
  batch.count = 0;
  for (size_t k = 0; k < count; k++) {
    add_senders(&a->view, cells[k], k ? &senders[k - 1] : NULL, &batch, &senders[k]);
    prefetch_cell(&a->next, cells[k].cell);
  }
  for (; batch.count % GATHERED_CELLS; batch.count++) batch.cells[batch.count] = batch.cells[0];
  WIDEST(cpu_collide_gathered)(&a->view, batch.cells, batch.count, batch.sent);
  for (size_t k = 0; k < count; k++) pull_cell(a, cells[k], &senders[k], is_plainly_turbulent(&a->view));
}

static void update_listed(Stream stream __attribute__((unused)), size_t count, const StepArguments *a) {
#pragma omp parallel if (count > HOST_RUN)
  {
    const unsigned mode = flush_subnormals();
#pragma omp for schedule(static) nowait
    for (size_t first = 0; first < count; first += BATCH_CELLS)
      pull_batch(a, a->cells + first, count - first < BATCH_CELLS ? count - first : BATCH_CELLS);
    restore_subnormals(mode);
  }
}
