add_executable(wootz-demo demo.c)
target_link_libraries(wootz-demo PRIVATE wootz PNG::PNG)
