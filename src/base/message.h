// What libwootz and wootz-compiler say to each other, and what the disk cache stores: a JSON head
// and a few binary parts, in one block. Paths and source text travel as parts, since they need not
// be UTF-8. docs/architecture.md lists the requests.
#pragma once

#include "base/bytes.h"
#include "base/json.h"

enum { MESSAGE_PARTS = 4 };

typedef struct message {
    json_t *head;
    bytes parts[MESSAGE_PARTS]; // in an unpacked message, each is 8-aligned and ends in a zero byte
    bytes block;                // what an unpacked message's parts point into
} message;

// Makes a malloc'd block. Equal messages give equal blocks.
bool message_pack(const message *source, bytes *block);

// Takes the block over, also when it is malformed and the result is false.
bool message_unpack(bytes block, message *result);
void message_free(message *unpacked);

// Over a stream socket. False when the other side has gone.
bool message_send(int socket, bytes block);
bool message_receive(int socket, bytes *block);
