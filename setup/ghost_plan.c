/* A fine ghost is expanded about the coarse cell that it lies in, and a coarse one gathered from its children. Where a
 * wall is in the way, either is expanded about the nearest fluid cell that it can see.
 *
 * That needs masks which other ranks hold. Those not yet known are taken for open fluid, and asked for; and the plan is
 * made again until no rank has asked for any. */
#include "setup/ghost_plan.h"

#include "setup/setup.h"

typedef struct {
  const Setup *filled, *source;
  bool fills_finer;
  int dimensions;
  GHashTable *masks;   /* of other ranks' cells, by global index */
  GArray *unknown;     /* Wish */
  GHashTable *wish_of; /* by global index, plus one */
  GArray *wishes;
  Filling filling;
  uint64_t orphans;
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

/* The coarse ghosts are filled first, so only they can serve. */
static bool can_lend(Planner *p, Cell cell) {
  return p->fills_finer ? mask_is_fluid(mask_of(p, cell)) : mask_is_own_fluid(mask_of(p, cell));
}

static bool can_see(Planner *p, Cell cell, Vec offset) {
  if (!can_lend(p, cell)) return false;
  if (!(mask_of(p, cell) & MASK_LINKED) && vec_length(offset) <= 1) return true;
  block_wrap(&p->source->voxels.block, cell.at);
  Hits hits = no_hits();
  scene_trace(p->source->scene, vec_of_ints(cell.at), offset, 1e-6, 1, &hits);
  return hits.first > hits.last;
}

static uint32_t wish_for(Planner *p, Cell cell) {
  block_wrap(&p->source->voxels.block, cell.at);
  const uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(p->wish_of, key_of(p, cell.at)));
  if (known) return known - 1;
  g_array_append_vals(p->wishes, cell.at, 1);
  g_hash_table_insert(p->wish_of, key_of(p, cell.at), GUINT_TO_POINTER(p->wishes->len));
  return p->wishes->len - 1;
}

static Donor donor_at(Planner *p, Cell cell) {
  Donor donor = {wish_for(p, cell), {{NO_ROW, NO_ROW}, {NO_ROW, NO_ROW}, {NO_ROW, NO_ROW}}};
  for (int face = 0; face < 2 * p->dimensions; face++) {
    Cell next = cell;
    next.at[face / 2] += face % 2 ? 1 : -1;
    if (can_lend(p, next) && can_see(p, cell, vec_sub(vec_of_ints(next.at), vec_of_ints(cell.at))))
      donor.beside[face / 2][face % 2] = wish_for(p, next);
  }
  return donor;
}

/* Among those within a cell and a half along each axis. */
static bool find_nearest(Planner *p, Vec point, Cell *nearest) {
  Box box = {{0, 0, 0}, {1, 1, 1}};
  for (int a = 0; a < 3; a++) nearest->at[a] = (int)lround(point.at[a]);
  if (can_see(p, *nearest, vec_sub(point, vec_of_ints(nearest->at)))) return true;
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
        if (!can_lend(p, cell) || vec_length(offset) >= least || !can_see(p, cell, offset)) continue;
        least = vec_length(offset);
        *nearest = cell;
      }
  return isfinite(least);
}

/* `point` is the ghost's centre on the source's lattice. An orphan gets a row that nobody fills: fluid at rest. */
static void add_target(Planner *p, uint32_t cell, Vec point) {
  GArray *donors = p->filling.donors;
  Target target = {cell};
  Cell nearest;
  const bool found = find_nearest(p, point, &nearest);
  for (int a = 0; a < 3 && found; a++) target.offset[a] = (int8_t)lround(4 * (point.at[a] - nearest.at[a]));
  p->orphans += !found;
  const uint32_t row = found ? wish_for(p, nearest) : 0;
  if (!donors->len || g_array_index(donors, Donor, donors->len - 1).row != row) {
    Donor donor = found ? donor_at(p, nearest) : (Donor){0};
    donor.first_target = p->filling.targets->len;
    g_array_append_val(donors, donor);
  }
  g_array_append_val(p->filling.targets, target);
}

