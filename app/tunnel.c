/* `tunnel`: the drag and the lift of a surface file, with no case file. */
#include <stdio.h>

#include "app/commands.h"
#include "app/run.h"
#include "base/lines.h"
#include "base/text.h"
#include "case/read.h"
#include "geometry/scene.h"
#include "io/files.h"
#include "run/summary.h"

#define DEFAULT_MINUTES 5
/* With 24 million cells the Ahmed body takes 1.5e12 updates, and the work grows as the cells to the power 4/3. */
#define TYPICAL_CELLS 24e6
#define TYPICAL_UPDATES 1.5e12
#define PLANNED_SHARE 0.6    /* of the time; the rest is for the set-up and for a drag that is slow to settle */
#define GPU_UPDATE_BYTES 380 /* the memory traffic that one update of such a case stands for */
#define CPU_UPDATE_BYTES 1000
#define CELL_BYTES 500 /* of memory, with room to spare */
#define TURBULENT_REYNOLDS 1e4
#define MOST_SUNK 0.03                                           /* of the body's height */
enum { ENOUGH_TURBULENT_CELLS = 55, ENOUGH_LAMINAR_CELLS = 12 }; /* as in the validation of the spheres */

/* The size and the times are set once the body has been measured. */
static const char tunnel[] =
    "constants = { U = 1; };\n"
    "domain = { size = (1, 1, 1); cells = 1e6; };\n"
    "fluid = { material = \"air\"; };\n"
    "reference = { velocity = \"U\"; length = 1; area = \"frontal\"; };\n"
    "time = { end = 1; drag_tolerance = 0.01; };\n"
    "initial = { velocity = (\"U\", 0, 0); };\n"
    "boundaries = {\n"
    "  inlet = { on = \"x-\"; type = \"velocity\"; velocity = (\"U\", 0, 0); };\n"
    "  outlet = { on = \"x+\"; type = \"pressure\"; pressure = 0; };\n"
    "  sides = { on = (\"y-\", \"y+\", \"z-\", \"z+\"); type = \"slip\"; };\n"
    "};\n"
    "outputs = {\n"
    "  final = false;\n"
    "  skin = { type = \"surface\"; on = \"body\"; quantities = (\"mean_cp\", \"mean_wall_shear_stress\"); };\n"
    "  wake = { type = \"slice\"; normal = \"y\"; quantities = (\"mean_velocity\"); png = true; };\n"
    "  picture = { type = \"picture\"; };\n"
    "};\n";

typedef struct {
  double speed, scale, yaw, pitch, cells, minutes;
} Request;

static bool read_request(const Options *o, Request *r, Error *error) {
  *r = (Request){.scale = 1, .minutes = DEFAULT_MINUTES};
  if (!o->argument || !o->tunnel.speed)
    return error_set(error, STATUS_BAD_INPUT, "%s; write `whorl tunnel car.stl --speed 30`, with the speed in m/s",
                     o->argument ? "the speed is missing" : "no surface file was given");
  const char *angle = "an angle in degrees, from -360 to 360";
  return option_number("--speed", o->tunnel.speed, 1e-9, 1e4, "a speed in m/s; write it like 30", &r->speed, error) &&
         option_number("--scale", o->tunnel.scale, 1e-9, 1e9, "a factor; for a file in mm, write 0.001", &r->scale,
                       error) &&
         option_number("--yaw", o->tunnel.yaw, -360, 360, angle, &r->yaw, error) &&
         option_number("--pitch", o->tunnel.pitch, -360, 360, angle, &r->pitch, error) &&
         option_number("--cells", o->cells, 1e3, 1e12, "a number from 1000 on; write it like 2e7", &r->cells, error) &&
         option_number("--minutes", o->tunnel.minutes, 1e-3, 1e6, "a number of minutes", &r->minutes, error) &&
         (!o->tunnel.material || !g_ascii_strcasecmp(o->tunnel.material, "air") ||
          !g_ascii_strcasecmp(o->tunnel.material, "water") ||
          error_set(error, STATUS_BAD_INPUT, "--material %s is not known; write air or water", o->tunnel.material));
}

/* Returns the cells that this machine can be expected to finish in the time. */
static double affordable_cells(const Hardware *h, const World *world, double minutes) {
  const double rate =
      h->bandwidth * world_size(world) / h->sharers / (h->backend->is_host ? CPU_UPDATE_BYTES : GPU_UPDATE_BYTES);
  const double in_time = TYPICAL_CELLS * pow(rate * 60 * minutes * PLANNED_SHARE / TYPICAL_UPDATES, 0.75);
  const double in_memory = (double)MIN(h->memory, h->host_memory) * world_size(world) / CELL_BYTES;
  return MAX(2e4, -world_max(world, -MIN(in_time, in_memory)));
}

