#include "analysis/result_writer.h"

void result_put(ResultWriter *writer, const char *what, const char *unit, ResultSource source, double value) {
  Results *r = writer->results;
  if (r->row) {
    r->row[writer->column++] = value + 0.0;
    return;
  }
  const Result result = {g_strconcat(writer->prefix, ".", what, NULL),
                         unit,
                         source,
                         writer->is_headline,
                         writer->is_derived,
                         writer->is_residual};
  g_array_append_val(r->results, result);
}

void result_put_vector(ResultWriter *writer, char letter, const char *unit, ResultSource source, Vec value) {
  for (int a = 0; a < 3; a++) {
    const char name[] = {letter, (char)('x' + a), '\0'};
    result_put(writer, letter ? name : name + 1, unit, source, value.at[a]);
  }
}

GArray *result_surface_groups(const Setup *setup) {
  const Scene *scene = setup->scene;
  const Case *c = setup->c;
  GArray *groups = g_array_new(false, false, sizeof(SurfaceGroup));
  for (int surface = 1; surface < (int)scene->surfaces->len; surface++) {
    const Obstacle *body =
        surface > (int)c->boundaries->len ? &scene->obstacles[scene_surface(scene, surface)->obstacle] : NULL;
    if (body && body->surfaces > 1 && surface == body->first_surface)
      g_array_append_vals(groups, &(SurfaceGroup){body->body->is.name, surface, body->surfaces}, 1);
    g_array_append_vals(groups, &(SurfaceGroup){scene_surface(scene, surface)->name, surface, 1}, 1);
  }
  return groups;
}
