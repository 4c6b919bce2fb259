/* The loads on a body or a wall: triangles in a VTK file, or in 2D a CSV row for each patch. Rank 0 gathers them. */
#include "output/surface_output.h"

#include "output/vtk_file.h"

enum { COORDINATES, CORNERS, FIRST_QUANTITY, FACTS = 3 };
enum { LEADING_COLUMNS = 5 }; /* time, x, y, and the normal */
#define LEAST_SHOWN_AREA 0.2  /* a modelled patch with less has handed its piece of the wall to others */

typedef struct {
  size_t column[MAX_QUANTITIES + 1]; /* the first column of each quantity in a row, and then the row's width */
  double *own_rows;
  uint32_t *arrival; /* the sorted position of each row of all ranks, in the order of gathering */
  /* Only rank 0 has the rest. */
  SurfacePatch *patches;
  GAsyncQueue *places; /* for each frame that is queued: a BodyFrame for each moving wall of the grid */
  SurfaceMap map;      /* only the first part uses this and those below */
  Csv csv;
  BodyFrame place;           /* of the moving body that the map shows, in the frame that is being written */
  const Output *moving_part; /* the part that has that body, or NULL */
  double *last_rows;         /* for a picture */
} SurfaceOutput;

/* Sorts all the patches on rank 0, and tells every rank the sorted positions of its own. */
static void order_patches(Output *output, const GArray *own) {
  SurfaceOutput *state = output->state;
  const World *world = output->lattice->grid->world;
  const uint64_t before = world_count_before(world, own->len, &output->record_count), count = output->record_count;
  size_t bytes;
  g_autofree SurfacePatch *gathered = world_gather(world, own->data, own->len * sizeof(SurfacePatch), &bytes);
  state->arrival = g_new0(uint32_t, count + 1);
  if (gathered && count && !output->lattice->device->dry) {
    state->patches = g_memdup2(gathered, bytes);
    qsort(state->patches, count, sizeof *gathered, surface_patch_order);
#pragma omp parallel for
    for (uint64_t i = 0; i < count; i++) {
      const SurfacePatch *found = bsearch(&gathered[i], state->patches, count, sizeof *gathered, surface_patch_order);
      state->arrival[i] = (uint32_t)(found - state->patches);
    }
  }
  world_merge(world, state->arrival, count * sizeof *state->arrival);
  output->records = state->arrival + before;
}

static bool reads_wall(const Output *part, const MovingWall *wall) {
  return output_reads_surface(part->spec, &(Surface){(char *)wall->body->is.name, .body = wall->body},
                              part->lattice->grid->c);
}

/* A sample passes from rank to rank, so its loads are summed over all, and rank 0 keeps its statistics. */
static void list_samples(const Output *part, GArray *list, GArray *own) {
  FOR_EACH_MOVING_WALL(wall, part->lattice) {
    if (!reads_wall(part, wall) || world_rank(part->lattice->grid->world) > 0) continue;
    for (uint32_t i = wall->first_load; i < wall->first_load + wall->samples->len; i++) {
      g_array_append_vals(list, &(uint32_t){part->lattice->walls.patches.count + i}, 1);
      g_array_append_vals(own, &(SurfacePatch){MOVING_PATCH | i}, 1);
    }
  }
}

static void list_patches(Output *output) {
  const GridSetup *grid = output->lattice->grid;
  g_autoptr(GArray) list = g_array_new(false, false, sizeof(uint32_t)),
                    own = g_array_new(false, false, sizeof(SurfacePatch));
  for (uint32_t i = 0; i < grid->walls.patches->len; i++) {
    const PatchPlace *place = &g_array_index(grid->walls.places, PatchPlace, i);
    if (!output_reads_surface(output->spec, scene_surface(grid->scene, place->surface), grid->c)) continue;
    const Patch *patch = &g_array_index(grid->walls.patches, Patch, i);
    const Link link = grid->voxels.links[patch->link];
    const double area = link.modelled ? g_array_index(grid->modelled.patches, ModelledPatch, link.value - 1).area : 0;
    if (place->is_hidden || (link.modelled && area < LEAST_SHOWN_AREA)) continue;
    const SurfacePatch shown = {place->key, place->point, vec(patch->normal[0], patch->normal[1], patch->normal[2]),
                                area, .side_area = place->side_area};
    g_array_append_val(list, i);
    g_array_append_val(own, shown);
  }
  list_samples(output, list, own);
  output->cells.list = device_upload(output->lattice->device, list->data, list->len * sizeof(uint32_t));
  output->cell_count = list->len;
  order_patches(output, own);
}

