#include "case/formula.h"

#include <muParserDLL.h>
#include <string.h>

enum { MOST_CHARACTERS = 1000 };

static const char *const variable_names[] = {"x", "y", "z", "t"};

struct Formula {
  muParserHandle_t parser; /* NULL for a plain number */
  double value;
  double variable[4];
  const GroundMap *ground;
};

double ground_map_height(const GroundMap *ground, Vec point) {
  if (!ground->heights) return point.at[2] - ground->origin.at[2];
  int node[2];
  double share[2];
  for (int a = 0; a < 2; a++) {
    const double place = CLAMP((point.at[a] - ground->origin.at[a]) / ground->size.at[a], 0, 1) * (GROUND_POINTS - 1);
    node[a] = MIN((int)place, GROUND_POINTS - 2);
    share[a] = place - node[a];
  }
  const double *near = ground->heights + (ptrdiff_t)node[1] * GROUND_POINTS + node[0], *far = near + GROUND_POINTS;
  return point.at[2] - (1 - share[1]) * (near[0] + share[0] * (near[1] - near[0])) -
         share[1] * (far[0] + share[0] * (far[1] - far[0]));
}

Formula *formula_create(const Expression *expression) {
  Formula *formula = g_new0(Formula, 1);
  formula->value = expression->value;
  formula->ground = expression->ground;
  if (!expression->text) return formula;
#pragma omp critical(muparser)
  {
    formula->parser = mupCreate(muBASETYPE_FLOAT);
    mupDefineConst(formula->parser, "pi", G_PI);
    mupDefineFun1(formula->parser, "log", log, true);
    mupDefineFun1(formula->parser, "floor", floor, true);
    for (guint i = 0; i < expression->constants->len; i++) {
      const Constant constant = g_array_index(expression->constants, Constant, i);
      if (strstr(expression->text, constant.name)) mupDefineConst(formula->parser, constant.name, constant.value);
    }
    for (int v = 0; v < 4; v++) mupDefineVar(formula->parser, variable_names[v], &formula->variable[v]);
    mupSetExpr(formula->parser, expression->text);
    formula->value = mupEval(formula->parser); /* the first evaluation parses */
  }
  return formula;
}

void formula_free(Formula *formula) {
  if (formula && formula->parser) mupRelease(formula->parser);
  g_free(formula);
}

double formula_value(Formula *formula, Vec point, double time) {
  if (!formula->parser) return formula->value;
  memcpy(formula->variable, point.at, sizeof point.at);
  if (formula->ground) formula->variable[2] = ground_map_height(formula->ground, point);
  formula->variable[3] = time;
  return mupEval(formula->parser);
}

static bool find_uses(Expression *expression, const Formula *formula, unsigned allowed, Error *error) {
  for (int i = 0; i < mupGetExprVarNum(formula->parser); i++) {
    const char *name;
    double *address;
    mupGetExprVar(formula->parser, (unsigned)i, &name, &address);
    const unsigned variable = 1U << (address - formula->variable);
    if (!(variable & allowed))
      return error_set(error, STATUS_BAD_INPUT, "\"%s\" uses %s, which this value cannot depend on; leave it out",
                       expression->text, name);
    expression->uses |= variable;
  }
  return true;
}

/* The parser would take a < b < c as (a < b) < c, and so compare c with 0 or 1. */
static bool chains_comparisons(const char *text) {
  bool has_compared[MOST_CHARACTERS + 1] = {false}; /* for each depth of brackets, in the present operand */
  int depth = 0;
  for (const char *at = text; *at; at++) {
    if (*at == '(') has_compared[++depth] = false;
    if (*at == ')' && depth) depth--;
    if (strchr("&|?:,", *at)) has_compared[depth] = false;
    if (!strchr("<>=!", *at)) continue;
    if (has_compared[depth]) return true;
    has_compared[depth] = true;
    at += at[1] == '=';
  }
  return false;
}

bool expression_parse(Expression *expression, const char *text, const GArray *constants, unsigned allowed,
                      Error *error) {
  *expression = (Expression){.text = text, .constants = constants};
  if (strlen(text) > MOST_CHARACTERS)
    return error_set(error, STATUS_BAD_INPUT, "a formula has at most 1000 characters; move parts of it into constants");
  if (g_regex_match_simple("(?<![=<>!])=(?!=)", text, 0, 0))
    return error_set(error, STATUS_BAD_INPUT, "\"%s\" assigns with =; write == to compare", text);
  g_autoptr(Formula) formula = formula_create(expression);
  if (mupError(formula->parser)) {
    if (g_regex_match_simple("\\b(and|or|not)\\b|!(?!=)|(?<![&|])[&|](?![&|])", text, G_REGEX_CASELESS, 0))
      return error_set(error, STATUS_BAD_INPUT,
                       "cannot read the formula \"%s\"; write && for and, || for or, and (...) == 0 for not", text);
    g_autofree char *reason = g_strdup(mupGetErrorMsg(formula->parser));
    if (g_str_has_suffix(reason, ".")) reason[strlen(reason) - 1] = '\0';
    return error_set(error, STATUS_BAD_INPUT,
                     "cannot read the formula \"%s\" (%s); define its names in `constants`, write * between factors, "
                     "and leave out units",
                     text, reason);
  }
  if (chains_comparisons(text))
    return error_set(error, STATUS_BAD_INPUT, "\"%s\" chains comparisons; write a < b && b < c for a < b < c", text);
  int results = 0;
  mupEvalMulti(formula->parser, &results);
  if (results != 1)
    return error_set(error, STATUS_BAD_INPUT, "\"%s\" has a comma between numbers; write 0.5 for a half", text);
  if (!find_uses(expression, formula, allowed, error)) return false;
  if (expression->uses) return true;
  *expression = (Expression){.value = formula->value};
  return isfinite(expression->value) ||
         error_set(error, STATUS_BAD_INPUT, "\"%s\" is not a finite number; look for a division by zero", text);
}
