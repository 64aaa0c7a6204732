// Every edit here keeps the meaning of the code for all other instantiations of its template, or
// else makes it an error. The helpers are in <metal_repairs>.
#include "compiler/frontend/repair.h"

#include "compiler/frontend/rewrite.h"

#include <stdlib.h>

typedef struct error {
    const diagnostic *main, *const *notes;
    size_t note_count;
} error;

static bool says(const diagnostic *d, const char *words)
{
    return strstr(d->message, words) != NULL;
}

static bool wrap_once(token *first, token *last, const char *helper)
{
    if (!first || !last)
        return false;
    const char *opening = format(" %s((", helper);
    if (first->before && strstr(first->before, opening))
        return false;
    wrap_tokens(first, last, opening, "))");
    return true;
}

static bool wrap_range(const error *e, size_t range, const char *helper)
{
    return wrap_once(e->main->ranges[range].first, e->main->ranges[range].last, helper);
}

// Wraps argument `number` (from 1) of the call at `callee`, or every argument for zero.
static bool wrap_arguments(token *callee, unsigned long number, const char *helper)
{
    token *open = callee;
    while (open && open->kind != END && !IS_ANY(open, "(", ";"))
        open++;
    if (!open || !open->partner)
        return false;
    bool edited = false;
    unsigned long position = 1;
    for (token *first = open + 1, *end; first < open->partner; first = end + 1, position++) {
        for (end = first; end < open->partner && !is(end, ",");)
            end = skip(end);
        if ((!number || number == position) && !is(first, "{"))
            edited |= wrap_once(first, end - 1, helper);
    }
    return edited;
}

static bool repair_cast(const error *e)
{
    return says(e->main, "cast from") && says(e->main, "is not allowed") &&
           wrap_range(e, 1, "__wz_widened");
}

static bool repair_conditional(const error *e)
{
    return says(e->main, "incompatible operand types") && wrap_range(e, 0, "__wz_value") &&
           wrap_range(e, 1, "__wz_value");
}

static bool mentions_address_space(const char *text)
{
    return strstr(text, "device ") || strstr(text, "threadgroup ") || strstr(text, "constant ");
}

// A pointer or a reference that came from a method, or a string literal, given to one with an
// address space.
static bool repair_method_result(const error *e)
{
    const diagnostic *d = e->main;
    // The pointer's own type comes first in `assigning 'S' to 'T'`, and else last.
    const char *assigned = strstr(d->message, "assigning '"),
               *source = strstr(d->message, "value of type '");
    source = assigned ? copy_text(assigned, strcspn(assigned, "*")) : source;
    if (source && mentions_address_space(d->message) && !mentions_address_space(source) &&
        (says(d, "changes address space") || (says(d, "cannot initialize") && says(d, "*'"))))
        return wrap_range(e, 0, says(d, "binding reference") ? "__wz_reference" : "__wz_pointer");
    bool edited = false;
    for (size_t i = 0; i < e->note_count; i++) {
        const diagnostic *note = e->notes[i];
        // These end in `in 2nd argument` or `for 2nd argument`.
        const char *last_type = strrchr(note->message, '\'');
        bool is_array = says(note, "no known conversion") && says(note, "]' to '") &&
                        mentions_address_space(note->message);
        if (last_type && (is_array || says(note, "generic address space")))
            edited |= wrap_arguments(d->at,
                                     strtoul(last_type + strcspn(last_type, "123456789"), NULL, 10),
                                     says(note, "reference") ? "__wz_reference" : "__wz_pointer");
    }
    return edited;
}

// The call whose `const thread T &` parameter made an address space part of T.
static token *call_that_deduced_a_space(const error *e)
{
    for (size_t i = 0; i < e->note_count; i++) {
        const diagnostic *note = e->notes[i];
        const char *arguments = strchr(note->message, '<');
        if (says(note, "deduced conflicting types") && mentions_address_space(note->message))
            return e->main->at;
        if (says(note, "function template specialization") && arguments &&
            mentions_address_space(arguments) && !strpbrk(arguments, "*&"))
            return note->at;
    }
    return NULL;
}

static bool repair_deduction(const error *e)
{
    return wrap_arguments(call_that_deduced_a_space(e), 0, "__wz_in_thread");
}

// A local variable whose address space the tokens did not show, as through a typedef.
static bool repair_variable(const error *e)
{
    token *name = e->main->at;
    if (!name || !says(e->main, "automatic variable qualified") || call_that_deduced_a_space(e))
        return false;
    token *start = statement_start(name);
    if (start->repaired)
        return false;
    start->repaired = true;
    for (token *t = start; t < name; t = skip(t)) {
        if (is(t, "constant")) {
            t->replacement = "const";
            return true;
        }
    }
    declare_in_threadgroup(start, name);
    return true;
}

// A store to `v.zyx.xy` or `v.zyx[1]` becomes one to `v.zy` or `v.y`.
static bool repair_nested_swizzle(const error *e)
{
    token *last = e->main->ranges[0].last;
    if (last && says(e->main, "'__put_"))
        last += 2;
    else if (!last ||
             !(says(e->main, "not assignable") || says(e->main, "cannot assign to return value")))
        return false;
    bool indexed = is(last, "]");
    token *outer = last - 2 - indexed;
    int from[4], picks[4] = {last[-1].text[0] - '0'};
    size_t available =
        outer->kind == WORD && IS_ANY(outer - 1, ".", "->") ? parse_swizzle(outer->text, from) : 0;
    size_t count =
        indexed ? last[-1].kind == NUMBER && !last[-1].text[1] : parse_swizzle(last->text, picks);
    if (available < 2 || !count || outer->replacement || !is(outer + 1, indexed ? "[" : "."))
        return false;
    char *folded = allocate(count + 1);
    for (size_t i = 0; i < count; i++) {
        if ((size_t)picks[i] >= available)
            return false;
        folded[i] = outer->text[picks[i]];
    }
    outer->replacement = folded;
    remove_tokens(outer + 1, last);
    return true;
}

static bool repair_array_length(const error *e)
{
    bool edited = false;
    if (!e->main->at || !says(e->main, "variable length array"))
        return false;
    for (token *t = statement_start(e->main->at); t->kind != END && !IS_ANY(t, ";", "=");
         t = skip(t))
        if (is(t, "[") && !is_attribute(t) && t->partner > t + 1)
            edited |= wrap_once(t + 1, t->partner - 1, "__WZ_FOLDED");
    return edited;
}

bool repair(const list *diagnostics)
{
    static bool (*const repairs[])(const error *) = {
        repair_cast,           repair_conditional, repair_method_result, repair_variable,
        repair_nested_swizzle, repair_deduction,   repair_array_length,
    };
    const diagnostic *const *all = (const diagnostic *const *)diagnostics->items;
    bool edited = false;
    for (size_t i = 0; i < diagnostics->count; i++) {
        error e = {.main = all[i], .notes = all + i + 1};
        for (; i + 1 < diagnostics->count && !all[i + 1]->is_error; i++)
            e.note_count++;
        for (size_t j = 0; j < COUNT_OF(repairs); j++) {
            if (repairs[j](&e)) {
                edited = true;
                break;
            }
        }
    }
    return edited;
}
