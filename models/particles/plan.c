#include "models/particles/plan.h"

#include "io/columns.h"
#include "models/particles/sharing.h"

enum { MAX_PARTICLES = 1000000, MOST_RADIUS = 250 };
enum { BINS_EACH = 4 };
#define LEAST_RADIUS 1.5 /* in cells */
#define ACCURATE_RADIUS 4
#define LEAST_DENSITY 0.5 /* relative to the fluid's */
#define MOST_OVERLAP 0.1  /* allowed at the start, as a fraction of a radius */

/* Where in the input a particle was given, for error messages. */
typedef struct {
  const ParticleGroup *group;
  int line; /* in the group's file, or 0 without one */
} Origin;

typedef struct {
  const GridSetup *grid;
  GArray *origins;
  Error *error;
} Reader;

static Particle *particle_at(const Reader *r, guint index) {
  return &g_array_index(particle_list_of(r->grid)->list, Particle, index);
}

G_GNUC_PRINTF(3, 4) static bool refuse(const Reader *r, guint index, const char *format, ...) {
  const Origin origin = g_array_index(r->origins, Origin, index);
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (!origin.group->file) return node_fail(origin.group->is.node, NULL, r->error, "%s", message);
  return error_set(r->error, STATUS_BAD_INPUT, "%s:%d: particles.%s: %s", origin.group->file, origin.line,
                   origin.group->is.name, message);
}

enum {
  COLUMN_POSITION = 0,
  COLUMN_VELOCITY = 3,
  COLUMN_RADIUS = 6,
  COLUMN_DIAMETER,
  COLUMN_DENSITY,
  COLUMN_ID,
  COLUMNS
};

static void add_particle(Reader *r, Origin origin, const double given[COLUMNS]) {
  const Units *units = &r->grid->numerics.units;
  const Vec position = units_to_lattice(units, vec(given[0], given[1], units->dimensions == 3 ? given[2] : 0));
  Particle p = {.radius = given[COLUMN_RADIUS] / units->spacing,
                .density = given[COLUMN_DENSITY] / units->density,
                .id = r->origins->len};
  for (int a = 0; a < units->dimensions; a++) {
    p.position[a] = position.at[a];
    p.velocity[a] = given[COLUMN_VELOCITY + a] / units_velocity(units);
  }
  g_array_append_val(particle_list_of(r->grid)->list, p);
  g_array_append_val(r->origins, origin);
}

static Dimension dimension_of(int column) {
  if (column == COLUMN_ID) return DIMENSION_NONE;
  if (column == COLUMN_DENSITY) return DIMENSION_DENSITY;
  return column >= COLUMN_VELOCITY && column < COLUMN_RADIUS ? DIMENSION_SPEED : DIMENSION_LENGTH;
}

static int column_named(const char *heading) {
  static const char *const names[COLUMNS] = {"x",         "y",        "z",          "[uv]_?x|u",   "[uv]_?y|v",
                                             "[uv]_?z|w", "radius|r", "diameter|d", "density|rho", "id"};
  for (int k = 0; k < COLUMNS; k++)
    if (column_is_named(heading, names[k], dimension_of(k))) return k;
  return -1;
}

