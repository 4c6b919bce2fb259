/* The messages for cases that are refused as they are read. test_input.py has those that need a set-up. */
#include "case/read.h"
#include "tests/support.h"

/* The messages count its lines. */
static const char obstacle[] = "\n"
                               "domain = { size = (6.7, 2.9); spacing = 0.05; };\n"
                               "fluid = { density = 1; kinematic_viscosity = 0.01; };\n"
                               "reference = { velocity = 1; length = 0.6; };\n"
                               "time = { steps = 3; };\n"
                               "initial = { velocity = (1, \"0.1*sin(3*x)\"); };\n"
                               "boundaries = {\n"
                               "  inlet = { on = \"x-\"; type = \"velocity\"; velocity = (1, 0); };\n"
                               "  outlet = { on = \"x+\"; type = \"pressure\"; pressure = 0; };\n"
                               "  roof = { on = \"y+\"; type = \"slip\"; };\n"
                               "};\n"
                               "bodies = { ball = { shape = \"cylinder\"; center = (3.3, 1.4); radius = 0.33; }; };\n"
                               "probes = { wake = (3.83, 1.47); };\n";

static const char channel[] =
    "domain = { size = (0.4, 1, 0.4); spacing = 0.1; periodic = (\"x\", \"z\"); };\n"
    "fluid = { density = 1.2; kinematic_viscosity = 1e-5; };\n"
    "reference = { velocity = 5; length = 1; };\n"
    "time = { steps = 1; };\n"
    "initial = { velocity = (3, 0, 4); };\n"
    "boundaries = { floor = { on = \"y-\"; type = \"wall\"; }; roof = { on = \"y+\"; type = \"slip\"; }; };\n"
    "bodies = { ball = { shape = \"sphere\"; center = (0.2, 0.5, 0.2); radius = 0.1; }; };\n";

/* The first `right` in the obstacle's case is replaced. The message is a regular expression, from the line on. */
static const struct {
  const char *right, *wrong, *message;
} mistakes[] = {
    {"spacing = 0.05", "spacng = 0.05", "2: domain.spacng: unknown key; did you mean `spacing`"},
    {"kinematic_viscosity", "viscosity", "3: fluid.viscosity: .*did you mean `kinematic_viscosity`"},
    {" spacing = 0.05;", "", "2: domain.spacing: this is missing"},
    {"0.05", "0,05", "2: syntax: .*decimal comma"},
    {"0.05", "\"0,05\"", "2: domain.spacing: .*comma"},
    {"(6.7, 2.9)", "(6,7, 2,9)", "2: syntax: .*decimal commas"},
    {"(6.7, 2.9)", "(6,07)", "2: syntax: .*decimal commas"},
    {"(6.7, 2.9)", "(6,7, 3)", "2: syntax: .*decimal commas"},
    {"(6.7, 2.9)", "[7, 2.9]", "2: syntax: .*write \\( \\)"},
    {"0.05", "0.05 m", "2: syntax: .*without units"},
    {"0.05", "1e999", "2: domain.spacing: .*too large"},
    {"0.05", "-0.05", "2: domain.spacing: .*more than 0"},
    {"0.05", "\"1/0\"", "2: domain.spacing: .*finite"},
    {"0.05", "\"x/2\"", "2: domain.spacing: .*uses x"},
    {"0.05", "\"dx\"", "2: domain.spacing: .*constants"},
    {"density = 1;", "density = 1; density = 2;", "3: syntax: .*twice"},
    {"density = 1;", "density = 1; Density = 2;", "3: fluid.Density: .*second time"},
    {"density = 1;", "density = 1; dynamic_viscosity = 2;", "3: fluid.kinematic_viscosity: .*remove one"},
    {"time =", "/* time =", "5: syntax: .*never ends"},
    {"steps = 3", "steps = 2.5", "5: time.steps: .*whole"},
    {"\"0.1*sin(3*x)\"", "\"x=1\"", "6: initial.velocity: .*=="},
    {"\"0.1*sin(3*x)\"", "\"z\"", "6: initial.velocity: .*uses z"},
    {"velocity = (1, 0); };", "velocity = (1, 0, 0); };", "8: boundaries.inlet.velocity: .*needs 2"},
    {"velocity = (1, 0); };", "};", "8: boundaries.inlet.velocity: this is missing"},
    {"\"x-\"", "“x-”", "8: syntax: .*curly quote"},
    {"\"x+\"", "\"x-\"", "9: boundaries.outlet.on: .*already belongs to `inlet`"},
    {"\"slip\"", "\"symmetry\"", "10: boundaries.roof.type: .*one of \"wall\", \"slip\""},
    {"\"slip\";", "\"slip\"; pressure = 0;", "10: boundaries.roof.pressure: .*does not go with"},
    {"\"y+\"", "\"z+\"", "10: boundaries.roof.on: .*2D"},
    {"spacing = 0.05;", "spacing = 0.05; periodic = (\"y\");", "10: boundaries.roof.on: .*periodic"},
    {"wake =", "flow =", "13: probes.flow: .*choose another"},
    {"wake =", "inlet =", "13: probes.inlet: boundaries.inlet has this name"},
};

