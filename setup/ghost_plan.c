/* A fine ghost cell is expanded about the coarse cell that it lies in, and a coarse ghost cell is restricted from its
 * children. Where a wall is in the way, either is expanded about the nearest fluid cell that it can see.
 *
 * The plan needs masks that other ranks hold. A cell whose mask is not yet known is assumed to be open fluid, and its
 * mask is requested. The plan is then made again, until no rank requests any more. */
#include "setup/ghost_plan.h"

typedef struct {
  const GridSetup *filled, *source;
  bool fills_finer;
  int dimensions;
  GHashTable *masks;      /* the masks of other ranks' cells, by global index */
  GArray *unknown;        /* CellRequest: the cells whose masks must still be fetched */
  GHashTable *request_of; /* each cell's index in `requests` plus one, by global index */
  GArray *requests;       /* CellRequest: the source cells that the plan reads */
  GhostPlan plan;
  uint64_t orphans; /* the number of ghost cells that found no fluid to be filled from */
} Planner;

/* A cell of the source grid. It may lie beyond a periodic face. */
typedef struct {
  int at[3];
} Cell;

static void *key_of(const Planner *p, const int at[3]) {
  return GSIZE_TO_POINTER(box_place(box_of_domain(p->source->voxels.block.domain), at));
}

static uint8_t mask_of(Planner *p, Cell cell) {
  const Voxels *voxels = &p->source->voxels;
  if (!block_wrap(&voxels->block, cell.at)) return DYNAMICS_SOLID;
  if (box_holds(box_of_block(&voxels->block), cell.at))
    return voxels->mask[block_index_of_global(&voxels->block, cell.at)];
  void *known;
  if (g_hash_table_lookup_extended(p->masks, key_of(p, cell.at), NULL, &known)) return (uint8_t)GPOINTER_TO_UINT(known);
  g_hash_table_insert(p->masks, key_of(p, cell.at), GUINT_TO_POINTER(DYNAMICS_BULK));
  g_array_append_vals(p->unknown, cell.at, 1);
  return DYNAMICS_BULK;
}

/* Returns whether a source cell may fill a ghost cell. Coarse ghost cells are filled first, so they may serve as
 * sources, but fine ghost cells may not. */
static bool can_donate(Planner *p, Cell cell) {
  return p->fills_finer ? mask_is_fluid(mask_of(p, cell)) : mask_is_own_fluid(mask_of(p, cell));
}

/* Returns whether a source cell may fill a ghost cell at `offset` from it, with no wall in between. */
static bool can_see(Planner *p, Cell cell, Vec offset) {
  if (!can_donate(p, cell)) return false;
  if (!(mask_of(p, cell) & MASK_LINKED) && vec_length(offset) <= 1) return true;
  block_wrap(&p->source->voxels.block, cell.at);
  Hits hits = no_hits();
  scene_trace(p->source->scene, vec_of_ints(cell.at), offset, 1e-6, 1, &hits);
  return hits.first > hits.last;
}

static uint32_t request_for(Planner *p, Cell cell) {
  block_wrap(&p->source->voxels.block, cell.at);
  const uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(p->request_of, key_of(p, cell.at)));
  if (known) return known - 1;
  g_array_append_vals(p->requests, cell.at, 1);
  g_hash_table_insert(p->request_of, key_of(p, cell.at), GUINT_TO_POINTER(p->requests->len));
  return p->requests->len - 1;
}

static bool has_neighbour(Planner *p, Cell cell, int face) {
  Cell next = cell;
  next.at[face / 2] += face % 2 ? 1 : -1;
  return can_donate(p, next) && can_see(p, cell, vec_sub(vec_of_ints(next.at), vec_of_ints(cell.at)));
}

static bool has_all_slopes(Planner *p, Cell cell) {
  for (int a = 0; a < p->dimensions; a++)
    if (!has_neighbour(p, cell, 2 * a) && !has_neighbour(p, cell, 2 * a + 1)) return false;
  return true;
}

