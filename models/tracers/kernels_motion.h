/* Moves tracers by Heun's method, with one interpolation of the flow for each move. A tracer passes from cell to cell
 * only where no link is cut, so it crosses no wall, however thin. */
#pragma once
#include "models/tracers/drag.h"
#include "models/tracers/kernels_flow.h"
#include "models/tracers/random_walk.h"

#define WALL_CLEARANCE 0.02F /* in cells: a tracer without mass slides along a wall at this distance */
#define MOST_OFFSET 1.5F

OPERATOR float limited_offset(float offset) { return fminf(fmaxf(offset, -MOST_OFFSET), MOST_OFFSET); }

/* A tracer leaves through an opening, and with mass it sticks to a wall below the height `contact`. Any other side
 * pushes it back, as does an opening where only a random step has taken it out. */
OPERATOR void meet_sides(const TracerArguments *a, const Home *home, Tracer *t, float contact) {
  for (const Side *side = home->sides; side < home->end && !t->left_by; side++) {
    const Link link = a->view.links.links[side->link];
    const scalar outflow = side->kind == SIDE_IMPOSED ? wall_speed(&a->view, link) : 0;
    float height = 0, approach = 0;
    FOR_EACH_AXIS(axis) {
      height +=
          (t->offset[axis] - (float)(link_distance(link) * R(velocity(link.direction, axis)))) * side->normal[axis];
      approach -= t->velocity[axis] * side->normal[axis];
    }
    const bool walks = a->diffusivity > 0,
               is_exit = side->kind == SIDE_PRESSURE ? !walks || approach >= 0 : outflow > 0,
               is_wall = side->kind != SIDE_PRESSURE && side->kind != SIDE_MIRROR && outflow == 0;
    /* A clearance would lift a small particle off a plane of symmetry, and past the fibre that stands on it. */
    const float push = a->response > 0 ? -2 * height : WALL_CLEARANCE - height;
    if (is_exit || (is_wall && a->response > 0)) {
      if (height < (is_wall ? contact : 0)) t->left_by = 1U + side->surface;
    } else if (push > 0) {
      FOR_EACH_AXIS(axis) {
        t->offset[axis] += push * side->normal[axis];
        t->velocity[axis] += fmaxf(approach, 0) * side->normal[axis];
      }
    }
  }
}

/* Chooses the next cell beside a wall, where a tracer moves along one axis at a time, that of its greatest offset
 * first. If a slanting wall blocks that axis, the tracer goes round by the neighbour that the wall's normal points
 * to. */
OPERATOR void choose_hop(const Home *home, const Tracer *t, int hop[3]) {
  int chosen = -1, sign = 0;
  float most = 0.5F;
  FOR_EACH_AXIS(axis) {
    if (fabsf(t->offset[axis]) <= most) continue;
    const Side *side = side_towards(home, axis, t->offset[axis]);
    int way = side ? -1 : axis;
    float towards = side ? 0 : t->offset[axis];
    FOR_EACH_AXIS(b) {
      if (!side || b == axis || fabsf(side->normal[b]) <= fabsf(towards) || side_towards(home, b, side->normal[b]))
        continue;
      way = b;
      towards = side->normal[b];
    }
    if (way < 0) continue;
    chosen = way;
    sign = towards > 0 ? 1 : -1;
    most = fabsf(t->offset[axis]);
  }
  UNROLLED(axis, 3) hop[axis] = axis == chosen ? sign : 0;
}

/* Moves a tracer to the cell that its offset has reached. Returns whether that cell is in this block. */
OPERATOR bool change_home(const LatticeView *view, const Home *home, Tracer *t) {
  const Block *block = &view->block;
  int hop[3], at[3];
  UNROLLED(axis, 3) hop[axis] = (t->offset[axis] > 0.5F) - (t->offset[axis] < -0.5F);
  if (home->is_linked ||
      !mask_is_fluid(view->mask[block_index(block, home->at[0] + hop[0], home->at[1] + hop[1], home->at[2] + hop[2])]))
    choose_hop(home, t, hop);
  const uint8_t ahead =
      view->mask[block_index(block, home->at[0] + hop[0], home->at[1] + hop[1], home->at[2] + hop[2])];
  UNROLLED(axis, 3) {
    if (ahead == MASK_OF_ABSENT) hop[axis] = 0;
    t->cell[axis] = block_global_coordinate(block, axis, home->at[axis] + hop[axis]);
    t->offset[axis] = limited_offset(t->offset[axis] - (float)hop[axis]);
  }
  return block_locate(block, t->cell, at);
}

