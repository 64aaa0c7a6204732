// Metal overloads methods on the address space of `this`; C++ does not. One method serves every
// space here, so the qualifier goes, and of twins that differ in nothing else one is kept.
#include "compiler/frontend/rewrite.h"

typedef struct method {
    token *first, *last;
    token *qualifier; // NULL where there is none
    const char *signature, *body;
} method;

static token *parameters_end(token *qualifier)
{
    token *t = qualifier - 1;
    while (IS_ANY(t, "const", "volatile"))
        t--;
    return is(t, ")") ? t : NULL;
}

bool qualifies_method(token *keyword)
{
    token *next = keyword + 1;
    while (IS_ANY(next, "const", "volatile", "&", "&&"))
        next++;
    return parameters_end(keyword) &&
           IS_ANY(next, "{", ";", ":", "=", "->", "noexcept", "override");
}

static bool is_constructor(const method *m, token *class_body)
{
    token *close = parameters_end(m->qualifier),
          *name = close->partner ? close->partner - 1 : close;
    if (is(name - 1, "~") || (is(name - 1, "::") && is(name - 2, name->text)))
        return true;
    for (token *t = class_body ? statement_start(class_body) : name; t < class_body; t++)
        if (IS_ANY(t - 1, "struct", "class", "union") && is(t, name->text))
            return true;
    return false;
}

// Reads a member's declaration. Address spaces are left out of what twins are compared by, bar
// those of the parameters, which do tell overloads apart.
static method *read_member(token *first, token *class_body)
{
    method *m = NEW(method, 1);
    *m = (method){.first = first, .last = declaration_end(first)};
    writer *signature = writer_open(), *body = writer_open();
    bool seen_parameters = false, in_body = false, is_const = false;
    for (token *t = first; t <= m->last; t++) {
        bool outermost = t->within == first->within;
        if (outermost && seen_parameters && IS_ANY(t, "{", ":", ";", "=") && !is(t - 1, "operator"))
            in_body = true;
        seen_parameters |= outermost && is(t, ")");
        if (outermost && !in_body && is_address_space(t) && qualifies_method(t))
            m->qualifier = t;
        if (outermost && seen_parameters && !in_body && is(t, "const"))
            is_const = true;
        else if (!is_address_space(t) || (!outermost && !in_body))
            fprintf(in_body ? body->file : signature->file, "%s ", t->text);
    }
    // Objects in the constant space are const.
    if (m->qualifier) {
        bool adds_const =
            is(m->qualifier, "constant") && !is_const && !is_constructor(m, class_body);
        m->qualifier->replacement = adds_const ? "const" : "";
        is_const |= adds_const;
    }
    fputs(is_const ? "const" : "", signature->file);
    m->signature = writer_close(signature).data;
    m->body = writer_close(body).data;
    return m;
}

static bool is_for_thread(const method *m)
{
    return !m->qualifier || is(m->qualifier, "thread");
}

// The twin for `thread` is kept where there is one, as its types fit every space.
static method *merge(method *earlier, method *later)
{
    method *kept = is_for_thread(later) ? later : earlier,
           *dropped = kept == later ? earlier : later;
    remove_tokens(dropped->first, dropped->last);
    if (!equal(kept->body, dropped->body) && dropped->qualifier) {
        token *at = kept->qualifier ? kept->qualifier : dropped->qualifier;
        if (!kept->qualifier)
            refuse(at,
                   "overloads of a method for different address spaces must have the same body");
        at->after = " __attribute__((unavailable(\"its overloads for different address spaces "
                    "have different bodies\")))";
    }
    return kept;
}

static void rewrite_members(token *first, token *class_body)
{
    list kept = {0};
    for (token *t = first; t->kind != END && t->within == class_body;) {
        if (t->kind == PRAGMA || IS_ANY(t, "public", "private", "protected", ":", ";")) {
            t++;
            continue;
        }
        method *m = read_member(t, class_body);
        t = m->last + (m->last->kind != END);
        size_t i = 0;
        for (; i < kept.count; i++) {
            method *other = kept.items[i];
            if ((m->qualifier || other->qualifier) && equal(m->signature, other->signature) &&
                !(is_for_thread(m) && is_for_thread(other)))
                break;
        }
        if (i < kept.count)
            kept.items[i] = merge(kept.items[i], m);
        else
            list_add(&kept, m);
    }
}

void rewrite_methods(tokens *all)
{
    map done = {0};
    for (token *t = all->first; t < all->end; t++) {
        if (!is_address_space(t) || !qualifies_method(t) || map_get(&done, t->within))
            continue;
        map_set(&done, t->within, t);
        rewrite_members(t->within ? t->within + 1 : all->first, t->within);
    }
}
