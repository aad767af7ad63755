assay_require(libzip libisal)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(plugin_archive STATIC ${sources})
target_precompile_headers(plugin_archive REUSE_FROM usual_headers)
target_link_libraries(plugin_archive PUBLIC plugin_common
  PRIVATE PkgConfig::libzip PkgConfig::libisal)
