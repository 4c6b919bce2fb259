/* The apertures come from height functions. Seen along an axis, each column of cells ends at a base cell, whose link
 * along that axis gives the height of the true wall. Between two columns, the open links reach down to a floor that the
 * two base cells set. The aperture is the area from that floor down to the true wall. A wall cell above a base cell
 * hands it the whole area of its links. What then remains at each base cell is the area of the true wall, exactly so
 * for a plane. The axes that are nearest to the normal share the apertures. */
#include "models/wall_function/apertures.h"

#define SMOOTH_TURN 0.7 /* the cosine of the sharpest bend that apertures lead round */
/* An axis counts if the normal's component along it is this share of the largest. That keeps within MOST_RISE. */
#define LEAST_AXIS_SHARE 0.7

static bool continues(const NearPatch *one, const NearPatch *other, int axis) {
  return vec_dot(one->normal, other->normal) > SMOOTH_TURN &&
         upwards(one->normal, axis) == upwards(other->normal, axis);
}

/* Returns the base of the same wall in the cell at an offset from a patch, or NULL. */
static const NearPatch *base_at(const NearPatches *near, const NearPatch *from, const int offset[3], int axis) {
  const NearPatch *end;
  for (const NearPatch *patch = near_patches_at(near, from, offset, &end); patch < end; patch++)
    if (patch->depth[axis] > 0 && continues(from, patch, axis)) return patch;
  return NULL;
}

/* Returns the nearest base in the column at a sideways offset, or NULL. It sets how many cells higher that lies. */
static const NearPatch *base_beside(const NearPatches *near, const NearPatch *from, const int sideways[3], int axis,
                                    int *rise) {
  int offset[3] = {sideways[0], sideways[1], sideways[2]};
  for (int k = 1; k <= 2 * MOST_RISE + 1; k++) {
    *rise = k % 2 ? k / 2 : -k / 2;
    offset[axis] = *rise * upwards(from->normal, axis);
    const NearPatch *base = base_at(near, from, offset, axis);
    if (base) return base;
  }
  return NULL;
}

/* Returns the base under a patch, which may be in its own cell, or NULL. It sets how many cells lower that lies. */
static const NearPatch *base_under(const NearPatches *near, const NearPatch *from, int axis, int *drop) {
  int offset[3] = {0, 0, 0};
  for (*drop = 0; *drop <= MOST_RISE; ++*drop) {
    offset[axis] = -*drop * upwards(from->normal, axis);
    const NearPatch *base = base_at(near, from, offset, axis);
    if (base) return base;
  }
  return NULL;
}

/* Returns an axis's share of the aperture between two patches. */
static double axis_share(const NearPatch *one, const NearPatch *other, int axis) {
  const Vec sum = vec_add(one->normal, other->normal);
  const double least = LEAST_AXIS_SHARE * MAX(fabs(sum.at[0]), MAX(fabs(sum.at[1]), fabs(sum.at[2])));
  double all = 0;
  for (int a = 0; a < 3; a++) all += MAX(0, fabs(sum.at[a]) - least);
  return MAX(0, fabs(sum.at[axis]) - least) / all;
}

void aperture_merge(DraftAperture *sum, const DraftAperture *added) {
  sum->area = vec_add(sum->area, added->area);
  for (int a = 0; a < 3; a++)
    for (int k = 0; k < 2; k++) sum->anisotropy.twice[a][k] += added->anisotropy.twice[a][k];
  sum->anisotropy.xyz += added->anisotropy.xyz;
}

bool aperture_is_closed(const DraftAperture *aperture) {
  double size = vec_length(aperture->area) + fabsf(aperture->anisotropy.xyz);
  for (int a = 0; a < 3; a++) size += fabsf(aperture->anisotropy.twice[a][0]) + fabsf(aperture->anisotropy.twice[a][1]);
  return size < 1e-4;
}

void apertures_add(const NearPatches *near, GArray *apertures, DraftAperture added) {
  for (int a = 0; a < 3; a++) {
    if (!(added.to->mirrored >> a & 1)) continue;
    added.area.at[a] = added.anisotropy.twice[a][0] = added.anisotropy.twice[a][1] = added.anisotropy.xyz = 0;
  }
  added.to = near_patch(near, added.to->original);
  for (guint i = 0; i < apertures->len; i++) {
    DraftAperture *draft = &g_array_index(apertures, DraftAperture, i);
    if (memcmp(draft->to->at, added.to->at, sizeof added.to->at) == 0) return aperture_merge(draft, &added);
  }
  g_array_append_val(apertures, added);
}

