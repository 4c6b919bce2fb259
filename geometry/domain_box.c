#include "geometry/domain_box.h"

#include "geometry/passage/search.h"
#include "geometry/scene.h"

bool domain_size_is_fixed(const Case *c, int axis) {
  bool tied = node_given(c->root, "domain.size") || c->domain.periodic >> axis & 1;
  for (guint i = 0; i < c->boundaries->len; i++) tied |= (case_boundary(c, i)->faces >> 2 * axis & 3) != 0;
  return tied;
}

/* Metal that conducts heat must lie in the domain as a whole, also far from the passage. */
static Bounds bounds_of_passage(const Case *c, Error *error) {
  Bounds bounds = c->passage->bounds;
  for (guint i = 0; i < c->bodies->len && c->needs.solids_conduct; i++) {
    const Bounds own = scene_body_bounds(case_body(c, i), c->dimensions, error);
    if (vec_length(vec_sub(own.high, own.low)) < 1e8) bounds = bounds_around(bounds, own);
  }
  return bounds;
}

bool domain_fit(Case *c, Error *error) {
  if (c->domain.is_in_part && !passage_find(c, error)) return false;
  if (node_find(c->root, "domain.size")) return true;
  const Bounds bounds =
      c->passage ? bounds_of_passage(c, error) : scene_body_bounds(c->container, c->dimensions, error);
  const bool has_origin = node_given(c->root, "domain.origin");
  for (int a = 0; a < c->dimensions && error_ok(error); a++) {
    const double low = has_origin ? c->domain.origin.at[a] : bounds.low.at[a], length = bounds.high.at[a] - low;
    const double exact = length / c->domain.spacing;
    if (c->passage && !(length > 0))
      return node_fail(c->root, "domain.origin", error, "this lies beyond the passage along %c; remove it", 'x' + a);
    if (bounds.high.at[a] - bounds.low.at[a] > 1e8 || !(length > 0))
      return node_fail(c->root, "domain.size", error,
                       "bodies.%s has no end beyond the origin along %c; give the size, in m", c->container->is.name,
                       'x' + a);
    /* A boundary on a face must not lie behind the body's cap, so there the domain is rounded inwards. */
    double cells = exact;
    if (!(c->domain.periodic >> a & 1)) cells = domain_size_is_fixed(c, a) ? floor(exact + 1e-4) : ceil(exact - 1e-4);
    /* A layer of metal keeps the part's walls off the faces, where they would count as the domain's own. */
    if (c->passage && !domain_size_is_fixed(c, a)) cells += has_origin ? 1 : 2;
    c->domain.size.at[a] = MAX(cells, 1) * c->domain.spacing;
    c->domain.origin.at[a] = has_origin ? low : low + (length - c->domain.size.at[a]) / 2;
  }
  g_autofree char *size = case_vector_text(c, c->domain.size), *origin = case_vector_text(c, c->domain.origin);
  case_note_default(c, "domain.size", "%s", size);
  case_note_default(c, "domain.origin", "%s", origin);
  return error_ok(error);
}
