#include "core/queue.h"

#include <stdio.h>
#include <stdlib.h>
#include <wootz/argument_encoder.h>

enum { LONGEST_PATH = 256, MOST_FIELDS = 1 << 20 };

// A pointer, or a value or an array of values.
typedef struct field {
    char *path;
    uint32_t id, count; // of the ids that it takes
    size_t offset, size;
    size_t pointee_alignment; // zero unless it is a pointer
    bool is_read_only;
} field;

struct wz_argument_encoder {
    references references;
    wz_buffer *buffer;
    field *fields; // in the order of their ids
    size_t count, capacity;
    uint64_t next_id;
};

static wz_status add_field(wz_argument_encoder *e, const char *path, const wz_type *type,
                           size_t offset)
{
    if (e->count == MOST_FIELDS || e->next_id + type->length >= UINT32_MAX)
        return fail(WZ_ERROR_INVALID, "the struct has more than %d members, or an id past 2^32",
                    MOST_FIELDS);
    field *fields =
        e->count < e->capacity
            ? e->fields
            : reallocarray(e->fields, e->capacity = 2 * e->capacity + 8, sizeof *fields);
    if (!fields)
        return out_of_memory();
    e->fields = fields;
    field *f = &fields[e->count++];
    *f = (field){strdup(path),
                 (uint32_t)e->next_id,
                 type->length ? (uint32_t)type->length : 1,
                 offset,
                 type->size,
                 type->pointee ? type->pointee->alignment : 0,
                 type->is_read_only};
    e->next_id += f->count;
    return f->path ? WZ_OK : out_of_memory();
}

static wz_status add_fields(wz_argument_encoder *e, const char *path, const wz_type *type,
                            size_t offset)
{
    if ((type->scalar && !type->element) || type->pointee)
        return add_field(e, path, type, offset);
    char inner[LONGEST_PATH];
    for (size_t i = 0; i < type->length; i++) {
        snprintf(inner, sizeof inner, "%s[%zu]", path, i);
        TRY(add_fields(e, inner, type->element, offset + i * type->element->size));
    }
    // The ids of a nested struct count from its own.
    uint64_t first = e->next_id;
    for (size_t i = 0; i < type->member_count; i++) {
        const wz_member *m = type->members[i];
        snprintf(inner, sizeof inner, "%s%s%s", path, *path ? "." : "", m->name);
        if (m->has_id && first + m->id < e->next_id)
            return fail(WZ_ERROR_INVALID,
                        "\"%s\" has [[id(%u)]], which the members before it have used up", inner,
                        m->id);
        e->next_id = m->has_id ? first + m->id : e->next_id;
        TRY(add_fields(e, inner, m->type, offset + m->offset));
    }
    return WZ_OK;
}

wz_status wz_argument_encoder_create(const wz_type *type, wz_buffer *buffer, size_t offset,
                                     wz_argument_encoder **encoder)
{
    REQUIRE(type);
    REQUIRE(buffer);
    REQUIRE(encoder);
    TRY(device_check(buffer->device));
    if (offset > buffer->size || type->size > buffer->size - offset || offset % type->alignment)
        return fail(WZ_ERROR_INVALID,
                    "a %s takes %zu bytes at a multiple of %zu, so it cannot be at offset %zu of a "
                    "buffer of %zu",
                    type->name, type->size, type->alignment, offset, buffer->size);
    wz_argument_encoder *made = calloc(1, sizeof *made);
    if (!made)
        return out_of_memory();
    made->references = 1;
    wz_buffer_retain(made->buffer = buffer);
    wz_status status = add_fields(made, "", type, offset);
    if (status)
        wz_argument_encoder_release(made);
    else
        *encoder = made;
    return status;
}

void wz_argument_encoder_retain(wz_argument_encoder *encoder)
{
    if (encoder)
        add_reference(&encoder->references);
}

