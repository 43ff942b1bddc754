cmake_minimum_required(VERSION 3.18)
project(dbpc VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Reproduce, ablate and improve Deep Bi-directional Predictive Coding")

set(DBPC_SANITIZE OFF CACHE STRING "ON for the address and undefined-behaviour sanitizers, or thread")
set(DBPC_CUDA OFF CACHE STRING "ON for device=cuda, or simulated to test that code without a GPU")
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
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>"
                    "$<$<COMPILE_LANGUAGE:C>:-Wshadow;-Wstrict-prototypes;-Wmissing-prototypes;-Wvla>")
if(DBPC_WERROR)
  add_compile_options("$<IF:$<COMPILE_LANGUAGE:CUDA>,--Werror=all-warnings,-Werror>")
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
enable_testing()

if(DBPC_CUDA STREQUAL "simulated")
  enable_language(CXX)
  set(CMAKE_CXX_STANDARD 17)
  set(CMAKE_CXX_FLAGS_RELEASE ${CMAKE_C_FLAGS_RELEASE})
  add_subdirectory(tests/cuda/simulated)
elseif(DBPC_CUDA)
  find_package(CUDAToolkit 11.8 REQUIRED) # the first with kernels for compute capability 9.0
  # CMake leaves the CUDA compiler's own folders out of a RUNPATH, but the loader does not know them.
  get_filename_component(cublas_folder "${CUDA_cublas_LIBRARY}" DIRECTORY)
  list(APPEND CMAKE_BUILD_RPATH ${cublas_folder})
  list(APPEND CMAKE_INSTALL_RPATH ${cublas_folder})
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90) # later cards compile the last as they start
  endif()
  enable_language(CUDA)
  set(CMAKE_CUDA_STANDARD 17)
endif()

add_subdirectory(engine/base)
foreach(part backend data net learn run lua cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/engine/${part}/CMakeLists.txt)
    add_subdirectory(engine/${part})
  endif()
endforeach()

include(engine/cli/install.cmake)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
