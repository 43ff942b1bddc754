pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)

execute_process(COMMAND git describe --always --abbrev=12 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                OUTPUT_VARIABLE revision OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(EXISTS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
endif()
set_source_files_properties(record.c PROPERTIES COMPILE_DEFINITIONS DBPC_REVISION="${revision}")
set_source_files_properties(feed.c PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(dbpc_run STATIC ${sources})
target_link_libraries(dbpc_run PUBLIC dbpc_learn dbpc_data PRIVATE PkgConfig::OPENBLAS)
