pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua>=5.4)
pkg_check_modules(GSL REQUIRED IMPORTED_TARGET gsl)

# The program carries these files within it, so that a copy of it works from anywhere.
set(root ${PROJECT_SOURCE_DIR})
file(GLOB_RECURSE carried CONFIGURE_DEPENDS
     library/*.lua ${root}/baselines/*.lua ${root}/experiments/harness/*.lua ${root}/experiments/presets/*.lua
     ${root}/plots/*.lua ${root}/plots/*.gp ${root}/plots/*.html)
file(GLOB published CONFIGURE_DEPENDS ${root}/results/published.csv ${root}/results/full/table?/summary.csv)
list(APPEND carried ${published})
add_custom_command(
  OUTPUT embedded_files.c
  COMMAND ${CMAKE_COMMAND} "-DROOT=${root}" "-DFILES=${carried}" -DOUTPUT=embedded_files.c
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${carried} embed.cmake
  VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(dbpc_lua STATIC ${sources} embedded_files.c)
# Without GSL's own CBLAS, whose names would shadow OpenBLAS's.
set(libraries ${GSL_LINK_LIBRARIES})
list(FILTER libraries EXCLUDE REGEX "cblas")
set_target_properties(PkgConfig::GSL PROPERTIES INTERFACE_LINK_LIBRARIES "${libraries}")
target_link_libraries(dbpc_lua PUBLIC dbpc_run PRIVATE PkgConfig::LUA PkgConfig::GSL)
