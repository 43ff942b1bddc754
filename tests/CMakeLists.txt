pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(test_support STATIC support/support.c)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC DBPC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# With CUDA, the tests of operations take in the GPU, and those of rules and runs move to it.
set(device $<IF:$<BOOL:${DBPC_CUDA}>,cuda,cpu>)
target_compile_definitions(test_support PUBLIC TEST_DEVICE="${device}" $<$<BOOL:${DBPC_CUDA}>:DBPC_CUDA>)
target_link_libraries(test_support PUBLIC dbpc_base PkgConfig::CMOCKA)

# tests/PART/test_NAME.c is the CMocka program PART.NAME, linked with engine/PART and with the other
# C files of its folder.
foreach(part base backend data net learn run lua)
  file(GLOB programs CONFIGURE_DEPENDS ${part}/test_*.c)
  file(GLOB helpers CONFIGURE_DEPENDS ${part}/*.c)
  list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
  foreach(program ${programs})
    string(REGEX REPLACE ".*/test_(.*)\\.c" "\\1" name ${program})
    add_executable(test_${part}_${name} ${program} ${helpers})
    target_link_libraries(test_${part}_${name} dbpc_${part} test_support)
    if(part MATCHES "learn|run") # some baselines are in Lua
      target_link_libraries(test_${part}_${name} dbpc_lua)
    endif()
    add_test(NAME ${part}.${name} COMMAND test_${part}_${name})
  endforeach()
endforeach()

# tests/FOLDER/test_NAME.sh is the test FOLDER.NAME. It finds the program in $DBPC, and exits with 77
# to say that it was skipped.
file(GLOB scripts CONFIGURE_DEPENDS */test_*.sh)
foreach(script ${scripts})
  string(REGEX REPLACE ".*/([^/]*)/test_(.*)\\.sh" "\\1.\\2" name ${script})
  add_test(NAME ${name} COMMAND bash ${script})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77
                       ENVIRONMENT "DBPC=${PROJECT_BINARY_DIR}/dbpc;TEST_DEVICE=${device}")
endforeach()
