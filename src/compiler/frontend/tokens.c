#include "compiler/frontend/tokens.h"

#include <ctype.h>
#include <stdlib.h>

bool parse_line_marker(const char *line, const char **file, unsigned *number)
{
    if (!starts_with(line, "# ") || !isdigit((unsigned char)line[2]))
        return false;
    char *at;
    *number = (unsigned)strtoul(line + 2, &at, 10);
    char *name = allocate(strcspn(at, "\n")), *to = name;
    for (at += 2; *at && *at != '"'; at++) {
        if (*at != '\\') {
            *to++ = *at;
        } else if (isdigit((unsigned char)*++at)) {
            *to++ = (char)((at[0] - '0') * 64 + (at[1] - '0') * 8 + (at[2] - '0'));
            at += 2;
        } else {
            *to++ = (char)(*at == 't' ? '\t' : *at == 'n' ? '\n' : *at);
        }
    }
    *file = name;
    return true;
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80);
}

static const char *end_of_number(const char *at)
{
    while (is_word_character(*at) || *at == '.' || (*at == '\'' && is_word_character(at[1])) ||
           ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))
        at++;
    return at;
}

static const char *end_of_quoted(const char *at)
{
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

static const char *end_of_raw_string(const char *at)
{
    const char *closing = format(")%.*s\"", (int)strcspn(at + 2, "("), at + 2);
    const char *found = strstr(at, closing);
    return found ? found + strlen(closing) : at + strlen(at);
}

// Only the operators that a rewrite must not mistake for two are kept whole.
static const char *end_of_token(const char *at, token_kind *kind)
{
    static const char *const pairs[] = {"::", "->", "&&", "||", "==", "!=", "<=", "<<"};
    *kind = LITERAL;
    if (starts_with(at, "R\""))
        return end_of_raw_string(at);
    if (*at == '"' || *at == '\'')
        return end_of_quoted(at);
    *kind = NUMBER;
    if (isdigit((unsigned char)at[*at == '.']))
        return end_of_number(at + 1);
    *kind = WORD;
    if (is_word_character(*at)) {
        while (is_word_character(*at))
            at++;
        return at;
    }
    *kind = PRAGMA;
    if (starts_with(at, "#pragma"))
        return at + strcspn(at, "\n");
    *kind = PUNCTUATION;
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (at[0] == pairs[i][0] && at[1] == pairs[i][1])
            return at + 2;
    return at + 1;
}

// Fills `out` unless it is NULL, and returns the count.
static size_t lex(const char *at, token *out)
{
    const char *file = "";
    unsigned line = 1;
    size_t count = 0;
    while (*at) {
        if (isspace((unsigned char)*at)) {
            line += *at++ == '\n';
        } else if (parse_line_marker(at, &file, &line)) {
            at += strcspn(at, "\n");
            line--;
        } else {
            token_kind kind;
            const char *end = end_of_token(at, &kind);
            if (out)
                out[count] = (token){kind, copy_text(at, (size_t)(end - at)), at, file, line, 0};
            count++;
            at = end;
        }
    }
    return count;
}

static void match_brackets(tokens *all)
{
    token *open = NULL;
    for (token *t = all->first; t < all->end; t++) {
        char c = (char)(t->kind == PUNCTUATION ? t->text[0] : ' ');
        if (open && c == (is(open, "(") ? ')' : is(open, "[") ? ']' : '}')) {
            open->partner = t;
            t->partner = open;
            open = open->within;
        } else if (strchr(")]}", c)) {
            refuse(t, open ? format("this '%c' does not match the '%s' on line %u", c, open->text,
                                    open->line)
                           : format("this '%c' closes nothing", c));
        }
        t->within = open;
        if (c == '(' || c == '[' || c == '{')
            open = t;
    }
    if (open)
        refuse(open, format("this '%s' is never closed", open->text));
}

tokens tokenize(bytes source)
{
    size_t count = lex(source.data, NULL);
    token *array = NEW(token, count + 2);
    lex(source.data, array + 1);
    array[0] = (token){END, "", source.data, "", 0, 0};
    array[count + 1] =
        (token){END, "", source.data + source.size, array[count].file, array[count].line, 0};
    tokens all = {.first = array + 1, .end = array + 1 + count, .source = source};
    match_brackets(&all);
    return all;
}

static size_t put(FILE *file, const char *text)
{
    return text ? fwrite_unlocked(text, 1, strlen(text), file) : 0;
}

void print_tokens(tokens *all, const char *prologue)
{
    writer *out = writer_open();
    size_t offset = put(out->file, prologue);
    offset += put(out->file, "\n");
    const char *at = all->source.data;
    for (token *t = all->first; t <= all->end; t++) {
        offset += fwrite_unlocked(at, 1, (size_t)(t->start - at), out->file);
        at = t->start + strlen(t->text);
        t->printed_at = offset;
        if (t->removed) {
            offset += put(out->file, " ");
            continue;
        }
        offset += put(out->file, t->before);
        offset += put(out->file, t->replacement ? t->replacement : t->text);
        offset += put(out->file, t->after);
    }
    all->printed = writer_close(out);
}

token *printed_token(const tokens *all, unsigned line, unsigned column)
{
    const char *at = all->printed.data;
    while (--line && (at = strchr(at, '\n')))
        at++;
    size_t offset = at ? (size_t)(at - all->printed.data) + column - 1 : all->printed.size;
    token *low = all->first, *high = all->end;
    if (offset < low->printed_at)
        return NULL;
    while (high - low > 1) {
        token *middle = low + (high - low) / 2;
        *(middle->printed_at <= offset ? &low : &high) = middle;
    }
    return low;
}

bool is_one_of(const token *t, const char *const *texts)
{
    for (; *texts; texts++)
        if (is(t, *texts))
            return true;
    return false;
}

token *skip(token *t)
{
    return t->kind == END ? t : (t->partner > t ? t->partner : t) + 1;
}

token *statement_start(token *t)
{
    while (t[-1].kind != END && t[-1].kind != PRAGMA && t - 1 != t->within &&
           !IS_ANY(t - 1, ";", "}"))
        t = t[-1].partner && t[-1].partner < t - 1 ? t[-1].partner : t - 1;
    return t;
}

token *declaration_end(token *start)
{
    token *t = start;
    for (; t->kind != END && !IS_ANY(t, ";", "}"); t = skip(t)) {
        // Braces in a constructor's initialiser list are followed by a comma or the body.
        if (is(t, "{") && !IS_ANY(t->partner + 1, ",", "{"))
            return t->partner;
    }
    return is(t, ";") || t == start ? t : t - 1;
}

void remove_tokens(token *first, token *last)
{
    for (token *t = first; t <= last; t++)
        t->removed = true;
}

void wrap_tokens(token *first, token *last, const char *before, const char *after)
{
    first->before = format("%s%s", before, first->before ? first->before : "");
    last->after = format("%s%s", last->after ? last->after : "", after);
}

void refuse(const token *where, const char *reason)
{
    fail("%s:%u: error: %s", where->file, where->line, reason);
}
