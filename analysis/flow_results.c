#include "analysis/flow_results.h"

#include "analysis/permeability.h"
#include "setup/force_correction.h"
#include "setup/inlet_area.h"

void write_flow_results(ResultWriter *writer, const FlowSums *flow) {
  const Setup *setup = writer->results->solver->setup;
  const Units *units = &setup->numerics.units;
  const double speed = units_velocity(units);
  writer->prefix = "flow";
  result_put_vector(writer, 'u', "m/s", SOURCE_STATE, vec_scale(flow->velocity, speed));
  result_put(writer, "kinetic_energy", "J/kg", SOURCE_STATE, flow->energy * speed * speed);
  result_put(writer, "dissipation", "W/kg", SOURCE_STATE, flow->dissipation * speed * speed / units->time_step);
  result_put(writer, "max_speed", "m/s", SOURCE_STATE, flow->top_speed * speed);
  result_put(writer, "mass", units->dimensions == 2 ? "kg/m" : "kg", SOURCE_STATE,
             setup_cell_counts(setup).true_volume * units->density * units_volume(units));
  write_permeability_results(writer, flow);
}

/* Returns the load of the pressure that observers add to the lattice's own, less that of the reference pressure. */
static Load load_beyond_lattice(const Solver *solver, const PressureLoad *pressure_load) {
  const Setup *setup = solver->setup;
  const Units *units = &setup->numerics.units;
  /* Unless it is given, the reference pressure follows the Windkessels. */
  const double reference =
      units_excess_density(units, setup->reference_pressure) +
      (node_given(setup->c->root, "reference.pressure") ? 0 : solver_controls(solver).common_pressure);
  Load load =
      load_along((Load){0}, pressure_load->whole, lattice_pressure_offset(solver->lattices, vec(0, 0, 0)) - reference);
  for (int a = 0; a < 3; a++)
    load = load_along(load, pressure_load->linear[a], lattice_ramp(solver->lattices) * units_head_slope(units, a));
  return load;
}

/* Writes the total force and moment on `count` surfaces from `first` on, and the force coefficients. */
static void put_forces(ResultWriter *writer, int first, int count) {
  const Solver *solver = writer->results->solver;
  const Setup *setup = solver->setup;
  const Units *units = &setup->numerics.units;
  const Case *c = setup->c;
  const double newtons = units->density * units_volume(units) * units_velocity(units) / units->time_step;
  Load load = {0};
  for (int surface = first; surface < first + count; surface++) {
    const Load beyond = load_beyond_lattice(solver, &setup->pressure_loads[surface]);
    load = load_along(load, load_along(writer->results->walls[surface].load, beyond, solver_step(solver) > 0), newtons);
  }
  const Vec force = load.force;
  const double dynamic_force =
      0.5 * c->fluid.density * c->reference.velocity * c->reference.velocity * setup->reference_area;
  result_put_vector(writer, 'f', c->dimensions == 2 ? "N/m" : "N", SOURCE_LINKS, force);
  result_put_vector(writer, 'm', c->dimensions == 2 ? "N m/m" : "N m", SOURCE_LINKS,
                    vec_scale(load.moment, units->spacing));
  result_put(writer, "cd", "", SOURCE_LINKS, vec_dot(force, c->reference.drag) / dynamic_force);
  result_put(writer, "cl", "", SOURCE_LINKS, vec_dot(force, c->reference.lift) / dynamic_force);
}

/* Writes the results of a whole body. If `solid` is above 0, it is a surface id, and only that solid is written. */
static void put_body(ResultWriter *writer, int body, int solid) {
  const Setup *setup = writer->results->solver->setup;
  const Obstacle *obstacle = &setup->scene->obstacles[body];
  writer->prefix = solid ? scene_surface(setup->scene, solid)->name : obstacle->body->is.name;
  put_forces(writer, solid ? solid : obstacle->first_surface, solid ? 1 : obstacle->surfaces);
  double volume = 0;
  FOR_EACH_GRID(grid, setup)
    volume += (double)(solid ? grid->voxels.surface_cells[solid] : grid->voxels.body_cells[body]) *
              units_volume(&grid->numerics.units);
  result_put(writer, "volume", setup->c->dimensions == 2 ? "m²" : "m³", SOURCE_GEOMETRY, volume);
}

double surface_mean_pressure(const Results *r, int surface) {
  const Setup *setup = r->solver->setup;
  const WallSums *wall = &r->walls[surface];
  const double excess = lattice_pressure_offset(r->solver->lattices, setup->pressure_loads[surface].centroid) +
                        (wall->weight > 0 ? wall->density / wall->weight : 0);
  return setup->numerics.units.pressure_level + excess * units_pressure(&setup->numerics.units);
}

/* The loss is that of the total pressure, with each end's mean speed. The weight of the fluid is no loss. Kv is the
 * flow of water in m³/h that a drop of 1 bar would drive, if the drop rises as its square (IEC 60534-2-1). */
