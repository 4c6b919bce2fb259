/* A model adds physics to the flow: heat, particles, a wall function. It is a folder in models/ and a row of the table
 * in models/table.c, and it reaches every later stage of a run through the hooks below. Most hooks may be NULL. Hooks
 * that take a Setup, a Lattice or a ResultWriter without const are collective, as are add_outputs and the ghosts'
 * hooks.
 *
 * The interface is declared here because reading the case is the first stage that needs it. */
#pragma once
#include "case/keys.h"

typedef struct Archive Archive;
typedef struct GhostFill GhostFill;
typedef struct GridSetup GridSetup;
typedef struct Lattice Lattice;
typedef struct Numerics Numerics;
typedef struct Outputs Outputs;
typedef struct Results Results;
typedef struct ResultWriter ResultWriter;
typedef struct Setup Setup;
typedef struct Solver Solver;
typedef struct StepLimit StepLimit;

/* Keys that a model adds to one group of the case file. */
typedef struct {
  const char *group; /* a top-level group that every case has, or NULL for the top level itself */
  const Key *keys;   /* their offsets count from the model's settings, or from an item */
  /* These two are for a group of named items, such as `boundaries`. The model's settings then have a GPtrArray at
   * `offset`, which holds a struct of `item_bytes` for each item. */
  size_t offset, item_bytes;
} ModelKeys;

/* Work that a model queues in each step of each grid. */
typedef struct {
  const char *name; /* the column of timings.csv, or NULL to leave it untimed */
  void (*queue)(Lattice *lattice);
  bool beside_sweep; /* before the flow: it only reads the flow, and the sweep needs nothing that it writes */
} ModelStage;

typedef struct {
  const char *name; /* the name of the model's folder */
  /* The sizes of the model's own structs. They start zeroed: one for the case, one for each grid's set-up on the host,
   * and one for each grid's state on the device. */
  size_t settings_bytes, plan_bytes, state_bytes;

  /* These are called for every case, in this order. */
  const ModelKeys *keys; /* ends with an entry that has no keys */
  /* May add to the flow's keys before they are read. The model's own are then read first, after the domain's. */
  bool (*imply_flow)(Case *c, Error *error);
  void (*imply_keys)(Node *root);       /* may add keys to the tree before they are read */
  bool (*check)(Case *c, Error *error); /* refuses what it cannot do, and adds to c->needs */
  /* Returns a regular expression of the dotted keys that may change on resuming, or NULL. */
  const char *(*free_on_resuming)(const Case *c);
  /* Looks at the bodies once the domain has its size, and moves those that the model places itself to
   * c->moving_bodies. It may be called again, and then does nothing. */
  bool (*take_bodies)(Case *c, Error *error);
  void (*limit_step)(const Case *c, StepLimit *limit); /* may lower the time step, once the spacing is known */
  /* Chooses the model's parameters once the flow has lattice units, and notes their defaults in the case. */
  bool (*choose)(Case *c, const Numerics *numerics, GPtrArray *reasons, GPtrArray *warnings, Error *error);
  bool (*is_used)(const GridSetup *grid); /* the one hook that every model has */

  /* The remaining hooks are called only if the model is used. These run on the host: */
  bool (*plan)(Setup *setup, Error *error);               /* plans all grids, and declares the model's fields */
  void (*free_plan)(GridSetup *grid);                     /* called even if `plan` failed or never ran */
  void (*describe)(const Setup *setup, GPtrArray *lines); /* adds pairs of a label and a text to `whorl check` */

  /* These work on the device, and are called for each grid: */
  void (*create)(Lattice *lattice); /* allocates the state and declares its scratch; also called on a dry device */
  void (*free)(Lattice *lattice);
  /* Sets the initial state once the flow is set, unless both were loaded from a checkpoint. */
  void (*start)(Lattice *lattice, bool resumed, Error *error);
  /* Completes the halos of its fields, if it has deferred their messages. A step calls this beside its sweep. */
  void (*complete_halos)(Lattice *lattice);
  ModelStage before_flow, after_flow;
  /* Takes the place of the storage's own step, for the model of ModelNeeds.phase. It reads the moments in
   * `arguments.view.state`, and writes `arguments.next` and, if `arguments.record` is set, the links' records. The
   * halo is filled for a free surface. Two fluids exchange it themselves, beside their sweep. */
  void (*step_flow)(Lattice *lattice);
  /* Called when a step has ended and all ghost cells are filled. On a finer grid that is after every second step. */
  ModelStage after_coupling;
  void (*refresh)(Lattice *lattice);          /* recomputes what depends on the flow alone, before it is read */
  bool (*can_replay)(const Lattice *lattice); /* whether a recorded graph of steps may begin now; NULL for always */
  void (*serialise)(Lattice *lattice, Archive *archive); /* saves or loads, as the archive does */
  uint64_t (*hash)(Lattice *lattice);

  /* A steady flow is frozen only if every model that has a stage sets one of these. */
  bool rests_with_flow; /* it only drives the flow, so its stages stop too */
  /* The model goes on in a frozen flow of this top speed, in lattice units. Returns the most steps of the flow that one
   * of its own may span, or 0 if it acts back on the flow. */
  double (*longest_stride)(const Setup *setup, double top_speed);

  bool joins_levels; /* its stages on one grid read what those on another have written */
  /* These couple a grid and its parent, when both have reached the same time: */
  void (*reflux)(Lattice *fine, Lattice *coarse); /* corrects the coarse cells by the fine grid's fluxes */
  void (*before_ghosts)(const GhostFill *fill);   /* before the flow's ghost cells are filled */
  void (*after_ghosts)(const GhostFill *fill);

  /* These are called once for the whole domain: */
  void (*write_results)(ResultWriter *writer);
  void (*review)(Solver *solver); /* may warn of the state in which a run has ended; collective */
  /* A table that is made from the history at the end of a run. Its name is NULL if the case has none. */
  const char *(*table_name)(const Case *c);
  bool (*write_table)(const Results *results, const char *path, Error *error); /* on rank 0 */
  bool (*add_outputs)(Outputs *outputs, const Setup *setup, Error *error);
} Model;

/* The table of models, in the order of their stages. It ends with NULL. */
extern const Model *const models[];

#define FOR_EACH_MODEL(row) for (int(row) = 0; models[row]; (row)++)

/* Returns the model's row in the table. The case, the set-up and the lattices index the model's structs by it. */
int model_row(const Model *model);
/* Returns whether this build has a model of that name. */
bool model_exists(const char *name);

/* Returns all keys of a case file: the flow's, with those of the models added. */
const Key *case_keys(void);

/* Calls each model's take_bodies. The domain must have its size. */
bool case_take_moving_bodies(Case *c, Error *error);

/* Reserves a name for a field that outputs can ask for. The name also appears in results, so it is refused if Whorl or
 * another field uses it. */
bool case_claim_field_name(Case *c, const char *name, const Node *node, Error *error);

/* Notes a formula that only changes what the flow carries, if it depends on time. */
void case_note_carried_formula(Case *c, const Expression *formula);

/* Refuses the keys that do not work with particles or tracers. `key` is the top-level key that adds those. */
bool case_admits_moving_points(const Case *c, const char *key, Error *error);
