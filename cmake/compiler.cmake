# wootz-compiler, and the files in lib/wootz that it needs: clang, the precompiled Metal standard
# library, and the part of libclc that this calls.

find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config REQUIRED)
execute_process(COMMAND ${LLVM_CONFIG} --version --bindir --includedir --libdir
                OUTPUT_VARIABLE llvm OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" llvm "${llvm}")
list(POP_FRONT llvm llvm_version llvm_bin llvm_include llvm_lib)
if(NOT llvm_version MATCHES "^22\\.")
  message(FATAL_ERROR "Wootz needs LLVM 22, and ${LLVM_CONFIG} is ${llvm_version}. Set LLVM_CONFIG.")
endif()
find_library(LLVM_LIBRARY NAMES LLVM-22 LLVM HINTS ${llvm_lib} REQUIRED)
find_program(CLANG clang HINTS ${llvm_bin} NO_DEFAULT_PATH REQUIRED)
find_file(LIBCLC nvptx64--.bc HINTS ${llvm_lib}/clc ${llvm_lib}/../share/clc /usr/lib/clc /usr/lib64/clc REQUIRED)

# Metal is compiled as plain C++ for nvptx64, whatever the device: there the default address space
# contains the others. Nothing is optimised yet, and no floating-point type gains precision.
set(metal_flags
    -cc1 -triple nvptx64-nvidia-cuda -target-cpu sm_70 -target-feature +ptx70 -std=c++17 -undef
    -nostdsysteminc -nobuiltininc -fno-builtin -fdeclspec -fconvergent-functions -fno-rtti
    -fno-threadsafe-statics -fno-use-cxa-atexit -fc++-static-destructors=none -relaxed-aliasing
    -fno-strict-float-cast-overflow -ffloat16-excess-precision=none -fbfloat16-excess-precision=none
    -ffp-contract=on -O2 -disable-llvm-passes -Wno-c++11-narrowing)

set(resources ${PROJECT_BINARY_DIR}/lib/wootz)
file(MAKE_DIRECTORY ${resources}/bin ${resources}/libraries)
file(CREATE_LINK ${CLANG} ${resources}/bin/clang SYMBOLIC)
file(GLOB metal_headers CONFIGURE_DEPENDS stdlib/metal/*)

# The headers are embedded, under a folder that exists nowhere: if clang found files by their names
# when it compiles a kernel, it would insist that they had not changed.
file(CONFIGURE OUTPUT stdlib_overlay.json CONTENT [[
{"version": 0, "use-external-names": false, "roots": [
  {"type": "directory-remap", "name": "/<metal>", "external-contents": "${PROJECT_SOURCE_DIR}/stdlib/metal"}]}
]])
add_custom_command(
  OUTPUT ${resources}/metal_stdlib.pch ${resources}/predefined.h
  COMMAND ${CLANG} ${metal_flags} -Wall -Werror -fmodules-embed-all-files -ivfsoverlay stdlib_overlay.json
          -I /<metal> -emit-pch -o ${resources}/metal_stdlib.pch -x c++-header /<metal>/metal_stdlib
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/stdlib/metal/predefined.h ${resources}
  DEPENDS ${metal_headers} ${CLANG}
  VERBATIM)
# Only the scalar functions: reading the whole of libclc would slow each compile by 15 ms.
add_custom_command(
  OUTPUT ${resources}/libclc.bc
  COMMAND ${llvm_bin}/llvm-extract --recursive "--rfunc=^_Z[0-9]+[a-z0-9]+(f|d)$" --rglob=. ${LIBCLC} -o libclc.bc
  COMMAND ${llvm_bin}/opt -passes=globaldce libclc.bc -o ${resources}/libclc.bc
  DEPENDS ${LIBCLC}
  VERBATIM)
set(compiler_resources ${resources}/metal_stdlib.pch ${resources}/predefined.h ${resources}/libclc.bc)

file(GLOB bundled_libraries CONFIGURE_DEPENDS stdlib/kernels/*.metal)
foreach(library ${bundled_libraries})
  configure_file(${library} ${resources}/libraries/ COPYONLY)
endforeach()

file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS src/compiler/*.c)
add_executable(wootz-compiler ${compiler_sources} ${compiler_resources})
target_include_directories(wootz-compiler SYSTEM PRIVATE ${llvm_include})
target_link_libraries(wootz-compiler PRIVATE wootz-base ${LLVM_LIBRARY})
list(JOIN metal_flags "\",\"" quoted_flags)
set_source_files_properties(src/compiler/frontend/clang.c PROPERTIES
                            COMPILE_DEFINITIONS "METAL_CLANG_FLAGS=\"${quoted_flags}\"")
# The cache takes the executable's size and time for the version of all of these.
set_target_properties(wootz-compiler PROPERTIES LINK_DEPENDS "${compiler_resources}")
add_dependencies(wootz wootz-compiler)
