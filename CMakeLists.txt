cmake_minimum_required(VERSION 3.25)
project(wootz VERSION 0.1.0 LANGUAGES C)

option(WOOTZ_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WOOTZ_WERROR "Treat warnings as errors" OFF)
set(WOOTZ_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the layout of an installation, as the parts find each other by relative paths.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN/../lib/wootz/lib")

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wconversion -Wno-sign-conversion $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>
                    $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes> -Wno-missing-field-initializers -Wno-unused-parameter
                    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= $<$<BOOL:${WOOTZ_WERROR}>:-Werror>)
if(WOOTZ_SANITIZE)
  add_compile_options(-fsanitize=${WOOTZ_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${WOOTZ_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PNG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson>=2.13)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)
find_path(UTHASH_INCLUDE_DIR uthash.h REQUIRED)

# What the library and the compiler share.
add_library(wootz-base STATIC src/base/bytes.c src/base/dependency.c src/base/message.c)
target_include_directories(wootz-base PUBLIC src ${UTHASH_INCLUDE_DIR})
target_link_libraries(wootz-base PUBLIC PkgConfig::jansson PkgConfig::xxhash)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/core/*.c src/backends/*.c)
add_library(wootz SHARED ${library_sources} src/base/error.c src/base/thread.c)
target_include_directories(wootz PUBLIC include)
target_link_libraries(wootz PRIVATE wootz-base Threads::Threads ${CMAKE_DL_LIBS} m)
# Its threads run until the process ends, so it must never be unloaded.
target_link_options(wootz PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
set_target_properties(wootz PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(wootz-command ${command_sources})
target_include_directories(wootz-command PRIVATE src)
target_link_libraries(wootz-command PRIVATE wootz PkgConfig::jansson PNG::PNG m)
# Unlike a RUNPATH, an RPATH also serves libpng's own dependency in the archive.
target_link_options(wootz-command PRIVATE LINKER:--disable-new-dtags)
set_target_properties(wootz-command PROPERTIES OUTPUT_NAME wootz)

include(cmake/compiler.cmake)
include(cmake/dist.cmake)

if(WOOTZ_TESTS)
  add_subdirectory(examples)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
