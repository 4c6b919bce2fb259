/* Finds the boundary links of a block, for voxels_find_links. Links come from rays that hit a surface, not from the
 * solid mask, so walls thinner than a cell count too. */
#include "case/keys.h"
#include "cpu/host_arrays.h"
#include "grid/voxels.h"
#include "lattice/stencil.h"

typedef struct {
  const Voxels *voxels;
  const Scene *scene;
  int directions;
  bool central;          /* see Links in lattice/links.h */
  bool has_surfaces;     /* some body has a surface that rays can meet; an image has none */
  bool extends_walls;    /* false for a checkpoint of format 1, which also lets a moving wall win over an inlet */
  double wall_offset[3]; /* in cells; see case_wall_offset */
  int open_ends;         /* when permeability is measured, a bit for the axis of the flow; otherwise 0 */
  int velocity[MAX_DIRECTIONS][3];
  uint8_t *face_surfaces[6]; /* the surface of each cell on a face of the domain, in this block and its halo */
} Finder;

static size_t face_place(const Block *block, int axis, const int at[3]) {
  const int u = (axis + 1) % 3, v = (axis + 2) % 3;
  return (size_t)(at[u] + 1) + (size_t)(block->size[u] + 2) * (size_t)(at[v] + 1);
}

/* Assigns cells of a face to boundary `index`. A boundary with `where` takes the cells at whose middle that formula
 * holds, and a boundary without it takes the rest. */
static void assign_face(uint8_t *surfaces, const Block *block, int face, const Case *c, guint index, const Units *units,
                        Error *error) {
  const Boundary *boundary = case_boundary(c, index);
  const bool is_patch = node_given(boundary->is.node, "where");
  const int axis = face / 2, u = (axis + 1) % 3, v = (axis + 2) % 3;
  g_autoptr(Formula) where = formula_create(&boundary->where);
  int at[3] = {0, 0, 0};
  for (at[v] = -1; at[v] <= block->size[v]; at[v]++)
    for (at[u] = -1; at[u] <= block->size[u]; at[u]++) {
      Vec middle;
      middle.at[axis] = face % 2 ? block->domain[axis] - 0.5 : -0.5;
      middle.at[u] = block_global_coordinate(block, u, at[u]);
      middle.at[v] = block_global_coordinate(block, v, at[v]);
      if (middle.at[u] < 0 || middle.at[v] < 0) continue;
      uint8_t *surface = &surfaces[face_place(block, axis, at)];
      if (is_patch ? !(fabs(formula_value(where, units_to_point(units, middle), 0)) > 0) : *surface) continue;
      const Boundary *earlier = *surface ? case_boundary(c, *surface - 1U) : NULL;
      if (earlier && node_given(earlier->is.node, "where"))
        node_fail(boundary->is.node, "where", error, "this overlaps `%s` on %s; narrow one of them", earlier->is.name,
                  face_names[face]);
      *surface = (uint8_t)(1 + index);
    }
}

static void assign_faces(Finder *finder, const Case *c, const Units *units, Error *error) {
  const Block *block = &finder->voxels->block;
  for (int face = 0; face < 2 * c->dimensions; face++) {
    const int axis = face / 2;
    if (block_global_coordinate(block, axis, face % 2 ? block->size[axis] : -1) >= 0) continue;
    finder->face_surfaces[face] = g_malloc0(face_place(block, axis, block->size) + 1);
    for (guint i = 0; i < c->boundaries->len; i++)
      if (case_boundary(c, i)->faces >> face & 1)
        assign_face(finder->face_surfaces[face], block, face, c, i, units, error);
  }
}

/* Where boundaries meet, the lowest number wins. The order is a named wall at rest, the unnamed wall, an inlet, a
 * moving wall, an outlet and a slip wall. */
static int precedence(const Finder *finder, int surface) {
  const Boundary *boundary = scene_surface(finder->scene, surface)->boundary;
  if (!boundary) return 1;
  if (boundary->type == BOUNDARY_VELOCITY) return 3;
  if (boundary->type == BOUNDARY_PRESSURE) return 5;
  if (boundary->type != BOUNDARY_WALL) return 6;
  for (int a = 0; a < 3; a++)
    if (boundary->velocity[a].text || boundary->velocity[a].value != 0) return finder->extends_walls ? 4 : 2;
  return 0;
}

/* Returns the direction without its components along the `crossed` axes. */
static int along_face(const Finder *finder, int direction, int crossed) {
  const int *c = finder->velocity[direction];
  return stencil_direction(finder->directions, crossed & 1 ? 0 : c[0], crossed & 2 ? 0 : c[1], crossed & 4 ? 0 : c[2]);
}

