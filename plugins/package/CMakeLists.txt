# What the xlsx and ods plugins share: a ZIP archive of XML parts.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(plugin_package STATIC ${sources})
target_precompile_headers(plugin_package REUSE_FROM usual_headers)
target_link_libraries(plugin_package PUBLIC plugin_archive xml_core)
