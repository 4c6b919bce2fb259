#include "models/sections/settings.h"

#include "case/consistency.h"

enum { MAX_SECTIONS = 1000 };

static const Key section_keys[] = {
    {"normal", KEY_DIRECTION, offsetof(SectionSpec, normal), "",
     "The direction across the plane, in which its `flow_rate` counts."},
    {"at", KEY_SPREAD, offsetof(SectionSpec, at), "m",
     "The position of the plane, as a point on it, or as a coordinate if `normal` is an axis."},
    {"min", KEY_VECTOR, offsetof(SectionSpec, min), "m",
     "The lowest corner of a box that limits the section, such as to one of several passages.", .implied = "no limit"},
    {"max", KEY_VECTOR, offsetof(SectionSpec, max), "m", "The highest corner of that box.", .implied = "no limit"},
    {0}};

static const Key top_keys[] = {
    {"sections", KEY_NAMED, offsetof(SectionSettings, sections), "",
     "Adds named planes across the flow. Each reports its flow rate, its pressures, the flow-weighted temperature and "
     "species, and how well those are mixed.",
     .implied = "none", .members = section_keys, .item_bytes = sizeof(SectionSpec)},
    {0}};

const ModelKeys sections_keys[] = {{NULL, top_keys}, {0}};

static bool check_section(const Case *c, SectionSpec *section, Error *error) {
  const Node *node = section->is.node;
  int axes = 0;
  for (int a = 0; a < 3; a++) {
    axes += section->normal.at[a] != 0;
    if (!node_given(node, "min") || a >= c->dimensions) section->min.at[a] = -INFINITY;
    if (!node_given(node, "max") || a >= c->dimensions) section->max.at[a] = INFINITY;
    if (section->min.at[a] > section->max.at[a])
      return node_fail(node, "min", error, "this lies above `max` along %c; swap them", 'x' + a);
  }
  if (c->dimensions == 2 && section->normal.at[2] != 0)
    return node_fail(node, "normal", error, "nothing flows along z in 2D; give \"x\", \"y\" or a vector");
  return axes == 1 || node_find(node, "at")->kind == NODE_LIST ||
         node_fail(node, "at", error, "one number does not place a tilted plane; give a point on it");
}

bool sections_check(Case *c, Error *error) {
  GPtrArray *sections = case_sections(c);
  if (!sections->len) return true;
  if (sections->len > MAX_SECTIONS)
    return node_fail(c->root, "sections", error, "there are more than 1000; leave some out");
  g_ptr_array_extend(c->needs.items, sections, NULL, NULL);
  for (guint i = 0; i < sections->len; i++)
    if (!check_section(c, sections->pdata[i], error)) return false;
  return !case_measures_permeability(c) || group_lacks(c->root, KEYS("sections"), "`sample`", error);
}
