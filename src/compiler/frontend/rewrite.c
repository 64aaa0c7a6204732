// The rewrites of single tokens (literals and pragmas), the prologue, and the order of the rest.
#include "compiler/frontend/rewrite.h"

#include <strings.h>

#define SAFE_MATH "clang fp reassociate(off) reciprocal(off) contract(on)"
#define RELAXED_MATH "clang fp reassociate(on) reciprocal(on) contract(fast)"

// Metal's floating-point literals are float unless they end in h or bf. Ours are double with L.
static void rewrite_number(token *t)
{
    bool hexadecimal = strncasecmp(t->text, "0x", 2) == 0;
    if (!strpbrk(t->text, hexadecimal ? "pP" : ".eE"))
        return;
    int digits = (int)strlen(t->text);
    while (!strchr("0123456789.", t->text[digits - 1]))
        digits--;
    const char *suffix = t->text + digits;
    if (!*suffix)
        t->replacement = format("%sf", t->text);
    else if (strcasecmp(suffix, "h") == 0)
        t->replacement = format("%.*sf16", digits, t->text);
    else if (strcasecmp(suffix, "bf") == 0)
        t->replacement = format("((__bf16)%.*s)", digits, t->text);
    else if (strcasecmp(suffix, "l") == 0)
        t->replacement = format("%.*s", digits, t->text);
}

static void rewrite_pragma(token *t)
{
    if (!starts_with(t->text, "#pragma METAL fp"))
        return;
    if (strstr(t->text, "math_mode"))
        t->replacement = strstr(t->text, "safe") ? "#pragma " SAFE_MATH : "#pragma " RELAXED_MATH;
    else
        t->replacement = format("#pragma clang fp%s", t->text + strlen("#pragma METAL fp"));
}

size_t parse_swizzle(const char *word, int components[4])
{
    const char *letters = strchr("xyzw", *word) ? "xyzw" : "rgba";
    size_t count = strspn(word, letters);
    if (count > 4 || word[count])
        return 0;
    for (size_t i = 0; i < count; i++)
        components[i] = (int)(strchr(letters, word[i]) - letters);
    return count;
}

const char *prologue(const rewritten *source)
{
    writer *out = writer_open();
    bool seen[2][5][256] = {0};
    fputs("template <class T, int N> struct metal::__swizzles : __components<T, N> {", out->file);
    for (const token *t = source->tokens.first; t < source->tokens.end; t++) {
        const char *name = t->replacement ? t->replacement : t->text;
        int c[4] = {0};
        size_t count = t->kind == WORD && IS_ANY(t - 1, ".", "->") ? parse_swizzle(name, c) : 0;
        if (count < 2)
            continue;
        bool *known =
            &seen[!strchr("xyzw", *name)][count][c[0] | c[1] << 2 | c[2] << 4 | c[3] << 6];
        if (*known)
            continue;
        *known = true;
        fprintf(out->file, " __WZ_SWIZZLE(%s, %zu", name, count);
        for (size_t i = 0; i < count; i++)
            fprintf(out->file, ", %d", c[i]);
        fputc(')', out->file);
    }
    fputs(source->relaxed_math ? "}; _Pragma(\"" RELAXED_MATH "\")" : "};", out->file);
    return writer_close(out).data;
}

rewritten rewrite(bytes preprocessed_source, bool relaxed_math)
{
    rewritten source = {.tokens = tokenize(preprocessed_source), .relaxed_math = relaxed_math};
    for (token *t = source.tokens.first; t < source.tokens.end; t++) {
        if (t->kind == NUMBER)
            rewrite_number(t);
        if (t->kind == PRAGMA)
            rewrite_pragma(t);
    }
    rewrite_address_spaces(&source.tokens);
    rewrite_methods(&source.tokens);
    rewrite_attributes(&source);
    return source;
}
