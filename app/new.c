/* `new`: prints a starter case. */
#include <stdio.h>

#include "app/commands.h"
#include "app/embedded.h"

bool command_new(const Options *options, const World *world, Error *error) {
  g_autofree char *name = g_ascii_strdown(options->argument ? options->argument : "", -1);
  g_autofree char *path = g_strdup_printf("templates/%s.cfg", name);
  const char *text = embedded_text(path);
  if (!text)
    return error_set(error, STATUS_BAD_INPUT,
                     "%s%s; write `whorl new NAME > my.cfg`, with cavity, tunnel, wind, convection, electronics, "
                     "valve, mixer, sloshing, droplets, room, vessel or particles",
                     options->argument ? "there is no template " : "no template was named", name);
  return world_rank(world) > 0 || (fputs(text, stdout) >= 0 && !fflush(stdout)) ||
         error_set(error, STATUS_RESOURCES, "the case cannot be written; check the disk");
}
