assay_add_plugin(faulty SOURCES ${CMAKE_CURRENT_LIST_DIR}/faulty_plugin.cpp
  DIRECTORY ${PROJECT_BINARY_DIR}/tests/faulty)
add_dependencies(host.workers faulty_plugin)
add_dependencies(host.log faulty_plugin)
