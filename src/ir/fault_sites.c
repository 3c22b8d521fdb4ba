// Copies and compares tables of sites, and words the message of a fault.
#include "ir/fault_sites.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

// Of a user's text, a message has at most this many bytes, which leaves room for the rest.
enum { MAX_TEXT = 500 };

// One byte more is kept, to show that the text goes on.
enum { MAX_KEPT = MAX_TEXT + 1 };

static size_t size_of_string(const char *text) { return text ? strnlen(text, MAX_KEPT) + 1 : 0; }

static const char *copy_string(const char *text, char **next) {
  if (!text) return NULL;
  size_t length = strnlen(text, MAX_KEPT);
  char *copy = memcpy(*next, text, length);
  copy[length] = '\0';
  *next += length + 1;
  return copy;
}

// A copy is followed by its sites, and those by their strings.
gp_fault_sites *gp_copy_sites(const gp_fault_sites *sites) {
  size_t bytes = sizeof *sites;
  for (int k = 0; k < sites->count; k++) {
    const gp_fault_site *site = &sites->site[k];
    bytes += sizeof *site + size_of_string(site->place) + size_of_string(site->name) +
             size_of_string(site->text);
  }
  gp_fault_sites *copy = malloc(bytes);
  if (!copy) return NULL;
  *copy = *sites;
  copy->site = (gp_fault_site *)(copy + 1);
  copy->references = 1;
  char *next = (char *)(copy->site + sites->count);
  for (int k = 0; k < sites->count; k++) {
    gp_fault_site *site = &copy->site[k];
    *site = sites->site[k];
    site->place = copy_string(site->place, &next);
    site->name = copy_string(site->name, &next);
    site->text = copy_string(site->text, &next);
  }
  return copy;
}

static bool same_string(const char *a, const char *b) {
  return a && b ? strncmp(a, b, MAX_KEPT) == 0 : a == b;
}

static bool same_site(const gp_fault_site *a, const gp_fault_site *b) {
  return a->kind == b->kind && a->checks_index == b->checks_index &&
         a->is_unsigned == b->is_unsigned && a->axis == b->axis && a->shift == b->shift &&
         a->length == b->length && same_string(a->place, b->place) &&
         same_string(a->name, b->name) && same_string(a->text, b->text);
}

static bool same_numbering(const gp_numbering *a, const gp_numbering *b) {
  return a->first == b->first && a->step == b->step && a->hides_inputs == b->hides_inputs &&
         a->hides_results == b->hides_results;
}

bool gp_same_sites(const gp_fault_sites *copy, const gp_fault_sites *sites) {
  bool is_same = copy->caller == sites->caller && copy->count == sites->count &&
                 same_numbering(&copy->numbering, &sites->numbering);
  for (int k = 0; is_same && k < sites->count; k++)
    is_same = same_site(&copy->site[k], &sites->site[k]);
  return is_same;
}

void gp_retain_sites(const gp_fault_sites *copy) {
  if (copy) ((gp_fault_sites *)copy)->references++;
}

void gp_release_sites(const gp_fault_sites *copy) {
  if (copy && --((gp_fault_sites *)copy)->references == 0) free((void *)copy);
}

// What the message of a kind of fault says of its place.
typedef enum {
  OPERATOR,     // "in the operator of" the function, and the element
  ELEMENT,      // "in" the function, and the element
  FIRST_INPUT,  // the same, for an element of the first of two inputs
  SECOND_INPUT, // or of the second
  CALL,         // "in" the function alone
} gp_fault_form;

#define KIND(id, name, form, message) [GP_FAULT_##id] = {form, message},
static const struct {
  gp_fault_form form;
  const char *message;
} kinds[GP_FIRST_SITE] = {GP_FAULTS(KIND)};

// Of the sites that share a byte, a combining operator's are the last, since it is built last.
static gp_fault_site site_of(const gp_fault_sites *sites, const gp_fault *fault) {
  if (fault->site < GP_FIRST_SITE) return (gp_fault_site){.kind = (gp_fault_kind)fault->site};
  for (int k = sites->count - 1; k >= 0; k--) {
    int site = GP_FIRST_SITE + k;
    if ((fault->stage == GP_FAULT_IN_RESULT ? gp_site_byte(site) : site) == fault->site)
      return sites->site[k];
  }
  return (gp_fault_site){.kind = GP_FAULT_CHANGED};
}

enum { PHRASE_SIZE = 200 };

