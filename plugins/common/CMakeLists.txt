assay_require(simdjson)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(plugin_common STATIC ${sources})
target_precompile_headers(plugin_common REUSE_FROM usual_headers)
target_include_directories(plugin_common PUBLIC ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(plugin_common PUBLIC Assay::values fmt::fmt Iconv::Iconv PkgConfig::simdjson)

# Only Highway's headers: its shared library spends milliseconds calibrating a timer when loaded.
assay_require(libhwy)
target_include_directories(plugin_common SYSTEM PUBLIC ${libhwy_INCLUDE_DIRS})
