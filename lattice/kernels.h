/* The kernels of one variant (stencil, storage and precision) on one back end. Each call is queued on a stream. */
#pragma once
#include "lattice/channels.h"
#include "lattice/level_coupling.h"
#include "lattice/patches.h"
#include "lattice/totals.h"

typedef struct StreamHandle *Stream;

typedef enum { PRECISION_FP64, PRECISION_FP32, PRECISION_FIXED16 } Precision;
typedef enum { STORAGE_POPULATIONS, STORAGE_MOMENTS, STORAGE_SPARSE /* with the kernels of populations */ } StorageKind;

typedef struct {
  int directions;
  StorageKind storage;
  Precision precision;
} Variant;

/* The arguments of the flow's step. Some members serve only the storage that their comment names. */
typedef struct {
  LatticeView view;
  Columns next;            /* moments: where the new state goes */
  int first, count;        /* moments: the layers to update, along the last axis */
  const Box *tiles;        /* moments in bricks: the `count` tiles to update, from `first` on */
  int shape;               /* the launch shape, below Kernels.shapes; it never changes the result */
  Totals *totals;          /* populations: if set, gathers the flow's totals before the collision */
  const uint32_t *list;    /* populations: the cells to collide; or the links to apply, NULL for all */
  const ListedCell *cells; /* moments: the listed cells to update */
  bool record;             /* whether to store what each link sent and returned */
} StepArguments;

/* Copies between sparse storage and records, each of which holds all the populations of one cell. */
typedef struct {
  LatticeView view;
  uint32_t first; /* the sparse index of the first record's cell */
  void *records;
  bool loads; /* true copies from the records, and false to them */
} RecordArguments;

/* The initial flow: the excess density and the velocity on a box of cells with a margin of one. */
typedef struct {
  LatticeView view;
  CellSet cells;
  const double *flow; /* four numbers for each point, starting at the margin's lowest corner */
  size_t stride[3];   /* in points; 0 along an axis on which the flow does not vary */
} InitialArguments;

typedef struct {
  LatticeView view;
  Totals *totals;
} CellSumArguments;

typedef struct {
  LatticeView view;
  const uint32_t *links; /* the indices of the links to sum */
  /* If this is not NULL, each link counts only some axes of its force, a bit each. A negative entry subtracts them. */
  const int8_t *parts;
  const WallGap *gaps;         /* for sum_gaps, in place of the links */
  double period[3], middle[3]; /* a point on a periodic image of a body counts at the body's own place */
  double center[3];            /* the centre of moments, in lattice coordinates */
  double arm_scale;            /* scales every lever arm to below 1, as fixed-point sums need */
  Totals *totals;
} LinkSumArguments;

typedef struct {
  LatticeView view;
  Patches patches;
} PatchArguments;

typedef struct {
  LatticeView view;
  VelocityHalo velocity_halo;
  Patches patches; /* if patches.list is set, cells.list names patches instead of cells */
  CellSet cells;
  SolidCells solids;
  bool blanks_solids;    /* `evaluate` gives NaN in solid cells */
  bool averages_by_item; /* whether the averages are indexed by item of the list, or else by place in the box */
  Averages averages;
  Channels channels;
  bool gradients;                    /* whether anything asked for needs the neighbours */
  double threshold, lower_threshold; /* `lower_threshold` applies only if `absolute` is set */
  bool absolute;
  bool in_si; /* `evaluate` gives offset + scale * the lattice's value */
  Number scale, offset;
  void *out;
} ObserveArguments;

/* The largest tile that a sweep of bricks takes, and how many tiles keep the device busy. */
enum { MOST_BRICK_TILE_WIDTH = 8 * BRICK_LENGTH, MOST_TILE_DEPTH = 32 };
typedef struct {
  int width, height, enough;
} TileLimits;

typedef struct {
  TileLimits tile_limits;
  int shapes;                                                   /* the number of launch shapes that the sweep has */
  void (*sweep)(Stream, const StepArguments *);                 /* the masked update of the common cells */
  void (*update_listed)(Stream, size_t, const StepArguments *); /* listed cells, each by its own dynamics */
  void (*read_links)(Stream, size_t, const StepArguments *);    /* populations only */
  void (*write_links)(Stream, size_t, const StepArguments *);   /* populations only */
  void (*copy_sparse_cells)(Stream, size_t, const RecordArguments *); /* populations only */
  void (*initialise)(Stream, size_t, const InitialArguments *);
  void (*sum_flow)(Stream, size_t, const CellSumArguments *); /* these three sums run over block.length items */
  void (*sum_density)(Stream, size_t, const CellSumArguments *);
  void (*sum_hashes)(Stream, size_t, const CellSumArguments *);
  void (*sum_links)(Stream, size_t, const LinkSumArguments *);
  void (*sum_gaps)(Stream, size_t, const LinkSumArguments *);
  void (*take_link_outflows)(Stream, size_t, const LinkSumArguments *);
  void (*sum_pressure_errors)(Stream, size_t, const LinkSumArguments *);
  void (*evaluate)(Stream, size_t, const ObserveArguments *); /* out: the channels of each cell, as scalars */
  void (*select)(Stream, size_t, const ObserveArguments *);   /* out: a byte, 1 where the channels pass the threshold */
  void (*accumulate)(Stream, size_t, const ObserveArguments *);
  void (*pack_moments)(Stream, size_t, const PatchArguments *);
  void (*pack_interface_cells)(Stream, size_t, const CouplingArguments *);
  void (*fill_from_donors)(Stream, size_t, const CouplingArguments *);
  void (*fill_from_children)(Stream, size_t, const CouplingArguments *);
  void (*scalars_from_donors)(Stream, size_t, const CouplingArguments *);
  void (*scalars_from_children)(Stream, size_t, const CouplingArguments *);
  void (*add_mass)(Stream, size_t, const CouplingArguments *);
} Kernels;

/* Copies cells of a set of fields to a buffer, from a buffer, or to other cells. The buffer holds groups of
 * TRANSFER_GROUP items, each column by column, so that accesses to it are aligned and contiguous. */
enum { MAX_TRANSFER_FIELDS = 4, TRANSFER_GROUP = 32 };
typedef struct {
  Columns fields[MAX_TRANSFER_FIELDS];
  int field_count;
  const uint32_t *from, *to;   /* lists of cells; NULL stands for the buffer */
  const uint8_t *component;    /* the one column to move for each item, or NULL for all */
  const uint8_t *to_component; /* each item's target column, if it differs from `component` */
  char *buffer;
  size_t item_bytes;
} TransferArguments;
