/* One table describes the case file. Reading, error messages, `whorl help` and docs/keys.md all come from it. */
#pragma once
#include "case/case.h"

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
  KEY_DIRECTION,    /* Vec of length 1, from a vector or an axis's name */
  KEY_ANGLES,       /* Vec, three entries; in 2D one number turns about z */
  KEY_INTERVAL,     /* Vec, two rising entries */
  KEY_FIELD,        /* Expression */
  KEY_FIELD_VECTOR, /* Expression[3] */
  KEY_CUSTOM,       /* whatever `read` makes of it */
  KEY_GROUP,        /* its members lie in the same struct */
  KEY_NAMED,        /* GPtrArray of structs that begin with Named */
  KEY_CONSTANTS
} KeyType;

typedef struct Key {
  const char *name; /* "" for an item that is a bare value */
  KeyType type;
  size_t offset;
  const char *unit, *help;
  const char *fallback; /* the default, in the file's syntax */
  const char *implied;  /* a default that is worked out, in words. With neither, the key is required. */
  double above, most;   /* the range, if `most` is set: above < value <= most */
  const char *const *choices;
  const char *word;        /* one that may stand for the number, which is then NaN */
  const char *only;        /* the values of the group's `type` or `shape` that it goes with */
  const char *needed_by;   /* those of them for which it is required after all */
  const char *alternative; /* the key that it excludes */
  const char *third;       /* another that it excludes */
  const char *shorthand;   /* of a group: the member that a bare value stands for */
  unsigned variables;      /* that a formula may use */
  const struct Key *members;
  size_t item_bytes;
  const struct Key *beside; /* keys that stand among the named items */
  bool (*read)(const Case *c, const struct Key *key, Node *node, void *member, Error *error);
  bool is_of_model; /* set by case_keys(): the member lies in a model's settings */
} Key;

/* For writing tables of keys. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define POSITIVE .above = 0, .most = 1e30
#define NOT_NEGATIVE .above = -G_MINDOUBLE, .most = 1e30
#define OF_MATERIAL "required without fluid.material"
#define IN_BODY(member) offsetof(Body, member)

/* The keys that place a shape or a surface, in a struct that begins with a Body. */
// clang-format off
#define SHAPE_KEYS                                                                                                     \
  {"shape", KEY_CHOICE, IN_BODY(shape), "", "A simple shape.", .choices = WORDS("sphere", "cylinder", "box"),          \
   .alternative = "stl", .third = "image"},                                                                            \
  {"stl", KEY_PATH, IN_BODY(stl), "", "An STL, OBJ or PLY file. A 2D case takes its section at z = 0.",              \
   .alternative = "shape", .third = "image"},                                                                          \
  {"center", KEY_VECTOR, IN_BODY(center), "m", "The middle.", .only = "sphere cylinder"},                              \
  {"radius", KEY_NUMBER, IN_BODY(radius), "m", "The radius.", POSITIVE, .only = "sphere cylinder"},                    \
  {"axis", KEY_DIRECTION, IN_BODY(axis), "", "The direction of the axis.", "\"z\"", .only = "cylinder"},               \
  {"length", KEY_NUMBER, IN_BODY(length), "m", "The length along the axis.", .implied = "endless", POSITIVE,           \
   .only = "cylinder"},                                                                                                \
  {"min", KEY_VECTOR, IN_BODY(min), "m", "The lowest corner.", .only = "box"},                                         \
  {"max", KEY_VECTOR, IN_BODY(max), "m", "The highest corner.", .only = "box"},                                        \
  {"scale", KEY_SPREAD, IN_BODY(scale), "", "Applied first, about the origin: 0.001 for a file in millimetres.", "1",  \
   POSITIVE},                                                                                                          \
  {"rotate", KEY_ANGLES, IN_BODY(rotate), "degrees",                                                                   \
   "Applied second, about the fixed x, then y, then z axis through the origin.", .implied = "0"},                      \
  {"translate", KEY_VECTOR, IN_BODY(translate), "m", "Applied last.", .implied = "0"}
// clang-format on

/* The keys of the flow alone; case_keys() has the models' too. Lists of keys end with one that has no name. */
extern const Key flow_keys[];
typedef const char *const Words[];
extern Words stencil_names, turbulence_names, precision_names, storage_names, buffers_names, face_names;

/* In any letter case; NULL if there is none. */
const Key *key_find(const Key *keys, const char *name);

/* The candidate nearest to a misspelt word, or NULL if none is near. Candidates end with NULL. */
const char *nearest_word(const char *word, const char *const *candidates);

/* Describes the keys whose paths begin with `prefix`, as text or as Markdown tables. NULL if there are none. */
char *keys_describe(const char *prefix, bool markdown);
