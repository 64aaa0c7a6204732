// Libraries by name. Each is made on first use and then belongs to its device.
#ifndef WOOTZ_REGISTRY_H
#define WOOTZ_REGISTRY_H

#include <wootz/library.h>

// Copies the descriptor, and compiles nothing yet. Registering a name again is an error unless the
// descriptor is the same.
WZ_CHECKED wz_status wz_device_register_library(wz_device *device, const char *name,
                                                const wz_library_desc *desc);

// Gives a borrowed handle, which is the same for equal names and values.
//
// A name that was not registered is looked for as NAME.wzlib and then NAME.metal, in each folder of
// WOOTZ_LIBRARY_PATH, then beside the program, then in the current folder. Names that start with
// "wootz/" are of the libraries that ship with Wootz.
//
// `values` is NULL, or a list that ends with NULL for a registered source that is a template. As
// in PyTorch, {0} or {} there stands for a value, and {{ and }} for braces.
WZ_CHECKED wz_status wz_device_library(wz_device *device, const char *name,
                                       const char *const *values, wz_library **library);

#endif
