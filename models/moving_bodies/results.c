/* What a run tells of its moving bodies. */
#include "analysis/result_writer.h"
#include "models/moving_bodies/state.h"

static Vec mean_of(Vec one, Vec other) { return vec_scale(vec_add(one, other), 0.5); }

static Vec velocity_at(const RigidBody *body, const Placement *p, Vec point) {
  return vec_add(p->velocity, vec_cross(p->spin, vec_sub(rigid_place(body, p, point), p->pivot)));
}

static void put_body(ResultWriter *writer, const MovingBody *body) {
  const Setup *setup = writer->results->solver->setup;
  const Case *c = setup->c;
  const RigidBody *rigid = &body->plan->rigid;
  const RigidState *s = &body->saved.rigid;
  const Units *units = &rigid->numerics->units;
  const bool is_flat = c->dimensions == 2, turns = motion_spins(rigid->motion) || motion_is_hinged(rigid->motion);
  const double speed = units_velocity(units), newtons = units->density * units_volume(units) * speed / units->time_step,
               dynamic = 0.5 * units->density * c->reference.velocity * c->reference.velocity * setup->reference_area;
  const Vec force = vec_scale(rigid_force(rigid, s), newtons),
            torque = vec_scale(rigid_torque(rigid, s), newtons * units->spacing),
            pivot = units_to_point(units, mean_of(s->before.pivot, s->now.pivot)), centre = rigid->solid.centre;
  writer->prefix = rigid->motion->body->is.name;
  result_put_vector(writer, 'f', is_flat ? "N/m" : "N", SOURCE_LINKS, force);
  result_put_vector(writer, 'm', is_flat ? "N m/m" : "N m", SOURCE_LINKS,
                    vec_add(torque, vec_cross(vec_sub(pivot, c->reference.center), force)));
  writer->is_headline = !turns;
  result_put(writer, "cd", "", SOURCE_LINKS, vec_dot(force, c->reference.drag) / dynamic);
  result_put(writer, "cl", "", SOURCE_LINKS, vec_dot(force, c->reference.lift) / dynamic);
  writer->is_headline = turns;
  result_put(writer, "torque", is_flat ? "N m/m" : "N m", SOURCE_LINKS, vec_dot(torque, rigid->axis));
  result_put(writer, "power", is_flat ? "W/m" : "W", SOURCE_LINKS,
             -vec_dot(force, s->before.velocity) * speed - vec_dot(torque, s->before.spin) / units->time_step);
  writer->is_headline = false;
  result_put(writer, "volume", is_flat ? "m²" : "m³", SOURCE_COUNT, rigid->solid.volume * units_volume(units));
  const ResultSource of_place = motion_is_free(rigid->motion) ? SOURCE_STATE : SOURCE_COUNT;
  writer->is_headline = motion_is_free(rigid->motion) && !turns;
  result_put_vector(
      writer, 0, "m", of_place,
      units_to_point(units, mean_of(rigid_place(rigid, &s->before, centre), rigid_place(rigid, &s->now, centre))));
  writer->is_headline = false;
  result_put_vector(
      writer, 'u', "m/s", SOURCE_STATE,
      vec_scale(mean_of(velocity_at(rigid, &s->before, centre), velocity_at(rigid, &s->now, centre)), speed));
  writer->is_headline = motion_is_hinged(rigid->motion);
  result_put(writer, "angle", "degrees", of_place,
             vec_dot(mean_of(s->before.turned, s->now.turned), rigid->axis) * 180 / G_PI);
  writer->is_headline = false;
}

void moving_bodies_write_results(ResultWriter *writer) {
  FOR_EACH_LATTICE(lattice, writer->results->solver)
    FOR_EACH_MOVING_BODY(body, lattice) {
      if (result_writer_measures(writer)) moving_body_read_sums(lattice, body, lattice->step);
      put_body(writer, body);
    }
}
