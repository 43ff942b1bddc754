add_library(simulated_gpu STATIC runtime.c threads.c)
target_include_directories(simulated_gpu PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(simulated_gpu PRIVATE dbpc_base)

set_source_files_properties(test_simulator.cu PROPERTIES LANGUAGE CXX COMPILE_OPTIONS -xc++)
add_executable(test_cuda_simulator test_simulator.cu)
target_link_libraries(test_cuda_simulator simulated_gpu)
add_test(NAME cuda.simulator COMMAND test_cuda_simulator)
