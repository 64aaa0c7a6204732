#include "cli/values.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WIDEST_PICTURE = 1000000 }; // libpng's limit

output parse_output(const char *text)
{
    output out = {0};
    out.name = split_assignment(text, &out.path);
    const char *colon = strrchr(out.path, ':');
    if (colon && !has_suffix(out.path, ".npy") && !has_suffix(out.path, ".png")) {
        if (!(out.shape.dimensions =
                  parse_extents(colon + 1, 'x', out.shape.shape, MOST_DIMENSIONS)))
            die_of_usage("--out %s: \"%s\" is not a shape such as 1024 or 480x640x4", text,
                         colon + 1);
        size_t length = (size_t)(colon - out.path);
        out.path = memcpy(allocate(length + 1, 1), out.path, length);
    }
    if (!has_suffix(out.path, ".npy") && !has_suffix(out.path, ".png"))
        die_of_usage("--out %s: the path must end in .npy or .png", text);
    return out;
}

void prepare_output(output *out, const array *value)
{
    array *a = &out->value;
    *a = *value;
    if (out->shape.dimensions) {
        if (item_count(&out->shape) != item_count(value))
            die("the shape for %s has %zu elements, but the input of \"%s\" has %zu", out->path,
                item_count(&out->shape), out->name, item_count(value));
        a->dimensions = out->shape.dimensions;
        memcpy(a->shape, out->shape.shape, sizeof a->shape);
    }
    a->data = allocate(item_count(a), a->item_size);
    struct stat status;
    if (!stat(out->path, &status) && !S_ISREG(status.st_mode))
        die("cannot write %s: it is not a regular file", out->path);
    if (!has_suffix(out->path, ".png"))
        return;
    if (a->dimensions == 2)
        a->shape[a->dimensions++] = 1;
    if (!a->type || a->dimensions != 3 || a->shape[2] > 4 || !item_count(a) ||
        a->shape[0] > WIDEST_PICTURE || a->shape[1] > WIDEST_PICTURE)
        die("%s needs numbers in a shape of HEIGHTxWIDTH or HEIGHTxWIDTHxCHANNELS, with 1 to 4 "
            "channels",
            out->path);
}

static void convert(output *out, wz_scalar type)
{
    array *a = &out->value;
    if (a->type == type)
        return;
    void *data = allocate(item_count(a), wz_scalar_size(type));
    if (wz_convert(type, data, a->type, a->data, item_count(a)))
        die("%s: %s", out->path, wz_last_error());
    a->type = type;
    a->item_size = wz_scalar_size(type);
    a->data = data;
}

// Floats span 0 to 1, and are clamped to that. Integers are stored as they are.
static void convert_to_samples(output *out)
{
    array *a = &out->value;
    if (a->type >= WZ_HALF) {
        convert(out, WZ_DOUBLE);
        double *values = a->data;
        for (size_t i = 0, count = item_count(a); i < count; i++)
            values[i] = rint(fmin(fmax(values[i], 0), 1) * UINT8_MAX);
    }
    // A char parameter holds a picture's bytes as they are.
    if (a->type != WZ_USHORT && a->type != WZ_CHAR)
        convert(out, WZ_UCHAR);
}

// Returns false with errno set.
static bool write_temporary(const output *out, char *temporary)
{
    mode_t mask = umask(0);
    umask(mask);
    struct stat existing;
    int descriptor = mkstemp(temporary);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!file)
        return false;
    fchmod(descriptor, stat(out->path, &existing) ? 0666 & ~mask : existing.st_mode & 0777);
    bool written = true;
    if (has_suffix(out->path, ".png"))
        written = write_png(file, &out->value);
    else
        write_npy(file, &out->value);
    written &= !ferror(file);
    return !fclose(file) && written;
}

void save_outputs(output *outputs, size_t count)
{
    char **temporaries = allocate(count, sizeof *temporaries),
         **targets = allocate(count, sizeof *targets);
    for (size_t i = 0; i < count; i++) {
        if (has_suffix(outputs[i].path, ".png"))
            convert_to_samples(&outputs[i]);
        else if (outputs[i].value.type == WZ_BFLOAT)
            convert(&outputs[i], WZ_FLOAT);
        // A link is followed, as it would be by a plain write.
        targets[i] = realpath(outputs[i].path, allocate(PATH_MAX, 1));
        targets[i] = targets[i] ? targets[i] : (char *)outputs[i].path;
        temporaries[i] = allocate(strlen(targets[i]) + sizeof ".XXXXXX", 1);
        sprintf(temporaries[i], "%s.XXXXXX", targets[i]);
    }
    for (size_t step = 0; step < 2 * count; step++) {
        size_t i = step % count;
        if (step < count ? write_temporary(&outputs[i], temporaries[i])
                         : rename(temporaries[i], targets[i]) == 0)
            continue;
        int error = errno;
        for (size_t j = 0; j <= step && j < count; j++)
            unlink(temporaries[j]);
        die("cannot write %s: %s", outputs[i].path, strerror(error));
    }
}
