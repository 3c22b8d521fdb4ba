// Scores names against a word: by other libraries' synonyms first, then as a slip of the fingers.
// A wrong hint is worse than none, since the program then runs and gives another result. So a word
// that may well be another function's name, as sqrt is beside sort, does not count as a slip.
#include "base/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

// What C, NumPy, PyTorch and Thrust call things.
static const struct {
  const char *word, *name;
} synonyms[] = {
    {"float", "f32"},
    {"float32", "f32"},
    {"double", "f64"},
    {"float64", "f64"},
    {"number", "f64"},
    {"int", "i32"},
    {"integer", "i64"},
    {"int8", "i8"},
    {"int16", "i16"},
    {"int32", "i32"},
    {"int64", "i64"},
    {"byte", "u8"},
    {"uint8", "u8"},
    {"uint16", "u16"},
    {"uint32", "u32"},
    {"uint64", "u64"},
    {"boolean", "bool"},
    {"+", "add"},
    {"sum", "add"},
    {"*", "mul"},
    {"prod", "mul"},
    {"product", "mul"},
    {"and", "land"},
    {"or", "lor"},
    {"not", "lnot"},
    {"xor", "bxor"},
    {"subtract", "sub"},
    {"multiply", "mul"},
    {"divide", "div"},
    {"true_divide", "div"},
    {"floor_divide", "idiv"},
    {"power", "pow"},
    {"negative", "neg"},
    {"absolute", "abs"},
    {"fabs", "abs"},
    {"clip", "clamp"},
    {"rint", "round"},
    {"ln", "log"},
    {"arcsin", "asin"},
    {"arccos", "acos"},
    {"arctan", "atan"},
    {"arctan2", "atan2"},
    {"equal", "eq"},
    {"equal_to", "eq"},
    {"not_equal", "ne"},
    {"not_equal_to", "ne"},
    {"neq", "ne"},
    {"less", "lt"},
    {"less_equal", "le"},
    {"greater", "gt"},
    {"greater_equal", "ge"},
    {"logical_and", "land"},
    {"logical_or", "lor"},
    {"logical_not", "lnot"},
    {"bitwise_and", "band"},
    {"bitwise_or", "bor"},
    {"bitwise_xor", "bxor"},
    {"gpu", "cuda"},
    {"dtype", "type"},
    {"initial", "init"},
    {"output", "out"},
    {"key", "by"},
    {"reverse", "descending"},
    {"scan", "inclusive_scan"},
    {"cumsum", "inclusive_scan"},
    {"prefix_sum", "inclusive_scan"},
    {"filter", "copy_if"},
    {"dot", "inner_product"},
    {"argmin", "min_element"},
    {"argmax", "max_element"},
    {"all", "all_of"},
    {"any", "any_of"},
    {"amin", "min"},
    {"amax", "max"},
    {"average", "mean"},
    {"astype", "cast"},
    {"tolist", "totable"},
    {"device_vector", "vector"},
    {"zeros", "vector"},
    {"stable_sort", "sort"},
    {"sync", "synchronize"},
    {"push_back", "append"},
    {"size", "#v"},
    {"numel", "#v"},
    {"length", "#v"},
    {"len", "#v"},
};

static bool is_synonym(const char *word, const char *name) {
  for (size_t k = 0; k < sizeof synonyms / sizeof *synonyms; k++) {
    if (strcmp(name, synonyms[k].name) == 0 && strcasecmp(word, synonyms[k].word) == 0) return true;
  }
  return false;
}

// Other libraries' names that would lead to one of ours which means something else. Only a
// synonym in the same namespace is suggested for them: reduce("prod") is reduce("mul"), but
// gp.prod is not gp.op.mul.
static const char *const false_friends[] = {"cat",     "countof", "iinfo", "inf",  "int",
                                            "isin",    "lg",      "norm",  "prod", "product",
                                            "reverse", "strides", "tri"};

static bool is_false_friend(const char *word) {
  for (size_t k = 0; k < sizeof false_friends / sizeof *false_friends; k++) {
    if (strcasecmp(word, false_friends[k]) == 0) return true;
  }
  return false;
}

