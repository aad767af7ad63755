add_test(NAME trino.protocol COMMAND python3 -B ${CMAKE_CURRENT_LIST_DIR}/protocol_test.py)
set_tests_properties(trino.protocol PROPERTIES TIMEOUT 600 ENVIRONMENT ASSAY=$<TARGET_FILE:assay>)

# No CTest test, as it needs the cluster of `./dev trino`.
add_executable(trino.twins ${CMAKE_CURRENT_LIST_DIR}/twins.cpp)
target_link_libraries(trino.twins PRIVATE test_support)
target_precompile_headers(trino.twins REUSE_FROM test_headers)
add_dependencies(tests trino.twins)
