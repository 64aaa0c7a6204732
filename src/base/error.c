#include "base/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Fixed, so that reporting an error never needs memory. Ten compiler errors fit.
enum { LONGEST_MESSAGE = 8192 };

static _Thread_local char last_error[LONGEST_MESSAGE];

static struct {
    pthread_mutex_t lock;
    wz_log_callback *callback;
    void *context;
} logger = {.lock = PTHREAD_MUTEX_INITIALIZER};

const char *wz_version(void)
{
    return WZ_VERSION;
}

const char *wz_last_error(void)
{
    return last_error;
}

void set_error(const char *pattern, ...)
{
    char text[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(text, sizeof text, pattern, arguments);
    va_end(arguments);
    size_t length = strlen(text);
    while (length && text[length - 1] == '\n')
        text[--length] = '\0';
    memcpy(last_error, text, length + 1);
}

void wz_set_log_callback(wz_log_callback *callback, void *context)
{
    pthread_mutex_lock(&logger.lock);
    logger.callback = callback;
    logger.context = context;
    pthread_mutex_unlock(&logger.lock);
}

void warn(const char *pattern, ...)
{
    char text[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(text, sizeof text, pattern, arguments);
    va_end(arguments);
    pthread_mutex_lock(&logger.lock);
    if (logger.callback)
        logger.callback(text, logger.context);
    else
        fprintf(stderr, "wootz: warning: %s\n", text);
    pthread_mutex_unlock(&logger.lock);
}
