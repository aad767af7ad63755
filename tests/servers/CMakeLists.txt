assay_add_plugin(probe SOURCES ${CMAKE_CURRENT_LIST_DIR}/probe_plugin.cpp LIBRARIES Assay::server
  DIRECTORY ${PROJECT_BINARY_DIR}/tests/probe)
add_dependencies(servers.connections probe_plugin)