void wz_argument_encoder_release(wz_argument_encoder *encoder)
{
    if (!encoder || !drop_reference(&encoder->references))
        return;
    for (size_t i = 0; i < encoder->count; i++)
        free(encoder->fields[i].path);
    free(encoder->fields);
    wz_buffer_release(encoder->buffer);
    free(encoder);
}

wz_status wz_argument_encoder_find(const wz_argument_encoder *encoder, const char *path,
                                   uint32_t *id)
{
    REQUIRE(encoder);
    REQUIRE(path);
    REQUIRE(id);
    for (const field *f = encoder->fields; f < encoder->fields + encoder->count; f++) {
        if (strncmp(path, f->path, strlen(f->path)) != 0)
            continue;
        char *end = (char *)path + strlen(f->path);
        unsigned long element = *end == '[' ? strtoul(end + 1, &end, 10) : 0;
        if (strcmp(end, end == path + strlen(f->path) ? "" : "]") == 0 && element < f->count) {
            *id = f->id + (uint32_t)element;
            return WZ_OK;
        }
    }
    return fail(WZ_ERROR_NOT_FOUND, "the argument buffer has no pointer or value \"%s\"", path);
}

static int compare_id(const void *id, const void *candidate)
{
    const field *f = candidate;
    return *(const uint32_t *)id < f->id ? -1 : *(const uint32_t *)id - f->id >= f->count;
}

static wz_status field_of(const wz_argument_encoder *encoder, uint32_t id, bool is_pointer,
                          const field **result)
{
    TRY(device_check(encoder->buffer->device));
    const field *f = *result =
        encoder->count ? bsearch(&id, encoder->fields, encoder->count, sizeof *f, compare_id)
                       : NULL;
    if (!f)
        return fail(WZ_ERROR_NOT_FOUND, "the argument buffer has no member with id %u", id);
    if ((f->pointee_alignment != 0) != is_pointer)
        return fail(WZ_ERROR_INVALID, "\"%s\" (id %u) is %s", f->path, id,
                    is_pointer ? "a value, and takes bytes" : "a pointer, and takes a buffer");
    return WZ_OK;
}

wz_status wz_argument_encoder_set_buffer(wz_argument_encoder *encoder, uint32_t id,
                                         wz_buffer *buffer, size_t offset)
{
    REQUIRE(encoder);
    const field *f;
    TRY(field_of(encoder, id, true, &f));
    wz_device *device = encoder->buffer->device;
    if (buffer && buffer->device != device)
        return fail(WZ_ERROR_INVALID,
                    "the buffer for \"%s\" belongs to %s, but the argument buffer to %s", f->path,
                    buffer->device->name, device->name);
    if (buffer && (offset > buffer->size || offset % f->pointee_alignment))
        return fail(WZ_ERROR_INVALID,
                    "\"%s\" needs an offset that is a multiple of %zu, within the buffer's %zu "
                    "bytes, and not %zu",
                    f->path, f->pointee_alignment, buffer->size, offset);
    uint64_t address = buffer ? buffer->address + offset : 0;
    TRY(buffer_point_to(encoder->buffer, f->offset, (wz_access){buffer, !f->is_read_only}));
    return wz_queue_write(device->own_queue, encoder->buffer, f->offset, sizeof address, &address);
}

wz_status wz_argument_encoder_set_bytes(wz_argument_encoder *encoder, uint32_t id,
                                        const void *bytes, size_t size)
{
    REQUIRE(encoder);
    REQUIRE(bytes);
    const field *f;
    TRY(field_of(encoder, id, false, &f));
    size_t each = f->size / f->count, skipped = each * (id - f->id);
    if (!size || size % each || size > f->size - skipped)
        return fail(WZ_ERROR_INVALID, "\"%s\" (id %u) takes %zu bytes%s, not %zu", f->path, id,
                    each, f->count > 1 ? " for each element that is left" : "", size);
    return wz_queue_write(encoder->buffer->device->own_queue, encoder->buffer, f->offset + skipped,
                          size, bytes);
}
