#include "boundaries/duct_profile.h"

#include "lattice/stencil.h"

enum { NODES_ACROSS = 48, MOST_NODES = 2000 };
#define LEAST_ARM 1e-3

/* Node indices wrap round, which matters only on a periodic face. */
static SectionNode *node_at(const Section *s, int u, int v) {
  return &s->nodes[(size_t)((v + s->size[1]) % s->size[1]) * (size_t)s->size[0] +
                   (size_t)((u + s->size[0]) % s->size[0])];
}

static SectionNode *node_beside(const Section *s, int u, int v, int way) {
  const int step = way % 2 ? 1 : -1;
  return node_at(s, u + (way < 2 ? step : 0), v + (way < 2 ? 0 : step));
}

/* The nearest known values of phi on both sides of a node along one axis, and their distances in node spacings. */
typedef struct {
  double distance[2], phi[2];
} Flanks;

static Flanks flanks_of(const Section *s, int u, int v, int axis) {
  const SectionNode *node = node_at(s, u, v);
  Flanks flanks;
  for (int side = 0; side < 2; side++) {
    const double arm = node->arm[2 * axis + side];
    flanks.distance[side] = arm > 0 ? MAX(arm, LEAST_ARM) : 1;
    flanks.phi[side] = arm > 0 ? 0 : arm == ARM_MIRROR ? node->phi : node_beside(s, u, v, 2 * axis + side)->phi;
  }
  return flanks;
}

/* Makes one pass of successive over-relaxation, and returns the largest correction. It uses the finite differences of
 * Shortley and Weller (1938), which are exact for a parabola. */
static double relax(Section *s, double factor) {
  double change = 0;
  for (int v = 0; v < s->size[1]; v++)
    for (int u = 0; u < s->size[0]; u++) {
      SectionNode *node = node_at(s, u, v);
      double residual = 1, stiffness = 0;
      for (int axis = 0; axis < 2 && node->inside; axis++) {
        const Flanks f = flanks_of(s, u, v, axis);
        for (int side = 0; side < 2; side++) {
          const double weight = 2 / (f.distance[side] * (f.distance[0] + f.distance[1]));
          residual += weight * (f.phi[side] - node->phi);
          stiffness += weight;
        }
      }
      if (!node->inside) continue;
      node->phi += factor * residual / stiffness;
      change = MAX(change, fabs(residual / stiffness));
    }
  return change;
}

static void solve(Section *s) {
  bool walled[2] = {false, false};
  for (int i = 0; i < s->size[0] * s->size[1]; i++)
    for (int way = 0; way < 4 && s->nodes[i].inside; way++) {
      double *arm = &s->nodes[i].arm[way];
      if (*arm == ARM_OPEN && !node_beside(s, i % s->size[0], i / s->size[0], way)->inside) *arm = 0.5;
      walled[way / 2] |= *arm > 0;
    }
  s->walled_axes = walled[0] + walled[1];
  const int across = MAX(walled[0] * s->size[0], walled[1] * s->size[1]);
  for (int pass = 0; pass < 40 * across; pass++) {
    const double change = relax(s, 2 / (1 + 2.0 / across));
    if (!(change > 1e-9)) break;
  }
  for (int i = 0; i < s->size[0] * s->size[1]; i++) s->peak = MAX(s->peak, s->nodes[i].phi);
}

static Vec to_nodes(const Section *s, Vec point) {
  const Vec offset = vec_scale(vec_sub(point, s->origin), 1 / s->spacing);
  return vec(vec_dot(offset, s->axis[0]), vec_dot(offset, s->axis[1]), 0);
}

/* Intersects one edge of the opening's rim with the lines of nodes along an axis. It sets the nearby nodes' arms, and
 * finds the nodes inside by the parity of the crossings. */
static void cut_lines(Section *s, Vec from, Vec to, int axis) {
  const int other = 1 - axis;
  const double low = MIN(from.at[other], to.at[other]), high = MAX(from.at[other], to.at[other]);
  for (int line = MAX((int)ceil(low), 0); line < high && line < s->size[other]; line++) {
    const double at =
        from.at[axis] + (to.at[axis] - from.at[axis]) * (line - from.at[other]) / (to.at[other] - from.at[other]);
    for (int i = 0; i < s->size[axis]; i++) {
      SectionNode *node = axis ? node_at(s, line, i) : node_at(s, i, line);
      double *arm = &node->arm[2 * axis + (at > i)];
      if (axis == 0 && at > i) node->inside = !node->inside;
      if (fabs(at - i) <= 1 && (*arm == ARM_OPEN || fabs(at - i) < *arm)) *arm = MAX(fabs(at - i), LEAST_ARM);
    }
  }
}