/* Returns the surface that a link meets as it leaves the domain. A diagonal link leaves between two cells of a face, or
 * through an edge between faces, and there precedence decides. */
static int face_surface(const Finder *finder, const int at[3], const int c[3], int crossed) {
  int next[3], best = -1;
  for (int a = 0; a < 3; a++) next[a] = crossed >> a & 1 ? at[a] : at[a] + c[a];
  for (int a = 0; a < 3; a++)
    for (int end = 0; end < 2 && crossed >> a & 1; end++) {
      // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a face that a link crosses has its surfaces
      const int surface =
          finder->face_surfaces[2 * a + (c[a] > 0)][face_place(&finder->voxels->block, a, end ? next : at)];
      if (best < 0 || precedence(finder, surface) < precedence(finder, best)) best = surface;
    }
  return best;
}

typedef struct {
  double distance; /* as a fraction of the link; infinite if nothing cuts it */
  int surface;
  int crossed; /* a bit for the axis of each face of the domain that the link leaves by */
} Cut;

/* Finds where a body cuts a link. The cells at both ends trace it in the same direction, so they agree on whether it is
 * cut. Across a periodic face, or out of the domain, each half is traced where it really lies. It stops short of the
 * face: by `cap_gap` for the body that holds the fluid. */
static Cut cut_by_bodies(const Finder *finder, Vec here, Vec there, bool there_exists, int direction, double cap_gap) {
  const bool forwards = direction > finder->directions / 2;
  const Vec step = vec_scale(vec_of_ints(finder->velocity[direction]), forwards ? 1 : -1);
  const Vec from_start = forwards ? here : there, from_end = vec_sub(forwards ? there : here, step);
  Hits hits = no_hits();
  if (there_exists && vec_length(vec_sub(from_start, from_end)) == 0) {
    scene_trace(finder->scene, from_start, step, 0, 1, &hits);
  } else {
    const Scene *scene = finder->scene;
    for (int i = 0; i < scene->count + (scene->caps != NULL); i++) {
      const Obstacle *o = i < scene->count ? &scene->obstacles[i] : scene->caps;
      const double gap = o->holds_fluid ? cap_gap : 1e-6;
      if (forwards || there_exists) obstacle_trace(o, &(Ray){from_start, step, 0, 0.5 - gap}, &hits);
      if (!forwards || there_exists) obstacle_trace(o, &(Ray){from_end, step, 0.5 + gap, 1}, &hits);
    }
  }
  return forwards ? (Cut){hits.first, hits.first_surface, 0} : (Cut){1 - hits.last, hits.last_surface, 0};
}

/* Finds the cut towards a solid neighbour that no ray met. The neighbour's centre lies exactly on a shape's surface,
 * behind a hole in a mesh, in an image, in a body that a periodic face cuts off, or in a crack of a part. */
static Cut cut_by_solid(const Scene *scene, Vec there, bool wraps) {
  const Bounds point = bounds_grown((Bounds){there, there}, 1e-3);
  Cut cut = {0.5, 0, 0};
  for (int i = 0; i < scene->count; i++) {
    const Obstacle *obstacle = &scene->obstacles[i];
    if (!obstacle->mesh && !obstacle->image && obstacle_shape_is_solid(obstacle, there, 1e-9))
      return (Cut){wraps ? 0.5 : 1, obstacle->first_surface, 0};
    if ((obstacle->mesh || obstacle->image) && !cut.surface &&
        (obstacle->holds_fluid || bounds_overlap(&obstacle->bounds, &point)))
      cut.surface = obstacle->first_surface;
  }
  if (scene->caps && !cut.surface) cut.surface = scene->obstacles->first_surface;
  return cut;
}

/* Returns the distance to a face of the domain, as a fraction of the link. A wall lies where the case puts it, even if
 * no whole number of cells fits. It goes straight on beyond its edges. */
static double face_distance(const Finder *finder, const int c[3], int crossed) {
  for (int a = 0; a < 3; a++)
    if (crossed >> a & 1 && c[a] > 0 && finder->wall_offset[a] != 0) return 0.5 + finder->wall_offset[a];
  return 0.5;
}