/* Rounds up to two significant digits. */
static double rounded_up(double value) {
  const double unit = pow(10, floor(log10(value)) - 1);
  return unit < 1 ? ceil(value / unit - 1e-9) / round(1 / unit) : ceil(value / unit - 1e-9) * unit;
}

/* A body that reaches a little below z = 0 was drawn sunk into the ground, as a tyre is. */
static double ground_height(Bounds body) {
  const bool is_sunk = body.low.at[2] < 0 && -body.low.at[2] < MOST_SUNK * (body.high.at[2] - body.low.at[2]);
  return is_sunk ? 0 : body.low.at[2];
}

/* Sides that are whole multiples of one length have many spacings that divide them all. The body blocks under 0.8%. */
static void add_box(const Options *o, Bounds body, GPtrArray *settings) {
  const Vec extent = vec_sub(body.high, body.low), middle = vec_along(body.low, extent, 0.5);
  const double widest = MAX(extent.at[1], extent.at[2]);
  const double unit = rounded_up(4 * MAX(sqrt(extent.at[1] * extent.at[2]), MAX(extent.at[0] / 4, widest / 3)));
  const double length = unit * ceil(3.5 + extent.at[0] / unit);
  const double width = unit * (o->tunnel.ground ? 4 : 3), height = unit * (o->tunnel.ground ? 2 : 3);
  add_line(settings, "domain.size=(%.11e, %.11e, %.11e)", length, width, height);
  add_line(settings, "domain.origin=(%.17e, %.17e, %.17e)", body.low.at[0] - unit, middle.at[1] - width / 2,
           o->tunnel.ground ? ground_height(body) : middle.at[2] - height / 2);
  const Bounds shown = bounds_grown(body, unit / 5);
  add_line(settings, "outputs.wake.at=%.17e", middle.at[1]);
  add_line(settings, "outputs.wake.min=(%.6e, %.6e, %.6e)", shown.low.at[0], shown.low.at[1], shown.low.at[2]);
  add_line(settings, "outputs.wake.max=(%.6e, %.6e, %.6e)", shown.high.at[0] + unit / 2, shown.high.at[1],
           shown.high.at[2]);
  if (!o->tunnel.ground) return;
  add_line(settings, "boundaries.sides.on=(\"y-\", \"y+\", \"z+\")");
  add_line(settings, "boundaries.ground={on=\"z-\"; type=\"wall\";}");
}

/* A wake takes about 20 widths of flow to settle, and a boundary layer a few lengths. */
static void add_flow(const Case *c, const Request *r, Vec extent, GPtrArray *settings) {
  const double width = MIN(extent.at[1], extent.at[2]), length = MAX(extent.at[0], width);
  const double settled = rounded_up(MAX(20 * width, 5 * length));
  add_line(settings, "constants.U=%.17e", r->speed);
  add_line(settings, "reference.length=%.6e", length);
  add_line(settings, "time.average_from=\"%s/U\"", number_text(settled).text);
  add_line(settings, "time.end=\"20*%s/U\"", number_text(settled).text);
  if (r->speed * length / c->fluid.kinematic_viscosity > TURBULENT_REYNOLDS)
    add_line(settings, "numerics.lattice_velocity=0.1");
}

static Case *read_tunnel(GPtrArray *settings, Error *error) {
  g_ptr_array_add(settings, NULL);
  Case *c = case_from_text("whorl tunnel", tunnel, (char **)settings->pdata, error);
  g_ptr_array_set_size(settings, (int)settings->len - 1);
  return c;
}

/* The frontal area is that of the body before it is turned. */
static bool has_area(const Case *c, const char *file, Error *error) {
  if (!isnan(c->reference.area)) return true;
  Body unturned = *case_body(c, 0);
  unturned.rotate = vec(0, 0, 0);
  const Bounds bounds = scene_body_bounds(&unturned, 3, error);
  const Vec size = vec_sub(bounds.high, bounds.low);
  return MIN(size.at[1], size.at[2]) > 1e-6 * vec_length(size) ||
         error_set(
             error, STATUS_BAD_INPUT,
             "%s lies edge on to x, so it has no frontal area; add --set reference.area=A, with its own area in m²",
             file);
}

