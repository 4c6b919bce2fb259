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

typedef struct {
  LatticeView view;
  Columns next;            /* moments: where the new state goes */
  int first, count;        /* moments: the layers to update, along the last axis */
  int shape;               /* of the launch, below Kernels.shapes; it never changes the result */
  Totals *totals;          /* populations: if set, gathers the flow's totals before the collision */
  const uint32_t *list;    /* populations: the cells of a listed collision; or the links to apply, if not all */
  const ListedCell *cells; /* moments: those of a listed update */
  bool record;             /* keeps what the links sent and returned */
} StepArguments;

/* Between sparse storage and records of whole cells. */
typedef struct {
  LatticeView view;
  uint32_t first; /* slot */
  void *records;
  bool loads;
} RecordArguments;

/* The initial flow: the excess density and the velocity on a box of cells with a margin of one. */
typedef struct {
  LatticeView view;
  CellSet cells;
  const double *flow; /* four numbers a point, from the margin's first */
  size_t stride[3];   /* in points; 0 along an axis on which the flow does not vary */
} InitialArguments;

typedef struct {
  LatticeView view;
  Totals *totals;
} CellSumArguments;

typedef struct {
  LatticeView view;
  const uint32_t *links;
  const int8_t *parts; /* NULL; or for each, the axes of its force that alone count, a bit each, negative to take off */
  double period[3], middle[3]; /* a point on a periodic copy of a body counts where the body was drawn */
  double center[3];            /* of moments, in lattice coordinates */
  double arm_scale;            /* brings every lever arm below 1 */
  Totals *totals;
} LinkSumArguments;

typedef struct {
  LatticeView view;
  Patches patches;
} PatchArguments;

typedef struct {
  LatticeView view;
  VelocityHalo velocity_halo;
  Patches patches; /* if it has a list, the set's list names patches and not cells */
  CellSet cells;
  bool averages_by_item; /* their columns follow the list; otherwise the box */
  Averages averages;
  Channels channels;
  bool gradients;                    /* whether anything asked for needs the neighbours */
  double threshold, lower_threshold; /* the lower one counts only if `absolute` */
  bool absolute;
  void *out;
} ObserveArguments;

typedef struct {
  int shapes;
  void (*sweep)(Stream, const StepArguments *);                       /* the masked update of the common cells */
  void (*update_listed)(Stream, size_t, const StepArguments *);       /* listed cells, each by its own dynamics */
  void (*read_links)(Stream, size_t, const StepArguments *);          /* populations only */
  void (*write_links)(Stream, size_t, const StepArguments *);         /* populations only */
  void (*copy_sparse_cells)(Stream, size_t, const RecordArguments *); /* populations only */
  void (*initialise)(Stream, size_t, const InitialArguments *);
  void (*sum_flow)(Stream, size_t, const CellSumArguments *); /* these three take the block's whole length */
  void (*sum_density)(Stream, size_t, const CellSumArguments *);
  void (*sum_hashes)(Stream, size_t, const CellSumArguments *);
  void (*sum_links)(Stream, size_t, const LinkSumArguments *);
  void (*take_link_outflows)(Stream, size_t, const LinkSumArguments *);
  void (*sum_pressure_errors)(Stream, size_t, const LinkSumArguments *);
  void (*evaluate)(Stream, size_t, const ObserveArguments *); /* out: the channels of each cell, as scalars */
  void (*select)(Stream, size_t, const ObserveArguments *);   /* out: a byte, 1 where the channels pass the threshold */
  void (*accumulate)(Stream, size_t, const ObserveArguments *);
  void (*pack_moments)(Stream, size_t, const PatchArguments *);
  void (*pack_interface_cells)(Stream, size_t, const CouplingArguments *);
  void (*fill_from_donors)(Stream, size_t, const CouplingArguments *);
  void (*fill_from_children)(Stream, size_t, const CouplingArguments *);
  void (*add_mass)(Stream, size_t, const CouplingArguments *);
} Kernels;

/* Moves cells of a set of fields between columns and a buffer, or from cell to cell. The buffer holds whole groups of
 * items, each column by column, so that its accesses are aligned and side by side. */
enum { MAX_TRANSFER_FIELDS = 4, TRANSFER_GROUP = 32 };
typedef struct {
  Columns fields[MAX_TRANSFER_FIELDS];
  int field_count;
  const uint32_t *from, *to;   /* cells; NULL stands for the buffer */
  const uint8_t *component;    /* the one column to move for each item, or NULL for all */
  const uint8_t *to_component; /* where a copy changes the column */
  char *buffer;
  size_t item_bytes;
} TransferArguments;