/* Returns the first thing that a link meets: a body's surface, a face of the domain, or a solid cell. */
static Cut first_cut(const Finder *finder, const int at[3], int direction) {
  const Block *block = &finder->voxels->block;
  const int *c = finder->velocity[direction];
  Vec here, there;
  int crossed = 0;
  for (int a = 0; a < 3; a++) {
    here.at[a] = block->first[a] + at[a];
    there.at[a] = block_global_coordinate(block, a, at[a] + c[a]);
    crossed |= (there.at[a] < 0) << a;
  }
  const int on_face = crossed ? face_surface(finder, at, c, crossed) : -1;
  /* Where the body that holds the fluid lies on a face, it gives way to a boundary, but not to the unnamed wall. */
  const double cap_gap = on_face == 0 && (!crossed || crossed != finder->open_ends) ? -1e-3 : 1e-3;
  const Cut cut =
      finder->has_surfaces ? cut_by_bodies(finder, here, there, !crossed, direction, cap_gap) : (Cut){INFINITY, 0, 0};
  if (isfinite(cut.distance)) return cut;
  if (crossed) return (Cut){face_distance(finder, c, crossed), on_face, crossed};
  if (!mask_is_wall(finder->voxels->mask[block_index(block, at[0] + c[0], at[1] + c[1], at[2] + c[2])])) return cut;
  return cut_by_solid(finder->scene, there, vec_length(vec_sub(there, here)) > 2);
}

/* Returns a link's cut, corrected where a body meets a boundary. A body's wall goes straight on beyond an outlet that
 * lies across an axis. So a diagonal link meets that wall where the link along the outlet does, and a developed flow
 * passes unchanged. At a moving wall such a link also goes to the body, halfway, since the wall would otherwise pump
 * fluid into the body. */
static Cut find_cut(const Finder *finder, const int at[3], int direction) {
  Cut cut = first_cut(finder, at, direction);
  const Surface *surface = scene_surface(finder->scene, cut.surface);
  const Boundary *b = surface->boundary;
  const bool is_sliding = b && b->type == BOUNDARY_WALL && b->velocity[0].node && b->faces;
  if (!is_sliding && (!b || b->type != BOUNDARY_PRESSURE || b->is_opening)) return cut;
  const int axis = surface->opening ? opening_axis(surface->opening) : -1;
  if (axis >= 0) cut.crossed = 1 << axis;
  const int along = along_face(finder, direction, cut.crossed);
  if (along == finder->directions / 2 || !finder->extends_walls) return cut;
  const Cut beside = first_cut(finder, at, along);
  if (!isfinite(beside.distance) || !scene_surface(finder->scene, beside.surface)->body) return cut;
  return is_sliding ? (Cut){0.5, beside.surface, 0} : beside;
}

static uint32_t cut_directions(const Finder *finder, uint32_t cell) {
  int at[3];
  block_coordinates(&finder->voxels->block, cell, at);
  uint32_t cut = 0;
  for (int i = 0; i < finder->directions; i++)
    if (i != finder->directions / 2 && isfinite(find_cut(finder, at, i).distance)) cut |= 1U << i;
  return cut;
}

static Link make_link(const Finder *finder, ListedCell listed, int direction, Cut cut) {
  const int q = finder->directions;
  const Boundary *boundary = scene_surface(finder->scene, cut.surface)->boundary;
  Link link = {listed.cell, 0, (uint16_t)MAX(1, lround(cut.distance * WHOLE_LINK)), (uint8_t)direction, RULE_WALL, 7};
  /* Interpolation needs the population from the cell behind. If that link is cut too, the wall is put halfway. */
  if ((link.distance < HALF_LINK || finder->central) && listed.cut >> stencil_opposite(q, direction) & 1)
    link.distance = HALF_LINK;
  /* With the boundary halfway, a link lets in exactly the flux that is imposed. */
  if (boundary && boundary_is_open(boundary)) link.distance = HALF_LINK;
  const bool is_end = cut.crossed && cut.crossed == finder->open_ends;
  if (!is_end && (!boundary || boundary->type == BOUNDARY_WALL || boundary->type == BOUNDARY_VELOCITY)) return link;
  if (!is_end) link.rule = boundary->type == BOUNDARY_SLIP ? RULE_SLIP : RULE_PRESSURE;
  if (!is_end && boundary->is_opening) return link;
  if (!(listed.cut >> along_face(finder, direction, cut.crossed) & 1)) link.across = cut.crossed & 7;
  if (is_end && link.across != 7) link.rule = RULE_END;
  return link;
}