OPERATOR void move_tracer(const TracerArguments *a, size_t item, bool has_mass) {
  Tracer t = a->tracers[item];
  const Home home = home_of(&a->view, &t);
  const float spread = has_mass ? sqrtf(2 * a->diffusivity * a->steps) : 0, radius = a->radius + WALL_SHIFT * spread;
  float ahead[3], fluid[3], normal[3], slip = 0;
  if (spread > 0)
    FOR_EACH_AXIS(axis) t.offset[axis] += spread * random_step(a->seed, t.id, a->move, axis);
  UNROLLED(axis, 3) {
    ahead[axis] = limited_offset(t.offset[axis] + a->steps * t.velocity[axis]);
    slip += (t.fluid[axis] - t.velocity[axis]) * (t.fluid[axis] - t.velocity[axis]);
  }
  const bool sees_discs = has_mass && a->walls.first;
  SmoothWall wall = {NULL, NULL};
  if (sees_discs) wall = smooth_wall_near(&a->walls, &t, ahead, radius);
  if (wall.disc && height_over_wall(&wall, &t, ahead, normal) < WALL_LAYER)
    interpolate_over_wall(a, &home, &t, &wall, ahead, fluid);
  else
    fluid_at(a, &home, ahead, fluid);
  const float tau = has_mass ? response_time(a->response, a->reynolds * sqrtf(slip)) : 0;
  FOR_EACH_AXIS(axis) {
    if (tau > 0) {
      const float settling = tau * a->gravity[axis];
      t.offset[axis] += follow_flow(&t.velocity[axis], t.fluid[axis] + settling, fluid[axis] + settling, tau, a->steps);
    } else {
      t.offset[axis] += 0.5F * a->steps * (t.fluid[axis] + fluid[axis]);
      t.velocity[axis] = fluid[axis];
    }
    t.fluid[axis] = fluid[axis];
  }
  if (wall.disc && height_over_wall(&wall, &t, t.offset, normal) < radius) t.left_by = 1U + wall.disc->surface;
  if (!wall.disc && sees_discs && radius > SMALL_TRACER_RADIUS) touch_walls(&a->walls, &t, radius);
  /* A side's plane stands out from a convex wall, so it must not decide where the wall's shape is known. */
  meet_sides(a, &home, &t, wall.disc ? -0.25F : fminf(radius, SMALL_TRACER_RADIUS));
  a->leaves[item] = t.left_by || !change_home(&a->view, &home, &t);
  a->tracers[item] = t;
}

/* Tracers with mass need more registers, so each kind has its kernel. */
OPERATOR void move_massless_tracer(const TracerArguments *a, size_t item) { move_tracer(a, item, false); }
OPERATOR void move_massive_tracer(const TracerArguments *a, size_t item) { move_tracer(a, item, true); }
PARALLEL_FOR_WIDE(move_massless, TracerArguments, move_massless_tracer)
PARALLEL_FOR_BULKY(move_massive, TracerArguments, move_massive_tracer)

static void move_tracers(Stream stream, size_t count, const TracerArguments *a) {
  (a->response > 0 ? move_massive : move_massless)(stream, count, a);
}

OPERATOR void flag_in_ghost(const TracerArguments *a, size_t item) {
  const Block *block = &a->view.block;
  const int32_t *cell = a->tracers[item].cell;
  a->leaves[item] = mask_is_copy(a->view.mask[block_index(block, cell[0] - block->first[0], cell[1] - block->first[1],
                                                          cell[2] - block->first[2])]);
}
PARALLEL_FOR(find_in_ghosts, TracerArguments, flag_in_ghost)

OPERATOR void launch_tracer(const TracerArguments *a, size_t item) {
  Tracer t = a->tracers[item];
  const Home home = home_of(&a->view, &t);
  fluid_at(a, &home, t.offset, t.fluid);
  UNROLLED(axis, 3) t.velocity[axis] = t.fluid[axis];
  t.id += a->first_id;
  t.born = a->move;
  a->tracers[item] = t;
}
PARALLEL_FOR_WIDE(launch_tracers, TracerArguments, launch_tracer)