static bool create(Output *output, Error *error G_GNUC_UNUSED) {
  SurfaceOutput *state = g_new0(SurfaceOutput, 1);
  output->state = state;
  state->places = g_async_queue_new_full(g_free);
  list_patches(output);
  g_autoptr(GString) header = g_string_new("time,x,y,normal_x,normal_y");
  output_add_columns(output, header, state->column);
  const size_t numbers = output->cell_count * state->column[output->quantity_count];
  state->own_rows = g_new(double, numbers);
  output->frame_bytes = numbers * numerics_scalar_bytes(output_numerics(output));
  if (output_numerics(output)->units.dimensions == 3 || output != output->parts) return true;
  state->csv = csv_create(g_strdup_printf("%s/%s.csv", output->folder, output->spec->is.name), g_strdup(header->str));
  output->table = &state->csv;
  return true;
}

static void release(Output *output) {
  SurfaceOutput *state = output->state;
  if (output->table) csv_free(&state->csv);
  surface_map_free(&state->map);
  g_async_queue_unref(state->places);
  g_free(state->own_rows);
  g_free(state->last_rows);
  g_free(state->patches);
  g_free(state->arrival);
}

static void take_values(const Piece *piece, Writer *writer G_GNUC_UNUSED) {
  const Output *output = piece->context;
  const SurfaceOutput *state = output->state;
  const size_t width = state->column[output->quantity_count];
  for (size_t i = 0; i < piece->count; i++)
    output_convert(output, &output->quantities[piece->part], piece, i, 1,
                   state->own_rows + (piece->first + i) * width + state->column[piece->part]);
}

/* Writes one part's rows to the CSV file, and returns where the next part's rows begin. */
static const double *write_rows(const Output *output, const double *rows, double time, Error *error) {
  const SurfaceOutput *state = output->state;
  const size_t width = state->column[output->quantity_count];
  for (size_t i = 0; i < output->record_count; i++) {
    const SurfacePatch *patch = &state->patches[i];
    const Vec point = units_to_point(&output_numerics(output)->units, patch->point);
    double row[LEADING_COLUMNS + MAX_QUANTITIES * MAX_CHANNELS] = {time, point.at[0], point.at[1], patch->normal.at[0],
                                                                   patch->normal.at[1]};
    memcpy(row + LEADING_COLUMNS, rows + i * width, width * sizeof *rows);
    csv_add_row(output->parts->table, row, LEADING_COLUMNS + (int)width, error);
  }
  return rows + output->record_count * width;
}

GridPatches surface_output_patches(const Output *part) {
  return (GridPatches){((const SurfaceOutput *)part->state)->patches, part->record_count};
}

const double *surface_output_rows(const Output *output) { return ((const SurfaceOutput *)output->state)->last_rows; }

static SurfaceMap create_map(const Output *output) {
  FOR_EACH_PART(part, output) FOR_EACH_MOVING_WALL(wall, part->lattice)
  if (reads_wall(part, wall)) return surface_map_of_moving(wall, &output_numerics(part)->units);
  g_autofree GridPatches *patches = g_new(GridPatches, output_setup(output)->hierarchy.count);
  FOR_EACH_PART(part, output) patches[output_grid(part)] = surface_output_patches(part);
  return surface_map_create(output_setup(output), output->spec->on, patches);
}