static Donor donor_at(Planner *p, Cell cell) {
  Donor donor = {request_for(p, cell), {{NO_ROW, NO_ROW}, {NO_ROW, NO_ROW}, {NO_ROW, NO_ROW}}};
  for (int face = 0; face < 2 * p->dimensions; face++) {
    Cell next = cell;
    next.at[face / 2] += face % 2 ? 1 : -1;
    if (has_neighbour(p, cell, face)) donor.beside[face / 2][face % 2] = request_for(p, next);
  }
  return donor;
}

/* Finds the nearest source cell that can see a point, within a cell and a half along each axis. Returns false if there
 * is none. With `needs_slopes`, the cell must have a neighbour along each axis, as an expansion of second order needs.
 */
static bool find_nearest(Planner *p, Vec point, bool needs_slopes, Cell *nearest) {
  Box box = {{0, 0, 0}, {1, 1, 1}};
  for (int a = 0; a < 3; a++) nearest->at[a] = (int)lround(point.at[a]);
  if (can_see(p, *nearest, vec_sub(point, vec_of_ints(nearest->at))) && (!needs_slopes || has_all_slopes(p, *nearest)))
    return true;
  for (int a = 0; a < p->dimensions; a++) {
    box.low[a] = (int)ceil(point.at[a] - 1.5);
    box.high[a] = (int)floor(point.at[a] + 1.5) + 1;
  }
  double least = INFINITY;
  Cell cell;
  for (cell.at[2] = box.low[2]; cell.at[2] < box.high[2]; cell.at[2]++)
    for (cell.at[1] = box.low[1]; cell.at[1] < box.high[1]; cell.at[1]++)
      for (cell.at[0] = box.low[0]; cell.at[0] < box.high[0]; cell.at[0]++) {
        const Vec offset = vec_sub(point, vec_of_ints(cell.at));
        if (!can_donate(p, cell) || vec_length(offset) >= least || !can_see(p, cell, offset) ||
            (needs_slopes && !has_all_slopes(p, cell)))
          continue;
        least = vec_length(offset);
        *nearest = cell;
      }
  return isfinite(least);
}

/* Plans the expansion of one ghost cell, whose centre is at `point` on the source's lattice. A ghost cell without a
 * source gets a row that is never filled, which reads as fluid at rest. */
static void add_target(Planner *p, uint32_t cell, Vec point) {
  GArray *donors = p->plan.donors;
  Target target = {cell};
  Cell nearest;
  const bool found = (!p->filled->c->found.began_in_format_1 && find_nearest(p, point, true, &nearest)) ||
                     find_nearest(p, point, false, &nearest);
  for (int a = 0; a < 3 && found; a++) target.offset[a] = (int8_t)lround(4 * (point.at[a] - nearest.at[a]));
  p->orphans += !found;
  const uint32_t row = found ? request_for(p, nearest) : 0;
  if (!donors->len || g_array_index(donors, Donor, donors->len - 1).row != row) {
    Donor donor = found ? donor_at(p, nearest) : (Donor){0};
    donor.first_target = p->plan.targets->len;
    g_array_append_val(donors, donor);
  }
  g_array_append_val(p->plan.targets, target);
}

/* Returns one child of a cell, and sets its offset from the parent's centre, in fine cells. */
static Cell child_of(const Planner *p, const int parent[3], int child, Vec *offset) {
  Cell cell = {{0, 0, 0}};
  *offset = vec(0, 0, 0);
  for (int a = 0; a < p->dimensions; a++) {
    cell.at[a] = 2 * parent[a] + (child >> a & 1);
    offset->at[a] = (child >> a & 1) - 0.5;
  }
  return cell;
}

static void plan_children(Planner *p, const int parent[3]) {
  const Voxels *voxels = &p->filled->voxels;
  for (int child = 0; child < 1 << p->dimensions; child++) {
    Vec offset;
    const Cell cell = child_of(p, parent, child, &offset);
    if (!box_holds(box_of_block(&voxels->block), cell.at)) continue;
    const uint32_t index = block_index_of_global(&voxels->block, cell.at);
    if (mask_is_fluid(voxels->mask[index])) add_target(p, index, vec_along(vec_of_ints(parent), offset, 0.5));
  }
}

