#include "models/heat/plan.h"

#include "cpu/host_arrays.h"
#include "models/heat/parameters.h"
#include "models/heat/residence/residence.h"
#include "numerics/case_ranges.h"

/* What one boundary or body does to one quantity. */
typedef struct {
  ConditionKind kind;
  ImposedNumber number; /* all zero if the surface is insulated */
} Treatment;

/* At an opening, the value applies to the fluid that flows in. `boundary` is NULL for a body. */
__attribute__((nonnull(2, 4))) static Treatment treatment_for(GridSetup *grid, const Exchange *exchange,
                                                              const Boundary *boundary, const Advected *q) {
  const Units *units = &grid->numerics.units;
  const Expression *fixed = &exchange->fixed.of[q->amount_index], *flux = &exchange->flux.of[q->amount_index];
  const double per_flux = 1 / (q->capacity * units_velocity(units));
  const bool is_open = boundary && boundary_is_open(boundary);
  if (fixed->node)
    return (Treatment){is_open && boundary->type == BOUNDARY_PRESSURE ? CONDITION_INFLOW : CONDITION_FIXED,
                       boundary_values_add_number(&grid->values, fixed, &q->initial, q->level, 1)};
  if (is_open && advected_is_heat(q))
    return (Treatment){CONDITION_INFLOW,
                       boundary_values_add_number(&grid->values, &q->initial, &q->initial, q->level, 1)};
  const Species *species = advected_species(grid->c, q);
  if (is_open && species->residence_time)
    return (Treatment){CONDITION_INFLOW, boundary_values_add_number(&grid->values, &species->step, NULL, 0, 1)};
  if (is_open) return (Treatment){CONDITION_INFLOW};
  return (Treatment){CONDITION_FLUX, flux->node ? boundary_values_add_number(&grid->values, flux, NULL, 0, per_flux)
                                                : (ImposedNumber){0}};
}

static void set_conditions(GridSetup *grid, int quantity, Error *error) {
  const Case *c = grid->c;
  const Numerics *n = &grid->numerics;
  const Advected *q = &heat_plan_of(grid)->advected.of[quantity];
  const guint first_body = 1 + c->boundaries->len;
  g_autofree Treatment *treatments = g_new0(Treatment, first_body + c->bodies->len);
  for (guint i = 0; i < c->boundaries->len; i++)
    treatments[1 + i] = treatment_for(grid, boundary_exchange(c, i), case_boundary(c, i), q);
  for (guint i = 0; i < c->bodies->len; i++)
    treatments[first_body + i] = treatment_for(grid, body_exchange(c, case_body(c, i)), NULL, q);
  for (guint i = 0; i < grid->sides.list->len && error_ok(error); i++) {
    const Side *side = sides_at(&grid->sides, i);
    const Surface *surface = scene_surface(grid->scene, side->surface);
    Treatment *treatment = &treatments[surface->body ? first_body + (guint)surface->obstacle : side->surface];
    const Vec point = units_to_point(
        &n->units, voxels_link_point(&grid->voxels, n->variant.directions, &grid->voxels.links[side->link]));
    heat_plan_of(grid)->conditions[(size_t)i * (size_t)heat_plan_of(grid)->advected.count + (size_t)quantity] =
        (Condition){
            treatment->number.formula ? boundary_values_of_number(&grid->values, &treatment->number, point, error) : 0,
            treatment->kind};
  }
}

/* A side's point is moved just into its body, since the element on the other side may have no part of that. */
static void list_solid_sides(GridSetup *grid, const Solids *solids) {
  AdvectionPlan *plan = heat_plan_of(grid);
  plan->solid_sides = g_array_new(false, false, sizeof(SolidSide));
  for (guint i = 0; solids->bodies && i < grid->sides.list->len; i++) {
    const Side *side = sides_at(&grid->sides, i);
    const SolidBody *body = solids_find(solids, scene_surface(grid->scene, side->surface)->body);
    if (!body) continue;
    Vec point = voxels_link_point(&grid->voxels, grid->numerics.variant.directions, &grid->voxels.links[side->link]);
    point.at[side->face / 2] += side->face % 2 ? 2e-4 : -2e-4;
    const Units *own = &grid->numerics.units, *theirs = &solids->grid->numerics.units;
    const SurfacePoint middle = {units_to_lattice(theirs, units_to_point(own, point)),
                                 vec(side->normal[0], side->normal[1], side->normal[2])};
    const SolidSide found = {
        i, solids_stencil_of_side(solids, body, middle, side->face / 2, own->spacing / theirs->spacing)};
    if (!found.stencil.count) continue;
    plan->conditions[(size_t)i * (size_t)plan->advected.count] = (Condition){plan->solid_sides->len, CONDITION_SOLID};
    g_array_append_val(plan->solid_sides, found);
  }
}

