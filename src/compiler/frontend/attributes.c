// Metal's attributes and function qualifiers become `annotate("wz.<name>", arguments)`, which
// reaches the IR and survives template instantiation.
#include "compiler/frontend/rewrite.h"

bool is_attribute(const token *t)
{
    return is(t, "[") && is(t + 1, "[") && t[1].partner == t->partner - 1;
}

static token *declaration_start(token *t)
{
    return statement_start(t->within && is_attribute(t->within - 1) ? t->within - 1 : t);
}

static void note_kernel(rewritten *source, token *qualifier)
{
    declared_kernel *found = NEW(declared_kernel, 1);
    *found = (declared_kernel){declaration_start(qualifier), qualifier};
    list_add(&source->kernels, found);
}

static void note_instantiation(rewritten *source, token *host_name)
{
    token *start = declaration_start(host_name), *open = host_name + 1;
    if (!is(start, "template") || is(start + 1, "<"))
        return;
    const char *name = "";
    for (token *t = open + 1; t < open->partner; t++) {
        // Any other form is compiled with the plain kernels, where clang works the name out.
        if (t->text[0] != '"' || strchr(t->text, '\\'))
            return;
        name = format("%s%.*s", name, (int)strlen(t->text) - 2, t->text + 1);
    }
    instantiation *found = NEW(instantiation, 1);
    *found = (instantiation){name, start, declaration_end(start), false};
    for (token *t = start; t < found->last; t++)
        found->is_function |=
            IS_ANY(t, "visible", "stitchable") && t->within && is_attribute(t->within - 1);
    list_add(&source->instantiations, found);
}

// A weak definition has no value that clang could fold. Returns false for a struct's member.
static bool declare_function_constant(token *attribute)
{
    token *start = declaration_start(attribute), *end = declaration_end(start), *keyword = NULL;
    for (token *t = start; t < end; t = skip(t)) {
        if (IS_ANY(t, "static", "constexpr", "extern"))
            t->removed = true;
        if (is(t, "constant"))
            keyword = t;
        if (is(t, "="))
            refuse(t, "a function constant cannot have an initialiser");
    }
    if (keyword) {
        wrap_tokens(keyword, keyword, "extern __attribute__((weak)) ", "");
        end->before = " = {}";
    }
    return keyword != NULL;
}

static const char *space_before(const token *t)
{
    return t[-1].start + strlen(t[-1].text) < t->start ? " " : "";
}

// Debug information has no annotations, but it does list methods. The member's name is the last
// word of its declaration that is outside brackets.
static void declare_id(token *open)
{
    token *start = declaration_start(open - 1), *end = declaration_end(start), *member = start;
    for (token *t = start; t < end; t = skip(t))
        member = t->kind == WORD ? t : member;
    const char *value = "";
    for (token *t = open; t <= open->partner; t++)
        value = format("%s%s%s", value, space_before(t), t->text);
    wrap_tokens(end, end, "", format(" void __wz_id_%s(char (*)[%s + 1]);", member->text, value));
}

static void remove_graphics_function(token *qualifier)
{
    token *start = declaration_start(qualifier);
    remove_tokens(start, declaration_end(start));
}

// `name` starts one entry of an attribute list, and `last` ends it.
static void rewrite_entry(rewritten *source, token *name, token *last)
{
    token *open = is(name + 1, "(") ? name + 1 : NULL, *outer = name->within->within->within;
    bool keeps_arguments = IS_ANY(name, "buffer", "threadgroup", "host_name", "function_constant",
                                  "max_total_threads_per_threadgroup");
    const char *separator = ", ";
    if (is(name, "kernel"))
        note_kernel(source, name);
    if (is(name, "id") && open && outer && is(outer, "{"))
        declare_id(open);
    if (is(name, "host_name") && open)
        note_instantiation(source, name);
    if (IS_ANY(name, "vertex", "fragment", "mesh", "object"))
        remove_graphics_function(name);
    if (is(name, "function_constant")) {
        if (outer && is(outer, "("))
            separator = ", &";
        else
            keeps_arguments = declare_function_constant(name);
    }

    name->replacement =
        format("annotate(\"wz.%s\"%s", is(name, "stitchable") ? "visible" : name->text,
               open && keeps_arguments ? "" : ")");
    if (open && keeps_arguments)
        open->replacement = separator;
    else if (open)
        remove_tokens(open, last);
}

// clang takes the attribute of `float c [[clip_distance]] [2]` only after the bounds.
static void move_bounds_ahead(token *open)
{
    const char *bounds = "";
    for (token *t = open->partner + 1; is(t, "[") && !is_attribute(t) && !t->removed; t = skip(t)) {
        for (const token *part = t; part <= t->partner; part++)
            bounds = format("%s%s%s", bounds, space_before(part), part->text);
        remove_tokens(t, t->partner);
    }
    open->before = *bounds ? bounds : open->before;
}

static void rewrite_list(rewritten *source, token *open)
{
    token *close = open[1].partner;
    bool any_metal = false;
    for (token *t = open + 2; t < close; t = skip(t))
        any_metal |= IS_ANY(t - 1, "[", ",") && t->kind == WORD && !is(t + 1, "::") &&
                     !IS_ANY(t, "maybe_unused", "nodiscard", "fallthrough", "noreturn",
                             "deprecated", "likely", "unlikely");
    if (!any_metal)
        return;
    move_bounds_ahead(open);
    open->replacement = " __attribute__(";
    open[1].replacement = "(";
    close->replacement = ")";
    close[1].replacement = ") ";
    for (token *name = open + 2, *next; name < close; name = next + 1) {
        for (next = name; next < close && !is(next, ",");)
            next = skip(next);
        if (name->kind != WORD || IS_ANY(name + 1, "::") ||
            IS_ANY(name, "maybe_unused", "nodiscard", "deprecated"))
            remove_tokens(name, next < close ? next : next - 1);
        else
            rewrite_entry(source, name, next - 1);
    }
}

// `vertex` and `fragment` are common names in kernels too, so they count only ahead of a type.
static bool is_graphics_qualifier(token *t)
{
    if (!IS_ANY(t, "vertex", "fragment") || t[1].kind != WORD || (t->within && !is(t->within, "{")))
        return false;
    token *next = t + 2;
    while (next->kind == WORD || IS_ANY(next, "::", "<", ">", ",") || next->kind == NUMBER)
        next++;
    return next > t + 2 && is(next, "(");
}

void rewrite_attributes(rewritten *source)
{
    for (token *t = source->tokens.first; t < source->tokens.end; t++) {
        if (t->removed)
            continue;
        if (is_attribute(t)) {
            rewrite_list(source, t);
            t = t->partner;
        } else if (is(t, "kernel")) {
            t->replacement = "__attribute__((annotate(\"wz.kernel\")))";
            note_kernel(source, t);
        } else if (is_graphics_qualifier(t)) {
            remove_graphics_function(t);
        }
    }
}
