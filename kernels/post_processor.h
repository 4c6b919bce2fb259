/* Calls an extension's post-processor with the surroundings of each cell. */
#pragma once
#include "kernels/state.h"

#include "kernels/link_rules.h"
#include "lattice/extension.h"
#include "operators/post_processor.h"

#include WHORL_EXTENSION_FILE

OPERATOR void look_around(Surroundings *here, const PostArguments *a, uint32_t cell, const int at[3]) {
  const Links *links = &a->view.links;
  const scalar *field = (const scalar *)a->before;
  here->value = field[cell];
  UNROLLED(face, 2 * D) here->side[face / 2][face % 2] = SIDE_FLUID;
  if (a->view.mask[cell] & MASK_LINKED) {
    const uint32_t linked = linked_index(links, cell);
    for (uint32_t i = links->first_side[linked]; i < links->first_side[linked + 1]; i++)
      UNROLLED(face, 2 * D)
        if (links->sides[i].face == face) here->side[face / 2][face % 2] = (SideKind)links->sides[i].kind;
  }
  UNROLLED(face, 2 * D) {
    int next[3] = {at[0], at[1], at[2]};
    next[face / 2] += face % 2 ? 1 : -1;
    here->beside[face / 2][face % 2] = here->side[face / 2][face % 2] == SIDE_FLUID
                                           ? field[block_index(&a->view.block, next[0], next[1], next[2])]
                                           : here->value;
  }
}

/* The strain rate S follows from the stress, which is P = -2/3 tau S. */
OPERATOR void post_process_cell(const PostArguments *a, size_t item) {
  const LatticeView *view = &a->view;
  const uint32_t cell = (uint32_t)item;
  if (!mask_is_fluid(view->mask[cell]) || !block_holds(&view->block, cell)) return;
  int at[3];
  block_coordinates(&view->block, cell, at);
  const Flow flow = flow_of(load_moments(view, cell));
  const Relaxation r = relaxation_at(view, cell, view->features);
  Surroundings here;
  look_around(&here, a, cell, at);
  here.spacing = NUMBER(a->spacing);
  here.time_step = NUMBER(a->time_step);
  FOR_EACH_AXIS(axis) {
    here.position[axis] = NUMBER(a->origin[axis]) + here.spacing * (R(view->block.first[axis] + at[axis]) + R(0.5));
    here.velocity[axis] = fluid_velocity(&flow, &r, axis) * here.spacing / here.time_step;
  }
  here.pressure = NUMBER(a->pascals) * (flow.excess + pressure_beyond_lattice(view, at));
  here.strain_rate = R(1.5) * viscous_rate(&flow, &r) * square_root(R(2) * stress_squared(&flow)) / here.time_step;
  ((scalar *)a->after)[cell] = WHORL_POST_PROCESSOR(&here);
}
PARALLEL_FOR(post_process, PostArguments, post_process_cell)
