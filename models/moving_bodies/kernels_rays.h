/* Casts a cell's links against a body's facets, in the body's frame. */
#pragma once
#include "models/moving_bodies/kernels.h"
#include "operators/directions.h"

#define NO_HIT 2.0F
#define EDGE_SLACK 1e-4F /* so that no ray slips between two facets */

OPERATOR float slope(const float function[3], const float v[3]) {
  return function[0] * v[0] + function[1] * v[1] + function[2] * v[2];
}

/* A facet's three functions at one point. */
typedef struct {
  float height, first, second;
} OverFacet;

OPERATOR OverFacet over_facet(const Facet *f, const float point[3]) {
  const OverFacet over = {slope(f->height, point) + f->height[3], slope(f->first, point) + f->first[3],
                          slope(f->second, point) + f->second[3]};
  return over;
}

/* Returns the share of a step at which it meets the facet, or NO_HIT. */
OPERATOR float facet_hit(const Facet *f, OverFacet start, const float step[3], float slack) {
  const float rise = slope(f->height, step);
  if ((start.height > 0) == (start.height + rise > 0)) return NO_HIT;
  const float t = -start.height / rise, first = start.first + t * slope(f->first, step),
              second = start.second + t * slope(f->second, step);
  return first >= -slack && second >= -slack && first + second <= 1 + slack ? t : NO_HIT;
}

/* A point in the body's frame, with the facets near it. */
typedef struct {
  float point[3], to_probe[3];
  uint32_t first, end;
  int winding; /* at the probe */
} BodyPoint;

OPERATOR void to_body_frame(const Pose *pose, const float v[3], float turned[3]) {
  UNROLLED(a, 3) turned[a] = pose->axes[a][0] * v[0] + pose->axes[a][1] * v[1] + pose->axes[a][2] * v[2];
}

OPERATOR void to_lattice_frame(const Pose *pose, const float v[3], float turned[3]) {
  UNROLLED(a, 3) turned[a] = pose->axes[0][a] * v[0] + pose->axes[1][a] * v[1] + pose->axes[2][a] * v[2];
}

OPERATOR BodyPoint body_point(const FacetBins *bins, const Pose *pose, const int from_anchor[3]) {
  BodyPoint p = {{0}};
  float arm[3];
  UNROLLED(a, 3) arm[a] = (float)from_anchor[a] - pose->pivot[a];
  to_body_frame(pose, arm, p.point);
  int at[3];
  UNROLLED(a, 3) {
    at[a] = (int)floorf((p.point[a] - bins->corner[a]) * (1.0F / BIN_CELLS));
    if (at[a] < 0 || at[a] >= bins->count[a]) return p;
    p.to_probe[a] = bins->corner[a] + (float)(BIN_CELLS * at[a]) + bin_probe(a) - p.point[a];
  }
  const size_t bin = ((size_t)at[2] * (size_t)bins->count[1] + (size_t)at[1]) * (size_t)bins->count[0] + (size_t)at[0];
  p.first = bins->starts[bin];
  p.end = bins->starts[bin + 1];
  p.winding = (int)bins->windings[bin];
  return p;
}

/* A walk through a bin's facets. It loads ahead, since a GPU would otherwise wait twice for each. */
typedef struct {
  uint32_t k, index_after;
  Facet facet;
} FacetWalk;

OPERATOR uint32_t listed_facet(const FacetBins *bins, const BodyPoint *p, uint32_t k) {
  return k < p->end ? bins->lists[k] : 0;
}

OPERATOR FacetWalk first_facets(const FacetBins *bins, const BodyPoint *p) {
  const FacetWalk walk = {p->first, listed_facet(bins, p, p->first + 1), bins->facets[listed_facet(bins, p, p->first)]};
  return walk;
}

OPERATOR Facet next_facet(const FacetBins *bins, const BodyPoint *p, FacetWalk *walk) {
  const Facet facet = walk->facet;
  walk->facet = bins->facets[walk->index_after];
  walk->index_after = listed_facet(bins, p, walk->k + 2);
  return facet;
}

/* Whether no link reaches the edge at which a barycentric coordinate is 0. */
OPERATOR bool is_far_outside(const float function[4], float value) {
  return value < -2 * EDGE_SLACK && value * value > (D + 0.1F) * slope(function, function);
}

OPERATOR bool is_within_reach(const Facet *f, OverFacet over) {
  return over.height * over.height <= D && !is_far_outside(f->first, over.first) &&
         !is_far_outside(f->second, over.second);
}

/* Counts the facets between the point and its bin's probe. Solids that overlap then make one. `clearance` gets the
 * least height over a facet that a link may reach. */
