#include "output/pictures/ranges.h"

#define STRAY_SHARE 0.004 /* of the samples, which may lie beyond each end of a fitted colour bar */

/* Round a body in a stream the ranges follow from the case, so they hold through an animation. Other ranges are fitted,
 * and widened to round numbers so that they seldom change. */
ColourBar choose_colour_bar(const Output *output, const Subject *s, const Shown *item, const Quantity *q,
                            Sampler sampler) {
  const Case *c = output_setup(output)->c;
  const Channel channel = q->channels.channel[0];
  const bool in_stream = s->has_bodies && vec_length(s->stream) > 0 && channel.statistic <= STATISTIC_MEAN;
  ColourBar bar = {.low = item->range.at[0], .high = item->range.at[1]};
  g_snprintf(bar.label, sizeof bar.label, *q->unit ? "%s (%s)" : "%s", q->name, q->unit);
  const bool is_cp = g_str_equal(q->name + q->prefix_length, "cp");
  const double zero = is_cp ? 0 : q->offset;
  if (bar.low == bar.high && in_stream && channel.scalar == SCALAR_SPEED) bar.high = 1.4 * c->reference.velocity;
  if (bar.low == bar.high && in_stream && is_cp) {
    bar.low = -1;
    bar.high = 1;
  }
  const bool has_sign = q->is_signed && sampler.count == 1 && channel.scalar != SCALAR_VORTICITY_SIZE;
  if (bar.low == bar.high) {
    double range[2];
    sampler_range(sampler, STRAY_SHARE, range);
    const double low = q->offset + range[0], high = q->offset + range[1], reach = MAX(high - zero, zero - low);
    const bool diverges = has_sign && MIN(high - zero, zero - low) > 0.2 * reach;
    const double span = MAX(diverges ? 2 * reach : high - low, low == 0 && high == 0 ? 1 : 1e-6 * fabs(high));
    const double step = ticks_between(0, span, 10).step;
    bar.low = diverges ? zero - step * ceil(reach / step) : step * floor(low / step);
    bar.high = diverges ? 2 * zero - bar.low : MAX(step * ceil(high / step), bar.low + step);
  }
  bar.is_signed = has_sign && fabs(bar.low + bar.high - 2 * zero) < 1e-6 * (bar.high - bar.low);
  return bar;
}

/* In Kolmogorov's cascade Q grows as the size of a vortex to the power -4/3. The smallest vortices are those of the
 * cells, or of a laminar wake. The factor is chosen by eye. */
double choose_iso_value(const Output *output, const Quantity *q, Sampler sampler) {
  const Setup *setup = output_setup(output);
  double range[2];
  sampler_range(sampler, STRAY_SHARE, range);
  if (q->channels.channel[0].scalar != SCALAR_Q_CRITERION) return q->offset + (range[0] + range[1]) / 2;
  const double length = setup->c->reference.length, rate = setup->c->reference.velocity / length;
  const double smallest =
      MAX(sampler.field->grids[sampler.field->count - 1].spacing, 5 * length / sqrt(setup->numerics.reynolds));
  double value = 0.03 * rate * rate * pow(length / smallest, 4.0 / 3);
  if (output->every == 0 && range[1] > 0) value = MIN(value, range[1] / 4);
  const double unit = pow(10, floor(log10(value)));
  return unit * round(value / unit);
}