/* Sets place[k] to the table's column for quantity k, or to -1 if it has none. */
static bool find_columns(const Table *table, const char *path, int dimensions, int place[COLUMNS], Error *error) {
  for (int k = 0; k < COLUMNS; k++) place[k] = !table->names && k < dimensions ? k : -1;
  if (!table->names)
    return (int)table->columns == dimensions ||
           error_set(error, STATUS_BAD_INPUT,
                     "%s:%d: %u columns need a header to say which is which; add a first line like x,y,%sradius", path,
                     g_array_index(table->lines, int, 0), table->columns, dimensions == 3 ? "z," : "");
  for (guint column = 0; column < table->columns; column++) {
    const int k = column_named(table->names[column]);
    if (k < 0 || place[k] >= 0)
      return error_set(error, STATUS_BAD_INPUT,
                       "%s:%d: the column \"%.40s\" is %s; head them x, y, z, radius, diameter, density, ux, uy, uz or "
                       "id, each perhaps with a unit such as (mm)",
                       path, table->header_line, table->names[column], k < 0 ? "not known" : "there twice");
    place[k] = (int)column;
  }
  for (int a = 0; a < dimensions; a++)
    if (place[a] < 0)
      return error_set(error, STATUS_BAD_INPUT, "%s:%d: there is no column %c; add it", path, table->header_line,
                       'x' + a);
  return place[COLUMN_RADIUS] < 0 || place[COLUMN_DIAMETER] < 0 ||
         error_set(error, STATUS_BAD_INPUT, "%s:%d: there is a radius and a diameter; remove one", path,
                   table->header_line);
}

static bool take_columns(Table *table, const char *path, int dimensions, int place[COLUMNS], Error *error) {
  columns_drop_index(table);
  if (!find_columns(table, path, dimensions, place, error)) return false;
  Dimension kinds[COLUMNS] = {0};
  for (int k = 0; k < COLUMNS; k++)
    if (place[k] >= 0) kinds[place[k]] = dimension_of(k);
  return columns_to_si(table, kinds, path, error);
}

static bool read_group(Reader *r, const ParticleGroup *group) {
  double given[COLUMNS] = {[COLUMN_RADIUS] = group->radius, [COLUMN_DENSITY] = group->density};
  memcpy(given + COLUMN_POSITION, group->position.at, sizeof(Vec));
  memcpy(given + COLUMN_VELOCITY, group->velocity.at, sizeof(Vec));
  int place[COLUMNS] = {[COLUMN_RADIUS] = -1, [COLUMN_DIAMETER] = -1, [COLUMN_DENSITY] = -1};
  g_auto(Table) table = {0};
  Error problem = {0};
  if (group->file && !table_read(&table, group->file, MAX_PARTICLES, &problem))
    return g_file_test(group->file, G_FILE_TEST_IS_REGULAR)
               ? error_set(r->error, problem.status, "%s", problem.message)
               : node_fail(group->is.node, "file", r->error, "%s", problem.message);
  if (group->file && !take_columns(&table, group->file, r->grid->c->dimensions, place, r->error)) return false;
  if (group->radius == 0 && place[COLUMN_RADIUS] < 0 && place[COLUMN_DIAMETER] < 0)
    return node_fail(group->is.node, "radius", r->error, "this is missing; add it, in m");
  if (group->density == 0 && place[COLUMN_DENSITY] < 0)
    return node_fail(group->is.node, "density", r->error, "this is missing; add it, in kg/m³");
  if (!group->file) add_particle(r, (Origin){group, 0}, given);
  for (guint row = 0; table.lines && row < table.lines->len; row++) {
    for (int k = 0; k < COLUMNS; k++)
      if (place[k] >= 0) given[k] = table_at(&table, row, (guint)place[k]);
    if (place[COLUMN_DIAMETER] >= 0) given[COLUMN_RADIUS] = given[COLUMN_DIAMETER] / 2;
    const int line = g_array_index(table.lines, int, row);
    if (r->grid->c->dimensions == 2 && (given[COLUMN_POSITION + 2] != 0 || given[COLUMN_VELOCITY + 2] != 0))
      return error_set(r->error, STATUS_BAD_INPUT, "%s:%d: a 2D case has no z; remove those columns", group->file,
                       line);
    add_particle(r, (Origin){group, line}, given);
  }
  return r->origins->len <= MAX_PARTICLES ||
         node_fail(group->is.node, NULL, r->error, "this makes more than a million particles; use fewer, or `tracers`");
}