static void set_moving_conditions(GridSetup *grid, int quantity, Error *error) {
  const Case *c = grid->c;
  const Advected *q = &heat_plan_of(grid)->advected.of[quantity];
  for (guint i = 0; i < c->moving_bodies->len; i++) {
    const Body *body = case_moving_body(c, i);
    const Exchange *exchange = body_exchange(c, body);
    const Expression *fixed = &exchange->fixed.of[q->amount_index],
                     *given = fixed->node ? fixed : &exchange->flux.of[q->amount_index];
    if (given->uses & USES_SPACE)
      node_fail(given->node, NULL, error,
                "on a body that moves this may use t, but not x, y or z; give one value for all of it");
    Treatment treatment = treatment_for(grid, exchange, NULL, q);
    const Vec middle = vec_scale(vec_add(body->swept.low, body->swept.high), 0.5);
    heat_plan_of(grid)->moving_conditions[body->index * MAX_ADVECTED + (guint)quantity] = (Condition){
        treatment.number.formula ? boundary_values_of_number(&grid->values, &treatment.number, middle, error) : 0,
        treatment.kind};
  }
}

static void find_outer_cells(GridSetup *grid) {
  const Voxels *voxels = &grid->voxels;
  uint32_t *cells = heat_plan_of(grid)->outer_cells = g_new(uint32_t, grid->sides.list->len + 1);
  for (guint i = 0; i < grid->sides.list->len; i++) {
    const uint32_t own = voxels->links[sides_at(&grid->sides, i)->link].cell;
    const int away = sides_at(&grid->sides, i)->face ^ 1;
    const Neighbours around = block_neighbours(&voxels->block, own);
    const uint32_t next = sides_closed(&grid->sides, voxels, own) >> away & 1 ? own : neighbour_across(&around, away);
    cells[i] = mask_is_fluid(voxels->mask[next]) ? next : own;
  }
}

/* Sorts the sides by surface, so that each surface's sums run over one range of the list. */
static void group_sides(GridSetup *grid) {
  const guint sides = grid->sides.list->len, surfaces = grid->scene->surfaces->len;
  g_autofree uint32_t *counts = g_new0(uint32_t, surfaces), *keys = g_new(uint32_t, sides);
  uint32_t *list = g_new(uint32_t, sides), count = 0;
  heat_plan_of(grid)->sides_by_surface = list;
  for (uint32_t i = 0; i < sides; i++) {
    const Side *side = sides_at(&grid->sides, i);
    if (!side->surface || mask_is_copy(grid->voxels.mask[grid->voxels.links[side->link].cell])) continue;
    keys[count] = side->surface;
    counts[side->surface]++;
    list[count++] = i;
  }
  host_sort(keys, list, count);
  heat_plan_of(grid)->surface_start = host_scan(counts, surfaces);
}

/* Lists the fluid cells within a shape. Returns the volume of this rank's leaves among them, in cells of the finest
 * level. */
static uint64_t find_source_cells(const GridSetup *grid, const Obstacle *shape, GArray *cells) {
  const Block *whole = &grid->voxels.block;
  const Block block = block_around(whole, shape->bounds, grid->c->dimensions);
  if (!block_cells(&block)) return 0;
  g_autofree uint8_t *mask = voxels_mask_of_obstacle(shape, &block);
  const CellSet all = cell_set_of_block(&block);
  uint64_t leaves = 0;
  for (size_t place = 0; place < block_cells(&block); place++) {
    int at[3];
    cell_set_coordinates(&all, (uint32_t)place, at);
    if (mask_is_fluid(mask[block_index(&block, at[0], at[1], at[2])])) continue;
    for (int a = 0; a < 3; a++) at[a] += block.first[a];
    const uint32_t cell = block_index_of_global(whole, at);
    if (mask_is_fluid(grid->voxels.mask[cell])) g_array_append_val(cells, cell);
    leaves += mask_is_own_fluid(grid->voxels.mask[cell]);
  }
  return leaves << (grid->c->finest_level - grid->numerics.level) * grid->c->dimensions;
}

