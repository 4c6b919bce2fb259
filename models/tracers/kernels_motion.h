/* Moves tracers by Heun's method, with one interpolation of the flow for each move. A tracer passes from cell to cell
 * only where no link is cut, so it crosses no wall, however thin. */
#pragma once
#include "kernels/wall_sample.h"
#include "models/tracers/drag.h"
#include "models/tracers/kernels.h"

#define WALL_CLEARANCE 0.02F /* in cells: a tracer without mass slides along a wall at this distance */
#define MOST_OFFSET 1.5F

/* Reads the fluid's velocity at a cell of the block or of its halo. */
OPERATOR void velocity_around(const TracerArguments *a, int x, int y, int z, float u[3]) {
  const LatticeView *view = &a->view;
  int at[3] = {x, y, z};
  const bool is_own = block_wrap_own(&view->block, at);
  const uint32_t cell = block_index(&view->block, at[0], at[1], at[2]);
  Moments m = fluid_moments(view, cell);
  if (!is_own && a->halo_rows) {
    const uint32_t row = a->halo_rows[halo_place(&view->block, at)];
    UNROLLED(k, NORMAL) m.of[k] = ((const scalar *)a->packed.column[k])[row];
  }
  const Flow flow = flow_of(m);
  const Relaxation r = bulk_relaxation_at(view, cell, view->features);
  u[2] = 0;
  FOR_EACH_AXIS(axis) u[axis] = mask_is_fluid(view->mask[cell]) ? (float)fluid_velocity(&flow, &r, axis) : 0;
}

/* A tracer's cell, and that cell's sides. */
typedef struct {
  int at[3];
  bool is_linked;
  const Side *sides, *end;
} Home;

OPERATOR Home home_of(const LatticeView *view, const Tracer *tracer) {
  Home home = {{0}};
  UNROLLED(axis, 3) home.at[axis] = tracer->cell[axis] - view->block.first[axis];
  const uint32_t cell = block_index(&view->block, home.at[0], home.at[1], home.at[2]);
  home.is_linked = view->mask[cell] & MASK_LINKED;
  if (!home.is_linked) return home;
  const uint32_t linked = linked_index(&view->links, cell);
  home.sides = view->links.sides + view->links.first_side[linked];
  home.end = view->links.sides + view->links.first_side[linked + 1];
  return home;
}

OPERATOR const Side *side_towards(const Home *home, int axis, float sign) {
  for (const Side *side = home->sides; side < home->end; side++)
    if (side->face == 2 * axis + (sign > 0)) return side;
  return NULL;
}

OPERATOR void interpolate_in_open(const TracerArguments *a, const Home *home, const float offset[3], float u[3]) {
  UNROLLED(axis, 3) u[axis] = 0;
  UNROLLED(corner, 1 << D) {
    int at[3] = {home->at[0], home->at[1], home->at[2]};
    float share = 1, there[3];
    FOR_EACH_AXIS(axis) {
      at[axis] += corner >> axis & 1 ? (offset[axis] > 0 ? 1 : -1) : 0;
      share *= corner >> axis & 1 ? fabsf(offset[axis]) : 1 - fabsf(offset[axis]);
    }
    velocity_around(a, at[0], at[1], at[2], there);
    FOR_EACH_AXIS(axis) u[axis] += share * there[axis];
  }
}

/* Interpolates along each axis separately, towards the next cell or the boundary before it. */
OPERATOR void interpolate_by_walls(const TracerArguments *a, const Home *home, const float offset[3], float u[3]) {
  float here[3], there[3];
  velocity_around(a, home->at[0], home->at[1], home->at[2], here);
  UNROLLED(b, 3) u[b] = here[b];
  FOR_EACH_AXIS(axis) {
    const Side *side = side_towards(home, axis, offset[axis]);
    const int step = offset[axis] > 0 ? 1 : -1;
    float share = fabsf(offset[axis]);
    if (side) {
      const Link link = a->view.links.links[side->link];
      const Slip wall = wall_at(&a->view, link);
      share = fminf(share / fmaxf((float)link_distance(link), 0.25F), 2);
      UNROLLED(b, 3)
        there[b] = link.rule == RULE_WALL ? (float)wall.velocity[b] : link.rule == RULE_SLIP && b == axis ? 0 : here[b];
    } else {
      velocity_around(a, home->at[0] + (axis == 0) * step, home->at[1] + (axis == 1) * step,
                      home->at[2] + (axis == 2) * step, there);
    }
    FOR_EACH_AXIS(b) u[b] += share * (there[b] - here[b]);
  }
}

OPERATOR float limited_offset(float offset) { return fminf(fmaxf(offset, -MOST_OFFSET), MOST_OFFSET); }

