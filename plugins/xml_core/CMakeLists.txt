# What the xml and xlsx plugins share: the fast scanner, and the way to the reference parser.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(xml_core STATIC ${sources})
target_precompile_headers(xml_core REUSE_FROM usual_headers)
target_link_libraries(xml_core PUBLIC plugin_common PRIVATE ${CMAKE_DL_LIBS})

# Xerces-C brings libcurl and ICU, which take longer to load than most files take to check. So it
# is a library of its own, loaded on first need, in a subfolder where it does not count as a plugin.
find_package(XercesC 3.2 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS xerces/*.cpp)
# It replaces some of Xerces-C's functions, but only in versions that it has been tested against.
if(XercesC_VERSION VERSION_GREATER_EQUAL 3.4)
  list(FILTER sources EXCLUDE REGEX /datatypes.cpp$)
endif()
assay_add_plugin(xerces SOURCES ${sources} LIBRARIES plugin_common XercesC::XercesC
  DIRECTORY ${ASSAY_PLUGIN_DIR}/xml)
target_precompile_headers(xerces_plugin REUSE_FROM usual_headers)
# Unlike a plugin, it exports those replacements too.
get_target_property(options xerces_plugin LINK_OPTIONS)
list(TRANSFORM options REPLACE "--version-script=.*"
  "--version-script=${CMAKE_CURRENT_SOURCE_DIR}/xerces/exports.map")
set_target_properties(xerces_plugin PROPERTIES LINK_OPTIONS "${options}")
target_link_options(xerces_plugin PRIVATE LINKER:-soname,assay-xerces.so)
add_dependencies(xml_core xerces_plugin)
