#include "models/heat/plan.h"

#include "cpu/host_arrays.h"
#include "models/heat/parameters.h"
#include "models/heat/residence/residence.h"
#include "numerics/case_ranges.h"

#define LEAST_IMBALANCE 0.05 /* of the heat that is imposed; sampling its formulas may miss that much */

/* What one boundary or body does to one quantity. */
typedef struct {
  ConditionKind kind;
  ImposedNumber number;     /* all zero if the surface is insulated */
  const Exchange *exchange; /* these two are NULL unless it loses heat to its surroundings */
  Formula *transfer;
} Treatment;

/* At an opening, the value applies to the fluid that flows in. `boundary` is NULL for a body. */
__attribute__((nonnull(2, 4))) static Treatment treatment_for(GridSetup *grid, const Exchange *exchange,
                                                              const Boundary *boundary, const Advected *q) {
  const Units *units = &grid->numerics.units;
  const Expression *fixed = &exchange->fixed.of[q->amount_index], *flux = &exchange->flux.of[q->amount_index];
  const double per_flux = 1 / (q->capacity * units_velocity(units));
  const bool is_open = boundary && boundary_is_open(boundary);
  /* A given flow brings its value times that flow, and no more (Danckwerts 1953). */
  const bool doses = is_open && boundary->has_flow_rate && !grid->c->found.began_in_format_1;
  if (fixed->node)
    return (Treatment){is_open && (boundary->type == BOUNDARY_PRESSURE || doses) ? CONDITION_INFLOW : CONDITION_FIXED,
                       boundary_values_add_number(&grid->values, fixed, &q->initial, q->level, 1)};
  if (exchange->transfer.node && advected_is_heat(q))
    return (Treatment){CONDITION_FLUX,
                       boundary_values_add_number(&grid->values, &exchange->ambient, &q->initial, q->level, 1),
                       exchange, formula_create(&exchange->transfer)};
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

/* The point is in m. */
static Condition condition_at(GridSetup *grid, Treatment *treatment, Vec point, Error *error) {
  Condition condition = {0, (uint16_t)treatment->kind};
  if (treatment->transfer)
    condition.transfer = (float)(exchange_transfer_at(treatment->exchange, treatment->transfer, point, error) /
                                 (heat_plan_of(grid)->advected.of[0].capacity * units_velocity(&grid->numerics.units)));
  if (treatment->transfer ? condition.transfer > 0 : treatment->number.formula)
    condition.value = boundary_values_of_number(&grid->values, &treatment->number, point, error);
  return condition;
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
        condition_at(grid, treatment, point, error);
  }
  for (guint i = 0; i < first_body + c->bodies->len; i++) formula_free(treatments[i].transfer);
}

