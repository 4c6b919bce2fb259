#include "models/inflow_turbulence/settings.h"

#define MOST_INTENSITY 0.4

static const Key members[] = {
    {"intensity", KEY_NUMBER, offsetof(InflowTurbulence, intensity), "",
     "The root mean square of each component's fluctuation, over the inflow's mean speed. Write 5% as 0.05.",
     NOT_NEGATIVE},
    {"length", KEY_NUMBER, offsetof(InflowTurbulence, length), "m",
     "The integral length along the stream, which is the size of the eddies that hold the energy.", POSITIVE},
    {0}};

static const Key boundary_keys[] = {{"turbulence", KEY_GROUP, 0, "", "Adds turbulent eddies to an inflow.",
                                     .implied = "The inflow is smooth.", .only = "velocity flow_rate",
                                     .members = members},
                                    {0}};

const ModelKeys inflow_turbulence_keys[] = {
    {"boundaries", boundary_keys, offsetof(InflowSettings, of_boundaries), sizeof(InflowTurbulence)}, {0}};

bool inflow_turbulence_check(Case *c, Error *error) {
  for (guint i = 0; i < c->boundaries->len; i++) {
    if (!boundary_is_turbulent(c, i)) continue;
    if (boundary_turbulence(c, i)->intensity > MOST_INTENSITY)
      return node_fail(case_boundary(c, i)->is.node, "turbulence.intensity", error,
                       "this is a share of the mean speed, up to %g; write 5%% as 0.05", MOST_INTENSITY);
    if (!group_lacks(c->root, KEYS("time.steady", "sample"), "a turbulent inflow", error)) return false;
    c->needs.flow_through_time = true;
  }
  return true;
}
