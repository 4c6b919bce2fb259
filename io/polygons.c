#include "io/polygons.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <float.h>

#include "base/text.h"

enum { MOST_POLYGON_CORNERS = 10000 };

/* The result is positive if the path from a through b to c turns in the same sense as the polygon. */
static double turn(Vec a, Vec b, Vec c, Vec normal) { return vec_dot(vec_cross(vec_sub(b, a), vec_sub(c, b)), normal); }

static bool is_same(Vec a, Vec b) { return a.at[0] == b.at[0] && a.at[1] == b.at[1] && a.at[2] == b.at[2]; }

/* An ear is a convex corner whose triangle holds no other corner. */
static bool is_ear(const Vec *corners, guint count, guint tip, Vec normal) {
  const Vec a = corners[(tip + count - 1) % count], b = corners[tip], c = corners[(tip + 1) % count];
  if (!(turn(a, b, c, normal) > 0)) return false;
  for (const Vec *p = corners; p < corners + count; p++)
    if (turn(c, a, *p, normal) >= 0 && turn(a, b, *p, normal) >= 0 && turn(b, c, *p, normal) >= 0 && !is_same(*p, a) &&
        !is_same(*p, b) && !is_same(*p, c))
      return false;
  return true;
}

/* Triangulates a polygon by ear clipping, so a convex one becomes a fan about its first corner. A polygon that crosses
 * itself or has no area may have no ear. Then any corner is clipped, which still leaves the surface closed. Assimp's
 * own triangulation is not used: it puts triangles outside a polygon that has collinear corners. */
static const char *add_polygon(Stl *stl, GArray *polygon, uint32_t solid) {
  if (polygon->len > MOST_POLYGON_CORNERS) return "a face has more than 10,000 corners";
  if (stl->solid_of->len + polygon->len - 2 > MOST_TRIANGLES) return "it has more than 40 million triangles";
  const Vec *corners = (const Vec *)(void *)polygon->data;
  Vec normal = vec(0, 0, 0);
  for (guint i = 2; i < polygon->len; i++)
    normal = vec_add(normal, vec_cross(vec_sub(corners[i - 1], corners[0]), vec_sub(corners[i], corners[0])));
  bool has_ears = true;
  guint tip = 1;
  for (guint count = polygon->len; count >= 3; count--) {
    for (guint tried = 1; has_ears && count > 3 && !is_ear(corners, count, tip, normal); tip = (tip + 1) % count)
      has_ears = tried++ < count;
    const Vec triangle[3] = {corners[(tip + count - 1) % count], corners[tip], corners[(tip + 1) % count]};
    g_array_append_vals(stl->corners, triangle, 3);
    g_array_append_val(stl->solid_of, solid);
    g_array_remove_index(polygon, tip);
    tip %= count - 1;
  }
  return NULL;
}

/* Like add_polygon and add_node, this returns a description of the fault, or NULL on success. */
static const char *add_mesh(Stl *stl, const struct aiMesh *mesh, uint32_t solid) {
  g_autoptr(GArray) polygon = g_array_new(false, false, sizeof(Vec));
  const char *fault = NULL;
  for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces && !fault; face++) {
    g_array_set_size(polygon, 0);
    for (unsigned k = 0; k < face->mNumIndices; k++) {
      const struct aiVector3D vertex = mesh->mVertices[face->mIndices[k]];
      const Vec corner = vec(vertex.x, vertex.y, vertex.z);
      if (!(vec_length(corner) < FARTHEST_CORNER)) return "a corner is not a number";
      stl->rounding = MAX(stl->rounding, vec_length(corner) * FLT_EPSILON / 2);
      g_array_append_val(polygon, corner);
    }
    if (polygon->len >= 3) fault = add_polygon(stl, polygon, solid);
  }
  return fault;
}

static const char *add_node(Stl *stl, GHashTable *known, const struct aiScene *scene, const struct aiNode *node) {
  const char *fault = NULL;
  for (unsigned i = 0; i < node->mNumMeshes && !fault; i++)
    fault = add_mesh(stl, scene->mMeshes[node->mMeshes[i]],
                     stl_solid_named(stl, known, g_strstrip(g_strdup(node->mName.data))));
  for (unsigned i = 0; i < node->mNumChildren && !fault; i++) fault = add_node(stl, known, scene, node->mChildren[i]);
  return fault;
}

/* Whether a PLY has the rows that its header counts. Assimp trusts those counts: it allocates memory for them, and
 * repeats the last row where rows are missing. */
