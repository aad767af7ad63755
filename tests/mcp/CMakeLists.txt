# Makes the test mcp.<name> from <name>.test.js. It is skipped on a Node older than `least_node`.
function(assay_client_test name least_node)
  add_test(NAME mcp.${name}
    COMMAND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run ${least_node} ${name}.test.js)
  set_tests_properties(mcp.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS node
    ENVIRONMENT ASSAY=$<TARGET_FILE:assay>)
endfunction()

assay_client_test(client_v1 18)
assay_client_test(client_v2 20)
assay_client_test(conformance 22)
assay_client_test(config 18)
assay_client_test(http 18)
assay_client_test(load 20)
assay_client_test(shapes 18)
assay_client_test(teams 18)
set_tests_properties(mcp.shapes PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: there is no")
