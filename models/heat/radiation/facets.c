#include "models/heat/radiation/facets.h"

#define CLEARANCE 2e-3   /* in cells: more than a link's distance is rounded by */
#define AREA_UNIT 0x1p20 /* areas are summed in fixed point, in faces of the finest cells */
enum { MOST_FACETS = 1024, BOX_BITS = 15, MOST_BOXES = (1 << BOX_BITS) - 4 };

SurfacePoint side_middle(const GridSetup *grid, const Side *side) {
  const Vec normal = vec(side->normal[0], side->normal[1], side->normal[2]);
  const Vec on = voxels_link_point(&grid->voxels, grid->numerics.variant.directions, &grid->voxels.links[side->link]);
  const Vec point = units_to_point(&grid->numerics.units, vec_along(on, normal, CLEARANCE));
  return (SurfacePoint){units_to_lattice(&grid->whole->numerics.units, point), normal};
}

/* Returns 0 for a side that does not count: one of a mirror or of a ghost cell. */
static uint64_t side_area(const GridSetup *grid, const Side *side) {
  if (surface_is_mirror(scene_surface(grid->scene, side->surface)) ||
      mask_is_copy(grid->voxels.mask[grid->voxels.links[side->link].cell]))
    return 0;
  return (uint64_t)llround(AREA_UNIT * fabsf(side->normal[side->face / 2]) *
                           pow(grid_finest_steps(grid), grid->c->dimensions - 1));
}

static double square_metres(const Setup *setup, uint64_t area) {
  return (double)area / AREA_UNIT *
         pow(ldexp(setup->numerics.units.spacing, -setup->c->finest_level), setup->c->dimensions - 1);
}

/* Returns which of x-, x+, ... z+ a normal is nearest to. */
static int direction_of(Vec normal) {
  int axis = 0;
  for (int a = 1; a < 3; a++)
    if (fabs(normal.at[a]) > fabs(normal.at[axis])) axis = a;
  return 2 * axis + (normal.at[axis] > 0);
}

/* The boxes count from 2, so that their neighbours have keys too. */
static Vec in_boxes(const Facets *facets, int surface, Vec point) {
  return vec_along(vec(2, 2, 2), vec_add(point, vec(0.5, 0.5, 0.5)), 1 / facets->widths[surface]);
}

static uint64_t key_of(int surface, Vec in_box, int direction) {
  uint64_t key = (uint64_t)surface;
  for (int a = 0; a < 3; a++) key = key << BOX_BITS | (uint64_t)in_box.at[a];
  return key << 3 | (uint64_t)direction;
}

/* Both a key and a Facet begin with the number that they are sorted by. */
static int by_key(const void *one, const void *other) {
  const uint64_t first = *(const uint64_t *)one, second = *(const uint64_t *)other;
  return (first > second) - (first < second);
}

static int facet_with_key(const Facets *facets, uint64_t key) {
  const Facet *found =
      facets->list->len ? bsearch(&key, facets->list->data, facets->list->len, sizeof(Facet), by_key) : NULL;
  return found ? (int)(found - facet_at(facets, 0)) : NO_FACET;
}

int facets_find(const Facets *facets, int surface, SurfacePoint at) {
  const Vec place = in_boxes(facets, surface, at.point);
  const int exact = facet_with_key(facets, key_of(surface, place, direction_of(at.normal)));
  int nearest = exact;
  double least = INFINITY;
  for (int k = 0; k < 27 * 6 && exact == NO_FACET; k++) {
    const int direction = k / 27;
    const double facing = (direction % 2 ? 1 : -1) * at.normal.at[direction / 2];
    if (facing <= 0) continue;
    Vec middle;
    for (int a = 0, rest = k; a < 3; a++, rest /= 3) middle.at[a] = floor(place.at[a]) + rest % 3 - 0.5;
    const double distance = vec_length(vec_sub(middle, place)) - facing;
    const int facet = distance < least ? facet_with_key(facets, key_of(surface, middle, direction)) : NO_FACET;
    if (facet == NO_FACET) continue;
    least = distance;
    nearest = facet;
  }
  return nearest;
}

typedef struct {
  uint64_t key, area;
} Piece;

/* Sorts the pieces, joins those with the same key, and returns how many are left. */
static size_t join_pieces(Piece *pieces, size_t count) {
  if (count) qsort(pieces, count, sizeof *pieces, by_key);
  size_t kept = 0;
  for (size_t i = 0; i < count; i++)
    if (kept && pieces[kept - 1].key == pieces[i].key)
      pieces[kept - 1].area += pieces[i].area;
    else
      pieces[kept++] = pieces[i];
  return kept;
}

/* An opening is black. */
static double emissivity_of(const Case *c, const Surface *surface) {
  if (surface->body) return body_exchange(c, surface->body)->emissivity;
  if (!surface->boundary) return USUAL_EMISSIVITY;
  if (boundary_is_open(surface->boundary)) return 1;
  guint index = 0;
  while (case_boundary(c, index) != surface->boundary) index++;
  return boundary_exchange(c, index)->emissivity;
}

