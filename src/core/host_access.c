// The host's reads, writes and mappings of buffers. Each first waits for the work in its way.
#include "core/queue.h"

#include <stdlib.h>

static wz_status begin_access(const char *function, wz_buffer *buffer, size_t offset, size_t size,
                              const void *host, bool writes)
{
    TRY(check_range(function, buffer, offset, size));
    if (size && !host)
        return fail(WZ_ERROR_INVALID, "%s: the host's pointer is NULL", function);
    TRY(check_writable(&(wz_access){buffer, writes}));
    return wait_for_buffer(buffer, writes);
}

static wz_status move_rows(const wz_buffer *buffer, host_rows rows)
{
    if (!rows.width)
        return WZ_OK;
    if (!buffer->host) {
        rows.address += buffer->address;
        return buffer->device->backend->move(buffer->device->native, &rows);
    }
    for (size_t i = 0; i < rows.count; i++) {
        char *own = buffer->host + rows.address + i * rows.pitch,
             *host = rows.host + i * rows.host_pitch;
        memmove(rows.is_upload ? own : host, rows.is_upload ? host : own, rows.width);
    }
    return WZ_OK;
}

wz_status wz_buffer_read(wz_buffer *buffer, size_t offset, size_t size, void *to)
{
    TRY(begin_access(__func__, buffer, offset, size, to, false));
    return move_rows(buffer, (host_rows){false, to, offset, size, 1});
}

wz_status wz_buffer_write(wz_buffer *buffer, size_t offset, size_t size, const void *from)
{
    TRY(begin_access(__func__, buffer, offset, size, from, true));
    return move_rows(buffer, (host_rows){true, (char *)from, offset, size, 1});
}

// Fills in the pitches that are zero, and gives the distance from the first byte to past the last.
static bool resolve_pitches(const size_t extent[3], size_t pitches[2], size_t *span)
{
    *span = extent[0];
    size_t packed = extent[0], more;
    for (int i = 0; i < 2; i++) {
        pitches[i] = pitches[i] ? pitches[i] : packed;
        if (pitches[i] < *span || __builtin_mul_overflow(pitches[i], extent[i + 1], &packed) ||
            __builtin_mul_overflow(pitches[i], extent[i + 1] - 1, &more) ||
            __builtin_add_overflow(*span, more, span))
            return false;
    }
    return true;
}

static wz_status move_box(const char *function, wz_buffer *buffer, const wz_box *given, char *host,
                          bool writes)
{
    if (!given)
        return fail(WZ_ERROR_INVALID, "%s: the box is NULL", function);
    wz_box box = *given;
    size_t span, host_span;
    if (!box.extent[0] || !box.extent[1] || !box.extent[2])
        return check_range(function, buffer, box.offset, 0);
    if (!resolve_pitches(box.extent, box.pitches, &span) ||
        !resolve_pitches(box.extent, box.host_pitches, &host_span))
        return fail(WZ_ERROR_INVALID,
                    "%s: with these pitches, rows or slices would overlap or pass 2^64 bytes",
                    function);
    TRY(begin_access(function, buffer, box.offset, span, host, writes));
    for (size_t z = 0; z < box.extent[2]; z++)
        TRY(move_rows(buffer, (host_rows){writes, host + z * box.host_pitches[1],
                                          box.offset + z * box.pitches[1], box.extent[0],
                                          box.extent[1], box.host_pitches[0], box.pitches[0]}));
    return WZ_OK;
}

wz_status wz_buffer_read_box(wz_buffer *buffer, const wz_box *box, void *to)
{
    return move_box(__func__, buffer, box, to, false);
}

wz_status wz_buffer_write_box(wz_buffer *buffer, const wz_box *box, const void *from)
{
    return move_box(__func__, buffer, box, (char *)from, true);
}

wz_status wz_buffer_write_packed(wz_buffer *buffer, size_t offset, const wz_piece *pieces,
                                 size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        if (!pieces || !pieces[i].data || __builtin_add_overflow(size, pieces[i].size, &size))
            return fail(WZ_ERROR_INVALID, "%s: piece %zu is NULL, or too large", __func__, i);
    TRY(check_range(__func__, buffer, offset, size));
    char *packed = malloc(size + 1), *end = packed;
    if (!packed)
        return out_of_memory();
    for (size_t i = 0; i < count; i++)
        end = mempcpy(end, pieces[i].data, pieces[i].size);
    wz_status status = wz_buffer_write(buffer, offset, size, packed);
    free(packed);
    return status;
}

wz_status wz_buffer_map(wz_buffer *buffer, size_t offset, size_t size, bool writes,
                        wz_mapping *mapping)
{
    REQUIRE(mapping);
    TRY(begin_access(__func__, buffer, offset, size, mapping, writes));
    char *data = buffer->host ? buffer->host + offset : malloc(size + 1);
    if (!data)
        return out_of_memory();
    wz_status status = buffer->host ? WZ_OK : wz_buffer_read(buffer, offset, size, data);
    if (status) {
        free(data);
        return status;
    }
    wz_buffer_retain(buffer);
    *mapping = (wz_mapping){data, buffer, offset, size, writes};
    return WZ_OK;
}

wz_status wz_buffer_unmap(wz_mapping *mapping)
{
    REQUIRE(mapping);
    REQUIRE(mapping->buffer);
    wz_mapping m = *mapping;
    *mapping = (wz_mapping){0};
    wz_status status =
        m.writes && !m.buffer->host ? wz_buffer_write(m.buffer, m.offset, m.size, m.data) : WZ_OK;
    if (!m.buffer->host)
        free(m.data);
    wz_buffer_release(m.buffer);
    return status;
}
