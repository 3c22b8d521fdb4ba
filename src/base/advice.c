// The table of advice. spec/suggestion_spec.lua runs the code in each line.
#include "base/advice.h"

#include <string.h>

static const struct {
  const char *words, *advice; // a space follows each word
} table[] = {
    {"array asarray ", "write gp.vector{ 1, 2, 3 }"},
    {"arange ", "write gp.range(first, last, step), which includes its last number"},
    {"ones ", "write gp.vector('f64', n, 1)"},
    {"full ", "write gp.vector('f64', n, x)"},
    {"empty ", "write gp.vector('f64', n, gp.uninitialized)"},
    {"zeros_like ", "write v:clone():fill(0)"},
    {"ones_like ", "write v:clone():fill(1)"},
    {"rand ", "write gp.range(n):transform(gp.random.uniform(seed))"},
    {"randn ", "write gp.range(n):transform(gp.random.normal(seed))"},
    {"load ", "write gp.fromnpy(io.open(name, 'rb'):read('*a'))"},
    {"save ", "write io.open(name, 'wb'):write(v:tonpy())"},
    {"ndim ", "write select('#', m:shape())"},
    {"prod product ", "write v:reduce('mul')"},
    {"cumprod ", "write v:inclusive_scan('mul')"},
    {"cummax ", "write v:inclusive_scan('max')"},
    {"cummin ", "write v:inclusive_scan('min')"},
    {"diff ", "write v:adjacent_difference():slice(2)"},
    {"norm ", "write math.sqrt(v:inner_product(v))"},
    {"percentile ", "write v:quantile(p / 100)"},
    {"std ", "write v:sd()"},
    {"var ", "write v:variance()"},
    {"nansum ", "write v[v:isnan():lnot()]:sum()"},
    {"nanmean ", "write v[v:isnan():lnot()]:mean()"},
    {"nanmin ", "write v[v:isnan():lnot()]:min()"},
    {"nanmax ", "write v[v:isnan():lnot()]:max()"},
    {"nonzero flatnonzero argwhere ", "write v:ne(0):indices_if()"},
    {"count_nonzero ", "write v:ne(0):count_if()"},
    {"array_equal ", "write a:equal(b)"},
    {"searchsorted ", "write v:lower_bound(x), which counts from 1"},
    {"take ", "write v[indices]"},
    {"put ", "write v[indices] = x"},
    {"flip ", "write v:reversed()"},
    {"roll ", "write gp.concat(v:slice(-k), v:slice(1, -k - 1))"},
    {"concatenate hstack ", "write gp.concat(a, b), which joins the flat elements"},
    {"stack vstack ", "write gp.concat(a, b):reshape(2, #a)"},
    {"ravel flatten ", "write m:flat()"},
    {"meshgrid ", "write gp.indices(rows, columns), whose elements are pairs of indices"},
};

const char *gp_advice_on(const char *word) {
  size_t size = strlen(word);
  for (size_t k = 0; k < sizeof table / sizeof *table; k++) {
    for (const char *own = table[k].words; *own; own = strchr(own, ' ') + 1) {
      if (strcspn(own, " ") == size && memcmp(own, word, size) == 0) return table[k].advice;
    }
  }
  return NULL;
}
