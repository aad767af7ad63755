# assay_add_plugin(<name> SOURCES <file>... [LIBRARIES <target>...] [DIRECTORY <folder>])
# Builds <name>.so, as the target <name>_plugin, exporting only the entry point.
function(assay_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 PLUGIN "" "DIRECTORY" "SOURCES;LIBRARIES")
  add_library(${name}_plugin MODULE ${PLUGIN_SOURCES})
  target_link_libraries(${name}_plugin PRIVATE Assay::sdk ${PLUGIN_LIBRARIES})
  target_link_options(${name}_plugin PRIVATE
    "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")
  set_target_properties(${name}_plugin PROPERTIES
    OUTPUT_NAME ${name} PREFIX "" C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
  if(CMAKE_CXX_COMPILER_LOADED)
    target_compile_features(${name}_plugin PRIVATE cxx_std_20)
  endif()
  if(PLUGIN_DIRECTORY)
    set_target_properties(${name}_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PLUGIN_DIRECTORY})
  endif()
endfunction()
