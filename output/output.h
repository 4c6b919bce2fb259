/* What the kinds of output share. Each queues its work on the stepping thread, and finishes it on the writer's. */
#pragma once
#include "analysis/interpolation.h"
#include "analysis/quantity.h"
#include "analysis/strided_box.h"
#include "io/files.h"
#include "io/vtk.h"
#include "output/async_writer.h"

enum { MAX_QUANTITIES = 28 + 4 * MAX_MODEL_FIELDS };

typedef struct Output Output;

typedef struct {
  /* Of each part in turn: sets `cells` and `frame_bytes`, allocates, and declares its scratch. Collective. */
  bool (*create)(Output *output, Error *error);
  void (*queue)(Output *output);   /* all the parts */
  void (*release)(Output *output); /* a part that has a `state` */
} OutputKind;

extern const OutputKind volume_output, line_output, points_output, clusters_output, surface_output;

/* An output has a part for each grid. The first has the files and the times, and stands for the whole. */
struct Output {
  Output *parts;
  const OutputSpec *spec;
  const OutputKind *kind;
  Lattice *lattice;
  const char *folder;
  AsyncWriter *async_writer;
  const VelocityHalo *velocity_halo;
  bool is_final; /* its files have no numbers */
  bool only_picture;
  Quantity quantities[MAX_QUANTITIES];
  int quantity_count;
  bool needs_gradients;
  CellSet cells;                /* all that it may look at; running means are kept for these */
  StridedBox region;            /* which they are in the whole domain, */
  const Interpolation *samples; /* or on a line, */
  const uint32_t *records;      /* or on a surface: the place of each among the `record_count` of all ranks */
  uint64_t record_count;
  Csv *table; /* its rows, if it writes any */
  size_t cell_count, frame_bytes;
  size_t ring_bytes; /* as asked for, or 0 */
  Averages averages;
  int64_t averages_from; /* a step */
  int64_t next_step;
  double every; /* in steps; 0 for once at the end */
  void *state;
  const void *source; /* for particle_output: a ParticleSource */
  GArray *times;      /* of the frames written; the writer's */
};

static inline const Setup *output_setup(const Output *output) { return output->lattice->setup->whole; }
static inline const Numerics *output_numerics(const Output *output) { return &output->lattice->setup->numerics; }
static inline const Block *output_block(const Output *output) { return &output->lattice->setup->voxels.block; }
static inline int output_grid(const Output *output) { return (int)(output - output->parts); }

#define FOR_EACH_PART(part, output)                                                                                    \
  for (Output * (part) = (output)->parts; (part) < (output)->parts + output_setup(output)->hierarchy.count; (part)++)

ObserveArguments output_arguments(const Output *output, CellSet cells, const Quantity *quantity);

/* Submits what was reserved, with the step's time. */
void output_submit(Output *output, void (*consume)(const Piece *, Writer *), int part, size_t first, size_t count);
/* Submits just a call. */
void output_call(Output *output, void (*consume)(const Piece *, Writer *), int part);
/* Evaluates a quantity on `count` cells and submits it, in as many pieces as it takes. They count on from `first`. */
void output_emit(Output *output, CellSet cells, size_t first, size_t count, const Quantity *quantity, int part,
                 void (*consume)(const Piece *, Writer *));
/* Likewise for items that are already on the device. */
void output_emit_copy(Output *output, const void *items, size_t item_bytes, size_t first, size_t count, int part,
                      void (*consume)(const Piece *, Writer *));

/* The rest is for the writer. */
VtkArray output_array(const Output *output, const Quantity *quantity);
/* Adds the quantities' components to a CSV header. From column[0] on, quantity q ends before column[q + 1]. */
void output_add_columns(const Output *output, GString *header, size_t *column);
/* `count` items of a piece from `skip` on, in SI units. */
void output_convert(const Output *output, const Quantity *quantity, const Piece *piece, size_t skip, size_t count,
                    double *values);
/* Of the frame that is being written. */
char *output_frame_path(const Output *output, const char *extension);
/* Counts the frame, and lists it in the series. */
void output_end_frame(Output *output, double time, Writer *writer);
void output_save_series(const Output *output, Writer *writer);
