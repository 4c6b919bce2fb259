#include "comm/plan.h"

#include "lattice/kernels.h"

static CellList list_create(void) {
  return (CellList){g_array_new(false, false, sizeof(uint32_t)), g_array_new(false, false, sizeof(uint8_t))};
}

Plan plan_create(void) {
  return (Plan){list_create(), list_create(), list_create(), list_create(), g_array_new(false, false, sizeof(Route))};
}

void plan_free(Plan *plan) {
  const CellList lists[] = {plan->send, plan->receive, plan->copy_from, plan->copy_to};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    g_array_unref(lists[i].cells);
    g_array_unref(lists[i].components);
  }
  g_array_unref(plan->routes);
}

/* Returns the part of the list that was added after `last`. First pads the list to a multiple of TRANSFER_GROUP by
 * repeating its last item. */
static Stretch stretch_after(Stretch last, CellList *list) {
  while (list->cells->len % TRANSFER_GROUP) {
    const uint32_t cell = g_array_index(list->cells, uint32_t, list->cells->len - 1);
    g_array_append_val(list->cells, cell);
    if (!list->components->len) continue;
    const uint8_t component = g_array_index(list->components, uint8_t, list->components->len - 1);
    g_array_append_val(list->components, component);
  }
  return (Stretch){last.first + last.count, list->cells->len - last.first - last.count};
}

void plan_end_route(Plan *plan, int rank) {
  const Route last = plan->routes->len ? g_array_index(plan->routes, Route, plan->routes->len - 1) : (Route){0};
  const Route route = {rank, stretch_after(last.out, &plan->send), stretch_after(last.in, &plan->receive)};
  if (route.out.count || route.in.count) g_array_append_val(plan->routes, route);
}

/* Returns one of a box's 27 periodic images, numbered as D3Q27's directions are, so image 13 is the box itself. The
 * result is empty if the image is shifted along an axis that is not periodic. */
static Box image_of(const Decomposition *d, Box box, int image) {
  for (int a = 0; a < 3; a++) {
    const int shift = stencil_velocity(27, image, a);
    if (shift && !d->periodic[a]) return (Box){0};
    box.low[a] += shift * d->cells[a];
    box.high[a] += shift * d->cells[a];
  }
  return box;
}

/* Returns the cells, halo included, from which a block needs the population with this velocity. They are the cells from
 * which it streams into the block, or beyond the domain's edge, where a slip wall reads it. An outlet also reads the
 * populations that leave the last layer inwards. With a NULL velocity, returns the block and its whole halo. */
static Box needed_by(const Block *block, const int *velocity) {
  Box box = box_of_block(block);
  for (int a = 0; a < 3; a++) {
    const int behind = block_global_coordinate(block, a, -1) < 0,
              ahead = block_global_coordinate(block, a, block->size[a]) < 0;
    const int least = block->size[a] == 1 && (behind || ahead) ? 0 : -1;
    box.low[a] -= velocity ? CLAMP(behind + velocity[a], least, block->halo[a]) : block->halo[a];
    box.high[a] += velocity ? CLAMP(ahead - velocity[a], least, block->halo[a]) : block->halo[a];
  }
  return box;
}

static bool is_live(const Decomposition *d, const Block *block, int x, int y, int z) {
  int at[3] = {x, y, z};
  return !d->live || (block_wrap(block, at) && cell_runs_holds(d->live, at));
}

/* Appends the live cells of a box to a list, each with `component` unless that is negative. `first` is the block's
 * first own cell, in the box's coordinates. */
static void list_box(CellList *list, const Decomposition *d, Box box, const Block *block, const int first[3],
                     int component) {
  const uint8_t tag = (uint8_t)component;
  if (box_cells(box) == 0) return;
  for (int z = box.low[2]; z < box.high[2]; z++)
    for (int y = box.low[1]; y < box.high[1]; y++)
      for (int x = box.low[0]; x < box.high[0]; x++) {
        if (!is_live(d, block, x, y, z)) continue;
        const uint32_t cell = block_index(block, x - first[0], y - first[1], z - first[2]);
        g_array_append_val(list->cells, cell);
        if (component >= 0) g_array_append_val(list->components, tag);
      }
}

/* Lists the cells that go from rank `from` to rank `to`, as indices in `block`. That is the sender's block if `sends`
 * is set, and otherwise the receiver's. Both ranks list the cells in the same order. */
static void list_transfer(CellList *list, const Decomposition *d, int from, int to, const Block *block, bool sends,
                          int directions, bool rows_wrap) {
  const Block receiver = decomposition_block(d, to);
  for (int image = 0; image < 27; image++) {
    const Box source = image_of(d, decomposition_box(d, from), image);
    const int *first = sends ? source.low : receiver.first;
    if (from == to && abs(image - 13) <= rows_wrap) continue;
    if (!directions) list_box(list, d, box_overlap(source, needed_by(&receiver, NULL)), block, first, -1);
    for (int i = 0, velocity[3]; i < directions && box_cells(source) > 0; i++) {
      for (int a = 0; a < 3; a++) velocity[a] = stencil_velocity(directions, i, a);
      list_box(list, d, box_overlap(source, needed_by(&receiver, velocity)), block, first, i);
    }
  }
}

Plan plan_halo(const Decomposition *d, int rank, const Block *block, int directions, bool rows_wrap) {
  Plan plan = plan_create();
  for (int peer = 0; peer < (int)d->boxes->len; peer++) {
    list_transfer(peer == rank ? &plan.copy_from : &plan.send, d, rank, peer, block, true, directions, rows_wrap);
    list_transfer(peer == rank ? &plan.copy_to : &plan.receive, d, peer, rank, block, false, directions, rows_wrap);
    plan_end_route(&plan, peer);
  }
  return plan;
}

/* Lists the places on a face of the block whose neighbours across that face belong to `peer`. */
static void list_face(CellList *list, const Decomposition *d, const Block *block, int face, int peer, size_t start) {
  const int axis = face / 2;
  Box beyond = box_of_block(block);
  beyond.low[axis] = block_global_coordinate(block, axis, face % 2 ? block->size[axis] : -1);
  beyond.high[axis] = beyond.low[axis] + 1;
  const Box shared = box_overlap(beyond, decomposition_box(d, peer));
  for (int z = shared.low[2]; z < shared.high[2] && box_cells(shared) > 0; z++)
    for (int y = shared.low[1]; y < shared.high[1]; y++)
      for (int x = shared.low[0]; x < shared.high[0]; x++) {
        const int at[3] = {x - block->first[0], y - block->first[1], z - block->first[2]};
        const uint32_t place = (uint32_t)(start + velocity_halo_place(block, axis, at));
        g_array_append_val(list->cells, place);
      }
}

Plan plan_faces(const Decomposition *d, int rank, const Block *block, size_t start[13]) {
  start[0] = 0;
  for (int i = 0; i < 12; i++) {
    const int axis = i % 6 / 2;
    const bool shared = block_borders_rank(block, axis, i % 2 ? 1 : -1);
    start[i + 1] = start[i] + (shared ? block_cells(block) / (size_t)block->size[axis] : 0);
  }
  Plan plan = plan_create();
  for (int peer = 0; peer < (int)d->boxes->len; peer++) {
    /* What leaves by one face enters by the opposite one. */
    for (int face = 0; face < 6 && peer != rank; face++) {
      list_face(&plan.send, d, block, face, peer, start[face]);
      list_face(&plan.receive, d, block, face ^ 1, peer, start[6 + (face ^ 1)]);
    }
    plan_end_route(&plan, peer);
  }
  return plan;
}
