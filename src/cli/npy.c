// NumPy's .npy format, versions 1 to 3: a magic string, a Python dict of `descr`, `fortran_order`
// and `shape`, and the items.
#include "cli/array.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#define MAGIC "\x93NUMPY"
enum { LONGEST_HEADER = 1 << 20, HEADER_ALIGNMENT = 64 };

static const char *const codes[] = {
    [WZ_BOOL] = "b1",   [WZ_CHAR] = "i1", [WZ_UCHAR] = "u1", [WZ_SHORT] = "i2",
    [WZ_USHORT] = "u2", [WZ_INT] = "i4",  [WZ_UINT] = "u4",  [WZ_LONG] = "i8",
    [WZ_ULONG] = "u8",  [WZ_HALF] = "f2", [WZ_FLOAT] = "f4", [WZ_DOUBLE] = "f8",
};

size_t item_count(const array *a)
{
    size_t count = 1;
    for (size_t i = 0; i < a->dimensions; i++)
        if (__builtin_mul_overflow(count, a->shape[i], &count) || count > (size_t)1 << 48)
            die("an array's shape has more than 2^48 elements");
    return count;
}

// The end of the Python value that starts here.
static const char *end_of_value(const char *at)
{
    for (int depth = 0; *at && (depth || !strchr(",:}", *at)); at++) {
        const char *closing = *at == '\'' || *at == '"' ? strchr(at + 1, *at) : NULL;
        at = closing ? closing : at;
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    }
    return at;
}

// The text of a key's value, without spaces around it.
static char *field(const char *path, const char *header, const char *key)
{
    for (const char *at = strchr(header, '{'); at && *at && *at != '}';) {
        const char *name = at + 1 + strspn(at + 1, " "), *value = end_of_value(name);
        if (*value != ':')
            break;
        value += 1 + strspn(value + 1, " ");
        at = end_of_value(value);
        if (strncmp(name + 1, key, strlen(key)) != 0)
            continue;
        size_t length = (size_t)(at - value);
        while (length && value[length - 1] == ' ')
            length--;
        return memcpy(allocate(length + 1, 1), value, length);
    }
    die("%s: its header has no \"%s\"", path, key);
}

static void parse_shape(const char *path, const char *text, array *a)
{
    for (text += strspn(text, "( ");
         isdigit((unsigned char)*text) && a->dimensions < MOST_DIMENSIONS - 1;
         text += strspn(text, "L, "))
        a->shape[a->dimensions++] = strtoull(text, (char **)&text, 10);
    if (strcmp(text, ")") != 0)
        die("%s: its shape is malformed", path);
}

// Returns how many scalars an item is: two if it is complex, and one if it is a record.
static size_t parse_dtype(const char *path, array *a)
{
    const char *code = a->dtype + 2;
    bool is_simple = strlen(a->dtype) >= 4 && a->dtype[0] != '[';
    if (strstr(a->dtype, "'|O") || (is_simple && code[0] == 'O'))
        die("%s holds Python objects, not numbers", path);
    if (!is_simple && strstr(a->dtype, "'>"))
        die("%s holds big-endian records; save it in this machine's byte order", path);
    if (!is_simple)
        return 1;
    size_t parts = code[0] == 'c' ? 2 : 1, size = strtoul(code + 1, NULL, 10) / parts;
    for (wz_scalar type = WZ_BOOL; type <= WZ_DOUBLE; type++)
        if (codes[type] && codes[type][0] == (parts == 2 ? 'f' : code[0]) &&
            wz_scalar_size(type) == size)
            a->type = type;
    a->item_size = wz_scalar_size(a->type);
    return a->type ? parts : 1;
}

static void swap_bytes(array *a, size_t count)
{
    for (char *item = a->data; count--; item += a->item_size) {
        for (size_t i = 0, j = a->item_size - 1; i < j; i++, j--) {
            char byte = item[i];
            item[i] = item[j];
            item[j] = byte;
        }
    }
}