static void set_moving_conditions(GridSetup *grid, int quantity, Error *error) {
  const Case *c = grid->c;
  const Advected *q = &heat_plan_of(grid)->advected.of[quantity];
  for (guint i = 0; i < c->moving_bodies->len; i++) {
    const Body *body = case_moving_body(c, i);
    const Exchange *exchange = body_exchange(c, body);
    const Expression *given[] = {&exchange->fixed.of[q->amount_index], &exchange->flux.of[q->amount_index],
                                 &exchange->ambient, &exchange->transfer};
    for (size_t k = 0; k < G_N_ELEMENTS(given); k++)
      if (given[k]->uses & USES_SPACE)
        node_fail(given[k]->node, NULL, error,
                  "on a body that moves this may not use x, y or z; give one value for all of it");
    Treatment treatment = treatment_for(grid, exchange, NULL, q);
    const Vec middle = vec_scale(vec_add(body->swept.low, body->swept.high), 0.5);
    heat_plan_of(grid)->moving_conditions[body->index * MAX_ADVECTED + (guint)quantity] =
        condition_at(grid, &treatment, middle, error);
    formula_free(treatment.transfer);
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

static bool has_way_out(const Case *c) {
  const GPtrArray *lists[] = {heat_settings(c)->on_boundaries, heat_settings(c)->on_bodies};
  for (size_t l = 0; l < G_N_ELEMENTS(lists); l++)
    for (guint i = 0; i < lists[l]->len; i++) {
      const Exchange *exchange = lists[l]->pdata[i];
      if (exchange->fixed.of[0].node || exchange->transfer.text || exchange->transfer.value > 0) return true;
    }
  return !case_is_closed(c);
}

/* In W, as means over the run. */
typedef struct {
  double net, gross;
} HeatInput;

static void add_input(HeatInput *input, const Setup *setup, const Boundary *b, const Expression *given, double factor) {
  if (!given->node) return;
  const Spread spread =
      formula_spread(setup->c, b, given, (double)setup->numerics.steps * setup->numerics.units.time_step);
  if (!spread.count) return;
  input->net += factor * spread_mean(spread);
  input->gross += factor * fmax(spread.most, -spread.least);
}

/* Returns each surface's area in the fluid, in m². The caller frees the array. */
static double *find_wetted_areas(const Setup *setup) {
  const guint surfaces = setup->scene->surfaces->len;
  double *areas = g_new0(double, surfaces);
  FOR_EACH_GRID(grid, setup)
    for (uint32_t i = 0; i < heat_plan_of(grid)->surface_start[surfaces]; i++) {
      const Side *side = sides_at(&grid->sides, heat_plan_of(grid)->sides_by_surface[i]);
      areas[side->surface] +=
          fabsf(side->normal[side->face / 2]) * units_volume(&grid->numerics.units) / grid->numerics.units.spacing;
    }
  world_sum_reals(setup->world, areas, surfaces);
  return areas;
}

/* A periodic channel is often meant to warm up for ever, and so are solids in a transient. The areas of moving bodies
 * are not known yet, so their fluxes might balance any other. */
static void check_way_out(const Setup *setup) {
  const Case *c = setup->c;
  const bool may_warm = c->domain.periodic || heat_settings(c)->solids == SOLIDS_TRANSIENT;
  if (!case_has_heat_capacity(c) || has_way_out(c) || (may_warm && !(c->time.steady > 0))) return;
  for (guint i = 0; i < c->moving_bodies->len; i++)
    if (body_exchange(c, case_moving_body(c, i))->flux.of[0].node) return;
  g_autofree double *areas = find_wetted_areas(setup);
  HeatInput input = {0};
  for (int i = 1; i < (int)setup->scene->surfaces->len; i++) {
    const Surface *surface = scene_surface(setup->scene, i);
    add_input(&input, setup, surface->boundary, surface_exchange(c, surface)->flux.of, areas[i]);
  }
  for (guint i = 0; i < c->bodies->len; i++)
    add_input(&input, setup, NULL, &body_conductor(c, case_body(c, i))->power, 1);
  for (guint i = 0; i < heat_settings(c)->sources->len; i++)
    add_input(&input, setup, NULL, case_source(c, i)->exchange.flux.of, 1);
  const Solids *solids = &heat_plan_of(setup->grids)->solids;
  for (uint32_t i = 0; i < solids->conduction.count; i++) {
    input.net += g_array_index(solids->given, double, i);
    input.gross += fabs(g_array_index(solids->given, double, i));
  }
  if (fabs(input.net) > LEAST_IMBALANCE * input.gross)
    add_line(setup->warnings,
             "the heat has no way %s, so %.3g %s %s the domain without end; give a wall a `temperature` or a "
             "`heat_transfer_coefficient`, or add an opening",
             input.net > 0 ? "out" : "in", fabs(input.net), c->dimensions == 2 ? "W/m" : "W",
             input.net > 0 ? "warm" : "cool");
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
    plan->solid_sides = g_array_new(false, false, sizeof(SolidSide));
    plan->moving_conditions = g_new0(Condition, (size_t)heat_settings(setup->c)->on_bodies->len * MAX_ADVECTED);
    for (int quantity = 0; quantity < set->count; quantity++) {
      set_conditions(grid, quantity, error);
      set_moving_conditions(grid, quantity, error);
    }
    if (set->plume_length > 0) find_outer_cells(grid);
    group_sides(grid);
    if (grid_parent(grid)) plan_reflux(grid, grid_parent(grid));
  }
  choose_host_interval(setup);
  check_way_out(setup);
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
