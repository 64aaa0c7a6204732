#include "core/library.h"

#include <ctype.h>

enum { LONGEST_COMPARED = 128 };

// Levenshtein's, ignoring case.
static size_t edit_distance(const char *a, const char *b)
{
    size_t row[LONGEST_COMPARED + 1], length = strnlen(b, LONGEST_COMPARED);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; a[i] && i < LONGEST_COMPARED; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t best =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            best = row[j] + 1 < best ? row[j] + 1 : best;
            row[j] = row[j - 1] + 1 < best ? row[j - 1] + 1 : best;
        }
    }
    return row[length];
}

void consider_name(suggestion *s, const char *candidate)
{
    // A name with a missing prefix or suffix, such as its type, is nearer than its length says.
    size_t distance = edit_distance(s->wanted, candidate) * (strstr(candidate, s->wanted) ? 1 : 4);
    if (!s->nearest || distance < s->distance)
        *s = (suggestion){s->wanted, candidate, distance};
}
