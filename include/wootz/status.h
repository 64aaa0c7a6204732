// Errors, warnings, and what every other header needs.
#ifndef WOOTZ_STATUS_H
#define WOOTZ_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WZ_VERSION "0.1.0"

#ifdef __cplusplus
#define WZ_API extern "C" __attribute__((visibility("default")))
#else
#define WZ_API __attribute__((visibility("default")))
#endif
#define WZ_CHECKED WZ_API __attribute__((warn_unused_result))

typedef struct wz_device wz_device;
typedef struct wz_queue wz_queue;
typedef struct wz_encoder wz_encoder;
typedef struct wz_buffer wz_buffer;
typedef struct wz_library wz_library;
typedef struct wz_pipeline wz_pipeline;
typedef struct wz_function wz_function;

typedef enum wz_status {
    WZ_OK = 0,
    WZ_ERROR_INVALID,   // the call breaks a rule or a limit
    WZ_ERROR_NOT_FOUND, // no such device, file, kernel or function constant
    WZ_ERROR_COMPILE,   // the source has an error, or the compiler could not run
    WZ_ERROR_MEMORY,    // of the host or of the device
    WZ_ERROR_DEVICE,    // the driver failed, or a kernel faulted
} wz_status;

// What was wrong in this thread's latest failed call. Never NULL; valid until its next one.
WZ_API const char *wz_last_error(void);

// The WZ_VERSION of the library itself.
WZ_API const char *wz_version(void);

// Warnings go to standard error unless a callback is set; NULL restores that. The callback may run
// on any thread, and must not call Wootz.
typedef void wz_log_callback(const char *message, void *context);
WZ_API void wz_set_log_callback(wz_log_callback *callback, void *context);

#endif
