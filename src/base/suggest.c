// Scores names against a word: by other libraries' synonyms first, then by edit distance.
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
    {"f16", "f32"},
    {"half", "f32"},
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
    {"gpu", "cuda"},
    {"dtype", "type"},
    {"initial", "init"},
    {"output", "out"},
    {"reverse", "descending"},
    {"scan", "inclusive_scan"},
    {"cumsum", "inclusive_scan"},
    {"prefix_sum", "inclusive_scan"},
    {"filter", "copy_if"},
    {"dot", "inner_product"},
    {"argmin", "min_element"},
    {"argmax", "max_element"},
    {"mean", "describe"},
    {"astype", "cast"},
    {"tolist", "totable"},
    {"device_vector", "vector"},
    {"zeros", "vector"},
    {"sequence", "range"},
    {"stable_sort", "sort"},
    {"sync", "synchronize"},
    {"push_back", "append"},
    {"size", "#v"},
    {"length", "#v"},
    {"len", "#v"},
};

static bool is_synonym(const char *word, const char *name) {
  for (size_t k = 0; k < sizeof synonyms / sizeof *synonyms; k++) {
    if (strcmp(name, synonyms[k].name) == 0 && strcasecmp(word, synonyms[k].word) == 0) return true;
  }
  return false;
}

static int least(int a, int b) { return a < b ? a : b; }
static bool alike(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

// How many letters must be added, dropped, changed or swapped with a neighbour.
static int edit_distance(const char *a, int a_size, const char *b, int b_size) {
  int edits[GP_LONGEST_NAME + 1][GP_LONGEST_NAME + 1] = {{0}};
  for (int i = 0; i <= a_size; i++) edits[i][0] = i;
  for (int j = 0; j <= b_size; j++) edits[0][j] = j;
  for (int i = 1; i <= a_size; i++) {
    for (int j = 1; j <= b_size; j++) {
      int found = least(least(edits[i - 1][j], edits[i][j - 1]) + 1,
                        edits[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]));
      bool is_swap = i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]);
      edits[i][j] = is_swap ? least(found, edits[i - 2][j - 2] + 1) : found;
    }
  }
  return edits[a_size][b_size];
}

// Higher is closer, and 0 is no match. Fewer edits win. Among equals, a name that has all the
// word's letters wins, and then the one with the longer common prefix. Last come names that merely
// start with the word.
static int score(const char *word, const char *name) {
  enum {
    MAX_EDITS = 3,
    SHORTEST_PREFIX = 4,
    FOR_LETTERS = GP_LONGEST_NAME + 1,
    PER_EDIT = 2 * FOR_LETTERS
  };
  int word_size = (int)strnlen(word, GP_LONGEST_NAME + 1);
  int name_size = (int)strnlen(name, GP_LONGEST_NAME + 1);
  if (word_size > GP_LONGEST_NAME || name_size > GP_LONGEST_NAME) return 0;
  if (is_synonym(word, name)) return (MAX_EDITS + 2) * PER_EDIT;
  int edits = edit_distance(word, word_size, name, name_size), shared = 0;
  bool is_prefix = word_size >= SHORTEST_PREFIX && strncmp(word, name, (size_t)word_size) == 0;
  if (edits > least(MAX_EDITS, (word_size + 2) / 4))
    return is_prefix ? GP_LONGEST_NAME + 1 - name_size : 0;
  while (word[shared] && alike(word[shared], name[shared])) shared++;
  return (MAX_EDITS + 1 - edits) * PER_EDIT + (word[strspn(word, name)] ? 0 : FOR_LETTERS) + shared;
}

void gp_consider_name(gp_suggestion *suggestion, const char *name) {
  int found = score(suggestion->word, name);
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