/* The cell is one of the finest level. Only the rank that holds it can tell. */
static bool is_solid_leaf(const GridSetup *grid, const int finest[3]) {
  const Voxels *voxels = &grid->voxels;
  int cell[3], at[3];
  for (int a = 0; a < 3; a++) cell[a] = finest[a] >> (grid->c->finest_level - grid->numerics.level);
  if (!grid_has_leaf(voxels->grid, cell)) return false;
  return block_locate(&voxels->block, cell, at)
             ? !mask_is_fluid(voxels->mask[block_index(&voxels->block, at[0], at[1], at[2])])
             : decomposition_holder(&grid->decomposition, cell, 0) == world_size(grid->world);
}

static bool check_place(const Reader *r, guint index) {
  const Particle *p = particle_at(r, index);
  const Voxels *voxels = &r->grid->voxels;
  const Vec centre = vec(p->position[0], p->position[1], p->position[2]);
  int cell[3] = {0, 0, 0};
  for (int a = 0; a < r->grid->c->dimensions; a++) {
    const int count = voxels->block.domain[a];
    const double margin = voxels->block.periodic[a] ? 0 : (1 - MOST_OVERLAP) * p->radius;
    if (p->position[a] + 0.5 < margin || p->position[a] + 0.5 > count - margin)
      return refuse(r, index, "this particle reaches out of the domain along %c; move it in, in m", 'x' + a);
    if (voxels->block.periodic[a] &&
        particle_box_side((float)ldexp(p->radius, -r->grid->numerics.level)) + 2 > count >> r->grid->numerics.level)
      return refuse(r, index,
                    "this particle nearly fills the periodic axis %c; make that 5 cells longer than its diameter",
                    'x' + a);
    cell[a] = MIN((int)floor(p->position[a] + 0.5), count - 1);
  }
  bool in_body = false;
  FOR_EACH_GRID(grid, r->grid->whole) in_body |= is_solid_leaf(grid, cell);
  for (int i = 0, q = r->grid->c->dimensions == 2 ? 9 : 27; i < q && r->grid->scene->count; i++) {
    const Vec ray = vec(stencil_velocity(q, i, 0), stencil_velocity(q, i, 1), stencil_velocity(q, i, 2));
    Hits hits = no_hits();
    if (i != q / 2) scene_trace(r->grid->scene, centre, vec_unit(ray), 0, (1 - MOST_OVERLAP) * p->radius, &hits);
    in_body |= hits.first <= hits.last;
  }
  return !in_body || refuse(r, index, "this particle overlaps a body; move it into the fluid");
}

static bool check_particle(const Reader *r, guint index) {
  const Particle *p = particle_at(r, index);
  const Units *units = &r->grid->numerics.units;
  if (!(p->radius >= LEAST_RADIUS && p->radius <= MOST_RADIUS))
    return refuse(r, index,
                  "the radius is %.3g cells, and must be from 1.5 to 250; give it in m, or change domain.spacing%s",
                  p->radius, p->radius < LEAST_RADIUS ? ", or use `tracers`" : "");
  if (!(p->density >= LEAST_DENSITY))
    return refuse(r, index,
                  "the density is %.3g of the fluid's, and below half particles are not stable; give it in kg/m³",
                  p->density);
  const double speed = vec_length(vec(p->velocity[0], p->velocity[1], p->velocity[2]));
  if (speed * sqrt(3) > 0.5)
    return refuse(r, index, "%.4g m/s is Mach %.2g on the lattice; raise reference.velocity",
                  speed * units_velocity(units), speed * sqrt(3));
  return check_place(r, index);
}

static bool overlap(const Block *block, const Particle *p, const Particle *other) {
  Vec apart;
  for (int a = 0; a < 3; a++) {
    apart.at[a] = p->position[a] - other->position[a];
    if (block->periodic[a]) apart.at[a] = remainder(apart.at[a], block->domain[a]);
  }
  return vec_length(apart) < p->radius + other->radius - MOST_OVERLAP * MIN(p->radius, other->radius);
}

