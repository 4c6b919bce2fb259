#include "setup/phase_check.h"

#include "base/text.h"
#include "case/formula_sampling.h"
#include "case/values.h"

enum { SAMPLES = 4096 };
#define MOST_TENSION 2 /* N/m; that of molten iron is 1.9 */

static bool check_condition(const Case *c, Formula *where, const Node *node, Error *error) {
  for (int i = 0; i < SAMPLES; i++) {
    const Vec point = sampling_point(c, i);
    const double value = formula_value(where, point, 0);
    if (value != 0 && value != 1)
      return node_fail(node, NULL, error,
                       "this must be true (1) or false (0), but it is %g at %s; write a comparison such as "
                       "\"y < 0.25\", and join several with && or ||",
                       value, point_text(point, c->dimensions).text);
  }
  return true;
}

static bool leaves_a_cell(const GridSetup *grid, Formula *where) {
  const Block *block = &grid->voxels.block;
  for (uint32_t cell = 0; cell < block->length; cell++) {
    if (!mask_is_own_fluid(grid->voxels.mask[cell])) continue;
    int at[3];
    block_coordinates(block, cell, at);
    const Vec centre = units_to_point(&grid->numerics.units, vec_add(vec_of_ints(at), vec_of_ints(block->first)));
    if (formula_value(where, centre, 0) == 0) return true;
  }
  return false;
}

static bool check_where(Setup *setup, const Node *node, Error *error) {
  Expression expression = {.value = node->number};
  if (node->kind == NODE_TEXT && !expression_parse(&expression, node->text, setup->c->constants, USES_SPACE, error))
    return false;
  g_autoptr(Formula) where = formula_create(&expression);
  if (!check_condition(setup->c, where, node, error)) return false;
  if (expression.uses && !world_any(setup->world, leaves_a_cell(setup->grids, where)))
    add_line(setup->warnings, "%s.where fills the whole domain; check that its lengths are in m, or write where = 1",
             setup->c->needs.phase);
  return true;
}

bool phase_check(Setup *setup, Error *error) {
  const Case *c = setup->c;
  if (!c->needs.phase) return true;
  const Node *group = node_find(c->root, c->needs.phase);
  double tension = 0;
  if (node_given(group, "surface_tension") && (case_has_material(c) || node_given(group, "material")) &&
      value_read_number(c, node_find(group, "surface_tension"), &tension, error) && tension > MOST_TENSION)
    add_line(setup->warnings, "%s.surface_tension is %g N/m, and that of water is 0.073; if you meant mN/m, write %g",
             c->needs.phase, tension, tension / 1000);
  return !node_given(group, "where") || check_where(setup, node_find(group, "where"), error);
}
