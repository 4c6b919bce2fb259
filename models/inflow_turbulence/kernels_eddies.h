/* Synthetic eddies (Jarrin and others 2006) that drift through an inlet. The velocity is the curl of their vector
 * potential (compare Poletto, Craft and Revell 2013), so it has no divergence, and makes little sound. An eddy's place
 * and signs come from the indices of its box, so the velocity depends only on place and time. */
#pragma once
#include "kernels/link_rules.h"
#include "models/inflow_turbulence/kernels.h"

/* A vector potential and its gradient. */
typedef struct {
  scalar value[3], slope[3][3];
} Potential;

#define SIGN_BITS (7ULL << 48)
OPERATOR scalar random_sign(uint64_t bits, int which) { return bits >> (48 + which) & 1 ? R(1) : R(-1); }

/* Adds the eddy of one box, whose lowest corner is `offset` boxes behind the point. Its shape is the product of
 * (1 - r^2)^2 along the axes. */
OPERATOR void add_eddy(const Eddies *eddies, uint64_t bits, const scalar offset[3], Potential *psi) {
  scalar shape[3] = {1, 1, 1}, slope[3] = {0, 0, 0};
  FOR_EACH_AXIS(a) {
    const scalar r = offset[a] - R((uint32_t)(bits >> 16 * a) & 0xffffU) * R(0x1p-16), rest = R(1) - r * r;
    if (rest <= 0) return;
    shape[a] = rest * rest;
    slope[a] = R(-4) * r * rest;
  }
  const scalar tilt = NUMBER(eddies->tilt), last = random_sign(bits, 2);
  const scalar sign[3] = {NUMBER(eddies->first_share) *
                              (tilt * last + square_root(R(1) - tilt * tilt) * random_sign(bits, 0)),
                          random_sign(bits, 1), last};
  UNROLLED(k, 3) {
    psi->value[k] += sign[k] * shape[0] * shape[1] * shape[2];
    FOR_EACH_AXIS(a) psi->slope[k][a] += sign[k] * slope[a] * shape[(a + 1) % 3] * shape[(a + 2) % 3];
  }
}

OPERATOR Potential potential_of_octave(const Eddies *eddies, int index, const float place[3], int64_t step) {
  const Octave *octave = &eddies->octaves[index];
  uint64_t keys[D][3];
  unsigned reversed = 0; /* a bit for each of the three boxes along the stream */
  scalar within[D];
  FOR_EACH_AXIS(a) {
    const double at = place[a] * octave->boxes_per_metre[a] - ((double)step + 0.5) * octave->boxes_per_step[a];
    const int64_t own = (int64_t)floor(at), period = octave->period[a];
    within[a] = R(at - (double)own);
    UNROLLED(side, 3) {
      const uint64_t box = (uint64_t)(period ? ((own + side - 1) % period + period) % period : own + side - 1),
                     twin = a == 0 && eddies->paired ? box & 2 : 0;
      reversed |= (twin ? 1U : 0U) << side;
      keys[a][side] = mix_bits((box - twin) * 32 + (uint64_t)(4 * index + a + 1));
    }
  }
  Potential psi = {{0}};
  for (int around = 0; around < (D == 3 ? 27 : 9); around++) {
    uint64_t key = 0;
    scalar offset[3] = {0, 0, 0};
    FOR_EACH_AXIS(a) {
      const int side = (a == 0 ? around : a == 1 ? around / 3 : around / 9) % 3;
      key += side == 0 ? keys[a][0] : side == 1 ? keys[a][1] : keys[a][2];
      offset[a] = within[a] + R(1 - side);
    }
    add_eddy(eddies, mix_bits(key) ^ (reversed >> around % 3 & 1 ? SIGN_BITS : 0), offset, &psi);
  }
  return psi;
}

/* Returns the derivative along an axis of one component of the potential times its envelope. */
OPERATOR scalar enveloped_slope(const Potential *psi, const Envelope *envelope, const Octave *octave, int k, int axis) {
  return R(envelope->size[k / 2]) * psi->slope[k][axis] * R(octave->boxes_per_metre[axis]) +
         R(envelope->slope[k / 2][axis]) * psi->value[k];
}

OPERATOR void find_gust(const InflowArguments *a, size_t item, int64_t step, scalar gust[D]) {
  const Eddies *eddies = a->eddies;
  FOR_EACH_AXIS(axis) gust[axis] = 0;
  for (int index = 0; index < eddies->octave_count; index++) {
    const Potential psi = potential_of_octave(eddies, index, a->cells[item].place, step);
    const Envelope envelope = a->envelopes[item * (size_t)eddies->octave_count + (size_t)index];
    FOR_EACH_AXIS(k) {
      const int next = (k + 1) % 3, last = (k + 2) % 3;
      const scalar curl = enveloped_slope(&psi, &envelope, &eddies->octaves[index], last, next) -
                          enveloped_slope(&psi, &envelope, &eddies->octaves[index], next, last);
      FOR_EACH_AXIS(axis) gust[axis] += curl * NUMBER(eddies->axes[k][axis]);
    }
  }
}

/* The gusts follow the mean speed through a ramp or a waveform. */
OPERATOR void stir_inflow_cell(const InflowArguments *a, size_t item) {
  const InflowCell cell = a->cells[item];
  const int64_t step = a->steps[item]++;
  scalar gust[D], speed = 0;
  find_gust(a, item, step, gust);
  for (uint32_t l = cell.first_link; l < cell.end_link; l++) {
    const Slip mean = wall_of_value(&a->view, a->links[l].mean);
    speed += square_root(dot(mean.velocity, mean.velocity));
  }
  const scalar grown = lesser(R(1), R(step) * NUMBER(a->eddies->rise_per_step));
  const scalar share = grown * grown * (R(3) - R(2) * grown) * speed * reciprocal(R(cell.full_speed) + R(1e-20));
  for (uint32_t l = cell.first_link; l < cell.end_link; l++) {
    const Slip mean = wall_of_value(&a->view, a->links[l].mean);
    LinkValue *imposed = &a->view.links.values[a->links[l].imposed];
    FOR_EACH_AXIS(axis) imposed->start[axis] = imposed->target[axis] = mean.velocity[axis] + share * gust[axis];
  }
}
PARALLEL_FOR_BULKY(stir_inflow, InflowArguments, stir_inflow_cell)