/* Adds a number of links in the direction c, which need not be whole. */
static void add_links(DraftAperture *aperture, int stencil, const int c[3], double links) {
  const double area = 6 * stencil_weight(stencil, stencil_direction(stencil, c[0], c[1], c[2])) * links;
  aperture->area = vec_along(aperture->area, vec_of_ints(c), area);
  for (int a = 0; a < 3; a++)
    for (int k = 0; k < 2; k++)
      aperture->anisotropy.twice[a][k] += (float)(area * c[a] * (1.5 * abs(c[(a + 1 + k) % 3]) - 0.5));
  aperture->anisotropy.xyz += (float)(1.5 * area * c[0] * c[1] * c[2]);
}

/* Each direction of the stencil that leads to the other column adds a link for each cell of height below its floor. */
static DraftAperture between(int stencil, const NearPatch *base, const NearPatch *other, const int sideways[3],
                             int axis, int rise) {
  const double wall = (rise - base->depth[axis] - other->depth[axis]) / 2;
  DraftAperture aperture = {other};
  for (int up = -1; up <= 1; up++) {
    int c[3] = {sideways[0], sideways[1], sideways[2]};
    c[axis] = up * upwards(base->normal, axis);
    if (stencil == 19 && c[0] && c[1] && c[2]) continue;
    const double floor = MAX(up / 2.0, rise - up / 2.0) - 0.5;
    add_links(&aperture, stencil, c, (floor - wall) * axis_share(base, other, axis));
  }
  return aperture;
}

/* Two bases are joined only if each finds the other, so that what leaves one always enters the other. */
static void join_columns(const NearPatches *near, const NearPatch *base, int axis, GArray *apertures) {
  const int stencil = near->grid->numerics.variant.directions;
  for (int i = 0; i < stencil; i++) {
    int sideways[3], back[3], rise, fall;
    for (int a = 0; a < 3; a++) back[a] = -(sideways[a] = stencil_velocity(stencil, i, a));
    if (sideways[axis] || i == stencil / 2) continue;
    const NearPatch *other = base_beside(near, base, sideways, axis, &rise);
    if (!other || axis_share(base, other, axis) == 0 || base_beside(near, other, back, axis, &fall) != base ||
        fall != -rise)
      continue;
    apertures_add(near, apertures, between(stencil, base, other, sideways, axis, rise));
  }
}

/* Returns the aperture through which a cell hands its links to its base. It leads to `to`, which is one of the two. */
static DraftAperture handed_down(const NearPatches *near, const NearPatch *upper, const NearPatch *base,
                                 const NearPatch *to, int axis) {
  const int stencil = near->grid->numerics.variant.directions;
  DraftAperture aperture = {to};
  for (int i = 0; i < stencil; i++) {
    const int c[3] = {stencil_velocity(stencil, i, 0), stencil_velocity(stencil, i, 1),
                      stencil_velocity(stencil, i, 2)};
    if (upper->directions >> i & 1)
      add_links(&aperture, stencil, c, (to == base ? 1 : -1) * axis_share(upper, base, axis));
  }
  return aperture;
}

static void join_cells_above(const NearPatches *near, const NearPatch *base, int axis, GArray *apertures) {
  int offset[3] = {0, 0, 0}, drop;
  for (int rise = 1; rise <= MOST_RISE; rise++) {
    offset[axis] = rise * upwards(base->normal, axis);
    const NearPatch *end;
    for (const NearPatch *upper = near_patches_at(near, base, offset, &end); upper < end; upper++)
      if (base_under(near, upper, axis, &drop) == base && drop == rise)
        apertures_add(near, apertures, handed_down(near, upper, base, upper, axis));
  }
}

void apertures_find(const NearPatches *near, const NearPatch *patch, GArray *apertures) {
  for (int axis = 0; axis < near->grid->c->dimensions; axis++) {
    int drop;
    const NearPatch *base = base_under(near, patch, axis, &drop);
    if (base && drop) apertures_add(near, apertures, handed_down(near, patch, base, base, axis));
    if (base != patch) continue;
    join_columns(near, patch, axis, apertures);
    join_cells_above(near, patch, axis, apertures);
  }
}
