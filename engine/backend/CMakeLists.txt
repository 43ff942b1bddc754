pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)

file(GLOB sources CONFIGURE_DEPENDS *.c ref/*.c cpu/*.c)
add_library(dbpc_backend STATIC ${sources})
target_compile_options(dbpc_backend PRIVATE -O3 -fno-trapping-math -fno-math-errno)
target_link_libraries(dbpc_backend PUBLIC dbpc_base PRIVATE PkgConfig::OPENBLAS Threads::Threads)

function(add_kernels name width registers)
  add_library(kernels_${name} OBJECT cpu/kernels/set.c)
  target_link_libraries(kernels_${name} PRIVATE dbpc_base)
  target_compile_definitions(kernels_${name} PRIVATE TABLE=kernels_${name} NAME="${name}" WIDTH=${width}
                                                     REGISTERS=${registers})
  target_compile_options(kernels_${name} PRIVATE -ffp-contract=fast -fno-trapping-math -fno-math-errno -Wno-psabi
                                                 ${ARGN})
  target_sources(dbpc_backend PRIVATE $<TARGET_OBJECTS:kernels_${name}>)
endfunction()

add_kernels(portable 4 16)
# The AVX-512 kernels' logic, for testing on any processor. Its speed does not matter.
add_kernels(wide 16 32 -DKEEP_LOOPS)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_kernels(avx2 8 16 -mavx2 -mprfchw -mfma -mbmi -mpopcnt)
  add_kernels(avx512 16 32 -mavx512f -mavx512dq -mprfchw -mfma -mbmi -mpopcnt)
endif()

if(DBPC_CUDA)
  add_subdirectory(cuda)
endif()
