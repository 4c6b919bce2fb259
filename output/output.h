/* The types and functions that all kinds of output share. An output queues its work on the stepping thread, and
 * finishes it on the writer thread. */
#pragma once
#include "analysis/interpolation.h"
#include "analysis/quantity.h"
#include "analysis/strided_box.h"
#include "io/files.h"
#include "io/vtk.h"
#include "output/async_writer.h"

enum { MAX_QUANTITIES = 32 + 5 * MAX_MODEL_FIELDS };

typedef struct Output Output;

typedef struct {
  /* Called for each part. It sets `cells` and `frame_bytes`, allocates, and declares its scratch. Collective. */
  bool (*create)(Output *output, Error *error);
  void (*queue)(Output *output);   /* queues one frame, of all the parts */
  void (*release)(Output *output); /* called for each part that has a `state`, which the caller then frees */
  void (*prepare)(Output *output); /* finds what it will observe, before a frame or a sample; may be NULL */
} OutputKind;

extern const OutputKind volume_output, line_output, points_output, clusters_output, surface_output,
    phase_surface_output;

/* An output is an array with one part for each grid. The first part holds the files and the times, and a pointer to it
 * stands for the whole output. */
struct Output {
  Output *parts;
  const OutputSpec *spec;
  const OutputKind *kind;
  Lattice *lattice;
  const char *folder;
  AsyncWriter *async_writer;
  const VelocityHalo *velocity_halo;
  bool is_final; /* it is final.vtk or final.png, so its files have no frame numbers */
  bool only_picture;
  Quantity quantities[MAX_QUANTITIES];
  int quantity_count;
  bool needs_gradients;
  CellSet cells;                /* all the cells that it may read; running statistics are stored for each */
  StridedBox region;            /* for a box of cells: where they lie in the whole domain */
  const Interpolation *samples; /* for a line: the cells from which its points are interpolated */
  const uint32_t *records;      /* for a surface: each patch's index among the `record_count` of all ranks */
  GArray
      *strips; /* Strip, for a volume of a refined case: its `cells`, as items among the `record_count` live points */
  uint64_t record_count;
  Csv *table; /* the CSV file, or NULL if it writes none */
  size_t cell_count, frame_bytes;
  size_t ring_bytes; /* the requested size of the ring, or 0 */
  Averages averages;
  int64_t averages_from;          /* the step at which the running statistics begin */
  int64_t next_step, next_sample; /* the second is INT64_MAX unless its statistics are of one phase */
  double every;                   /* in steps; 0 for once at the end */
  void *state;
  const void *source;  /* for particle_output a ParticleSource, and for a picture or a phase its FluidSamples */
  const Output *walls; /* for a picture: the surface output that colours its walls, or NULL */
  int frames;          /* the number of `times`, for other threads to read atomically */
  GArray *times;       /* the time of each frame written, in s; the writer thread owns it */
};

static inline const Setup *output_setup(const Output *output) { return output->lattice->grid->whole; }
static inline const Numerics *output_numerics(const Output *output) { return &output->lattice->grid->numerics; }
static inline const Block *output_block(const Output *output) { return &output->lattice->grid->voxels.block; }
static inline int output_grid(const Output *output) { return (int)(output - output->parts); }

#define FOR_EACH_PART(part, output)                                                                                    \
  for (Output * (part) = (output)->parts; (part) < (output)->parts + output_setup(output)->hierarchy.count; (part)++)

/* Returns the arguments for a kernel that observes these cells. `quantity` is NULL for the kernel that accumulates. */
ObserveArguments output_arguments(const Output *output, CellSet cells, const Quantity *quantity);

/* Returns the first step from `step` on that belongs to the statistics of one phase, or INT64_MAX without a phase. */
int64_t output_phase_step(const Output *output, int64_t step);

/* Submits the piece that was reserved, stamped with the present time. */
void output_submit(Output *output, void (*consume)(const Piece *, Writer *), int part, size_t first, size_t count);
/* Submits a piece without data, so that the writer calls `consume` in its turn. */
void output_call(Output *output, void (*consume)(const Piece *, Writer *), int part);
/* Evaluates a quantity on `count` cells and submits it, in as many pieces as it takes. The pieces number the cells from
 * `first` on. */
void output_emit(Output *output, CellSet cells, size_t first, size_t count, const Quantity *quantity, int part,
                 void (*consume)(const Piece *, Writer *));
/* Submits copies of `count` items that are already on the device, in pieces as output_emit does. */
void output_emit_copy(Output *output, const void *items, size_t item_bytes, size_t first, size_t count, int part,
                      void (*consume)(const Piece *, Writer *));

/* The functions below are for the writer thread. */
VtkArray output_array(const Output *output, const Quantity *quantity);
/* Adds the quantities' components to a CSV header. The caller sets column[0]. Quantity q then takes the columns from
 * column[q] to just before column[q + 1]. */
void output_add_columns(const Output *output, GString *header, size_t *column);
/* Converts `count` items of a piece, from `skip` on, to SI units. */
void output_convert(const Output *output, const Quantity *quantity, const Piece *piece, size_t skip, size_t count,
                    double *values);
/* Returns the path of the frame that is being written. The caller frees it. */
char *output_frame_path(const Output *output, const char *extension);
/* Counts the frame, and lists it in the series. */
void output_end_frame(Output *output, double time, Writer *writer);
void output_save_series(const Output *output, Writer *writer);
