/* A model adds physics to the flow: heat, particles, a wall function. It is a folder in models/ and a row of the table
 * in models/table.c, and it reaches every later stage of a run through the hooks below. Most hooks may be NULL. Hooks
 * that take a Setup, a Lattice or a ResultWriter are collective.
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
typedef struct ResultWriter ResultWriter;
typedef struct Setup Setup;

/* Keys that a model adds to one group of the case file. */
typedef struct {
  const char *group; /* a top-level group that every case has, or NULL for the top level itself */
  const Key *keys;   /* their offsets count from the model's settings, or from an item */
  /* For a group of named items, such as `boundaries`: the settings have a GPtrArray at this offset, with an item of
   * this size for each. */
  size_t offset, item_bytes;
} ModelKeys;

/* Work that a model queues in each step of each grid. */
typedef struct {
  const char *name; /* the column of timings.csv, or NULL to leave it untimed */
  void (*queue)(Lattice *lattice);
} ModelStage;

typedef struct {
  const char *name; /* of its folder */
  /* The sizes of the model's own structs. They start zeroed: one for the case, one for each grid's set-up on the host,
   * and one for each grid's state on the device. */
  size_t settings_bytes, plan_bytes, state_bytes;

  /* These are called for every case, in this order. */
  const ModelKeys *keys;                          /* ends with an entry that has no keys */
  void (*imply_keys)(Node *root);                 /* may add keys to the tree before they are read */
  bool (*check)(Case *c, Error *error);           /* refuses what it cannot do, and adds to c->needs */
  const char *(*free_on_resuming)(const Case *c); /* a regular expression of dotted keys that may change, or NULL */
  /* Chooses its parameters once the flow has lattice units, and notes its defaults in the case. */
  bool (*choose)(Case *c, const Numerics *numerics, GPtrArray *reasons, GPtrArray *warnings, Error *error);
  void (*mark_cells)(GridSetup *grid);    /* changes the mask before the cells are listed */
  bool (*is_used)(const GridSetup *grid); /* the one hook that every model has */

  /* The rest are called only where it is used. First, on the host: */
  bool (*plan)(Setup *setup, Error *error);               /* for all grids; it also declares its fields */
  void (*free_plan)(GridSetup *grid);                     /* even if `plan` has failed or has not been called */
  void (*describe)(const Setup *setup, GPtrArray *lines); /* adds pairs of a label and a text to `whorl check` */

  /* On the device, for each grid: */
  void (*create)(Lattice *lattice); /* allocates, and declares its scratch; it works on a dry device too */
  void (*free)(Lattice *lattice);
  /* Sets the initial state once the flow is set, unless both were loaded from a checkpoint. */
  void (*start)(Lattice *lattice, bool resumed, Error *error);
  ModelStage before_flow, after_flow;
  void (*refresh)(Lattice *lattice);          /* recomputes what follows from the flow alone, before that is observed */
  bool (*can_replay)(const Lattice *lattice); /* whether a recorded graph of steps may begin now; NULL for always */
  void (*serialise)(Lattice *lattice, Archive *archive); /* saves or loads, as the archive does */
  uint64_t (*hash)(Lattice *lattice);

  /* Between a grid and its parent, when both have reached the same time: */
  void (*reflux)(Lattice *fine, Lattice *coarse);
  void (*before_ghosts)(const GhostFill *fill); /* before the flow's ghost cells are filled */
  void (*after_ghosts)(const GhostFill *fill);

  /* For the whole domain: */
  void (*write_results)(ResultWriter *writer);
  bool (*add_outputs)(Outputs *outputs, const Setup *setup, Error *error);
} Model;

/* The table of models, in the order of their stages. It ends with NULL. */
extern const Model *const models[];

#define FOR_EACH_MODEL(row) for (int(row) = 0; models[row]; (row)++)

/* The model's row in the table, by which the case, the set-up and the lattices find its structs. */
int model_row(const Model *model);
/* Whether this build has the model of that name. */
bool model_exists(const char *name);

/* All keys of a case file: the flow's, with those of the models added. */
const Key *case_keys(void);

/* Claims a name for a field that outputs can ask for. It also names results, so it may not be one of Whorl's own. */
bool case_claim_field_name(Case *c, const char *name, const Node *node, Error *error);

/* Refuses what does not go with points that move through the grid. `key` is the top-level key that adds them. */
bool case_admits_moving_points(const Case *c, const char *key, Error *error);
