// The part of the CUDA driver API that we use, opened at run time. tests/cuda_header_check.c holds
// these tables to the real cuda.h.
#pragma once

#include "base/error.h"

// X(our name, NVIDIA's name, value)
#define CUDA_CONSTANTS(X)                                                                          \
    X(OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, 2)                                                  \
    X(NO_DEVICE, CUDA_ERROR_NO_DEVICE, 100)                                                        \
    X(NOT_READY, CUDA_ERROR_NOT_READY, 600)                                                        \
    X(HOST_MEMORY, CU_MEMORYTYPE_HOST, 1)                                                          \
    X(DEVICE_MEMORY, CU_MEMORYTYPE_DEVICE, 2)                                                      \
    X(REGISTER_MAPPED, CU_MEMHOSTREGISTER_DEVICEMAP, 2)                                            \
    X(REGISTER_READ_ONLY, CU_MEMHOSTREGISTER_READ_ONLY, 8)                                         \
    X(MULTIPROCESSORS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                               \
    X(MAJOR_VERSION, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                             \
    X(MINOR_VERSION, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                             \
    X(MOST_SHARED_MEMORY, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)               \
    X(FUNCTION_THREADS, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                \
    X(FUNCTION_STATIC_SHARED, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                              \
    X(FUNCTION_DYNAMIC_SHARED, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                 \
    X(JIT_ERROR_LOG, CU_JIT_ERROR_LOG_BUFFER, 5)                                                   \
    X(JIT_ERROR_LOG_SIZE, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                                   \
    X(JIT_INPUT_PTX, CU_JIT_INPUT_PTX, 1)                                                          \
    X(STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING, 1)                                              \
    X(PROGRAMMATIC_PORT, CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC, 1)                                \
    X(PROGRAMMATIC_EDGE, CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC, 1)                                 \
    X(PROGRAMMATIC_LAUNCH, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, 6)               \
    X(EVENT_WITHOUT_TIMING, CU_EVENT_DISABLE_TIMING, 2)

// X(field, symbol, parameters); each returns a CUresult.
#define CUDA_FUNCTIONS(X)                                                                          \
    X(init, cuInit, (unsigned))                                                                    \
    X(version, cuDriverGetVersion, (int *))                                                        \
    X(error_text, cuGetErrorString, (CUresult, const char **))                                     \
    X(device_count, cuDeviceGetCount, (int *))                                                     \
    X(device_get, cuDeviceGet, (CUdevice *, int))                                                  \
    X(device_name, cuDeviceGetName, (char *, int, CUdevice))                                       \
    X(device_memory, cuDeviceTotalMem_v2, (size_t *, CUdevice))                                    \
    X(device_attribute, cuDeviceGetAttribute, (int *, CUdevice_attribute, CUdevice))               \
    X(context_retain, cuDevicePrimaryCtxRetain, (CUcontext *, CUdevice))                           \
    X(context_push, cuCtxPushCurrent_v2, (CUcontext))                                              \
    X(context_pop, cuCtxPopCurrent_v2, (CUcontext *))                                              \
    X(allocate, cuMemAlloc_v2, (CUdeviceptr *, size_t))                                            \
    X(allocate_pinned, cuMemHostAlloc, (void **, size_t, unsigned))                                \
    X(free_pinned, cuMemFreeHost, (void *))                                                        \
    X(host_register, cuMemHostRegister_v2, (void *, size_t, unsigned))                             \
    X(host_unregister, cuMemHostUnregister, (void *))                                              \
    X(host_address, cuMemHostGetDevicePointer_v2, (CUdeviceptr *, void *, unsigned))               \
    X(copy_rows, cuMemcpy2DAsync_v2, (const CUDA_MEMCPY2D *, CUstream))                            \
    X(free, cuMemFree_v2, (CUdeviceptr))                                                           \
    X(fill, cuMemsetD8Async, (CUdeviceptr, unsigned char, size_t, CUstream))                       \
    X(fill_words, cuMemsetD32Async, (CUdeviceptr, unsigned, size_t, CUstream))                     \
    X(copy, cuMemcpyDtoDAsync_v2, (CUdeviceptr, CUdeviceptr, size_t, CUstream))                    \
    X(upload, cuMemcpyHtoDAsync_v2, (CUdeviceptr, const void *, size_t, CUstream))                 \
    X(download, cuMemcpyDtoHAsync_v2, (void *, CUdeviceptr, size_t, CUstream))                     \
    X(link_create, cuLinkCreate_v2, (unsigned, CUjit_option *, void **, CUlinkState *))            \
    X(link_add, cuLinkAddData_v2,                                                                  \
      (CUlinkState, CUjitInputType, void *, size_t, const char *, unsigned, CUjit_option *,        \
       void **))                                                                                   \
    X(link_complete, cuLinkComplete, (CUlinkState, void **, size_t *))                             \
    X(link_destroy, cuLinkDestroy, (CUlinkState))                                                  \
    X(module_load, cuModuleLoadData, (CUmodule *, const void *))                                   \
    X(module_unload, cuModuleUnload, (CUmodule))                                                   \
    X(module_function, cuModuleGetFunction, (CUfunction *, CUmodule, const char *))                \
    X(function_get, cuFuncGetAttribute, (int *, CUfunction_attribute, CUfunction))                 \
    X(function_set, cuFuncSetAttribute, (CUfunction, CUfunction_attribute, int))                   \
    X(launch, cuLaunchKernel,                                                                      \
      (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, \
       void **, void **))                                                                          \
    X(stream_create, cuStreamCreate, (CUstream *, unsigned))                                       \
    X(stream_wait, cuStreamSynchronize, (CUstream))                                                \
    X(stream_follow, cuStreamWaitEvent, (CUstream, CUevent, unsigned))                             \
    X(event_create, cuEventCreate, (CUevent *, unsigned))                                          \
    X(event_destroy, cuEventDestroy_v2, (CUevent))                                                 \
    X(event_interval, cuEventElapsedTime, (float *, CUevent, CUevent))                             \
    X(event_record, cuEventRecord, (CUevent, CUstream))                                            \
    X(event_query, cuEventQuery, (CUevent))                                                        \
    X(event_wait, cuEventSynchronize, (CUevent))

// A driver older than CUDA 12.3 lacks some of these, and then every dispatch is a plain launch.
#define CUDA_GRAPH_FUNCTIONS(X)                                                                    \
    X(launch_with, cuLaunchKernelEx, (const CUlaunchConfig *, CUfunction, void **, void **))       \
    X(graph_create, cuGraphCreate, (CUgraph *, unsigned))                                          \
    X(graph_destroy, cuGraphDestroy, (CUgraph))                                                    \
    X(graph_add_kernel, cuGraphAddKernelNode_v2,                                                   \
      (CUgraphNode *, CUgraph, const CUgraphNode *, size_t, const CUDA_KERNEL_NODE_PARAMS *))      \
    X(graph_add_edges, cuGraphAddDependencies_v2,                                                  \
      (CUgraph, const CUgraphNode *, const CUgraphNode *, const CUgraphEdgeData *, size_t))        \
    X(graph_instantiate, cuGraphInstantiateWithFlags,                                              \
      (CUgraphExec *, CUgraph, unsigned long long))                                                \
    X(executable_set_kernel, cuGraphExecKernelNodeSetParams_v2,                                    \
      (CUgraphExec, CUgraphNode, const CUDA_KERNEL_NODE_PARAMS *))                                 \
    X(executable_launch, cuGraphLaunch, (CUgraphExec, CUstream))                                   \
    X(executable_destroy, cuGraphExecDestroy, (CUgraphExec))

#ifndef CUDA_VERSION
typedef unsigned CUresult, CUdevice_attribute, CUfunction_attribute, CUjit_option, CUjitInputType;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUlinkState_st *CUlinkState;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphNode_st *CUgraphNode;
typedef struct CUgraphExec_st *CUgraphExec;

typedef struct CUDA_KERNEL_NODE_PARAMS {
    CUfunction func;
    unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
    void **kernelParams, **extra, *kern, *ctx;
} CUDA_KERNEL_NODE_PARAMS;

typedef struct CUDA_MEMCPY2D {
    size_t srcXInBytes, srcY;
    unsigned srcMemoryType;
    const void *srcHost;
    CUdeviceptr srcDevice;
    void *srcArray;
    size_t srcPitch, dstXInBytes, dstY;
    unsigned dstMemoryType;
    void *dstHost;
    CUdeviceptr dstDevice;
    void *dstArray;
    size_t dstPitch, WidthInBytes, Height;
} CUDA_MEMCPY2D;

typedef struct CUgraphEdgeData {
    unsigned char from_port, to_port, type, reserved[5];
} CUgraphEdgeData;

typedef struct CUlaunchAttribute {
    unsigned id;
    _Alignas(8) union {
        int programmaticStreamSerializationAllowed;
        char pad[64];
    } value;
} CUlaunchAttribute;

typedef struct CUlaunchConfig {
    unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
    CUstream hStream;
    CUlaunchAttribute *attrs;
    unsigned numAttrs;
} CUlaunchConfig;
#endif

// These hold for NVIDIA's declarations too.
_Static_assert(sizeof(CUDA_MEMCPY2D) == 128 && offsetof(CUDA_MEMCPY2D, dstPitch) == 104 &&
                   sizeof(CUDA_KERNEL_NODE_PARAMS) == 72 &&
                   offsetof(CUDA_KERNEL_NODE_PARAMS, kernelParams) == 40 &&
                   sizeof(CUgraphEdgeData) == 8 && offsetof(CUgraphEdgeData, type) == 2 &&
                   sizeof(CUlaunchAttribute) == 72 && offsetof(CUlaunchAttribute, value) == 8 &&
                   sizeof(CUlaunchConfig) == 56 && offsetof(CUlaunchConfig, numAttrs) == 48,
               "the driver's structs");

#define DECLARE_CONSTANT(name, original, value) DRIVER_##name = (value),
enum { CUDA_CONSTANTS(DECLARE_CONSTANT) };

#define DECLARE_FUNCTION(field, symbol, parameters) CUresult(*field) parameters;
extern struct cuda_driver {
    CUDA_FUNCTIONS(DECLARE_FUNCTION)
    CUDA_GRAPH_FUNCTIONS(DECLARE_FUNCTION)
    bool has_graphs;
} cuda;

// Loads and initialises the driver. Call it from one thread at a time.
wz_status cuda_open_driver(void);

// Turns a result into a status, with a message that starts with `doing`.
wz_status cuda_status(CUresult result, const char *doing);