static void put_loss(ResultWriter *writer, int inlet, int outlet, double drop) {
  const Setup *setup = writer->results->solver->setup;
  const Units *units = &setup->numerics.units;
  const double density = setup->c->fluid.density;
  const Vec fall = vec_sub(setup->pressure_loads[outlet].centroid, setup->pressure_loads[inlet].centroid);
  for (int a = 0; a < 3; a++)
    drop += lattice_ramp(writer->results->solver->lattices) * units_head_slope(units, a) * fall.at[a] *
            units_pressure(units);
  const double flow = writer->results->walls[inlet].inflow * units_volume(units) / units->time_step;
  const double inlet_area = setup->passage_areas[inlet > outlet], outlet_area = setup->passage_areas[outlet > inlet];
  const double dynamic = 0.5 * density * pow(flow / inlet_area, 2), ratio = inlet_area / outlet_area;
  writer->is_derived = true;
  result_put(writer, "loss_coefficient", "", SOURCE_LINKS, dynamic > 0 ? drop / dynamic + 1 - ratio * ratio : 0);
  if (units->dimensions == 3)
    result_put(writer, "kv", "m³/h", SOURCE_LINKS, drop > 0 ? 3600 * flow * sqrt(density / 1000 * 1e5 / drop) : 0);
  writer->is_derived = false;
}

/* The drop is along the flow. A flow that pulsates may reverse, so it counts from the opening that imposes it, or
 * else from the first. */
static void put_pressure_drop(ResultWriter *writer) {
  const Results *r = writer->results;
  const Case *c = r->solver->setup->c;
  int ends[2] = {0, 0};
  if (!inlet_find_passage(c, ends)) return;
  const int from = r->solver->setup->grids->values.pulsates
                       ? case_boundary(c, (guint)ends[0] - 1)->type == BOUNDARY_PRESSURE &&
                             case_boundary(c, (guint)ends[1] - 1)->type == BOUNDARY_VELOCITY
                       : r->walls[ends[1]].inflow > r->walls[ends[0]].inflow;
  writer->prefix = "flow";
  const double drop = surface_mean_pressure(r, ends[from]) - surface_mean_pressure(r, ends[!from]);
  result_put(writer, "pressure_drop", "Pa", SOURCE_LINKS, drop);
  if (r->solver->setup->passage_areas[0] * r->solver->setup->passage_areas[1] > 0)
    put_loss(writer, ends[from], ends[!from], drop);
}

void write_surface_results(ResultWriter *writer) {
  const Setup *setup = writer->results->solver->setup;
  const Units *units = &setup->numerics.units;
  const Solver *solver = writer->results->solver;
  FOR_EACH_CONTROLLER(row, solver)
    if (controllers[row]->write_results) controllers[row]->write_results(solver->controller_states[row], writer);
  for (int i = 0; i < setup->scene->count; i++) {
    const Obstacle *obstacle = &setup->scene->obstacles[i];
    put_body(writer, i, 0);
    for (int surface = obstacle->first_surface;
         obstacle->surfaces > 1 && surface < obstacle->first_surface + obstacle->surfaces; surface++)
      put_body(writer, i, surface);
  }
  for (int surface = 1; surface <= (int)setup->c->boundaries->len; surface++) {
    const WallSums *wall = &writer->results->walls[surface];
    writer->prefix = scene_surface(setup->scene, surface)->name;
    result_put(writer, "flow_rate", units->dimensions == 2 ? "m²/s" : "m³/s", SOURCE_LINKS,
               wall->inflow * units_volume(units) / units->time_step);
    result_put(writer, "p", "Pa", SOURCE_LINKS, surface_mean_pressure(writer->results, surface));
    if (scene_surface(setup->scene, surface)->boundary->type == BOUNDARY_WALL) put_forces(writer, surface, 1);
  }
  put_pressure_drop(writer);
}

void write_probe_results(ResultWriter *writer) {
  const Setup *setup = writer->results->solver->setup;
  const Units *units = &setup->numerics.units;
  for (size_t i = 0; i < setup->c->probes->len; i++) {
    const double *value = writer->results->probe_values + probe_width(writer->results) * i;
    writer->prefix = ((const Probe *)setup->c->probes->pdata[i])->is.name;
    result_put_vector(writer, 'u', "m/s", SOURCE_STATE,
                      vec_scale(vec(value[0], value[1], value[2]), units_velocity(units)));
    result_put(writer, "p", "Pa", SOURCE_STATE, units->pressure_level + value[3] * units_pressure(units));
    for (int k = 0; k < setup_transported_fields(setup); k++) {
      const ModelField *field = &setup->fields[k];
      result_put(writer, field->column, field->unit, SOURCE_STATE, field->level + value[4 + k] / field->gain);
    }
  }
}
