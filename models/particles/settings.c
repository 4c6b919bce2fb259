#include "models/particles/settings.h"

#define IN_PARTICLES(member) offsetof(ParticleGroup, member)

static const Key particle_keys[] = {
    {"radius", KEY_NUMBER, IN_PARTICLES(radius), "m",
     "The radius: 1.5 cells at least, and 5 for a drag within a few percent.",
     .implied = "required, unless the file has it", POSITIVE},
    {"density", KEY_NUMBER, IN_PARTICLES(density), "kg/m³", "The density.",
     .implied = "required, unless the file has it", POSITIVE},
    {"position", KEY_VECTOR, IN_PARTICLES(position), "m", "The centre of one particle.", .alternative = "file"},
    {"velocity", KEY_VECTOR, IN_PARTICLES(velocity), "m/s", "The velocity at the start.", .implied = "0"},
    {"file", KEY_PATH, IN_PARTICLES(file), "",
     "A CSV with a row for each particle, and the columns x, y, z and any of radius, diameter, density, ux, uy and uz.",
     .alternative = "position"},
    {"write_every", KEY_NUMBER, IN_PARTICLES(write_every), "s", "The time between VTK files.",
     .implied = "a 20th of the run", POSITIVE},
    {0}};

static const Key top_keys[] = {
    {"particles", KEY_NAMED, offsetof(ParticleSettings, groups), "",
     "Spheres, or discs in 2D, that the cells resolve. They move with the flow and push back on it.", .implied = "none",
     .members = particle_keys, .item_bytes = sizeof(ParticleGroup)},
    {0}};

const ModelKeys particles_model_keys[] = {{NULL, top_keys}, {0}};

bool particles_check(Case *c, Error *error) {
  const GPtrArray *groups = particle_groups(c);
  if (!groups->len) return true;
  g_ptr_array_extend(c->needs.items, (GPtrArray *)groups, NULL, NULL);
  c->needs.flow_through_time = c->needs.sides = c->needs.gravity = true;
  const Node *species = node_find(c->root, "species");
  const bool has_heat = node_find(c->root, "heat");
  if (has_heat || (species && node_length(species)))
    return node_fail(
        c->root, "particles", error,
        "resolved particles do not work with `%s`, which would pass through them; remove one, or use `tracers`",
        has_heat ? "heat" : "species");
  if (case_has_image(c)) return group_lacks(c->root, KEYS("particles"), "an `image` body", error);
  if (case_has_rheology(c)) return group_lacks(c->root, KEYS("particles"), "fluid.carreau_yasuda", error);
  return case_admits_moving_points(c, "particles", error);
}

const char *particles_free_on_resuming(const Case *c G_GNUC_UNUSED) { return "particles\\.[^.]+\\.write_every$"; }
