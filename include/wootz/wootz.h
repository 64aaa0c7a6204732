// Wootz: a compute runtime that runs Metal kernels on NVIDIA GPUs and CPUs.
//
// Rules that hold throughout:
// - Whatever can fail returns a wz_status, and a failed call changes nothing.
// - In a descriptor, zero means the default. Its `reserved` fields must stay zero.
// - What is created is released with the matching wz_*_release, which takes NULL too. Queued work
//   keeps alive what it uses, so a handle may be released as soon as the work is encoded.
// - Every call is thread-safe, except that one encoder belongs to one thread at a time.
// - Results are as if commands ran in the order they were encoded, also across queues and against
//   the host's reads and writes.
#ifndef WOOTZ_H
#define WOOTZ_H

#include <wootz/argument_encoder.h>
#include <wootz/buffer.h>
#include <wootz/build.h>
#include <wootz/cache.h>
#include <wootz/device.h>
#include <wootz/encoder.h>
#include <wootz/function.h>
#include <wootz/grid.h>
#include <wootz/launch.h>
#include <wootz/library.h>
#include <wootz/event.h>
#include <wootz/memory.h>
#include <wootz/native.h>
#include <wootz/transfer.h>
#include <wootz/number.h>
#include <wootz/pipeline.h>
#include <wootz/queue.h>
#include <wootz/reflection.h>
#include <wootz/registry.h>
#include <wootz/status.h>

#endif