static void word_element(const gp_numbering *numbering, gp_fault_form form, const gp_fault *fault,
                         char phrase[PHRASE_SIZE]) {
  bool is_result = fault->stage == GP_FAULT_IN_RESULT;
  bool is_hidden = is_result ? numbering->hides_results : numbering->hides_inputs;
  const char *of = is_result ? " of the result" : "";
  if (form == FIRST_INPUT || form == SECOND_INPUT) {
    of = form == FIRST_INPUT ? " of the first input" : " of the second input";
    is_hidden = false;
  }
  if (is_hidden || form == CALL || fault->element == GP_NO_ELEMENT) return;
  (void)snprintf(phrase, PHRASE_SIZE, "element %" PRId64 "%s",
                 numbering->first + fault->element * numbering->step, of);
}

// An accumulator carries a site but no index.
static void word_index(const gp_fault_site *site, const gp_fault *fault, char phrase[PHRASE_SIZE]) {
  char index[40] = "";
  uint64_t value = (uint64_t)fault->offset + 1 + (uint64_t)site->shift;
  bool is_negative = !site->is_unsigned && (int64_t)value < 0;
  if (fault->stage == GP_FAULT_IN_INPUT)
    (void)snprintf(index, sizeof index, "index %s%" PRIu64 ", but ", is_negative ? "-" : "",
                   is_negative ? -value : value);
  char extent[60];
  if (site->shift)
    (void)snprintf(extent, sizeof extent, "the indices %d to %" PRId64, 1 + site->shift,
                   site->length + site->shift);
  else if (site->axis)
    (void)snprintf(extent, sizeof extent, "length %" PRId64 " along axis %d", site->length,
                   site->axis);
  else
    (void)snprintf(extent, sizeof extent, "length %" PRId64, site->length);
  if (site->kind == GP_FAULT_OUTSIDE_GROUPS)
    (void)snprintf(phrase, PHRASE_SIZE, ": %sindices count from 1, and n is %" PRId64, index,
                   site->length);
  else if (site->name)
    (void)snprintf(phrase, PHRASE_SIZE, ": %s'%s' has %s", index, site->name, extent);
  else
    (void)snprintf(phrase, PHRASE_SIZE, ": %sthe %s has %s", index,
                   site->kind == GP_FAULT_LIST_INDEX ? "list" : "vector", extent);
}

// The kernel that finds races runs over the places, so the fault's element is a place.
static void word_race(const gp_fault_site *site, const gp_numbering *places, const gp_fault *fault,
                      char phrase[PHRASE_SIZE]) {
  uint64_t pair = (uint64_t)fault->offset;
  (void)snprintf(phrase, PHRASE_SIZE,
                 ": elements %" PRIu64 " and %" PRIu64 " both touch index %" PRId64
                 " of the vector%s%s%s, and one writes it",
                 pair >> 32, pair & UINT32_MAX, places->first + fault->element,
                 site->name ? " behind '" : "", site->name ? site->name : "",
                 site->name ? "'" : "");
}

// How much of a text to show. It is not cut within a character of UTF-8.
static int shown_length(const char *text) {
  int length = (int)strnlen(text, MAX_TEXT);
  while (length > 0 && (text[length] & 0xC0) == 0x80) length--;
  return length;
}

// How a script writes a call of the metamethod `caller`, or NULL if that does not index.
static const char *indexing_syntax(const char *caller) {
  if (strcmp(caller, "__index") == 0) return "v[key]";
  return strcmp(caller, "__newindex") == 0 ? "v[key] = x" : NULL;
}

bool gp_fail_with_fault(const gp_fault_sites *sites, const gp_fault *fault) {
  gp_fault_site site = site_of(sites, fault);
  const char *syntax = indexing_syntax(sites->caller);
  if (syntax && site.kind == GP_FAULT_OUTSIDE) { // an assignment is a scatter, but has no 'dst'
    site.kind = GP_FAULT_INDEX;
    site.name = NULL;
  }
  gp_fault_form form = kinds[site.kind].form;
  if (syntax && form == OPERATOR) form = ELEMENT;
  const char *cause = site.text ? site.text : kinds[site.kind].message;
  const char *place = site.place ? site.place : "";
  char index[PHRASE_SIZE] = "", element[PHRASE_SIZE] = "";
  if (site.checks_index) word_index(&site, fault, index);
  if (site.kind == GP_FAULT_RACE)
    word_race(&site, &sites->numbering, fault, index);
  else
    word_element(&sites->numbering, form, fault, element);
  int shown = shown_length(cause);
  bool has_where = *element || *place;
  return gp_fail("%.*s%s%s %s%s%s%s%s%s%s", shown, cause, cause[shown] ? "..." : "",
                 form == OPERATOR ? " in the operator of" : ", in", syntax ? syntax : sites->caller,
                 index, has_where ? " (" : "", element, *element && *place ? ", " : "", place,
                 has_where ? ")" : "");
}
