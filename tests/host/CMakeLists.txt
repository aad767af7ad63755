assay_add_plugin(faulty SOURCES ${CMAKE_CURRENT_LIST_DIR}/faulty_plugin.cpp
  DIRECTORY ${PROJECT_BINARY_DIR}/tests/faulty)
add_dependencies(host.workers faulty_plugin)
add_dependencies(host.log faulty_plugin)
assay_require(libseccomp)
add_library(other_system MODULE ${CMAKE_CURRENT_LIST_DIR}/other_system.c)
set_target_properties(other_system PROPERTIES PREFIX "")
target_link_libraries(other_system PRIVATE PkgConfig::libseccomp)
add_dependencies(host.systems other_system)
