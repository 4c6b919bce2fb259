#include "models/phase_results/settings.h"

enum { MAX_GAUGES = 1000 };

static const Key point_keys[] = {
    {"", KEY_VECTOR, offsetof(Probe, at), "m", "The point over which the height is measured."}, {0}};

static const Key top_keys[] = {
    {"gauges", KEY_NAMED, offsetof(GaugeSettings, gauges), "",
     "This group names points. Each reports the height of the surface of `liquid` or `second_fluid` over it.",
     .implied = "none", .members = point_keys, .item_bytes = sizeof(Probe)},
    {0}};

const ModelKeys gauge_keys[] = {{NULL, top_keys}, {0}};

bool gauges_check(Case *c, Error *error) {
  GPtrArray *gauges = case_gauges(c);
  if (!gauges->len) return true;
  if (!c->needs.phase)
    return node_fail(c->root, "gauges", error,
                     "there is no surface to measure; add `liquid` or `second_fluid`, or use `probes`");
  if (gauges->len > MAX_GAUGES) return node_fail(c->root, "gauges", error, "there are more than 1000; leave some out");
  g_ptr_array_extend(c->needs.items, gauges, NULL, NULL);
  return true;
}
