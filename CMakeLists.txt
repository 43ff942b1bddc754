cmake_minimum_required(VERSION 3.18)
project(dbpc VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Reproduce, ablate and improve Deep Bi-directional Predictive Coding")

set(DBPC_SANITIZE OFF CACHE STRING "ON for the address and undefined-behaviour sanitizers, or thread")
option(DBPC_WERROR "Treat warnings as errors" OFF)
option(BUILD_TESTING "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# No NDEBUG: a broken invariant must stop a run, not skew it.
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE DBPC_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wno-missing-field-initializers)
if(DBPC_WERROR)
  add_compile_options(-Werror)
endif()
if(DBPC_SANITIZE STREQUAL "thread")
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
elseif(DBPC_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(engine/base)
foreach(part backend data net learn run lua cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/engine/${part}/CMakeLists.txt)
    add_subdirectory(engine/${part})
  endif()
endforeach()

include(engine/cli/install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