static void plan_parent(Planner *p, const int parent[3]) {
  Restriction restriction = {block_index_of_global(&p->filled->voxels.block, parent)};
  if (!mask_is_fluid(p->filled->voxels.mask[restriction.cell])) return;
  Cell children[8];
  Vec offset, centre = vec(0, 0, 0);
  bool complete = true;
  for (int child = 0; child < 1 << p->dimensions; child++) {
    children[child] = child_of(p, parent, child, &offset);
    centre = vec_sub(vec_of_ints(children[child].at), offset);
    complete &= can_see(p, children[child], vec_scale(offset, -1));
  }
  if (!complete) {
    add_target(p, restriction.cell, centre);
    return;
  }
  for (int child = 0; child < 1 << p->dimensions; child++) restriction.row[child] = request_for(p, children[child]);
  g_array_append_val(p->plan.restrictions, restriction);
}

static void plan_once(Planner *p, const CellRuns *layer) {
  static const CellRequest nowhere = {{-1, -1, -1}};
  GArray *lists[] = {p->unknown, p->requests, p->plan.donors, p->plan.targets, p->plan.restrictions};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) g_array_set_size(lists[i], 0);
  g_hash_table_remove_all(p->request_of);
  g_array_append_val(p->requests, nowhere);
  p->orphans = 0;
  Box own = box_of_block(&p->filled->voxels.block);
  for (int a = 0; a < p->dimensions && p->fills_finer; a++) {
    own.low[a] /= 2;
    own.high[a] = (own.high[a] + 1) / 2;
  }
  FOR_EACH_CELL(at, layer, own) {
    if (p->fills_finer)
      plan_children(p, at);
    else
      plan_parent(p, at);
  }
}

/* Fetches the masks that the last plan lacked. Returns false if no rank lacked any. Collective. */
static bool learn_masks(Planner *p) {
  const GridSetup *s = p->source;
  if (!world_any(s->world, p->unknown->len)) return false;
  g_autofree uint8_t *masks =
      remote_cells_fetch_masks(&s->decomposition, s->world, &s->voxels.block, s->voxels.mask, p->unknown);
  for (guint i = 0; i < p->unknown->len; i++)
    g_hash_table_insert(p->masks, key_of(p, g_array_index(p->unknown, CellRequest, i).at), GUINT_TO_POINTER(masks[i]));
  return true;
}

static void turn_requests_to_rows(GhostPlan *plan) {
  const uint32_t *row_of = plan->remote.row_of;
  for (guint i = 0; i < plan->donors->len; i++) {
    Donor *donor = &g_array_index(plan->donors, Donor, i);
    donor->row = row_of[donor->row];
    for (int face = 0; face < 6; face++) {
      uint32_t *row = &donor->beside[face / 2][face % 2];
      if (*row != NO_ROW) *row = row_of[*row];
    }
  }
  for (guint i = 0; i < plan->restrictions->len; i++) {
    Restriction *restriction = &g_array_index(plan->restrictions, Restriction, i);
    for (int child = 0; child < 8; child++) restriction->row[child] = row_of[restriction->row[child]];
  }
}

GhostPlan ghosts_plan(const GridSetup *filled, const GridSetup *source, const CellRuns *layer, uint64_t *orphans) {
  g_autoptr(GHashTable) masks = g_hash_table_new(NULL, NULL), request_of = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) unknown = g_array_new(false, false, sizeof(CellRequest)),
                    requests = g_array_new(false, false, sizeof(CellRequest));
  Planner p = {filled,
               source,
               filled->numerics.level > source->numerics.level,
               filled->c->dimensions,
               masks,
               unknown,
               request_of,
               requests,
               {g_array_new(false, false, sizeof(Donor)), g_array_new(false, false, sizeof(Target)),
                g_array_new(false, false, sizeof(Restriction))}};
  do plan_once(&p, layer);
  while (learn_masks(&p));
  p.plan.remote = remote_cells_plan(&source->decomposition, source->world, &source->voxels.block, requests);
  turn_requests_to_rows(&p.plan);
  const Donor end = {.first_target = p.plan.targets->len};
  g_array_append_val(p.plan.donors, end);
  *orphans += p.orphans;
  return p.plan;
}

void ghosts_free(GhostPlan *plan) {
  g_array_unref(plan->donors);
  g_array_unref(plan->targets);
  g_array_unref(plan->restrictions);
  remote_cells_free(&plan->remote);
}
