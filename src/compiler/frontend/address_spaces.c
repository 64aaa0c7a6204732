// Address space keywords become clang's numbered spaces. `thread` is the default space, which on
// the nvptx64 triple contains all others: that is what lets methods work on device objects.
#include "compiler/frontend/rewrite.h"

bool is_address_space(const token *t)
{
    return t->kind == WORD && IS_ANY(t, "device", "constant", "threadgroup", "thread");
}

// Steps over one token of a type, or over its template arguments.
static token *skip_type_part(token *t)
{
    if (!is(t, "<"))
        return skip(t);
    for (int depth = 0; t->kind != END && !IS_ANY(t, ";", "{", "}"); t = skip(t)) {
        depth += is(t, "<") - is(t, ">");
        if (!depth)
            return t + 1;
    }
    return t;
}

// The first token after the type and the name of a declaration that has no pointer or reference.
static token *skip_type_and_name(token *t)
{
    while (t->kind == WORD || IS_ANY(t, "::", "<") || is_attribute(t) ||
           (is(t, "(") && IS_ANY(t - 1, "decltype", "alignas", "__attribute__")))
        t = skip_type_part(t);
    return t;
}

void declare_in_threadgroup(token *start, token *name)
{
    token *end = name + 1, *initialiser = NULL;
    bool several = false;
    for (; end->kind != END && !IS_ANY(end, ";", "}"); end = skip(end)) {
        several |= is(end, ",");
        if (is(end, ",") && IS_ANY(end + 1, "*", "&"))
            refuse(end, "declare pointers apart from threadgroup variables");
        if (!initialiser && IS_ANY(end, "=", "{"))
            initialiser = end;
    }
    if (initialiser && several)
        refuse(initialiser, "a threadgroup variable with an initialiser must be declared alone");
    if (initialiser) {
        if (is(initialiser, "="))
            initialiser->replacement = "";
        wrap_tokens(initialiser, end - 1, format("; __wz_initialise(%s, ", name->text), ")");
    }

    token *type = start;
    while (is_attribute(type) || is(type, "alignas") || is(type, "("))
        type = skip(type);
    wrap_tokens(type, type, "static ", "");
}

static void rewrite_threadgroup_variable(token *keyword)
{
    if (keyword->within && !is(keyword->within, "{"))
        return;
    token *start = statement_start(keyword), *end = skip_type_and_name(start);
    for (token *t = start; t < end; t = skip_type_part(t))
        if (IS_ANY(t, "typedef", "using", "static", "template", "return", "else", "do", "extern") ||
            (t < keyword && skip_type_part(t) > keyword))
            return;
    if (end > keyword + 1 && IS_ANY(end, "[", ";", ",", "=", "{"))
        declare_in_threadgroup(start, end - 1);
}

// clang decays `constant int shape[3]` only in OpenCL, so it becomes `constant int (*shape)`.
static void rewrite_array_parameter(token *keyword)
{
    if (!keyword->within || !is(keyword->within, "(") || is(keyword->within - 1, "sizeof"))
        return;
    token *open = skip_type_and_name(keyword), *name = open - 1;
    while (name->partner && is_attribute(name->partner))
        name = name->partner - 1;
    if (!is(open, "[") || name->kind != WORD || name <= keyword + 1)
        return;
    name->replacement = format("(*%s)", name->text);
    remove_tokens(open, open->partner);
}

void rewrite_address_spaces(tokens *all)
{
    for (token *t = all->first; t < all->end; t++) {
        if (is_attribute(t)) {
            t = t->partner;
        } else if (is(t, "coherent") && is(t + 1, "(")) {
            remove_tokens(t, t[1].partner);
            t = t[1].partner;
        } else if (is(t, "thread")) {
            t->replacement = "";
        } else if (is_address_space(t) && !qualifies_method(t)) {
            t->replacement = is(t, "device")     ? "__WZ_DEVICE"
                             : is(t, "constant") ? "__WZ_CONSTANT"
                                                 : "__WZ_THREADGROUP";
            if (is(t, "threadgroup"))
                rewrite_threadgroup_variable(t);
            rewrite_array_parameter(t);
        }
    }
}
