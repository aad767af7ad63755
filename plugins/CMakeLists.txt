# Builds the calling folder's sources into the bundled plugin of the same name.
function(assay_bundled_plugin)
  get_filename_component(name ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  assay_add_plugin(${name} SOURCES ${sources} LIBRARIES plugin_common ${ARGN}
    DIRECTORY ${ASSAY_PLUGIN_DIR})
  target_precompile_headers(${name}_plugin REUSE_FROM usual_headers)
  set_property(GLOBAL APPEND PROPERTY ASSAY_BUNDLED_PLUGINS ${name}_plugin)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS folders)
  get_filename_component(folder ${list_file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
