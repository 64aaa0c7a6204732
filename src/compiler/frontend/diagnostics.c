#include "compiler/frontend/diagnostics.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_ERRORS = 10, MOST_NOTES = 6 };

static char *in_metal_words(const char *message)
{
    static const char *const words[][2] = {
        {"const __attribute__((address_space(4)))", "constant"},
        {"__attribute__((address_space(4)))", "constant"},
        {"__attribute__((address_space(1)))", "device"},
        {"__attribute__((address_space(3)))", "threadgroup"},
        {"__WZ_DEVICE", "device"},
        {"__WZ_THREADGROUP", "threadgroup"},
        {"__WZ_CONSTANT_SPACE", "constant"},
        {"_Float16", "half"},
        {"__bf16", "bfloat"},
    };
    writer *out = writer_open();
    while (*message) {
        size_t i = 0;
        while (i < COUNT_OF(words) && !starts_with(message, words[i][0]))
            i++;
        if (i < COUNT_OF(words)) {
            fputs(words[i][1], out->file);
            message += strlen(words[i][0]);
        } else {
            fputc(*message++, out->file);
        }
    }
    return writer_close(out).data;
}

// Once it is in Metal's words, `'half' (aka 'half')` says nothing more than `'half'`.
static const char *without_echoes(char *message)
{
    for (char *aka = message; (aka = strstr(aka, " (aka '")); aka++) {
        const char *type = aka + strlen(" (aka ");
        size_t length = strcspn(type + 1, "'") + 2;
        if (type[length - 1] && type[length] == ')' && length <= (size_t)(aka - message) &&
            strncmp(aka - length, type, length) == 0)
            memmove(aka--, type + length + 1, strlen(type + length));
    }
    return message;
}

// Reads `line:column` and steps over the character after it. An end is one past its token.
static token *read_place(const tokens *all, char **at, bool is_end)
{
    unsigned line = (unsigned)strtoul(*at, at, 10);
    unsigned column = (unsigned)strtoul(*at + 1, at, 10);
    ++*at;
    return printed_token(all, line, column - is_end);
}

// A line is `<stdin>:3:9:{3:1-3:8}{3:10-3:12}: error: message`.
list parse_diagnostics(const tokens *all, bytes text)
{
    list diagnostics = {0};
    char *rest = text.data;
    for (char *line; (line = strsep(&rest, "\n"));) {
        char *error = strstr(line, "error: "), *note = strstr(line, "note: ");
        if (!error && !note)
            continue;
        diagnostic *d = NEW(diagnostic, 1);
        d->is_error = error && (!note || error < note);
        d->message = without_echoes(in_metal_words(d->is_error ? error : note));
        if (starts_with(line, "<stdin>:")) {
            char *at = line + strlen("<stdin>:");
            d->at = read_place(all, &at, false);
            for (size_t i = 0; i < COUNT_OF(d->ranges) && *at++ == '{'; i++) {
                d->ranges[i].first = read_place(all, &at, false);
                d->ranges[i].last = read_place(all, &at, true);
            }
        }
        list_add(&diagnostics, d);
    }
    if (!diagnostics.count)
        fail("clang failed: %s", text.data);
    return diagnostics;
}

static const char *original_line(const token *t)
{
    bytes file;
    if (!bytes_read_file(t->file, &file))
        return NULL;
    const char *at = file.data + (starts_with(file.data, "\xef\xbb\xbf") ? 3 : 0);
    for (unsigned line = 1; at && line < t->line; line++)
        if ((at = strchr(at, '\n')))
            at++;
    const char *copy = at ? copy_text(at, strcspn(at, "\r\n")) : NULL;
    free(file.data);
    return copy;
}

// The preprocessor changes spacing, so the column is found by walking the line's tokens again.
// Zero where a macro or a comment comes first.
static size_t column_in(const char *line, const token *target)
{
    const token *t = target;
    while (t[-1].line == target->line && t[-1].file == target->file)
        t--;
    for (const char *at = line;; at += strlen(t++->text)) {
        while (isspace((unsigned char)*at))
            at++;
        if (!starts_with(at, t->text))
            return 0;
        if (t == target)
            return (size_t)(at - line) + 1;
    }
}

static void print_diagnostic(FILE *out, const token *at, const char *message, bool with_source)
{
    const char *line = original_line(at);
    size_t column = line ? column_in(line, at) : 0;
    fprintf(out, "%s:%u%s: %s\n", at->file, at->line, column ? format(":%zu", column) : "",
            message);
    if (!line || !with_source || strlen(line) > 200)
        return;
    fprintf(out, "    %s\n", line);
    if (column) {
        fputs("    ", out);
        for (size_t i = 0; i + 1 < column; i++)
            if ((line[i] & 0xc0) != 0x80)
                fputc(line[i] == '\t' ? '\t' : ' ', out);
        fputs("^\n", out);
    }
}

void report_diagnostics(const list *diagnostics)
{
    writer *out = writer_open();
    size_t errors = 0, notes = 0;
    map seen = {0};
    for (size_t i = 0; i < diagnostics->count; i++) {
        const diagnostic *d = diagnostics->items[i], *place = d;
        // A template's error comes once for each of its instantiations.
        bool repeated = d->is_error && d->at && map_get(&seen, d->at);
        notes = repeated ? MOST_NOTES + 1 : d->is_error ? 0 : notes + (d->at != NULL);
        if (repeated)
            continue;
        if (d->is_error && ++errors > MOST_ERRORS)
            break;
        if (d->is_error)
            map_set(&seen, d->at, d);
        // An error inside the standard library is told at the user's line that led there.
        for (size_t j = i + 1; d->is_error && !place->at && j < diagnostics->count; j++)
            place = diagnostics->items[j];
        if (place->at && notes <= MOST_NOTES)
            print_diagnostic(out->file, place->at, d->message, d->is_error);
        else if (d->is_error)
            fprintf(out->file, "%s\n", d->message);
    }
    fail("%s", writer_close(out).data);
}
