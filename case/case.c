#include "case/case.h"

#include "case/syntax.h"

Node *case_put_default(Node *group, const char *name, const char *text) {
  Error ignored = {0};
  Node *node = syntax_read_value(text, group->file, group->line, &ignored);
  node->is_default = true;
  node_put(group, name, node);
  return node;
}

void case_free(Case *c) {
  if (!c) return;
  node_free(c->root);
  if (c->passage) c->free_passage(c->passage);
  for (guint i = 0; c->boundaries && i < c->boundaries->len; i++)
    if (case_boundary(c, i)->waveform.knots) g_array_unref(case_boundary(c, i)->waveform.knots);
  g_array_unref(c->constants);
  GPtrArray *arrays[] = {c->lists,       c->moving_bodies,    c->needs.formulas, c->needs.carried_formulas,
                         c->needs.items, c->needs.field_names};
  for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) g_ptr_array_unref(arrays[i]);
  for (int i = 0; i < MAX_MODELS; i++) g_free(c->model_settings[i]);
  g_free(c);
}

void case_note_default(Case *c, const char *path, const char *format, ...) {
  if (node_given(c->root, path)) return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  const char *name = strrchr(path, '.');
  g_autofree char *group = g_strndup(path, (size_t)(name - path));
  case_put_default(node_find(c->root, group), name + 1, text);
}

void case_fill_default(Case *c, const char *path, double *member, double value) {
  if (node_given(c->root, path)) return;
  *member = value;
  case_note_default(c, path, "%.17e", value);
}

char *case_vector_text(const Case *c, Vec v) {
  if (c->dimensions == 2) return g_strdup_printf("(%.17e, %.17e)", v.at[0], v.at[1]);
  return g_strdup_printf("(%.17e, %.17e, %.17e)", v.at[0], v.at[1], v.at[2]);
}

double case_wall_offset(const Case *c, int axis) {
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->faces >> (2 * axis + 1) & 1 &&
        (case_boundary(c, i)->type != BOUNDARY_WALL || case_boundary(c, i)->velocity[0].node))
      return 0;
  const double exact = c->domain.size.at[axis] / c->domain.spacing, offset = exact - round(exact);
  const bool fits = axis >= c->dimensions || fabs(offset) < 1e-3 || c->domain.periodic >> axis & 1;
  const bool needs_whole_cells =
      c->finest_level || c->needs.whole_cells || case_measures_permeability(c) || c->found.began_in_format_1;
  return fits || needs_whole_cells ? 0 : offset;
}

bool case_is_plain_passage(const Case *c) {
  for (guint i = 0; i < c->boundaries->len; i++)
    if (node_given(case_boundary(c, i)->is.node, "where") ||
        (case_boundary(c, i)->type == BOUNDARY_WALL && case_boundary(c, i)->velocity[0].node))
      return false;
  const bool is_pipe =
      c->bodies->len == 1 && c->container && !c->container->stl && !c->container->image && c->container->spin.rate == 0;
  return !c->needs.obstructs && (!c->bodies->len || is_pipe) && c->domain.periodic != 7;
}

Vec case_gravity_at(const Case *c, double time) {
  Vec gravity = vec(0, 0, 0);
  for (int a = 0; a < c->dimensions; a++) {
    const Expression *component = &c->gravity_formula[a];
    g_autoptr(Formula) formula = component->uses ? formula_create(component) : NULL;
    gravity.at[a] = formula ? formula_value(formula, vec(0, 0, 0), time) : component->value;
  }
  return gravity;
}

int case_vertical_axis(const Case *c) {
  int up = c->dimensions - 1;
  for (int a = 0; a < c->dimensions; a++)
    if (fabs(c->gravity.at[a]) > fabs(c->gravity.at[up])) up = a;
  return up;
}