// Drops case and underscores, so that inclusiveScan is inclusive_scan.
static void normalize(const char *text, char plain[GP_LONGEST_NAME + 1]) {
  for (; *text; text++) {
    if (*text != '_') *plain++ = (char)tolower((unsigned char)*text);
  }
  *plain = '\0';
}

static bool is_letter(char character) { return isalpha((unsigned char)character); }

// From the least likely to be what the user meant.
typedef enum {
  UNRELATED,
  ABBREVIATED,
  WRONG_LETTER,
  EXTRA_LETTER,
  MISSING_LETTER,
  SWAPPED,
  RESPELT,
  SYNONYM
} likeness;

// How one slip turns the name into the word. A digit is never a slip, nor is a new letter at either
// end: log2, asinh and fmod are functions of their own. Nor is any new letter in a short word.
static likeness slip_between(const char *word, const char *name) {
  enum { SHORTEST_WITH_NEW_LETTER = 6 };
  size_t same = 0;
  while (word[same] && word[same] == name[same]) same++;
  bool may_be_new = strlen(word) >= SHORTEST_WITH_NEW_LETTER && same > 0;
  const char *typed = word + same, *meant = name + same;
  if (!*typed && !*meant) return RESPELT;
  if (*typed && *meant && typed[0] == meant[1] && typed[1] == meant[0] &&
      strcmp(typed + 2, meant + 2) == 0)
    return SWAPPED;
  if (is_letter(*meant) && strcmp(typed, meant + 1) == 0 && (same > 0 || strlen(word) > 3))
    return MISSING_LETTER;
  if (!is_letter(*typed)) return UNRELATED;
  bool is_doubled = same > 0 && *typed == word[same - 1], is_plural = strcmp(typed, "s") == 0;
  if (strcmp(typed + 1, meant) == 0 && (is_doubled || is_plural || (may_be_new && *meant)))
    return EXTRA_LETTER;
  return may_be_new && is_letter(*meant) && strcmp(typed + 1, meant + 1) == 0 ? WRONG_LETTER
                                                                              : UNRELATED;
}

// hist abbreviates histogram, but remove is a whole word, and another algorithm than remove_if.
static bool abbreviates(const char *word, const char *name) {
  enum { SHORTEST_ABBREVIATION = 4 };
  size_t size = strlen(word);
  return size >= SHORTEST_ABBREVIATION && strncmp(word, name, size) == 0 && is_letter(name[size]);
}

static likeness likeness_of(const char *word, const char *name) {
  if (is_synonym(word, name)) return SYNONYM;
  if (is_false_friend(word)) return UNRELATED;
  char plain_word[GP_LONGEST_NAME + 1] = "", plain_name[GP_LONGEST_NAME + 1] = "";
  normalize(word, plain_word);
  normalize(name, plain_name);
  likeness slip = strlen(plain_word) > 1 ? slip_between(plain_word, plain_name) : UNRELATED;
  return slip == UNRELATED && abbreviates(word, name) ? ABBREVIATED : slip;
}

// Higher is closer, and 0 is no match. Among equals, the shorter name wins.
static int score(const gp_suggestion *suggestion, const char *name) {
  const char *word = suggestion->word;
  int name_size = (int)strnlen(name, GP_LONGEST_NAME + 1);
  if (strnlen(word, GP_LONGEST_NAME + 1) > GP_LONGEST_NAME || name_size > GP_LONGEST_NAME) return 0;
  likeness found = likeness_of(word, name);
  if (suggestion->is_elsewhere && (found < RESPELT || is_false_friend(word))) return 0;
  return found == UNRELATED ? 0 : (int)found * (GP_LONGEST_NAME + 1) - name_size;
}

void gp_consider_name(gp_suggestion *suggestion, const char *name) {
  int found = score(suggestion, name);
  if (found < suggestion->score ||
      (found == suggestion->score && strcmp(name, suggestion->best) >= 0))
    return;
  suggestion->score = found;
  (void)snprintf(suggestion->best, sizeof suggestion->best, "%s", name);
}

const char *gp_did_you_mean(gp_suggestion *suggestion) {
  if (!*suggestion->best) return "";
  (void)snprintf(suggestion->hint, sizeof suggestion->hint, "; did you mean '%s'?",
                 suggestion->best);
  return suggestion->hint;
}