static void set_rates(GridSetup *grid, guint index, double volume, Error *error) {
  const Source *source = case_source(grid->c, index);
  const Numerics *n = &grid->numerics;
  for (int k = 0; k < heat_plan_of(grid)->advected.count; k++) {
    const Advected *q = &heat_plan_of(grid)->advected.of[k];
    ImposedNumber rate = boundary_values_add_number(&grid->values, &source->exchange.flux.of[q->amount_index], NULL, 0,
                                                    n->units.time_step / (q->capacity * volume));
    heat_plan_of(grid)->sources[index].rate[k] = boundary_values_of_number(&grid->values, &rate, vec(0, 0, 0), error);
  }
}

static bool plan_sources(Setup *setup, Error *error) {
  Case shapes = *setup->c;
  shapes.bodies = heat_settings(setup->c)->sources;
  const guint count = shapes.bodies->len;
  g_autofree uint64_t *volumes = g_new0(uint64_t, count + 1);
  g_autoptr(GPtrArray) ignored = lines_create();
  FOR_EACH_GRID(grid, setup) {
    Scene *scene = error_ok(error) ? scene_create(&shapes, &grid->numerics.units, ignored, error) : NULL;
    heat_plan_of(grid)->sources = g_new0(SourceCells, count + 1);
    for (guint i = 0; i < count && scene; i++) {
      GArray *cells = g_array_new(false, false, sizeof(uint32_t));
      heat_plan_of(grid)->sources[i].cells = cells;
      volumes[i] += find_source_cells(grid, &scene->obstacles[i], cells);
    }
    scene_free(scene);
  }
  if (!world_agree(setup->world, error)) return false;
  world_sum(setup->world, volumes, count);
  const Units finest = units_of_level(&setup->numerics.units, setup->c->finest_level);
  for (guint i = 0; i < count; i++) {
    if (!volumes[i])
      return node_fail(case_body(&shapes, i)->is.node, NULL, error,
                       "no fluid cell has its centre in this; move it into the fluid, or make it at least a cell wide");
    FOR_EACH_GRID(grid, setup) set_rates(grid, i, (double)volumes[i] * units_volume(&finest), error);
  }
  return error_ok(error);
}

/* Returns a bit for each open face of a cell whose neighbour is in `set`. */
static unsigned faces_towards(const GridSetup *grid, uint32_t cell, const CellRuns *set) {
  const Block *block = &grid->voxels.block;
  const unsigned closed = sides_closed(&grid->sides, &grid->voxels, cell);
  unsigned faces = 0;
  for (int face = 0; face < 2 * grid->c->dimensions && mask_is_fluid(grid->voxels.mask[cell]); face++) {
    int at[3];
    block_coordinates(block, cell, at);
    for (int a = 0; a < 3; a++) at[a] += block->first[a] + (a != face / 2 ? 0 : face % 2 ? 1 : -1);
    if (!(closed >> face & 1) && block_wrap(block, at) && cell_runs_holds(set, at)) faces |= 1U << face;
  }
  return faces;
}

static void plan_reflux(GridSetup *fine, const GridSetup *coarse) {
  AdvectionPlan *plan = heat_plan_of(fine);
  const Block *block = &coarse->voxels.block;
  const int children = 1 << fine->c->dimensions;
  g_autoptr(GArray) requests = g_array_new(false, false, sizeof(CellRequest));
  plan->reflux_cells = g_array_new(false, false, sizeof(RefluxCell));
  for (guint i = 0; i < fine->interface.interface_cells->len; i++) {
    RefluxCell refluxed = {{g_array_index(fine->interface.interface_cells, uint32_t, i)}};
    refluxed.faces = faces_towards(coarse, refluxed.restriction.cell, &fine->voxels.grid->cover);
    if (refluxed.faces) g_array_append_val(plan->reflux_cells, refluxed);
    for (int child = 0; child < children && refluxed.faces; child++) {
      CellRequest request;
      block_coordinates(block, refluxed.restriction.cell, request.at);
      for (int a = 0; a < 3; a++) request.at[a] = 2 * (request.at[a] + block->first[a]) + (child >> a & 1);
      g_array_append_val(requests, request);
    }
  }
  plan->flux_register = remote_cells_plan(&fine->decomposition, fine->world, &fine->voxels.block, requests);
  for (guint i = 0; i < requests->len; i++)
    g_array_index(plan->reflux_cells, RefluxCell, i / (guint)children).restriction.row[i % (guint)children] =
        plan->flux_register.row_of[i];
  plan->faces = g_malloc(plan->flux_register.send_list->len);
  for (guint i = 0; i < plan->flux_register.send_list->len; i++)
    plan->faces[i] = (uint8_t)faces_towards(fine, g_array_index(plan->flux_register.send_list, uint32_t, i),
                                            &fine->voxels.grid->leaves);
}

