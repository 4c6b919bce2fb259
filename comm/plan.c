#include "comm/plan.h"

#include "lattice/stencil.h"

static CellList list_create(void) {
  return (CellList){g_array_new(false, false, sizeof(uint32_t)), g_array_new(false, false, sizeof(uint8_t))};
}

static Plan plan_create(void) {
  return (Plan){list_create(),
                list_create(),
                list_create(),
                list_create(),
                g_array_new(false, false, sizeof(Route)),
                g_array_new(false, false, sizeof(Route))};
}

void plan_free(Plan *plan) {
  const CellList lists[] = {plan->send, plan->receive, plan->copy_from, plan->copy_to};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    g_array_unref(lists[i].cells);
    g_array_unref(lists[i].components);
  }
  g_array_unref(plan->outgoing);
  g_array_unref(plan->incoming);
}

/* Everything added to the list since the last route ended travels with `rank`. */
static void end_route(GArray *routes, int rank, const CellList *list) {
  const Route last = routes->len ? g_array_index(routes, Route, routes->len - 1) : (Route){0};
  const Route route = {rank, last.first + last.count, list->cells->len - last.first - last.count};
  if (route.count) g_array_append_val(routes, route);
}

/* Lists one part of a receiver's halo, which lies `toward` its sender, by the cells of whichever of the two `block` is.
 * Both have the same extent along the other axes, so both make the same list. A population is needed if it lands in the
 * block, or beyond the domain's edge, where a slip wall will look for it. */
static void list_part(CellList *list, const Block *block, bool sender, const int toward[3], const int velocity[3],
                      int component) {
  int low[3], high[3];
  for (int a = 0; a < 3; a++) {
    const int size = block->size[a];
    if (toward[a]) {
      if (component >= 0 && velocity[a] != -toward[a]) return;
      low[a] = toward[a] > 0 ? (sender ? 0 : size) : (sender ? size - 1 : -1);
      high[a] = low[a] + 1;
    } else {
      low[a] = velocity[a] < 0 && block_global_coordinate(block, a, -1) >= 0;
      high[a] = size - (velocity[a] > 0 && block_global_coordinate(block, a, size) >= 0);
    }
  }
  const uint8_t tag = (uint8_t)component;
  for (int z = low[2]; z < high[2]; z++)
    for (int y = low[1]; y < high[1]; y++)
      for (int x = low[0]; x < high[0]; x++) {
        const uint32_t cell = block_index(block, x, y, z);
        g_array_append_val(list->cells, cell);
        if (component >= 0) g_array_append_val(list->components, tag);
      }
}

/* Lists what crosses between this rank and `peer`, in the order of the receiver's 26 neighbours. */
static void list_crossing(CellList *list, const Decomposition *d, int rank, int peer, const Block *block, bool sender,
                          int directions, bool rows_wrap) {
  for (int part = 0; part < 27; part++) {
    int toward[3], velocity[3] = {0, 0, 0};
    bool has_halo = abs(part - 13) > rows_wrap;
    for (int a = 0; a < 3; a++) {
      toward[a] = stencil_velocity(27, part, a);
      has_halo &= !toward[a] || block->halo[a];
    }
    if (!has_halo || decomposition_neighbour(d, sender ? peer : rank, toward) != (sender ? rank : peer)) continue;
    if (!directions) list_part(list, block, sender, toward, velocity, -1);
    for (int i = 0; i < directions; i++) {
      for (int a = 0; a < 3; a++) velocity[a] = stencil_velocity(directions, i, a);
      list_part(list, block, sender, toward, velocity, i);
    }
  }
}

Plan plan_halo(const Decomposition *d, int rank, const Block *block, int directions, bool rows_wrap) {
  Plan plan = plan_create();
  for (int peer = 0; peer < d->parts[0] * d->parts[1] * d->parts[2]; peer++) {
    list_crossing(peer == rank ? &plan.copy_from : &plan.send, d, rank, peer, block, true, directions, rows_wrap);
    list_crossing(peer == rank ? &plan.copy_to : &plan.receive, d, rank, peer, block, false, directions, rows_wrap);
    end_route(plan.outgoing, peer, &plan.send);
    end_route(plan.incoming, peer, &plan.receive);
  }
  return plan;
}

static void route_face(GArray *routes, CellList *list, const Decomposition *d, int rank, int face,
                       const size_t *start) {
  int toward[3] = {0, 0, 0};
  toward[face / 2] = face % 2 ? 1 : -1;
  for (uint32_t cell = (uint32_t)start[face]; cell < start[face + 1]; cell++) g_array_append_val(list->cells, cell);
  end_route(routes, decomposition_neighbour(d, rank, toward), list);
}

Plan plan_faces(const Decomposition *d, int rank, const Block *block, size_t start[13]) {
  start[0] = 0;
  for (int i = 0; i < 12; i++) {
    const int axis = i % 6 / 2;
    const bool shared = block_borders_rank(block, axis, i % 2 ? 1 : -1);
    start[i + 1] = start[i] + (shared ? block_cells(block) / (size_t)block->size[axis] : 0);
  }
  /* Messages between two ranks arrive in order, and what leaves by one face enters by the opposite one. */
  Plan plan = plan_create();
  for (int face = 0; face < 6; face++) {
    route_face(plan.outgoing, &plan.send, d, rank, face, start);
    route_face(plan.incoming, &plan.receive, d, rank, face ^ 1, start + 6);
  }
  return plan;
}