static int by_radius(const void *a, const void *b) {
  return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Sorts the particles into classes of size for one grid. There are at most BINS_EACH bins for each particle. */
static void choose_sizes(const GridSetup *grid) {
  ParticlePlan *plan = particle_plan_of(grid);
  const GArray *list = particle_list_of(grid)->list;
  g_autofree float *radii = g_new(float, list->len);
  for (guint i = 0; i < list->len; i++)
    radii[i] = (float)ldexp(g_array_index(list, Particle, i).radius, grid->numerics.level - grid->c->finest_level);
  qsort(radii, list->len, sizeof *radii, by_radius);
  for (guint first = 0, end = 0; first < list->len; first = end) {
    while (end < list->len && radii[end] + PARTICLE_REACH <= 2 * (radii[first] + PARTICLE_REACH)) end++;
    SizeClass *size = &plan->sizes[plan->size_count++];
    *size = (SizeClass){radii[end - 1], .first_bin = plan->bin_count};
    const double width =
        MAX(2.0 * (size->largest + PARTICLE_REACH) + 1,
            pow(numerics_cells(&grid->numerics) / (BINS_EACH * (end - first)), 1.0 / grid->c->dimensions));
    for (int axis = 0; axis < 3; axis++) {
      size->bins[axis] = (int)(grid->numerics.cells[axis] / width);
      if (size->bins[axis] < 3) size->bins[axis] = 1;
    }
    plan->bin_count += (uint32_t)box_cells(box_of_domain(size->bins));
  }
}

size_t particle_chunks(const GridSetup *grid, const Particle *particle, uint32_t *cells) {
  const ParticlePlan *plan = particle_plan_of(grid);
  const float radius = (float)(particle->radius / grid_finest_steps(grid));
  *cells = size_class_of(plan->sizes, plan->size_count, radius) ? SEARCHING_CHUNK_CELLS : CHUNK_CELLS;
  return divide_up((size_t)pow(particle_box_side(radius), grid->c->dimensions), *cells);
}

/* Sizes each grid's arrays for the particles that may come to this rank, and keeps those that start on it. */
static void keep_own(Setup *setup, double smallest) {
  ParticlePlan *all = particle_list_of(setup->grids);
  const Particle *list = (const Particle *)(void *)all->list->data;
  const guint total = all->list->len;
  const double most_held = world_size(setup->world) > 1 ? particles_most_held(setup, smallest, all->largest) : total;
  FOR_EACH_GRID(grid, setup) {
    ParticlePlan *plan = particle_plan_of(grid);
    size_t sum = 0, most = 0;
    for (guint i = 0; i < total; i++) {
      const size_t chunks = particle_chunks(grid, &list[i], &(uint32_t){0});
      sum += chunks;
      most = MAX(most, chunks);
    }
    plan->capacity = (uint32_t)MIN(most_held, total);
    plan->chunk_capacity = MIN(sum, most * plan->capacity);
  }
  GArray *own = g_array_new(false, false, sizeof(Particle));
  for (guint i = 0; i < total; i++)
    if (particle_owner(setup, &list[i]) == world_rank(setup->world)) g_array_append_val(own, list[i]);
  g_array_unref(all->list);
  all->list = own;
}

/* Returns the key of one of the 27 bins around a particle, among those for a size. Place 0 is its own. These bins are
 * as small as they can be, since only those that hold a particle take memory. */
static void *bin_key(const Block *block, const SizeClass *sizes, int size, const Particle *p, int place) {
  int bins[3], bin[3];
  for (int a = 0; a < 3; a++) {
    bins[a] = MAX(1, (int)((float)block->domain[a] / (2.001F * sizes[size].largest)));
    bin[a] = ((int)((p->position[a] + 0.5) * bins[a] / block->domain[a]) + stencil_velocity(27, (place + 13) % 27, a) +
              bins[a]) %
             bins[a];
  }
  return GSIZE_TO_POINTER(box_place(box_of_domain(bins), bin) * MAX_SIZES + (uint64_t)size);
}

static bool refuse_overlap(const Reader *r, guint later, guint earlier) {
  const Origin origin = g_array_index(r->origins, Origin, earlier);
  return origin.line ? refuse(r, later, "this particle overlaps that on line %d of %s; move one of them", origin.line,
                              origin.group->file)
                     : refuse(r, later, "this particle overlaps `%s`; move one of them", origin.group->is.name);
}

/* Adds the particles to bins from the largest size down, and compares each with those in the bins around it. */
static bool check_overlaps(const Reader *r) {
  const Block *block = &r->grid->voxels.block;
  const SizeClass *sizes = particle_plan_of(r->grid)->sizes;
  const int count = particle_plan_of(r->grid)->size_count;
  /* Each bin has a linked list of particles, by index plus one: `last_in_bin` holds its head, and `before` the
   * links. */
  g_autoptr(GHashTable) last_in_bin = g_hash_table_new(NULL, NULL);
  g_autofree guint *before = g_new0(guint, r->origins->len);
  for (int size = count - 1; size >= 0; size--)
    for (guint i = 0; i < r->origins->len; i++) {
      const Particle *p = particle_at(r, i);
      if (size_class_of(sizes, count, (float)p->radius) != size) continue;
      for (int place = 27 * size; place < 27 * count; place++)
        for (guint other =
                 GPOINTER_TO_UINT(g_hash_table_lookup(last_in_bin, bin_key(block, sizes, place / 27, p, place % 27)));
             other; other = before[other - 1])
          if (overlap(block, p, particle_at(r, other - 1)))
            return refuse_overlap(r, MAX(i, other - 1), MIN(i, other - 1));
      void *key = bin_key(block, sizes, size, p, 0);
      before[i] = GPOINTER_TO_UINT(g_hash_table_lookup(last_in_bin, key));
      g_hash_table_insert(last_in_bin, key, GUINT_TO_POINTER(i + 1));
    }
  return true;
}

bool particles_plan(Setup *setup, Error *error) {
  const Case *c = setup->c;
  ParticlePlan *all = particle_list_of(setup->grids);
  *all = (ParticlePlan){g_array_new(false, false, sizeof(Particle)), g_new0(uint32_t, particle_groups(c)->len + 1)};
  g_autoptr(GArray) origins = g_array_new(false, false, sizeof(Origin));
  Reader r = {particles_grid(setup), origins, error};
  for (guint i = 0; i < particle_groups(c)->len && read_group(&r, case_particles(c, i)); i++)
    all->first[i + 1] = all->list->len;
  double smallest = INFINITY;
  for (guint i = 0; i < all->list->len && error_ok(error) && check_particle(&r, i); i++) {
    smallest = MIN(smallest, particle_at(&r, i)->radius);
    all->largest = MAX(all->largest, particle_at(&r, i)->radius);
  }
  if (!world_agree(setup->world, error)) return false;
  FOR_EACH_GRID(grid, setup) choose_sizes(grid);
  if (!check_overlaps(&r)) return false;
  keep_own(setup, smallest);
  if (smallest < ACCURATE_RADIUS)
    add_line(setup->warnings,
             "the smallest particle is %.3g %scells across, and below 8 its drag is rough; lower domain.spacing",
             2 * smallest, c->finest_level ? "of the finest " : "");
  else if (ldexp(smallest, -c->finest_level) < ACCURATE_RADIUS)
    add_line(setup->reasons,
             "particles: the smallest is %.3g cells across on level 0, and below 8 its drag is rough, so refine all of "
             "its path",
             ldexp(2 * smallest, -c->finest_level));
  return true;
}

void particles_free_plan(GridSetup *grid) {
  if (grid != particles_grid(grid->whole)) return;
  ParticlePlan *particles = particle_list_of(grid);
  if (particles->list) g_array_unref(particles->list);
  g_free(particles->first);
}

void particles_describe(const Setup *setup, GPtrArray *lines) {
  const ParticlePlan *particles = particle_list_of(setup->grids);
  add_line(lines, "particles");
  add_line(lines, "%u, up to %.3g cells across", particle_total(setup->grids), 2 * particles->largest);
}