/* See ModelField.streams. */
static ValueRange *find_streams(const Case *c, const Advected *q) {
  const Species *species = advected_species(c, q);
  if (!species || species->age || species->residence_time) return NULL;
  ValueRange *streams = g_new0(ValueRange, 1 + c->boundaries->len);
  streams[0] = q->range;
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Expression *fixed = &boundary_exchange(c, i)->fixed.of[q->amount_index];
    if (!fixed->node) continue;
    const Spread spread = formula_spread(c, case_boundary(c, i), fixed, c->reference.length / c->reference.velocity);
    if (spread.count) streams[1 + i] = (ValueRange){spread.least, spread.most};
  }
  return streams;
}

/* The model's fields take the first indices, so a quantity's number is also its field's. */
static void declare_fields(Setup *setup, const AdvectedSet *set) {
  for (int k = 0; k < set->count; k++) {
    const Advected *q = &set->of[k];
    heat_plan_of(setup->grids)->streams[k] = find_streams(setup->c, q);
    setup_declare_field(setup, (ModelField){q->name, q->column, advected_unit(q), k, q->level, q->gain,
                                            .is_transported = true, .least_range = 1e-3 * ADVECTED_REACH,
                                            .streams = heat_plan_of(setup->grids)->streams[k]});
  }
}

/* That is about the time in which the cells at the wall follow it. */
static void choose_host_interval(Setup *setup) {
  enum { LEAST_STEPS = 16, MOST_STEPS = 512 }; /* of the solids' level, or else of level 0 */
  AdvectionPlan *plan = heat_plan_of(setup->grids);
  const GridSetup *grid = plan->solids.grid ?: setup->grids;
  const double steps = CLAMP(0.5 / heat_plan_of(grid)->advected.of[0].diffusivity, LEAST_STEPS, MOST_STEPS);
  plan->host_interval = (int64_t)ceil(ldexp(steps, -grid->numerics.level));
  if (setup->c->needs.solids_conduct || case_radiates(setup->c))
    setup->update_interval = MAX(setup->update_interval, plan->host_interval);
}

bool heat_plan(Setup *setup, Error *error) {
  const AdvectedSet *set = &heat_settings(setup->c)->advected;
  Solids *solids = &heat_plan_of(setup->grids)->solids;
  if (setup->c->needs.solids_conduct) solids_create(solids, setup, error);
  if (!world_agree(setup->world, error)) return false;
  if (case_radiates(setup->c) && !enclosure_create(&heat_plan_of(setup->grids)->enclosure, setup, error)) return false;
  declare_fields(setup, set);
  residence_plan(setup);
  FOR_EACH_GRID(grid, setup) {
    AdvectionPlan *plan = heat_plan_of(grid);
    plan->advected = advected_of_level(set, grid->numerics.level);
    if (vec_length(set->buoyancy) > 0) grid->features |= FEATURE_FORCE | FEATURE_BUOYANCY;
    plan->conditions = g_new0(Condition, (size_t)grid->sides.list->len * (size_t)set->count);
    plan->moving_conditions = g_new0(Condition, (size_t)heat_settings(setup->c)->on_bodies->len * MAX_ADVECTED);
    for (int quantity = 0; quantity < set->count; quantity++) {
      set_conditions(grid, quantity, error);
      set_moving_conditions(grid, quantity, error);
    }
    list_solid_sides(grid, solids);
    if (set->plume_length > 0) find_outer_cells(grid);
    group_sides(grid);
    if (grid_parent(grid)) plan_reflux(grid, grid_parent(grid));
  }
  choose_host_interval(setup);
  return plan_sources(setup, error);
}

void heat_free_plan(GridSetup *grid) {
  AdvectionPlan *plan = heat_plan_of(grid);
  for (const SourceCells *source = plan->sources; source && source->cells; source++) g_array_unref(source->cells);
  if (plan->reflux_cells) g_array_unref(plan->reflux_cells);
  for (int k = 0; k < MAX_ADVECTED; k++) g_free(plan->streams[k]);
  remote_cells_free(&plan->flux_register);
  solids_free(&plan->solids);
  enclosure_free(&plan->enclosure);
  g_clear_pointer(&plan->solid_sides, g_array_unref);
  g_clear_pointer(&plan->solid_cells, g_array_unref);
  g_clear_pointer(&plan->solid_cell_bodies, g_array_unref);
  void *arrays[] = {plan->conditions,    plan->moving_conditions, plan->sides_by_surface,
                    plan->surface_start, plan->sources,           plan->faces,
                    plan->solid_probes,  plan->patch_sides,       plan->outer_cells};
  for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) g_free(arrays[i]);
}
