file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(dbpc_net STATIC ${sources})
target_link_libraries(dbpc_net PUBLIC dbpc_backend)
