add_library(simulated_gpu STATIC runtime.c threads.c)
target_include_directories(simulated_gpu PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(simulated_gpu PRIVATE dbpc_base)