/* Also where it lies from its parent's centre, in its own cells. */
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
  Family family = {block_index_of_global(&p->filled->voxels.block, parent)};
  if (!mask_is_fluid(p->filled->voxels.mask[family.cell])) return;
  Cell children[8];
  Vec offset, centre = vec(0, 0, 0);
  bool complete = true;
  for (int child = 0; child < 1 << p->dimensions; child++) {
    children[child] = child_of(p, parent, child, &offset);
    centre = vec_sub(vec_of_ints(children[child].at), offset);
    complete &= can_see(p, children[child], vec_scale(offset, -1));
  }
  if (!complete) return add_target(p, family.cell, centre);
  for (int child = 0; child < 1 << p->dimensions; child++) family.row[child] = wish_for(p, children[child]);
  g_array_append_val(p->filling.families, family);
}

static void plan_once(Planner *p, const Zone *layer) {
  static const Wish nowhere = {{-1, -1, -1}};
  GArray *lists[] = {p->unknown, p->wishes, p->filling.donors, p->filling.targets, p->filling.families};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) g_array_set_size(lists[i], 0);
  g_hash_table_remove_all(p->wish_of);
  g_array_append_val(p->wishes, nowhere);
  p->orphans = 0;
  Box own = box_of_block(&p->filled->voxels.block);
  for (int a = 0; a < p->dimensions && p->fills_finer; a++) {
    own.low[a] /= 2;
    own.high[a] = (own.high[a] + 1) / 2;
  }
  FOR_EACH_CELL(at, layer, own) (p->fills_finer ? plan_children : plan_parent)(p, at);
}

static bool learn_masks(Planner *p) {
  const Setup *s = p->source;
  if (!world_any(s->world, p->unknown->len)) return false;
  g_autofree uint8_t *masks =
      loans_fetch_masks(&s->decomposition, s->world, &s->voxels.block, s->voxels.mask, p->unknown);
  for (guint i = 0; i < p->unknown->len; i++)
    g_hash_table_insert(p->masks, key_of(p, g_array_index(p->unknown, Wish, i).at), GUINT_TO_POINTER(masks[i]));
  return true;
}

static void turn_wishes_to_rows(Filling *filling) {
  const uint32_t *row_of = filling->loans.row_of;
  for (guint i = 0; i < filling->donors->len; i++) {
    Donor *donor = &g_array_index(filling->donors, Donor, i);
    donor->row = row_of[donor->row];
    for (int face = 0; face < 6; face++) {
      uint32_t *row = &donor->beside[face / 2][face % 2];
      if (*row != NO_ROW) *row = row_of[*row];
    }
  }
  for (guint i = 0; i < filling->families->len; i++) {
    Family *family = &g_array_index(filling->families, Family, i);
    for (int child = 0; child < 8; child++) family->row[child] = row_of[family->row[child]];
  }
}

Filling ghosts_plan(const Setup *filled, const Setup *source, const Zone *layer, uint64_t *orphans) {
  g_autoptr(GHashTable) masks = g_hash_table_new(NULL, NULL), wish_of = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) unknown = g_array_new(false, false, sizeof(Wish)), wishes = g_array_new(false, false, sizeof(Wish));
  Planner p = {filled,
               source,
               filled->numerics.level > source->numerics.level,
               filled->c->dimensions,
               masks,
               unknown,
               wish_of,
               wishes,
               {g_array_new(false, false, sizeof(Donor)), g_array_new(false, false, sizeof(Target)),
                g_array_new(false, false, sizeof(Family))}};
  do plan_once(&p, layer);
  while (learn_masks(&p));
  p.filling.loans = loans_plan(&source->decomposition, source->world, &source->voxels.block, wishes);
  turn_wishes_to_rows(&p.filling);
  const Donor end = {.first_target = p.filling.targets->len};
  g_array_append_val(p.filling.donors, end);
  *orphans += p.orphans;
  return p.filling;
}

void ghosts_free(Filling *filling) {
  g_array_unref(filling->donors);
  g_array_unref(filling->targets);
  g_array_unref(filling->families);
  loans_free(&filling->loans);
}
