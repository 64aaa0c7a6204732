# Installation, and the `dist` target: an archive that brings clang and LLVM along.

install(TARGETS wootz wootz-command wootz-compiler LIBRARY DESTINATION lib RUNTIME DESTINATION bin)
install(DIRECTORY include/wootz DESTINATION include)
install(FILES ${compiler_resources} DESTINATION lib/wootz)
install(FILES ${bundled_libraries} DESTINATION lib/wootz/libraries)
install(PROGRAMS ${resources}/bin/clang DESTINATION lib/wootz/bin)
install(FILES README.md LICENSE DESTINATION share/doc/wootz)
install(DIRECTORY docs DESTINATION share/doc/wootz)
install(FILES examples/demo.c examples/demo.metal DESTINATION share/doc/wootz/examples)

set(archive wootz-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
add_custom_target(dist
  COMMAND ${CMAKE_COMMAND} -E rm -rf dist
  COMMAND ${CMAKE_COMMAND} --install . --strip --prefix dist/${archive}
  COMMAND ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} ${PROJECT_SOURCE_DIR}/scripts/bundle dist/${archive}
  COMMAND tar -C dist --owner=0 --group=0 --sort=name "--use-compress-program=xz -T0 --x86 --lzma2=preset=6,dict=32MiB"
          -cf dist/${archive}.tar.xz ${archive}
  COMMAND du -h ${PROJECT_BINARY_DIR}/dist/${archive}.tar.xz
  DEPENDS wootz wootz-command wootz-compiler
  VERBATIM)