OPERATOR void fluid_at(const TracerArguments *a, const Home *home, const float offset[3], float u[3]) {
  if (home->is_linked)
    interpolate_by_walls(a, home, offset, u);
  else
    interpolate_in_open(a, home, offset, u);
}

/* A tracer leaves through an opening, and sticks to a wall if it has mass. Any other side pushes it back. */
OPERATOR void meet_sides(const TracerArguments *a, const Home *home, Tracer *t) {
  for (const Side *side = home->sides; side < home->end && !t->left_by; side++) {
    const Link link = a->view.links.links[side->link];
    const scalar outflow = side->kind == SIDE_IMPOSED ? wall_speed(&a->view, link) : 0;
    float height = 0, approach = 0;
    FOR_EACH_AXIS(axis) {
      height +=
          (t->offset[axis] - (float)(link_distance(link) * R(velocity(link.direction, axis)))) * side->normal[axis];
      approach -= t->velocity[axis] * side->normal[axis];
    }
    if (side->kind == SIDE_PRESSURE || outflow > 0 || (a->response > 0 && side->kind != SIDE_MIRROR && outflow == 0)) {
      const bool is_wall = side->kind != SIDE_PRESSURE && outflow == 0;
      if (height < (is_wall ? fminf(a->radius, SMALL_TRACER_RADIUS) : 0)) t->left_by = 1U + side->surface;
    } else if (height < WALL_CLEARANCE) {
      FOR_EACH_AXIS(axis) {
        t->offset[axis] += (WALL_CLEARANCE - height) * side->normal[axis];
        t->velocity[axis] += fmaxf(approach, 0) * side->normal[axis];
      }
    }
  }
}

/* Returns the squared distance from a tracer to a disc. The discs are just wide enough to cover a plane. */
OPERATOR float distance_to_disc(const Tracer *t, const WallDisc *disc) {
  float squared = 0, height = 0;
  FOR_EACH_AXIS(axis) {
    const float apart = (float)(t->cell[axis] - disc->cell[axis]) + (t->offset[axis] - disc->offset[axis]);
    squared += apart * apart;
    height += apart * disc->normal[axis];
  }
  const float beyond = fmaxf(sqrtf(fmaxf(squared - height * height, 0)) - (D == 2 ? 0.5F : 0.7072F), 0);
  return height * height + beyond * beyond;
}

/* A tracer sticks to the nearest wall within its radius. A tie goes to the lower surface number, so that the result
 * does not depend on the ranks. */
OPERATOR void touch_walls(const TracerArguments *a, Tracer *t) {
  const WallBins *walls = &a->walls;
  int low[3] = {0}, high[3] = {0};
  FOR_EACH_AXIS(axis) {
    low[axis] = (t->cell[axis] - tracer_reach(a->radius) - walls->origin[axis]) / walls->width;
    high[axis] = (t->cell[axis] + tracer_reach(a->radius) - walls->origin[axis]) / walls->width;
  }
  float nearest = a->radius * a->radius;
  for (int z = low[2]; z <= high[2]; z++)
    for (int y = low[1]; y <= high[1]; y++) {
      const uint32_t *row = walls->first + ((size_t)z * (size_t)walls->bins[1] + (size_t)y) * (size_t)walls->bins[0];
      for (const WallDisc *disc = walls->discs + row[low[0]]; disc < walls->discs + row[high[0] + 1]; disc++) {
        const float distance = distance_to_disc(t, disc);
        if (distance > nearest || (distance == nearest && 1U + disc->surface >= t->left_by)) continue;
        nearest = distance;
        t->left_by = 1U + disc->surface;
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

OPERATOR void move_tracer(const TracerArguments *a, size_t item) {
  Tracer t = a->tracers[item];
  const Home home = home_of(&a->view, &t);
  float ahead[3], fluid[3], slip = 0;
  UNROLLED(axis, 3) {
    ahead[axis] = limited_offset(t.offset[axis] + a->steps * t.velocity[axis]);
    slip += (t.fluid[axis] - t.velocity[axis]) * (t.fluid[axis] - t.velocity[axis]);
  }
  fluid_at(a, &home, ahead, fluid);
  const float tau = a->response > 0 ? response_time(a->response, a->reynolds * sqrtf(slip)) : 0;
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
  if (a->radius > SMALL_TRACER_RADIUS) touch_walls(a, &t);
  meet_sides(a, &home, &t);
  a->leaves[item] = t.left_by || !change_home(&a->view, &home, &t);
  a->tracers[item] = t;
}
PARALLEL_FOR_WIDE(move_tracers, TracerArguments, move_tracer)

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
