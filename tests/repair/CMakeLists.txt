add_library(failing_calls MODULE ${CMAKE_CURRENT_LIST_DIR}/failing_calls.c)
set_target_properties(failing_calls PROPERTIES PREFIX "")
assay_add_plugin(careless SOURCES ${CMAKE_CURRENT_LIST_DIR}/careless_plugin.cpp
  DIRECTORY ${PROJECT_BINARY_DIR}/tests/careless)
add_dependencies(repair.write_path failing_calls careless_plugin)