static Case *make_case(const Options *o, const Request *r, Error *error) {
  g_autoptr(GPtrArray) settings = lines_create();
  g_autofree char *path = option_quoted_path(o->argument);
  add_line(settings, "bodies.body={stl=%s; scale=%.17e; rotate=(0, %.17e, %.17e);}", path, r->scale, r->pitch, r->yaw);
  add_line(settings, "fluid.material=\"%s\"", o->tunnel.material ? o->tunnel.material : "air");
  add_line(settings, "domain.cells=%.17e", round(r->cells));
  g_autoptr(Case) draft = read_tunnel(settings, error);
  const Bounds body = draft ? scene_body_bounds(case_body(draft, 0), 3, error) : bounds_empty();
  if (!draft || !error_ok(error)) return NULL;
  add_box(o, body, settings);
  add_flow(draft, r, vec_sub(body.high, body.low), settings);
  for (char **setting = o->overrides; setting && *setting; setting++) add_line(settings, "%s", *setting);
  g_autoptr(Case) c = read_tunnel(settings, error);
  return c && has_area(c, o->argument, error) ? g_steal_pointer(&c) : NULL;
}

static void warn_if_coarse(const Setup *setup) {
  const double across = ldexp(sqrt(setup->reference_area) / setup->numerics.units.spacing, setup->body_levels[0]);
  const int enough = setup->numerics.turbulence ? ENOUGH_TURBULENT_CELLS : ENOUGH_LAMINAR_CELLS;
  if (across < enough)
    add_line(
        setup->warnings,
        "the grid is too coarse: a square of the reference area is %.0f cells wide, and needs %d, so the drag may be "
        "wrong by half or more; give more --minutes or --cells",
        across, enough);
}

static void print_answer(const Simulation *s, const char *path) {
  const Setup *setup = s->setup;
  const Statistics cd = simulation_statistics(s, (size_t)results_find(&s->results, "body.cd"));
  const Statistics cl = simulation_statistics(s, (size_t)results_find(&s->results, "body.cl"));
  const Bounds drawn = setup->scene->obstacles->drawn;
  const Vec size = vec_scale(vec_sub(drawn.high, drawn.low), setup->numerics.units.spacing);
  printf("The body measures %.4g x %.4g x %.4g m, and the reference area is %.4g m².\n", size.at[0], size.at[1],
         size.at[2], setup->reference_area);
  if (solver_step(s->solver) <= setup->numerics.average_from)
    printf("The flow has not settled, so there is no drag yet.\n");
  else
    printf("cd = %.4g ± %.2g and cl = %.4g ± %.2g. These errors are statistical, and leave out that of the grid.\n",
           cd.mean, cd.error, cl.mean, cl.error);
  printf("To change the case, edit %s and give it to `whorl run`.\n", path);
}

/* A run that is resumed keeps its budget, although the machine or the time may have changed. */
static bool choose_cells(const Options *o, const World *world, const char *path, Request *r, Error *error) {
  Hardware hardware;
  if (o->cells) return true;
  if (!hardware_choose(&hardware, world, o->backend, true, error)) return false;
  r->cells = affordable_cells(&hardware, world, r->minutes);
  g_autoptr(Case) earlier = o->resume ? case_load(path, NULL, &(Error){0}) : NULL;
  if (earlier && earlier->domain.cells > 0) r->cells = earlier->domain.cells;
  return true;
}

/* The file may hold a user's changes. */
static bool may_save(const Options *o, const char *path, const char *text, Error *error) {
  g_autofree char *there = NULL;
  return o->force || !g_file_get_contents(path, &there, NULL, NULL) || g_str_equal(there, text) ||
         error_set(error, STATUS_BAD_INPUT,
                   "%s holds another case; add --force to write over it, or choose another --output", path);
}

bool command_tunnel(const Options *options, const World *world, Error *error) {
  Request request;
  if (!read_request(options, &request, error)) return false;
  g_autofree char *folder = output_folder(options), *path = g_build_filename(folder, "tunnel.cfg", NULL);
  if (!choose_cells(options, world, path, &request, error)) return false;
  const double seconds = options->max_wall_seconds > 0 ? options->max_wall_seconds : INFINITY;
  Progress progress = progress_create(world_rank(world) == 0 && !options->quiet, MIN(seconds, 60 * request.minutes));
  g_auto(Job) job = {&progress, .is_brief = true, .c = make_case(options, &request, error)};
  g_autoptr(Node) given = job.c ? node_copy_given(job.c->root) : NULL;
  g_autofree char *text = given ? node_print(given) : NULL;
  if (text) may_save(options, path, text, error);
  if (!world_agree(world, error) || !text || !job_prepare(&job, options, world, false, error)) return false;
  warn_if_coarse(job.simulation->setup);
  if (!job_run(&job, error)) return false;
  if (world_rank(world) == 0 && file_save(path, text, strlen(text), error) && progress.prints)
    print_answer(job.simulation, path);
  return world_agree(world, error);
}
