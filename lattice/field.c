#include "lattice/field.h"

static Field *register_field(FieldRegistry *registry, const char *name, int columns, size_t length) {
  g_assert(registry->count < MAX_FIELDS && !field_find(registry, name));
  Field *field = &registry->field[registry->count++];
  *field = (Field){.name = name, .home.count = columns, .length = length};
  return field;
}

Field *field_add(FieldRegistry *registry, Device *device, const char *name, const int *widths, int columns,
                 size_t length) {
  Field *field = register_field(registry, name, columns, length);
  for (int i = 0; i < columns; i++) {
    field->home.width[i] = (uint8_t)widths[i];
    field->home.column[i] = device_allocate(device, MEMORY_DEVICE, length * (size_t)widths[i]);
  }
  return field;
}

Field *field_add_cyclic(FieldRegistry *registry, Device *device, const char *name, int width, int directions,
                        const Block *block) {
  /* The padding stops a population that leaves the last cell from wrapping round into the first. */
  const size_t bytes = round_up((block->length + 1024) * (size_t)width, device->backend->cyclic_granule);
  Field *field = register_field(registry, name, directions, bytes / (size_t)width);
  field->cyclic = true;
  for (int i = 0; i < directions; i++) {
    field->home.width[i] = (uint8_t)width;
    field->home.column[i] = device_allocate(device, MEMORY_CYCLIC, bytes);
    for (int axis = 0; axis < 3; axis++)
      field->velocity[i] += stencil_velocity(directions, i, axis) * (int64_t)block->stride[axis];
    /* Columns a power of two apart would share their cache sets. */
    field->start[i] = (size_t)i * 96 % field->length;
  }
  return field;
}

const Field *field_find(const FieldRegistry *registry, const char *name) {
  for (int i = 0; i < registry->count; i++)
    if (g_str_equal(registry->field[i].name, name)) return &registry->field[i];
  return NULL;
}

Columns field_columns(const Field *field, int64_t steps) {
  Columns columns = field->home;
  if (!field->cyclic) return columns;
  const uint64_t length = field->length;
  for (int i = 0; i < columns.count; i++) {
    const uint64_t back = (uint64_t)((int64_t)length - field->velocity[i]) % length;
    const uint64_t shift = (field->start[i] + back * ((uint64_t)steps % length)) % length;
    columns.column[i] += shift * columns.width[i];
  }
  return columns;
}

Columns columns_from(Columns columns, size_t cells) {
  for (int i = 0; i < columns.count; i++) columns.column[i] += cells * columns.width[i];
  return columns;
}
