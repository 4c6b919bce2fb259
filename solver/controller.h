/* A controller is a feedback loop on the host. At fixed steps of level 0 it measures the flow by sums over all ranks,
 * and sets what the next steps impose. Its steps depend on nothing but the case, so outputs, ranks and restarts change
 * no bit. Each is a file in controls/ and a row of the table in controls/table.c. */
#pragma once
#include "base/vec.h"
#include "case/model.h"

typedef struct Solver Solver;
typedef struct WallSums WallSums;

/* All that controllers can set, in the lattice units of level 0. Pressures are excess densities. */
typedef struct {
  Vec acceleration;     /* added to the body force */
  double transpiration; /* the speed at which interpolated walls take fluid in */
  double mass_source;   /* added to the density of the cells along the levels' interfaces in each step */
  /* The next three are on the lattice but not in the real flow, so observers subtract them. */
  double outlet_excess;  /* imposed on every pressure boundary, to damp sound */
  double outlet_offset;  /* measured: the mean pressure that absorbing outlets add by themselves */
  double pressure_drift; /* measured: the mean pressure that leaking walls build up in a closed domain */
  /* This one is in the real flow but not on the lattice, so observers add it. */
  double common_pressure; /* the pressure that all Windkessel outlets share */
  bool common_pressure_varies;
} ControlValues;

/* `self` is what `create` returned. The hooks from `apply` on may be NULL. The hooks that take a Solver without const
 * are collective. */
typedef struct {
  /* Returns the controller's state, which g_free releases, or NULL if the case does not need this controller. It must
   * work on a dry device too. */
  void *(*create)(Solver *solver);
  void (*reset)(void *self, const Solver *solver); /* to the state before step 0 */
  /* Returns the first step after `step` at which `update` is due. It is also called at step 0. */
  int64_t (*next_step)(const void *self, int64_t step);
  void (*update)(void *self, Solver *solver);
  void (*serialise)(void *self, Archive *archive); /* saves or loads, as the archive does */
  void (*apply)(const void *self, const Solver *solver, ControlValues *values); /* sets its members of `values` */
  void (*tabulate)(const void *self, const Solver *solver, double *row); /* sets its columns of the boundaries' table */
  void (*write_results)(const void *self, ResultWriter *writer);
  /* For time.steady: returns whether the controller has come to rest. `walls` has an entry for each surface. */
  bool (*has_settled)(const void *self, const Solver *solver, const WallSums *walls);
  uint64_t (*hash)(const void *self); /* its part of the state's hash */
  bool records_links;                 /* the step before an update must record what each link sent and returned */
} Controller;

enum { MAX_CONTROLLERS = 16 };

/* The table of controllers, in the order of their updates. It ends with NULL. */
extern const Controller *const controllers[];
