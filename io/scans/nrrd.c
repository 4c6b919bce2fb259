#include "io/scans/nrrd.h"

#include <glib.h>
#include <stdio.h>
#include <teem/nrrd.h>

#define MOST_BYTES 3.2e10

/* Loads the file, or only its header. On failure, the last line of Teem's message gives the cause. */
static bool load(Nrrd *nrrd, const char *path, bool header_alone, Error *error) {
  NrrdIoState *state = nrrdIoStateNew();
  state->skipData = header_alone;
  const bool failed = nrrdLoad(nrrd, path, state);
  nrrdIoStateNix(state);
  if (!failed) return true;
  g_autofree char *message = g_strchomp(biffGetDone(NRRD));
  const char *line = strrchr(message, '\n') ? strrchr(message, '\n') : message, *cause = strstr(line, ": ");
  return error_set(error, STATUS_BAD_INPUT, "%s cannot be read (%.200s); copy or export it again", path,
                   cause ? cause + 2 : line);
}

/* Finds the scan's size and voxel spacing. An axis of length 1 is skipped if it is not spatial, or if there would
 * otherwise be more than three axes. */
static bool measure(NrrdScan *scan, const Nrrd *nrrd, const char *path, Error *error) {
  int axes = 0;
  for (unsigned i = 0; i < nrrd->dim; i++) {
    const NrrdAxisInfo *axis = &nrrd->axis[i];
    const bool is_space = axis->kind == nrrdKindUnknown || nrrdKindIsDomain(axis->kind);
    if (axis->size == 1 && (!is_space || nrrd->dim - i + (unsigned)axes > 3)) continue;
    if (!is_space || axes == 3)
      return error_set(error, STATUS_BAD_INPUT, "%s holds several volumes, such as channels or times; save one of them",
                       path);
    if (axis->size > 1000000)
      return error_set(error, STATUS_BAD_INPUT, "%s is over a million voxels long; crop it", path);
    double direction[NRRD_SPACE_DIM_MAX];
    nrrdSpacingCalculate(nrrd, i, &scan->voxel[axes], direction);
    scan->size[axes++] = (int)axis->size;
  }
  return (nrrd->type != nrrdTypeBlock &&
          (double)nrrdElementNumber(nrrd) * (double)nrrdElementSize(nrrd) <= MOST_BYTES) ||
         error_set(error, STATUS_BAD_INPUT, "%s holds more than 32 GB, or no numbers; save it as a TIFF stack", path);
}

/* Teem would try any other file as a table of text, and leaks memory when that fails. */
static bool check_first_line(const char *path, Error *error) {
  char line[16] = "";
  FILE *file = fopen(path, "rb");
  const bool is_nrrd = file && fgets(line, sizeof line, file) &&
                       g_regex_match_simple("^NRRD(000[1-5]|00\\.01)[\\r\\n]", line, G_REGEX_RAW, 0);
  if (file) fclose(file);
  return is_nrrd ||
         error_set(error, STATUS_BAD_INPUT,
                   "%s cannot be read (its first line is not that of a NRRD file); copy or export it again", path);
}

bool nrrd_open(NrrdScan *scan, const char *path, Error *error) {
  *scan = (NrrdScan){{1, 1, 1}, .nrrd = nrrdNew()};
  return check_first_line(path, error) && load(scan->nrrd, path, true, error) &&
         measure(scan, scan->nrrd, path, error) && load(scan->nrrd, path, false, error);
}

void nrrd_close(NrrdScan *scan) { nrrdNuke(scan->nrrd); }

void nrrd_read(const NrrdScan *scan, size_t first, size_t count, double *values) {
  const Nrrd *nrrd = scan->nrrd;
  for (size_t i = 0; i < count; i++) values[i] = nrrdDLookup[nrrd->type](nrrd->data, first + i);
}
