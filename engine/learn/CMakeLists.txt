# baselines/NAME.c defines NAME_rule, and is all that a new rule needs.
file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB baselines CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/baselines/*.c)
set(RULE_NAMES dbpc_rule)
foreach(baseline ${baselines})
  get_filename_component(name ${baseline} NAME_WE)
  list(APPEND RULE_NAMES ${name}_rule)
endforeach()
list(JOIN RULE_NAMES ", " RULE_DECLARATIONS)
list(JOIN RULE_NAMES ", &" RULE_ADDRESSES)
configure_file(rules.c.in rules.c)

add_library(dbpc_learn STATIC ${sources} ${baselines} ${CMAKE_CURRENT_BINARY_DIR}/rules.c)
target_link_libraries(dbpc_learn PUBLIC dbpc_net)