static double array_entry(const Output *output, const double *rows, int array, size_t item, size_t component) {
  const SurfaceOutput *state = output->state;
  const SurfaceMap *map = &state->map;
  const int quantity = array - FIRST_QUANTITY, fact = quantity - output->quantity_count;
  if (array == COORDINATES) {
    const Vec point = g_array_index(map->points, Vec, item);
    if (!state->moving_part) return point.at[component];
    const Units *units = &output_numerics(state->moving_part)->units;
    return units_to_point(units, frame_place(&state->place, units_to_lattice(units, point))).at[component];
  }
  if (array == CORNERS) return component ? g_array_index(map->corners, uint32_t, 3 * item + component - 1) : 3;
  if (fact < 0)
    return surface_map_value(
        map, item, rows + state->column[quantity] + component, state->column[output->quantity_count],
        quantity_is_wall_heat(&output->quantities[quantity]) ? output->quantities[quantity].offset : 0);
  const SurfaceFacts *facts = &g_array_index(map->facts, SurfaceFacts, item);
  const Vec normal = state->moving_part ? frame_turn(&state->place, facts->normal) : facts->normal;
  return fact == 0 ? normal.at[component] : fact == 1 ? facts->area : facts->wetted;
}

/* Only rank 0 has rows. The other ranks just take part in opening and closing the file. */
static void write_triangles(Output *output, const double *rows, double time, Writer *writer) {
  SurfaceOutput *state = output->state;
  if (rows && !state->map.points) state->map = create_map(output);
  const size_t points = rows ? state->map.points->len : 0, triangles = rows ? state->map.ends->len : 0;
  VtkArray arrays[FIRST_QUANTITY + MAX_QUANTITIES + FACTS] = {{"", VTK_DOUBLE, 3, 0}, {"", VTK_INT, 4, 0}};
  int count = FIRST_QUANTITY;
  for (int q = 0; q < output->quantity_count; q++) arrays[count++] = output_array(output, &output->quantities[q]);
  arrays[count++] = (VtkArray){"normal", VTK_FLOAT, 3, 0};
  arrays[count++] = (VtkArray){"area", VTK_FLOAT, 1, 0};
  arrays[count++] = (VtkArray){"wetted", VTK_FLOAT, 1, 0};
  g_autofree char *path = output_frame_path(output, "vtk");
  SharedFile *file = vtk_file_open(writer->world, path, vtk_lay_out_triangles(time, points, triangles, arrays, count));
  double values[WRITE_RUN * MAX_CHANNELS];
  for (int array = 0; array < count; array++) {
    const size_t items = array == COORDINATES ? points : triangles, width = (size_t)arrays[array].components;
    for (size_t first = 0; first < items; first += WRITE_RUN) {
      const size_t run = MIN(WRITE_RUN, items - first);
      for (size_t i = 0; i < run * width; i++)
        values[i] = array_entry(output, rows, array, first + i / width, i % width);
      vtk_file_write(file, &arrays[array], first, run, values);
    }
  }
  shared_file_close(file, &writer->error);
  output_end_frame(output, time, writer);
}

/* A moving wall's stress and its mean are kept in the body's frame. */
static void turn_stresses(const Output *part, const BodyFrame *place, double *row) {
  for (int q = 0; q < part->quantity_count; q++) {
    const Channels *channels = &part->quantities[q].channels;
    if (channels->count != 3 || channels->channel[0].statistic > STATISTIC_MEAN) continue;
    double *stress = row + ((const SurfaceOutput *)part->state)->column[q];
    memcpy(stress, frame_turn(place, vec(stress[0], stress[1], stress[2])).at, sizeof(Vec));
  }
}

