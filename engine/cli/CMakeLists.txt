file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(dbpc ${sources})
target_link_libraries(dbpc PRIVATE dbpc_lua)
set_target_properties(dbpc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