static bool ply_is_whole(const GString *contents) {
  const char *end = g_strstr_len(contents->str, MIN((gssize)contents->len, 1 << 20), "end_header");
  if (!end) return false;
  g_autofree char *header = g_strndup(contents->str, (gsize)(end - contents->str));
  double rows = 0;
  for (const char *at = strstr(header, "\nelement "); at; at = strstr(at + 1, "\nelement ")) {
    const char *name = at + strlen("\nelement ");
    rows += g_ascii_strtod(name + strcspn(name, " \t\n"), NULL);
  }
  if (!strstr(header, "format ascii")) return 4 * rows <= (double)contents->len;
  double lines = 0;
  for (const char *at = strchr(end, '\n'); at; at = strchr(at + 1, '\n')) {
    const char first = at[1 + strspn(at + 1, " \t\r")];
    if (first != '\n' && first != '\0') lines++;
  }
  return lines == rows;
}

/* Edits the contents to avoid faults in Assimp 5.2. It swallows a line feed that begins a binary PLY's data, unless the
 * header ends in CR LF. In an OBJ it skips an indented line and a number like .5, and joins the next line to a comment
 * that ends with a backslash. */
static void work_around_assimp(GString *contents, bool is_ply) {
  if (is_ply) {
    const char *end = strstr(contents->str, "end_header\n");
    if (end && strstr(contents->str, "format binary"))
      g_string_insert_c(contents, end + strlen("end_header") - contents->str, '\r');
    return;
  }
  g_autoptr(GRegex) indent_or_comment = g_regex_new("^[ \\t]+|#[^\\r\\n]*", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL),
                    bare_point = g_regex_new("(?<=[ \\t-])\\.(?=\\d)", G_REGEX_RAW, 0, NULL);
  g_autofree char *plain =
                      g_regex_replace_literal(indent_or_comment, contents->str, (gssize)contents->len, 0, "", 0, NULL),
                  *fixed = g_regex_replace_literal(bare_point, plain, -1, 0, "0.", 0, NULL);
  g_string_assign(contents, fixed);
}

#define FAR_COORDINATE 1e5

static Vec vertex_of(const GMatchInfo *match) {
  Vec vertex;
  for (int a = 0; a < 3; a++) {
    g_autofree char *number = g_match_info_fetch(match, a + 1);
    vertex.at[a] = g_ascii_strtod(number, NULL);
  }
  return vertex;
}

static gboolean write_shifted(const GMatchInfo *match, GString *text, void *offset) {
  const Vec vertex = vec_sub(vertex_of(match), *(const Vec *)offset);
  g_string_append_printf(text, "v %.9f %.9f %.9f", vertex.at[0], vertex.at[1], vertex.at[2]);
  return false;
}

/* Assimp reads single precision, which is too little for a map's coordinates. So an OBJ that lies far from its origin
 * is moved there first. Returns the offset that puts it back. */
static Vec move_to_origin(GString *contents) {
  g_autoptr(GRegex) line = g_regex_new("^v[ \\t]+([-+.\\deE]+)[ \\t]+([-+.\\deE]+)[ \\t]+([-+.\\deE]+)(?!\\S)",
                                       G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) first = NULL;
  Vec offset = g_regex_match(line, contents->str, 0, &first) ? vertex_of(first) : vec(0, 0, 0);
  const bool has_split_vertex = text_matches("(?m)^v[ \\t].*\\\\\\r?$", contents->str);
  if (!(vec_length(offset) > FAR_COORDINATE && vec_length(offset) < FARTHEST_CORNER) || has_split_vertex)
    return vec(0, 0, 0);
  g_autofree char *moved = g_regex_replace_eval(line, contents->str, -1, 0, 0, write_shifted, &offset, NULL);
  g_string_assign(contents, moved);
  return offset;
}

/* Assimp reads from memory, so that it cannot open other files that this one names. */
bool polygons_read(Stl *stl, const char *path, GString *contents, const char *format, Error *error) {
  if (g_str_equal(format, "ply") && !ply_is_whole(contents))
    return error_set(error, STATUS_BAD_INPUT,
                     "%s is cut short, or has other rows than its header counts; copy or export it again", path);
  work_around_assimp(contents, g_str_equal(format, "ply"));
  const Vec offset = g_str_equal(format, "ply") ? vec(0, 0, 0) : move_to_origin(contents);
  const struct aiScene *scene =
      aiImportFileFromMemory(contents->str, (unsigned)contents->len, aiProcess_ValidateDataStructure, format);
  g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
  const char *fault = scene ? add_node(stl, known, scene, scene->mRootNode) : aiGetErrorString();
  if (fault) error_set(error, STATUS_BAD_INPUT, "%s cannot be read (%.200s); copy or export it again", path, fault);
  for (guint i = 0; i < stl->corners->len; i++)
    g_array_index(stl->corners, Vec, i) = vec_add(g_array_index(stl->corners, Vec, i), offset);
  aiReleaseImport(scene);
  return !fault;
}