static void list_facets(Facets *facets, const Setup *setup) {
  g_autoptr(GArray) own = g_array_new(false, false, sizeof(Piece));
  FOR_EACH_GRID(grid, setup)
    for (guint i = 0; i < grid->sides.list->len; i++) {
      const Side *side = sides_at(&grid->sides, i);
      const SurfacePoint at = side_middle(grid, side);
      const Piece piece = {key_of(side->surface, in_boxes(facets, side->surface, at.point), direction_of(at.normal)),
                           side_area(grid, side)};
      if (piece.area) g_array_append_val(own, piece);
    }
  size_t bytes = join_pieces((Piece *)(void *)own->data, own->len) * sizeof(Piece);
  g_autofree Piece *all = world_all_gather(setup->world, own->data, bytes, &bytes);
  g_array_set_size(facets->list, (guint)join_pieces(all, bytes / sizeof *all));
  for (guint i = 0; i < facets->list->len; i++) {
    const int surface = (int)(all[i].key >> (3 * BOX_BITS + 3));
    g_array_index(facets->list, Facet, i) = (Facet){all[i].key, surface, square_metres(setup, all[i].area),
                                                    emissivity_of(setup->c, scene_surface(setup->scene, surface))};
  }
}

/* The surfaces share half of the facets by their areas, and half equally, so that a chip has some as well as a room. A
 * box is a whole number of its surface's widest cells. Returns whether any could be wider. */
static bool choose_widths(Facets *facets, const Setup *setup, double count) {
  const guint surfaces = setup->scene->surfaces->len;
  g_autofree uint64_t *areas = g_new0(uint64_t, surfaces), *cells = g_new0(uint64_t, surfaces);
  FOR_EACH_GRID(grid, setup)
    for (guint i = 0; i < grid->sides.list->len; i++) {
      const Side *side = sides_at(&grid->sides, i);
      const uint64_t area = side_area(grid, side);
      areas[side->surface] += area;
      if (area) cells[side->surface] = MAX(cells[side->surface], grid_finest_steps(grid));
    }
  world_sum(setup->world, areas, surfaces);
  world_max_words(setup->world, cells, surfaces);
  const int *domain = setup->numerics.cells;
  const double longest = MAX(MAX(domain[0], domain[1]), domain[2]), finest = ldexp(1, -setup->c->finest_level);
  double total = 0;
  for (guint s = 0; s < surfaces; s++) total += (double)areas[s];
  bool can_widen = false;
  for (guint s = 0; s < surfaces; s++) {
    const double share = 0.5 * (double)areas[s] / MAX(total, 1) + 0.5 / surfaces,
                 cell = finest * (double)MAX(cells[s], 1);
    const double width = finest * pow((double)areas[s] / AREA_UNIT / (share * count), 1.0 / (setup->c->dimensions - 1));
    facets->widths[s] = cell * ceil(MAX(width, longest / MOST_BOXES) / cell);
    can_widen |= areas[s] && width < longest;
  }
  return can_widen;
}

/* The pairs of facets are no more than a few for each cell, so their equations cost less than the flow's steps. */
Facets radiating_facets_create(const Setup *setup) {
  Facets facets = {g_array_new(false, false, sizeof(Facet)), g_new(double, setup->scene->surfaces->len)};
  const double most =
      MAX(MIN(4 * sqrt(setup_cell_counts(setup).fluid_cells), MOST_FACETS), 8 * setup->scene->surfaces->len);
  for (int round = 0;; round++) {
    const bool can_widen = choose_widths(&facets, setup, most * pow(0.7, round));
    list_facets(&facets, setup);
    if (facets.list->len <= most || !can_widen) return facets;
  }
}

void radiating_facets_free(Facets *facets) {
  g_clear_pointer(&facets->list, g_array_unref);
  g_free(facets->widths);
}

GridFacets facets_of_grid(const Facets *facets, const GridSetup *grid) {
  const GridFacets found = {g_array_new(false, false, sizeof(FacetSide)), g_new0(uint32_t, grid->sides.list->len + 1)};
  for (guint i = 0; i < grid->sides.list->len; i++) {
    const Side *side = sides_at(&grid->sides, i);
    const int facet = facets_find(facets, side->surface, side_middle(grid, side));
    const uint64_t area = side_area(grid, side);
    found.of_side[i] = (uint32_t)(1 + facet);
    if (!area) continue;
    const FacetSide own = {i, (uint32_t)facet,
                           square_metres(grid->whole, area) / facet_at(facets, (size_t)facet)->area};
    g_array_append_val(found.own, own);
  }
  return found;
}

void grid_facets_free(GridFacets *facets) {
  g_clear_pointer(&facets->own, g_array_unref);
  g_free(facets->of_side);
}
