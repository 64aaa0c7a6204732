#include "cli/values.h"

static bool takes_raw_bytes(const wz_parameter *p)
{
    return !p->type->scalar || strcmp(p->type->name, "char") == 0;
}

static array converted(const array *from, wz_scalar type, const wz_parameter *p, const char *text)
{
    if (from->type == type)
        return *from;
    array to = *from;
    to.type = type;
    to.item_size = wz_scalar_size(type);
    to.data = allocate(item_count(from), to.item_size);
    if (wz_convert(type, to.data, from->type, from->data, item_count(from)))
        die("%s=%s: %s", p->name, text, wz_last_error());
    return to;
}

typedef struct filling {
    const wz_parameter *parameter;
    const wz_number *numbers;
    size_t count, used;
} filling;

// Gives each scalar of a type the next number, and counts those that are missing too.
static void fill(filling *f, const wz_type *type, char *to)
{
    size_t size = wz_scalar_size(type->scalar);
    for (size_t at = 0; size && at < type->size; at += size, f->used++)
        if (f->used < f->count &&
            wz_convert(type->scalar, to + at, f->numbers[f->used].type, &f->numbers[f->used].as, 1))
            die("%s: %s", f->parameter->name, wz_last_error());
    for (size_t at = 0; !size && type->element && at < type->size; at += type->element->size)
        fill(f, type->element, to + at);
    for (size_t i = 0; i < type->member_count; i++)
        fill(f, type->members[i]->type, to + type->members[i]->offset);
}

static array from_list(const wz_parameter *p, const char *text)
{
    filling f = {.parameter = p};
    f.numbers = parse_numbers(text, p->name, &f.count);
    array a = {p->type->scalar ? p->type->scalar : WZ_UCHAR, .dimensions = 1};
    a.item_size = wz_scalar_size(a.type);
    fill(&f, p->type, allocate(p->type->size, 1));
    size_t each = f.used;
    if (!each)
        die("%s is a %s, which takes the bytes of a .npy or a .png file, not numbers", p->name,
            p->type->name);
    if (p->is_reference ? f.count != each : f.count % each)
        die("%s is a %s, which takes %s%zu number%s, not %zu", p->name, p->type->name,
            p->is_reference ? "" : "a multiple of ", each, each == 1 ? "" : "s", f.count);
    a.data = allocate(f.count / each, p->type->size);
    a.shape[0] = f.count / each * p->type->size / a.item_size;
    f.used = 0;
    for (char *to = a.data; f.used < f.count; to += p->type->size)
        fill(&f, p->type, to);
    return a;
}

static array from_picture(const wz_parameter *p, const char *path)
{
    array a = read_png(path);
    if (takes_raw_bytes(p))
        return a;
    size_t channels = p->type->size / wz_scalar_size(p->type->scalar);
    if (channels > 1 && channels != a.shape[2])
        die("%s has %llu channel%s, but each %s of \"%s\" takes %zu", path,
            (unsigned long long)a.shape[2], a.shape[2] == 1 ? "" : "s", p->type->name, p->name,
            channels);
    if (p->type->scalar >= WZ_HALF) {
        double white = a.type == WZ_UCHAR ? UINT8_MAX : UINT16_MAX;
        a = converted(&a, WZ_DOUBLE, p, path);
        for (size_t i = 0, count = item_count(&a); i < count; i++)
            ((double *)a.data)[i] /= white;
    }
    return converted(&a, p->type->scalar, p, path);
}

// An N x 3 array would be misread as three-component vectors, which are stored as four.
static void check_layout(const wz_parameter *p, const array *a, const char *what)
{
    size_t size = item_count(a) * a->item_size;
    const char *name = p->type->name;
    bool is_padded =
        p->type->scalar && name[strlen(name) - 1] == '3' && strncmp(name, "packed_", 7) != 0;
    if (is_padded && a->dimensions && a->shape[a->dimensions - 1] == 3)
        die("%s ends in an axis of 3, but each %s of \"%s\" takes four scalars; pad it, or declare "
            "packed_%s",
            what, name, p->name, name);
    if (p->type->size && size % p->type->size && !(p->is_reference && size > p->type->size))
        die("%s comes to %zu bytes, but each %s of \"%s\" takes %zu", what, size, name, p->name,
            p->type->size);
}

static bool is_pointer(const wz_type *type)
{
    return type->pointee;
}

static bool is_wide(const wz_type *type)
{
    return wz_scalar_size(type->scalar) == sizeof(double);
}

static bool holds(const wz_type *type, bool (*is_sought)(const wz_type *))
{
    bool found = is_sought(type) || (type->element && holds(type->element, is_sought));
    for (size_t i = 0; i < type->member_count; i++)
        found = found || holds(type->members[i]->type, is_sought);
    return found;
}

array value_for(const wz_parameter *p, const char *text)
{
    if (holds(p->type, is_pointer))
        die("%s is a %s, which holds pointers; only the C API can fill an argument buffer", p->name,
            p->type->name);
    if (!has_suffix(text, ".npy") && !has_suffix(text, ".png"))
        return from_list(p, text);
    array a = has_suffix(text, ".png") ? from_picture(p, text) : read_npy(text);
    if (!takes_raw_bytes(p) && !a.type)
        die("%s holds %s, which cannot be converted to the %s of \"%s\"", text, a.dtype,
            p->type->name, p->name);
    // These are what NumPy makes when it is not told a type.
    if (p->type->member_count && wz_scalar_size(a.type) == sizeof(double) &&
        !holds(p->type, is_wide))
        die("%s holds 64-bit numbers, but the %s of \"%s\" has none, and takes the bytes "
            "unconverted; save it with the struct's own dtype",
            text, p->type->name, p->name);
    if (!takes_raw_bytes(p))
        a = converted(&a, p->type->scalar, p, text);
    check_layout(p, &a, text);
    return a;
}

array zeros_for(const wz_parameter *p, const array *shape)
{
    array a = *shape;
    a.type = p->type->scalar ? p->type->scalar : WZ_UCHAR;
    a.item_size = wz_scalar_size(a.type);
    check_layout(p, &a, "the output's shape");
    a.data = allocate(item_count(&a), a.item_size);
    return a;
}