Section section_of_opening(const Opening *opening, int dimensions) {
  const Vec *ends = (const Vec *)(void *)opening->rim->data, normal = opening->normal;
  const bool along_z = fabs(normal.at[2]) > 0.5;
  Section s = {opening->centre, {vec_unit(vec_cross(normal, vec(along_z, 0, !along_z)))}, 1};
  s.axis[1] = vec_cross(normal, s.axis[0]);
  Bounds bounds = bounds_empty();
  for (guint i = 0; i < opening->rim->len; i++) bounds_include(&bounds, to_nodes(&s, ends[i]));
  const Vec span = vec_sub(bounds.high, bounds.low);
  s.spacing = MAX(pow(opening->area, 1.0 / (dimensions - 1)) / NODES_ACROSS, MAX(span.at[0], span.at[1]) / MOST_NODES);
  for (int axis = 0; axis < 2; axis++) {
    const double before = axis < dimensions - 1 ? ceil(-bounds.low.at[axis] / s.spacing) + 1 : 0;
    s.size[axis] = axis < dimensions - 1 ? (int)(before + bounds.high.at[axis] / s.spacing) + 3 : 1;
    s.origin = vec_along(s.origin, s.axis[axis], -before * s.spacing);
  }
  s.nodes = g_new0(SectionNode, (size_t)s.size[0] * (size_t)s.size[1]);
  for (guint i = 0; i < opening->rim->len; i += 2)
    for (int axis = 0; axis < dimensions - 1; axis++)
      cut_lines(&s, to_nodes(&s, ends[i]), to_nodes(&s, ends[i + 1]), axis);
  solve(&s);
  return s;
}

typedef struct {
  int at[2];
  SectionNode node;
} FaceCell;

/* Returns the index of the cell's link along an axis, or -1 if it has none. */
static int64_t link_along(ListedCell listed, int directions, int axis, int side) {
  const int out = stencil_direction(directions, axis == 0 ? side : 0, axis == 1 ? side : 0, axis == 2 ? side : 0);
  if (axis >= stencil_dimensions(directions) || out < 0 || !(listed.cut >> out & 1)) return -1;
  return listed.first_link + count_bits(listed.cut & ((1U << out) - 1));
}

Section section_of_face(const Voxels *voxels, int directions, int surface, int face, const World *world) {
  const Block *block = &voxels->block;
  const int axes[2] = {(face / 2 + 1) % 3, (face / 2 + 2) % 3};
  g_autoptr(GArray) own = g_array_new(false, false, sizeof(FaceCell));
  for (const ListedCell *listed = voxels->cells; listed < voxels->cells + voxels->cell_count; listed++) {
    const int64_t straight = link_along(*listed, directions, face / 2, face % 2 ? 1 : -1);
    if (straight < 0 || voxels->surfaces[straight] != surface) continue;
    int at[3];
    block_coordinates(block, listed->cell, at);
    FaceCell cell = {.node.inside = true};
    for (int k = 0; k < 2; k++) cell.at[k] = block->first[axes[k]] + at[axes[k]] - block->extent.low[axes[k]];
    for (int way = 0; way < 4; way++) {
      const int64_t l = link_along(*listed, directions, axes[way / 2], way % 2 ? 1 : -1);
      if (l >= 0)
        cell.node.arm[way] =
            voxels->links[l].rule == RULE_WALL ? (double)voxels->links[l].distance / WHOLE_LINK : ARM_MIRROR;
    }
    g_array_append_val(own, cell);
  }
  Section s = {.origin = vec_of_ints(block->extent.low), .spacing = 1};
  for (int k = 0; k < 2; k++) s.size[k] = block->extent.high[axes[k]] - block->extent.low[axes[k]];
  s.axis[0].at[axes[0]] = s.axis[1].at[axes[1]] = 1;
  s.nodes = g_new0(SectionNode, (size_t)s.size[0] * (size_t)s.size[1]);
  size_t bytes;
  g_autofree FaceCell *cells = world_all_gather(world, own->data, own->len * sizeof(FaceCell), &bytes);
  for (size_t i = 0; i < bytes / sizeof *cells; i++) *node_at(&s, cells[i].at[0], cells[i].at[1]) = cells[i].node;
  solve(&s);
  return s;
}

/* Extrapolates from the nearest node inside the duct, with a parabola along each axis. */
double section_shape(const Section *s, Vec point) {
  if (!s->walled_axes) return 1;
  const Vec at = to_nodes(s, point);
  double nearest = INFINITY, phi = 0;
  for (int i = 0; i < 9; i++) {
    const int u = (int)lround(at.at[0]) + i % 3 - 1, v = (int)lround(at.at[1]) + i / 3 - 1;
    const Vec offset = vec_sub(at, vec(u, v, 0));
    if (u < 0 || v < 0 || u >= s->size[0] || v >= s->size[1] || !node_at(s, u, v)->inside ||
        vec_length(offset) >= nearest)
      continue;
    nearest = vec_length(offset);
    const double here = node_at(s, u, v)->phi;
    phi = here;
    for (int axis = 0; axis < 2; axis++) {
      const Flanks f = flanks_of(s, u, v, axis);
      const double before = (here - f.phi[0]) / f.distance[0], after = (f.phi[1] - here) / f.distance[1];
      phi += offset.at[axis] *
             (before + (after - before) * (offset.at[axis] + f.distance[0]) / (f.distance[0] + f.distance[1]));
    }
  }
  return CLAMP(phi / s->peak, 0, 1.01);
}