OPERATOR bool locate_point(const FacetBins *bins, const BodyPoint *p, float *clearance) {
  int winding = p->winding;
  *clearance = NO_HIT;
  for (FacetWalk walk = first_facets(bins, p); walk.k < p->end; walk.k++) {
    const Facet f = next_facet(bins, p, &walk);
    const OverFacet over = over_facet(&f, p->point);
    if (is_within_reach(&f, over)) *clearance = fminf(*clearance, fabsf(over.height));
    if (facet_hit(&f, over, p->to_probe, 0) != NO_HIT) winding += over.height > 0 ? -1 : 1;
  }
  return winding && !bins->is_sheet;
}

OPERATOR bool is_inside(const FacetBins *bins, const BodyPoint *p) {
  float clearance;
  return locate_point(bins, p, &clearance);
}

/* Returns the share of a step at which it first meets the surface, or NO_HIT. */
OPERATOR float first_hit(const FacetBins *bins, const BodyPoint *p, const float step[3]) {
  float first = NO_HIT;
  for (FacetWalk walk = first_facets(bins, p); walk.k < p->end; walk.k++) {
    const Facet f = next_facet(bins, p, &walk);
    first = fminf(first, facet_hit(&f, over_facet(&f, p->point), step, EDGE_SLACK));
  }
  return first;
}

/* See BodyCell.hits. The least of several is the nearest. */
#define HIT_STEPS ((float)((1 << (32 - BIN_FACET_BITS)) - 2))
OPERATOR float hit_distance(uint32_t hit) { return (float)(hit >> BIN_FACET_BITS) * (1 / HIT_STEPS); }
OPERATOR uint32_t hit_facet(uint32_t hit) { return hit & ((1U << BIN_FACET_BITS) - 1); }

/* As facet_hit, for all links. In the lattice's frame their slopes are sums, and only one of a pair can cross the
 * plane. */
OPERATOR void cast_at_facet(const Pose *pose, const Facet *f, OverFacet over, uint32_t index, uint32_t hits[Q]) {
  float normal[3], first[3], second[3];
  to_lattice_frame(pose, f->height, normal);
  to_lattice_frame(pose, f->first, first);
  to_lattice_frame(pose, f->second, second);
  FOR_EACH_PAIR(i) {
    const float rise = project(i, normal), size = fabsf(rise), sign = copysignf(1, rise),
                u = sign * (over.first * rise - over.height * project(i, first)),
                v = sign * (over.second * rise - over.height * project(i, second)), slack = EDGE_SLACK * size;
    if (!((fabsf(over.height) < size) & (u >= -slack) & (v >= -slack) & (u + v <= size + slack))) continue;
    const uint32_t hit = (uint32_t)(fabsf(over.height) / size * HIT_STEPS + 0.5F) << BIN_FACET_BITS | index;
    const bool is_forward = (over.height > 0) == (rise < 0);
    if (is_forward && hit < hits[i]) hits[i] = hit;
    if (!is_forward && hit < hits[opposite(i)]) hits[opposite(i)] = hit;
  }
}

/* Finds where each link first meets the body. Returns a bit for each that does. */
OPERATOR uint32_t cast_links(const BodyArguments *a, const BodyPoint *p, uint32_t hits[Q]) {
  const FacetBins *bins = &a->bins;
  FOR_EACH_DIRECTION(i) hits[i] = ~0U;
  for (FacetWalk walk = first_facets(bins, p); walk.k < p->end; walk.k++) {
    const Facet f = next_facet(bins, p, &walk);
    const OverFacet over = over_facet(&f, p->point);
    if (!is_within_reach(&f, over)) continue;
    cast_at_facet(&a->now, &f, over, walk.k - p->first, hits);
  }
  uint32_t cut = 0;
  FOR_EACH_DIRECTION(i) cut |= (uint32_t)(hits[i] != ~0U) << i;
  return cut;
}

/* Returns whether the surface passes over a cell between two of its places, and then the normal towards the second. */
OPERATOR bool is_passed_over(const FacetBins *bins, const BodyPoint *from, const BodyPoint *to, float normal[3]) {
  float step[3], last = -1;
  UNROLLED(axis, 3) step[axis] = to->point[axis] - from->point[axis];
  for (FacetWalk walk = first_facets(bins, from); walk.k < from->end; walk.k++) {
    const Facet f = next_facet(bins, from, &walk);
    const OverFacet over = over_facet(&f, from->point);
    const float t = facet_hit(&f, over, step, EDGE_SLACK);
    if (t == NO_HIT || t <= last) continue;
    last = t;
    UNROLLED(axis, 3) normal[axis] = over.height > 0 ? -f.height[axis] : f.height[axis];
  }
  return last >= 0;
}
