#include "base/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool bytes_read_descriptor(int descriptor, bytes *contents)
{
    struct stat status;
    if (fstat(descriptor, &status))
        return false;
    if (!S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
        return false;
    }
    size_t size = 0, capacity = (size_t)status.st_size;
    char *data = malloc(capacity + 1);
    if (!data)
        return false;
    while (size < capacity) {
        ssize_t count = pread(descriptor, data + size, capacity - size, (off_t)size);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR) {
            free(data);
            return false;
        }
        size += count > 0 ? (size_t)count : 0;
    }
    data[size] = '\0';
    *contents = (bytes){data, size};
    return true;
}

bool bytes_read_file(const char *path, bytes *contents)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    bool done = bytes_read_descriptor(descriptor, contents);
    int error = errno;
    close(descriptor);
    errno = error;
    return done;
}

bool bytes_write_descriptor(int descriptor, bytes contents)
{
    for (size_t done = 0; done < contents.size;) {
        ssize_t count = write(descriptor, contents.data + done, contents.size - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}
