# ops/NAME.c defines NAME_op, and is all that a new operation needs.
file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB ops CONFIGURE_DEPENDS ops/*.c)
list(TRANSFORM ops REPLACE ".*/(.*)\\.c" "\\1_op" OUTPUT_VARIABLE names)
list(JOIN names ", " OP_DECLARATIONS)
list(JOIN names ", &" OP_ADDRESSES)
configure_file(ops.c.in ops.c)

add_library(dbpc_net STATIC ${sources} ${ops} ${CMAKE_CURRENT_BINARY_DIR}/ops.c)
target_link_libraries(dbpc_net PUBLIC dbpc_backend)