/* Writes a cell's links and their surfaces. Returns whether a body passes through the cell with fluid beyond it. */
static bool fill_links(const Finder *finder, ListedCell listed) {
  const Voxels *voxels = finder->voxels;
  int at[3];
  block_coordinates(&voxels->block, listed.cell, at);
  bool in_sheet = false;
  uint32_t l = listed.first_link;
  for (int i = 0; i < finder->directions; i++) {
    if (!(listed.cut >> i & 1)) continue;
    const Cut cut = find_cut(finder, at, i);
    const int *c = finder->velocity[i];
    voxels->links[l] = make_link(finder, listed, i, cut);
    voxels->surfaces[l++] = (uint16_t)cut.surface;
    if (!cut.crossed && cut.distance <= 0.5 && abs(c[0]) + abs(c[1]) + abs(c[2]) == 1)
      in_sheet |= mask_is_fluid(voxels->mask[block_index(&voxels->block, at[0] + c[0], at[1] + c[1], at[2] + c[2])]);
  }
  return in_sheet;
}

/* Lists the flagged cells that really have links, and clears the flag of the others. Returns the number of links. */
static uint64_t list_cells(const Finder *finder, Voxels *voxels) {
  uint32_t count;
  g_autofree uint32_t *near = host_compact(voxels->mask, MASK_LINKED, voxels->block.length, &count);
  g_autofree uint32_t *cuts = g_new(uint32_t, count), *link_counts = g_new(uint32_t, count);
  g_autofree uint8_t *is_cut = g_malloc(count);
  uint64_t links = 0;
#pragma omp parallel for schedule(dynamic, 256) reduction(+ : links)
  for (uint32_t i = 0; i < count; i++) {
    cuts[i] = cut_directions(finder, near[i]);
    is_cut[i] = cuts[i] != 0;
    link_counts[i] = (uint32_t)__builtin_popcount(cuts[i]);
    links += link_counts[i];
  }
  for (uint32_t i = 0; i < count; i++)
    if (!is_cut[i]) voxels->mask[near[i]] &= (uint8_t)~MASK_LINKED;
  g_autofree uint32_t *first_links = host_scan(link_counts, count),
                      *kept = host_compact(is_cut, 1, count, &voxels->cell_count);
  voxels->cells = g_new(ListedCell, voxels->cell_count);
  for (uint32_t i = 0; i < voxels->cell_count; i++)
    voxels->cells[i] = (ListedCell){near[kept[i]], cuts[kept[i]], first_links[kept[i]]};
  return links;
}

bool voxels_find_links(Voxels *voxels, const Scene *scene, const Case *c, const Units *units, int directions,
                       bool central, Error *error) {
  Finder finder = {voxels,
                   scene,
                   directions,
                   central,
                   .extends_walls = !c->found.began_in_format_1,
                   .open_ends = case_measures_permeability(c) << c->sample.axis};
  for (int i = 0; i < scene->count; i++) finder.has_surfaces |= !scene->obstacles[i].image;
  for (int i = 0; i < directions; i++)
    for (int a = 0; a < 3; a++) finder.velocity[i][a] = stencil_velocity(directions, i, a);
  for (int a = 0; a < 3; a++) finder.wall_offset[a] = case_wall_offset(c, a);
  assign_faces(&finder, c, units, error);
  const uint64_t links = list_cells(&finder, voxels);
  if (links > INT32_MAX) error_set(error, STATUS_RESOURCES, "a rank has more than 2^31 boundary links; use more ranks");
  if (error_ok(error)) {
    voxels->link_count = (uint32_t)links;
    voxels->links = g_new(Link, links);
    voxels->surfaces = g_new(uint16_t, links);
    g_autofree bool *in_sheet = g_new(bool, voxels->cell_count);
#pragma omp parallel for schedule(dynamic, 256)
    for (uint32_t i = 0; i < voxels->cell_count; i++) in_sheet[i] = fill_links(&finder, voxels->cells[i]);
    for (uint32_t i = 0; i < voxels->cell_count; i++)
      voxels->mask[voxels->cells[i].cell] |= in_sheet[i] ? MASK_SHEET : 0;
  }
  for (int face = 0; face < 6; face++) g_free(finder.face_surfaces[face]);
  return error_ok(error);
}

Vec voxels_link_point(const Voxels *voxels, int directions, const Link *link) {
  int at[3];
  block_coordinates(&voxels->block, link->cell, at);
  Vec point;
  for (int a = 0; a < 3; a++)
    point.at[a] = voxels->block.first[a] + at[a] +
                  stencil_velocity(directions, link->direction, a) * (double)link->distance / WHOLE_LINK;
  return point;
}
