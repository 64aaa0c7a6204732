// Queues. Commands gather in a queue's current command buffer, which is committed to the device
// when it fills, and by any wait, host access or dependency from another queue. Threads may share a
// queue.
#ifndef WOOTZ_QUEUE_H
#define WOOTZ_QUEUE_H

#include <wootz/status.h>

// Work on different queues may overlap where it shares no written buffer.
WZ_CHECKED wz_status wz_queue_create(wz_device *device, wz_queue **queue);
WZ_API void wz_queue_retain(wz_queue *queue);
WZ_API void wz_queue_release(wz_queue *queue); // what was encoded still runs

// Starts what has been encoded, and does not wait for it.
WZ_CHECKED wz_status wz_queue_commit(wz_queue *queue);

// Commits, and waits. An error in committed work surfaces here, or at any other wait.
WZ_CHECKED wz_status wz_queue_wait(wz_queue *queue);

// How many commands have gathered since the last commit.
WZ_API size_t wz_queue_command_count(wz_queue *queue);

#endif
