pkg_check_modules(DATA_LIBRARIES REQUIRED IMPORTED_TARGET zlib libpng libjpeg libexif libarchive)
find_package(Iconv REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(dbpc_data STATIC ${sources})
target_compile_options(dbpc_data PRIVATE $<$<CONFIG:Release>:-O3>) # vectorises the loops over pixels
target_link_libraries(dbpc_data PUBLIC dbpc_base PkgConfig::DATA_LIBRARIES Iconv::Iconv)
