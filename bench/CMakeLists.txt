find_package(OpenCL QUIET)
if(NOT OpenCL_FOUND)
  return()
endif()
add_executable(wootz-bench EXCLUDE_FROM_ALL main.c compiling.c kernels.c wootz_runner.c pocl_runner.c)
target_link_libraries(wootz-bench PRIVATE wootz OpenCL::OpenCL PkgConfig::jansson m)

find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
  add_custom_command(
    OUTPUT cuda_runner.o
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -O3 -arch=all-major -Xcompiler -fPIC -c
            ${CMAKE_CURRENT_SOURCE_DIR}/cuda_runner.cu -o cuda_runner.o
    DEPENDS cuda_runner.cu cuda_steps.cuh kernels/kernels.cu kernels/steps.cu bench.h steps.h
    VERBATIM)
  target_sources(wootz-bench PRIVATE cuda_runner.o memory.c steps.c)
  target_link_libraries(wootz-bench PRIVATE CUDA::cudart_static stdc++)
else()
  target_sources(wootz-bench PRIVATE no_cuda_runner.c)
endif()