/* Takes the samples to where their bodies were when the frame was queued. They are the last of a part's patches. */
static void move_samples(const Output *part, double *rows) {
  SurfaceOutput *state = part->state, *first = part->parts->state;
  g_autofree BodyFrame *places = g_async_queue_try_pop(state->places);
  size_t patch = part->record_count;
  for (int k = part->lattice->moving_wall_count - 1; k >= 0; k--) {
    const MovingWall *wall = &part->lattice->moving_walls[k];
    if (!reads_wall(part, wall)) continue;
    first->place = places[k];
    first->moving_part = part;
    for (guint i = wall->samples->len; i-- > 0 && patch-- > 0;) {
      const SurfacePoint sample = g_array_index(wall->samples, SurfacePoint, i);
      state->patches[patch].point = frame_place(&places[k], sample.point);
      state->patches[patch].normal = frame_turn(&places[k], sample.normal);
      turn_stresses(part, &places[k], rows + patch * state->column[part->quantity_count]);
    }
  }
}

static void finish_rows(const Output *part, double *rows, size_t width) {
  const SurfaceOutput *state = part->state;
  const GridPatches patches = surface_output_patches(part);
  for (int q = 0; q < part->quantity_count; q++)
    if (quantity_is_wall_heat(&part->quantities[q]))
      surface_spread_heat(&patches, output_numerics(part)->cells, rows + state->column[q], width,
                          part->quantities[q].offset);
  surface_smooth(&patches, output_numerics(part)->cells, rows, width);
  move_samples(part, rows);
}

/* Returns the sorted rows of all parts in turn on rank 0, and NULL elsewhere. The caller frees them. */
static double *gather_rows(const Output *output, const World *world) {
  const size_t width = ((const SurfaceOutput *)output->state)->column[output->quantity_count],
               row_bytes = width * sizeof(double);
  size_t count = 0, bytes;
  FOR_EACH_PART(part, output) count += part->record_count;
  double *rows = world_rank(world) == 0 ? g_malloc0(count * row_bytes + 1) : NULL;
  count = 0;
  FOR_EACH_PART(part, output) {
    const SurfaceOutput *state = part->state;
    g_autofree double *gathered = world_gather(world, state->own_rows, part->cell_count * row_bytes, &bytes);
    for (size_t i = 0; rows && i < part->record_count; i++)
      memcpy(rows + (count + state->arrival[i]) * width, gathered + i * width, row_bytes);
    if (rows) finish_rows(part, rows + count * width, width);
    count += part->record_count;
  }
  return rows;
}

static void write_frame(const Piece *piece, Writer *writer) {
  Output *output = piece->context;
  g_autofree double *rows = gather_rows(output, writer->world);
  if (output->spec->picture) {
    g_free(((SurfaceOutput *)output->state)->last_rows);
    ((SurfaceOutput *)output->state)->last_rows = g_steal_pointer(&rows);
    return;
  }
  if (!output->table) return write_triangles(output, rows, piece->time, writer);
  if (!rows) return;
  const double *next = rows;
  FOR_EACH_PART(part, output) next = write_rows(part, next, piece->time, &writer->error);
  csv_flush(output->table, &writer->error);
}

static void find_moving_loads(Output *output) {
  FOR_EACH_PART(part, output) FOR_EACH_MOVING_WALL(wall, part->lattice)
  if (reads_wall(part, wall)) wall->find_loads(part->lattice, wall);
}

static void queue_places(const Output *part) {
  if (!part->lattice->moving_wall_count || world_rank(part->lattice->grid->world) > 0) return;
  BodyFrame *places = g_new(BodyFrame, part->lattice->moving_wall_count);
  FOR_EACH_MOVING_WALL(wall, part->lattice) places[wall - part->lattice->moving_walls] = wall->frame;
  g_async_queue_push(((SurfaceOutput *)part->state)->places, places);
}

static void queue(Output *output) {
  FOR_EACH_PART(part, output) queue_places(part);
  FOR_EACH_PART(part, output)
    for (int q = 0; q < part->quantity_count; q++)
      output_emit(part, part->cells, 0, part->cell_count, &part->quantities[q], q, take_values);
  output_call(output, write_frame, 0);
}

const OutputKind surface_output = {create, queue, release, find_moving_loads};
