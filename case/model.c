#include "case/model.h"

int model_row(const Model *model) {
  int row = 0;
  while (models[row] != model) row++;
  return row;
}

bool model_exists(const char *name) {
  FOR_EACH_MODEL(row)
    if (g_str_equal(models[row]->name, name)) return true;
  return false;
}

/* Returns a copy of one group's keys, followed by those that the models add. The copy is never freed. */
static Key *with_model_keys(const Key *keys, const char *group) {
  GArray *all = g_array_new(true, false, sizeof(Key));
  for (const Key *key = keys; key->name; key++) g_array_append_vals(all, key, 1);
  FOR_EACH_MODEL(row)
    for (const ModelKeys *added = models[row]->keys; added && added->keys; added++) {
      if (g_strcmp0(added->group, group)) continue;
      for (const Key *key = added->keys; key->name; key++) {
        Key copy = *key;
        copy.is_of_model = true;
        g_array_append_val(all, copy);
      }
    }
  return (Key *)(void *)g_array_free(all, false);
}

static void *join_keys(void *unused G_GNUC_UNUSED) {
  Key *top = with_model_keys(flow_keys, NULL);
  for (Key *key = top; key->name; key++)
    if (key->members && !key->is_of_model) key->members = with_model_keys(key->members, key->name);
  return top;
}

const Key *case_keys(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, join_keys, NULL);
}

bool case_claim_field_name(Case *c, const char *name, const Node *node, Error *error) {
  static const char taken[] =
      "^([xyzpt]|[ufm][xyz]|c[dlp]|time|step|mass|volume|solid|kinetic_energy|dissipation|"
      "acceleration|flow_rate|heat|nusselt|velocity|speed|pressure|temperature|q_criterion|"
      "strain_rate|y_plus|tawss|osi|(vorticity|reynolds_stress|wall_shear_stress|mean_|rms_|max_).*|"
      ".*_(flow|count|residence_time))$";
  if (strlen(name) > 64 || strchr(name, '*'))
    return node_fail(node, NULL, error, "this name cannot be used in files; use up to 64 letters, digits, _ and -");
  if (g_regex_match_simple(taken, name, G_REGEX_CASELESS, 0))
    return node_fail(node, NULL, error, "Whorl uses this name for a result or a quantity; choose another");
  for (guint i = 0; i < c->needs.field_names->len; i++) {
    const char *other = c->needs.field_names->pdata[i];
    if (g_str_equal(name, other))
      return node_fail(node, NULL, error, "another quantity is called \"%s\" too; rename or remove one", name);
    if (!g_ascii_strcasecmp(name, other))
      return node_fail(node, NULL, error, "this differs from `%s` in letter case alone; rename one", other);
  }
  g_ptr_array_add(c->needs.field_names, (char *)name);
  return true;
}

bool case_admits_moving_points(const Case *c, const char *key, Error *error) {
  if (node_given(c->root, "time.steady"))
    return node_fail(c->root, "time.steady", error,
                     "this does not work with `%s`, which move on in a steady flow; remove it, and set time.end", key);
  return !case_measures_permeability(c) || group_lacks(c->root, KEYS(key), "`sample`", error);
}

bool case_take_moving_bodies(Case *c, Error *error) {
  FOR_EACH_MODEL(row)
    if (models[row]->take_bodies && !models[row]->take_bodies(c, error)) return false;
  return true;
}

void case_note_carried_formula(Case *c, const Expression *formula) {
  if (!(formula->uses & USES_T)) return;
  g_ptr_array_add(c->needs.formulas, (void *)formula);
  g_ptr_array_add(c->needs.carried_formulas, (void *)formula);
}
