# What the xml and xlsx plugins share: the fast scanner, and the way to the reference parser.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(xml_core STATIC ${sources})
target_link_libraries(xml_core PUBLIC plugin_common PRIVATE ${CMAKE_DL_LIBS})

# Xerces-C brings libcurl and ICU, which take longer to load than most files take to check. So it
# is a library of its own, loaded on first need, in a subfolder where it does not count as a plugin.
find_package(XercesC 3.2 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS xerces/*.cpp)
assay_add_plugin(xerces SOURCES ${sources} LIBRARIES plugin_common XercesC::XercesC
  DIRECTORY ${ASSAY_PLUGIN_DIR}/xml)
add_dependencies(xml_core xerces_plugin)
