/* One table describes the case file. Reading, error messages, `whorl help` and docs/keys.md all come from it. */
#pragma once
#include "case/case.h"

/* The type of a key's value. Each comment names the C type of the member that it is read into. */
typedef enum {
  KEY_NUMBER,       /* double */
  KEY_WHOLE,        /* double, a whole number */
  KEY_FLAG,         /* bool */
  KEY_CHOICE,       /* int, an index into `choices` */
  KEY_CHOICES,      /* unsigned, a bit for each of `choices` */
  KEY_WORD,         /* const char * */
  KEY_WORDS,        /* const Node *, a list of words */
  KEY_PATH,         /* const char *, made absolute */
  KEY_VECTOR,       /* Vec, an entry for each dimension */
  KEY_SPREAD,       /* Vec, a vector or one number for all axes */
  KEY_DIRECTION,    /* Vec, a unit vector, from a vector or an axis's name */
  KEY_ANGLES,       /* Vec, three angles; in 2D one number is the angle about z */
  KEY_INTERVAL,     /* Vec, a lower and an upper end */
  KEY_PIXELS,       /* Vec, a width and a height; one number is the width of a wide screen */
  KEY_FIELD,        /* Expression */
  KEY_FIELD_VECTOR, /* Expression[3] */
  KEY_CUSTOM,       /* any type; the key's `read` function fills it */
  KEY_GROUP,        /* no member of its own; the group's keys fill the same struct */
  KEY_NAMED,        /* GPtrArray of structs that begin with Named */
  KEY_LIST,         /* the same, from a list of groups without names */
  KEY_CONSTANTS     /* the group `constants`, which fills Case.constants */
} KeyType;

typedef struct Key {
  const char *name; /* "" for an item that is a bare value */
  KeyType type;
  size_t offset; /* of the member that the value is read into */
  const char *unit, *help;
  const char *fallback; /* the default, in the file's syntax */
  const char *implied;  /* a default that Whorl works out, in words; a key with no default is required */
  double above, most;   /* the range, if `most` is set: above < value <= most */
  const char *const *choices;
  const char *word;          /* a word that may replace the number, which is then NaN */
  const char *only;          /* the values of the group's `type` or `shape` that allow this key, between spaces */
  const char *needed_by;     /* the values of `type` that require this key, in spite of `implied` */
  const char *alternative;   /* a key that may not be given with this one */
  const char *third;         /* a second such key */
  const char *shorthand;     /* for a group: the member that a bare value stands for */
  unsigned variables;        /* the USES_ bits of the variables that a formula may use */
  const struct Key *members; /* the keys of a group, or of each named item */
  size_t item_bytes;         /* the size of a named item's struct */
  const struct Key *beside;  /* fixed keys that stand among the named items, such as outputs.final */
  bool (*read)(const Case *c, const struct Key *key, Node *node, void *member, Error *error);
  bool is_of_model; /* set by case_keys(): the member lies in a model's settings */
} Key;

/* These macros shorten the tables of keys. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define POSITIVE .above = 0, .most = 1e30
#define NOT_NEGATIVE .above = -G_MINDOUBLE, .most = 1e30
#define OF_MATERIAL "It is required unless fluid.material is given."
#define IN_BODY(member) offsetof(Body, member)

/* The keys that place a shape or a surface, in a struct that begins with a Body. */
// clang-format off
#define SHAPE_KEYS                                                                                                     \
  {"shape", KEY_CHOICE, IN_BODY(shape), "", "A simple geometric shape.",                                               \
   .choices = WORDS("sphere", "cylinder", "box"), .alternative = "stl", .third = "image"},                             \
  {"stl", KEY_PATH, IN_BODY(stl), "",                                                                                  \
   "A surface mesh in an STL, OBJ or PLY file. A 2D case uses its cross-section at z = 0.",                            \
   .alternative = "shape", .third = "image"},                                                                          \
  {"center", KEY_VECTOR, IN_BODY(center), "m", "The centre of the shape.", .only = "sphere cylinder"},                 \
  {"radius", KEY_NUMBER, IN_BODY(radius), "m", "The radius of the shape.", POSITIVE, .only = "sphere cylinder"},       \
  {"axis", KEY_DIRECTION, IN_BODY(axis), "", "The direction of the cylinder's axis.", "\"z\"", .only = "cylinder"},    \
  {"length", KEY_NUMBER, IN_BODY(length), "m", "The length of the cylinder along its axis.",                           \
   .implied = "The cylinder is infinitely long.", POSITIVE, .only = "cylinder"},                                       \
  {"min", KEY_VECTOR, IN_BODY(min), "m", "The corner of the box with the lowest coordinates.", .only = "box"},         \
  {"max", KEY_VECTOR, IN_BODY(max), "m", "The corner of the box with the highest coordinates.", .only = "box"},        \
  {"scale", KEY_SPREAD, IN_BODY(scale), "",                                                                            \
   "Scales the geometry about the origin, before `rotate` and `translate`. Use 0.001 for a file in millimetres.",      \
   "1", POSITIVE},                                                                                                     \
  {"rotate", KEY_ANGLES, IN_BODY(rotate), "degrees",                                                                   \
   "Rotates the geometry about the fixed x, y and z axes through the origin, in that order. It is applied after "      \
   "`scale` and before `translate`.", .implied = "0"},                                                                 \
  {"translate", KEY_VECTOR, IN_BODY(translate), "m",                                                                   \
   "Moves the geometry by this vector, after `scale` and `rotate`.", .implied = "0"}
// clang-format on

/* The flow's own keys; case_keys() adds those of the models. A list of keys ends with one that has no name. */
extern const Key flow_keys[];
typedef const char *const Words[];
extern Words stencil_names, turbulence_names, precision_names, storage_names, buffers_names, face_names;

/* Returns the key of that name, in any letter case, or NULL if there is none. */
const Key *key_find(const Key *keys, const char *name);

/* Returns the candidate nearest to a misspelt word, or NULL if none is near. The candidates end with NULL. */
const char *nearest_word(const char *word, const char *const *candidates);

/* Describes the keys whose paths begin with `prefix`, as text or as Markdown tables. Returns NULL if there are none.
 * The caller frees the text. */
char *keys_describe(const char *prefix, bool markdown);