static void make_row_major(array *a, size_t item_size)
{
    size_t count = item_count(a), strides[MOST_DIMENSIONS], position[MOST_DIMENSIONS] = {0};
    for (size_t i = 0, stride = item_size; i < a->dimensions; stride *= a->shape[i++])
        strides[i] = stride;
    char *rows = allocate(count, item_size);
    for (size_t i = 0, from = 0; i < count; i++) {
        memcpy(rows + i * item_size, (char *)a->data + from, item_size);
        for (size_t axis = a->dimensions; axis--; position[axis] = 0) {
            from += strides[axis];
            if (++position[axis] < a->shape[axis])
                break;
            from -= strides[axis] * a->shape[axis];
        }
    }
    a->data = rows;
}

static char *read_header(const char *path, FILE *file)
{
    unsigned char start[12] = {0};
    size_t count = fread(start, 1, 10, file);
    if (ferror(file))
        die("cannot read %s: %s", path, strerror(errno));
    if (count < 10 || memcmp(start, MAGIC, strlen(MAGIC)) != 0)
        die("%s is not a .npy file%s", path,
            start[0] == 'P' && start[1] == 'K'
                ? " but an archive, such as .npz; save the array with numpy.save"
                : "");
    if (start[6] < 1 || start[6] > 3)
        die("%s is in version %u of the .npy format, and only 1 to 3 are known", path, start[6]);
    size_t length = start[6] == 1 || fread(start + 10, 1, 2, file) == 2
                        ? start[8] | start[9] << 8 | start[10] << 16 | (size_t)start[11] << 24
                        : SIZE_MAX;
    char *header = length <= LONGEST_HEADER ? allocate(length + 1, 1) : NULL;
    if (!header || fread(header, 1, length, file) != length)
        die("%s: its header is cut short or too long", path);
    return header;
}

array read_npy(const char *path)
{
    FILE *file = fopen(path, "rb");
    struct stat status;
    if (!file || fstat(fileno(file), &status))
        die("cannot read %s: %s", path, strerror(errno));
    const char *header = read_header(path, file);
    array a = {.dtype = field(path, header, "descr")};
    parse_shape(path, field(path, header, "shape"), &a);
    size_t parts = parse_dtype(path, &a), count = item_count(&a) * parts,
           size = (size_t)(status.st_size - ftell(file));
    a.item_size = a.type || !count ? a.item_size : size / count;
    if (size != count * a.item_size || (count && !size))
        die("%s has %zu bytes of data, which its shape and type do not account for; it may be cut "
            "short",
            path, size);
    a.data = allocate(size, 1);
    if (fread(a.data, 1, size, file) != size)
        die("cannot read %s: %s", path, strerror(errno));
    fclose(file);

    if (a.type && a.dtype[1] == '>')
        swap_bytes(&a, count);
    if (strcmp(field(path, header, "fortran_order"), "True") == 0)
        make_row_major(&a, a.item_size * parts);
    if (parts == 2)
        a.shape[a.dimensions++] = 2;
    return a;
}

void write_npy(FILE *file, const array *a)
{
    size_t capacity = (a->type ? 0 : strlen(a->dtype)) + (size_t)24 * MOST_DIMENSIONS;
    char *header = allocate(capacity, 1), *at = header;
    if (a->type)
        at += sprintf(at, "{'descr': '%c%s'", a->item_size == 1 ? '|' : '<', codes[a->type]);
    else
        at += sprintf(at, "{'descr': %s", a->dtype);
    at += sprintf(at, ", 'fortran_order': False, 'shape': (");
    for (size_t i = 0; i < a->dimensions; i++)
        at += sprintf(at, "%llu, ", (unsigned long long)a->shape[i]);
    at += sprintf(at, "), }");

    // Version 3 takes the UTF-8 field names and the long headers that records may have.
    size_t prefix = a->type ? 10 : 12, used = prefix + (size_t)(at - header) + 1;
    uint32_t length =
        (uint32_t)((used + HEADER_ALIGNMENT - 1) / HEADER_ALIGNMENT * HEADER_ALIGNMENT - prefix);
    fprintf(file, "%s%c%c", MAGIC, a->type ? 1 : 3, 0);
    fwrite(&length, 1, prefix - 8, file);
    fprintf(file, "%-*s\n", (int)length - 1, header);
    fwrite(a->data, a->item_size, item_count(a), file);
}
