#include "models/particles/settings.h"

#define IN_PARTICLES(member) offsetof(ParticleGroup, member)

static const Key particle_keys[] = {
    {"radius", KEY_NUMBER, IN_PARTICLES(radius), "m",
     "The radius of each particle. It must be at least 1.5 cells, and 5 cells give the drag to within a few percent.",
     .implied = "required, unless the file has it", POSITIVE},
    {"density", KEY_NUMBER, IN_PARTICLES(density), "kg/m³",
     "The density of the particles' material. It must be at least half the fluid's.",
     .implied = "required, unless the file has it", POSITIVE},
    {"position", KEY_VECTOR, IN_PARTICLES(position), "m",
     "The centre of a single particle at the start. For several particles, use `file` instead.", .alternative = "file"},
    {"velocity", KEY_VECTOR, IN_PARTICLES(velocity), "m/s", "The velocity of each particle at the start.",
     .implied = "0"},
    {"file", KEY_PATH, IN_PARTICLES(file), "",
     "A CSV file with a row for each particle. It has the columns x, y and, in 3D, z, and may add radius or diameter, "
     "density, ux, uy and uz.",
     .alternative = "position"},
    {"write_every", KEY_NUMBER, IN_PARTICLES(write_every), "s",
     "The simulated time between the VTK files of these particles.", .implied = "a 20th of the run", POSITIVE},
    {0}};

static const Key top_keys[] = {{"particles", KEY_NAMED, offsetof(ParticleSettings, groups), "",
                                "Adds named groups of rigid spheres, or discs in 2D, that are several cells wide. They "
                                "move with the flow and push back on it.",
                                .implied = "none", .members = particle_keys, .item_bytes = sizeof(ParticleGroup)},
                               {0}};

const ModelKeys particles_model_keys[] = {{NULL, top_keys}, {0}};

bool particles_check(Case *c, Error *error) {
  const GPtrArray *groups = particle_groups(c);
  if (!groups->len) return true;
  g_ptr_array_extend(c->needs.items, (GPtrArray *)groups, NULL, NULL);
  c->needs.flow_through_time = c->needs.free_bodies = c->needs.sides = c->needs.gravity = true;
  const Node *species = node_find(c->root, "species");
  const bool has_heat = node_find(c->root, "heat");
  if (has_heat || (species && node_length(species)))
    return node_fail(
        c->root, "particles", error,
        "resolved particles do not work with `%s`, which would pass through them; remove one, or use `tracers`",
        has_heat ? "heat" : "species");
  if (case_has_image(c)) return group_lacks(c->root, KEYS("particles"), "an `image` body", error);
  if (case_has_rheology(c)) return group_lacks(c->root, KEYS("particles"), case_rheology_key(c), error);
  return case_admits_moving_points(c, "particles", error);
}

const char *particles_free_on_resuming(const Case *c G_GNUC_UNUSED) { return "particles\\.[^.]+\\.write_every$"; }
