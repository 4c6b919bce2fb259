/* The results of the flow itself: its totals, what walls and openings feel, and the probes. */
#include "analysis/permeability.h"
#include "setup/force_correction.h"

void walk_flow(Walk *walk, const FlowSums *flow) {
  const Setup *setup = walk->results->solver->setup;
  const Units *units = &setup->numerics.units;
  const double speed = units_velocity(units);
  walk->owner = "flow";
  walk_put_vector(walk, 'u', "m/s", SOURCE_STATE, vec_scale(flow->velocity, speed));
  walk_put(walk, "kinetic_energy", "J/kg", SOURCE_STATE, flow->energy * speed * speed);
  walk_put(walk, "dissipation", "W/kg", SOURCE_STATE, flow->dissipation * speed * speed / units->time_step);
  walk_put(walk, "max_speed", "m/s", SOURCE_STATE, flow->top_speed * speed);
  walk_put(walk, "mass", units->dimensions == 2 ? "kg/m" : "kg", SOURCE_STATE,
           setup_census(setup).true_volume * units->density * units_volume(units));
  walk_sample(walk, flow);
}

/* The load of the pressure that is observed beyond the lattice's, less the reference pressure. */
static Load load_beyond_lattice(const Solver *solver, const Exposure *exposure) {
  const Setup *setup = solver->setup;
  const Units *units = &setup->numerics.units;
  /* Unless it is given, the reference pressure follows the Windkessels. */
  const double reference = units_excess_density(units, setup->reference_pressure) +
                           (node_given(setup->c->root, "reference.pressure") ? 0 : windkessels_shift(solver));
  Load load = load_along((Load){0}, exposure->whole, solver_excess_beyond_lattice(solver, vec(0, 0, 0)) - reference);
  for (int a = 0; a < 3; a++)
    load = load_along(load, exposure->linear[a], solver_ramp(solver) * units_head_slope(units, a));
  return load;
}

/* What the owners from `first` on feel together. */
static void put_forces(Walk *walk, int first, int count) {
  const Solver *solver = walk->results->solver;
  const Setup *setup = solver->setup;
  const Units *units = &setup->numerics.units;
  const Case *c = setup->c;
  const double newtons = units->density * units_volume(units) * units_velocity(units) / units->time_step;
  Load load = {0};
  for (int owner = first; owner < first + count; owner++) {
    const Load beyond = load_beyond_lattice(solver, &setup->exposures[owner]);
    load = load_along(load, load_along(walk->results->walls[owner].load, beyond, solver->step > 0), newtons);
  }
  const Vec force = load.force;
  const double dynamic_force =
      0.5 * units->density * c->reference.velocity * c->reference.velocity * setup->reference_area;
  walk_put_vector(walk, 'f', c->dimensions == 2 ? "N/m" : "N", SOURCE_LINKS, force);
  walk_put_vector(walk, 'm', c->dimensions == 2 ? "N m/m" : "N m", SOURCE_LINKS,
                  vec_scale(load.moment, units->spacing));
  walk_put(walk, "cd", "", SOURCE_LINKS, vec_dot(force, c->reference.drag) / dynamic_force);
  walk_put(walk, "cl", "", SOURCE_LINKS, vec_dot(force, c->reference.lift) / dynamic_force);
}

/* A whole body, or with a `solid` above 0 that owner alone. */
static void put_body(Walk *walk, int body, int solid) {
  const Setup *setup = walk->results->solver->setup;
  const Obstacle *obstacle = &setup->scene->obstacles[body];
  walk->owner = solid ? scene_owner(setup->scene, solid)->name : obstacle->body->is.name;
  put_forces(walk, solid ? solid : obstacle->first_owner, solid ? 1 : obstacle->owners);
  double volume = 0;
  FOR_EACH_SETUP(grid, setup)
    volume += (double)(solid ? grid->voxels.owner_cells[solid] : grid->voxels.body_cells[body]) *
              units_volume(&grid->numerics.units);
  walk_put(walk, "volume", setup->c->dimensions == 2 ? "m²" : "m³", SOURCE_GEOMETRY, volume);
}

void walk_walls(Walk *walk) {
  const Setup *setup = walk->results->solver->setup;
  const Units *units = &setup->numerics.units;
  walk->owner = "flow";
  if (solver_holds_velocity(walk->results->solver))
    walk_put(walk, "acceleration", "m/s²", SOURCE_LINKS,
             walk->results->solver->drive.push * units_velocity(units) / units->time_step);
  for (int i = 0; i < setup->scene->count; i++) {
    const Obstacle *obstacle = &setup->scene->obstacles[i];
    put_body(walk, i, 0);
    for (int owner = obstacle->first_owner; obstacle->owners > 1 && owner < obstacle->first_owner + obstacle->owners;
         owner++)
      put_body(walk, i, owner);
  }
  for (int owner = 1; owner <= (int)setup->c->boundaries->len; owner++) {
    const WallSums *wall = &walk->results->walls[owner];
    const double excess = solver_excess_beyond_lattice(walk->results->solver, setup->exposures[owner].centroid) +
                          (wall->weight > 0 ? wall->density / wall->weight : 0);
    walk->owner = scene_owner(setup->scene, owner)->name;
    walk_put(walk, "flow_rate", units->dimensions == 2 ? "m²/s" : "m³/s", SOURCE_LINKS,
             wall->inflow * units_volume(units) / units->time_step);
    walk_put(walk, "p", "Pa", SOURCE_LINKS, units->pressure_level + excess * units_pressure(units));
    if (scene_owner(setup->scene, owner)->boundary->type == BOUNDARY_WALL) put_forces(walk, owner, 1);
  }
}

void walk_probes(Walk *walk) {
  const Setup *setup = walk->results->solver->setup;
  const Units *units = &setup->numerics.units;
  for (size_t i = 0; i < setup->c->probes->len; i++) {
    const double *value = walk->results->probe_values + probe_width(walk->results) * i;
    walk->owner = ((const Probe *)setup->c->probes->pdata[i])->is.name;
    walk_put_vector(walk, 'u', "m/s", SOURCE_STATE,
                    vec_scale(vec(value[0], value[1], value[2]), units_velocity(units)));
    walk_put(walk, "p", "Pa", SOURCE_STATE, units->pressure_level + value[3] * units_pressure(units));
    for (int k = 0; k < setup->numerics.advected.count; k++) {
      const Advected *q = &setup->numerics.advected.of[k];
      walk_put(walk, q->column, advected_unit(q), SOURCE_STATE, q->level + value[4 + k] / q->gain);
    }
  }
}
