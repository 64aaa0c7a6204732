#include "base/message.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

// A block is the sizes of its sections, then the sections: the head and the parts.
enum { SECTIONS = 1 + MESSAGE_PARTS };

static size_t padded(size_t size)
{
    return align_up(size + 1, 8);
}

bool message_pack(const message *source, bytes *block)
{
    char *head = json_dumps(source->head, JSON_COMPACT | JSON_SORT_KEYS);
    if (!head)
        return false;
    bytes sections[SECTIONS] = {{head, strlen(head)}};
    memcpy(sections + 1, source->parts, sizeof source->parts);

    uint64_t sizes[SECTIONS];
    size_t total = sizeof sizes;
    for (size_t i = 0; i < SECTIONS; i++) {
        sizes[i] = sections[i].size;
        total += padded(sizes[i]);
    }
    *block = (bytes){calloc(1, total), total};
    if (block->data) {
        memcpy(block->data, sizes, sizeof sizes);
        for (size_t i = 0, at = sizeof sizes; i < SECTIONS; at += padded(sizes[i++]))
            if (sizes[i])
                memcpy(block->data + at, sections[i].data, sizes[i]);
    }
    free(head);
    return block->data != NULL;
}

static bool split(bytes block, bytes sections[SECTIONS])
{
    uint64_t sizes[SECTIONS];
    if (block.size < sizeof sizes)
        return false;
    memcpy(sizes, block.data, sizeof sizes);
    size_t at = sizeof sizes;
    for (size_t i = 0; i < SECTIONS; at += padded(sizes[i++])) {
        if (sizes[i] > block.size || padded(sizes[i]) > block.size - at ||
            block.data[at + sizes[i]])
            return false;
        sections[i] = (bytes){block.data + at, sizes[i]};
    }
    return at == block.size;
}

bool message_unpack(bytes block, message *result)
{
    bytes sections[SECTIONS];
    *result = (message){.block = block};
    if (split(block, sections)) {
        memcpy(result->parts, sections + 1, sizeof result->parts);
        result->head = json_loadb(sections[0].data, sections[0].size, 0, NULL);
    }
    if (!result->head)
        message_free(result);
    return result->head != NULL;
}

void message_free(message *unpacked)
{
    json_decref(unpacked->head);
    free(unpacked->block.data);
    *unpacked = (message){0};
}

static bool transfer(int socket, void *data, size_t size, bool sending)
{
    for (size_t done = 0; done < size;) {
        char *at = (char *)data + done;
        ssize_t count = sending ? send(socket, at, size - done, MSG_NOSIGNAL)
                                : recv(socket, at, size - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

bool message_send(int socket, bytes block)
{
    uint64_t size = block.size;
    return transfer(socket, &size, sizeof size, true) && transfer(socket, block.data, size, true);
}

bool message_receive(int socket, bytes *block)
{
    uint64_t size;
    if (!transfer(socket, &size, sizeof size, false) || size > UINT32_MAX)
        return false;
    *block = (bytes){malloc(size + 1), size};
    if (block->data && transfer(socket, block->data, size, false))
        return true;
    free(block->data);
    *block = (bytes){0};
    return false;
}