typedef struct {
  char *settings[3];
  const char *words; /* a part of the message */
} Refusal;

static const Refusal overrides[] = {
    {{"domain.size=(1, 2"}, "--set:1: syntax"},
    {{"domain.spacing"}, "not KEY=VALUE"},
    {{"bodies.bal="}, "no `bal` to delete"},
    {{"constants={a=\"b\"; b=\"a\";}"}, "constants.a"},
    {{"outputs.o={type=\"points\";}"}, "outputs.o.above: this is missing"},
    {{"outputs.../x={type=\"volume\";}"}, "not KEY=VALUE"},
};

static const Refusal walls[] = {
    {{"drive.mean_velocity=(0, 1, 0)"}, "not periodic"},
    {{"domain.fluid_inside=pipe"}, "no body `pipe`"},
    {{"outputs.skin={type=\"surface\"; on=\"roof\";}"}, "neither a body nor a boundary of type wall"},
};

static const Refusal regions[] = {
    {{"refine={r={level=1; min=(1, 1, 1); max=(0.5, 2, 2);};}"}, "refine.r.max: this is not above `min`"},
    {{"refine={r={level=1; min=(1, 1, 1);};}"}, "refine.r.max: this is missing"},
    {{"refine={r={level=0; min=(0, 0, 0); max=(1, 1, 1);};}"}, "refine.r.level"},
    {{"refine={r={level=1.5; min=(0, 0, 0); max=(1, 1, 1);};}"}, "refine.r.level"},
    {{"refine={r={level=1; around=\"wing\"; distance=0.1;};}"}, "there is no body `wing`"},
    {{"refine={r={level=1; around=\"ball\";};}"}, "refine.r.distance: this is missing"},
    {{"refine={r={level=1; around=\"ball\"; distance=0.1; min=(0, 0, 0);};}"}, "is given too"},
};

static const Refusal fluids[] = {
    {{"fluid={material=\"water\";}", "fluid.temperature=20"}, "water is known from 273.15 to 373.15 K; give kelvins"},
    {{"fluid={material=\"water\";}", "fluid.material=oil"}, "write one of \"air\", \"water\""},
    {{"fluid={material=\"water\";}", "fluid={density=1;}"}, "fluid.kinematic_viscosity: this is missing"},
};

static Error refusal_of(const char *text, char *const *settings) {
  Error error = {0};
  assert_null(case_from_text("case.cfg", text, settings, &error));
  assert_int_equal(error.status, STATUS_BAD_INPUT);
  return error;
}

static void assert_refused(const char *text, const Refusal *refusals, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const Error error = refusal_of(text, refusals[i].settings);
    if (!strstr(error.message, refusals[i].words)) fail_msg("\"%s\" lacks \"%s\"", error.message, refusals[i].words);
  }
}

static void the_cases_are_right_as_they_stand(void **state G_GNUC_UNUSED) {
  Error error = {0};
  case_free(case_from_text("case.cfg", obstacle, NULL, &error));
  case_free(case_from_text("case.cfg", channel, NULL, &error));
  assert_string_equal(error.message, "");
}

static void a_message_names_file_line_key_and_cure(void **state G_GNUC_UNUSED) {
  for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
    g_autoptr(GString) text = g_string_new(obstacle);
    assert_int_equal(g_string_replace(text, mistakes[i].right, mistakes[i].wrong, 1), 1);
    const Error error = refusal_of(text->str, NULL);
    g_autofree char *pattern = g_strconcat("^case\\.cfg:", mistakes[i].message, NULL);
    if (!g_regex_match_simple(pattern, error.message, G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT))
      fail_msg("\"%s\" does not match \"%s\"", error.message, pattern);
    assert_non_null(strstr(error.message, "; "));
  }
}

static void wrong_overrides(void **state G_GNUC_UNUSED) {
  assert_refused(obstacle, overrides, G_N_ELEMENTS(overrides));
}
static void wrong_walls(void **state G_GNUC_UNUSED) { assert_refused(channel, walls, G_N_ELEMENTS(walls)); }
static void wrong_regions(void **state G_GNUC_UNUSED) { assert_refused(channel, regions, G_N_ELEMENTS(regions)); }
static void wrong_fluids(void **state G_GNUC_UNUSED) { assert_refused(channel, fluids, G_N_ELEMENTS(fluids)); }

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_cases_are_right_as_they_stand),
                                     cmocka_unit_test(a_message_names_file_line_key_and_cure),
                                     cmocka_unit_test(wrong_overrides),
                                     cmocka_unit_test(wrong_walls),
                                     cmocka_unit_test(wrong_regions),
                                     cmocka_unit_test(wrong_fluids)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
