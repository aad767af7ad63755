# Each tests/<area>/<name>_test.cpp is one Boost.Test program, and the CTest test <area>.<name>.
# Tests spend their time in the real binary, so they build without optimisation.
add_compile_options(-O0)
add_custom_target(tests)
if(ASSAY_CONDA)
  add_compile_definitions(ASSAY_CONDA)
endif()

assay_precompile(test_headers <boost/test/unit_test.hpp> <filesystem> <fstream> <random>)
target_compile_definitions(test_headers PRIVATE BOOST_TEST_DYN_LINK)
target_link_libraries(test_headers PRIVATE Boost::unit_test_framework)

add_library(test_support STATIC support/main.cpp support/postgres.cpp support/session.cpp
  support/support.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC BOOST_TEST_DYN_LINK)
target_link_libraries(test_support PUBLIC assay_host Boost::unit_test_framework)

add_executable(plugin_probe support/plugin_probe.cpp)
target_link_libraries(plugin_probe PRIVATE assay_host)
set_target_properties(plugin_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(tests assay plugin_probe)

file(GLOB test_sources CONFIGURE_DEPENDS */*_test.cpp)
foreach(source IN LISTS test_sources)
  string(REGEX MATCH "([^/]+)/([^/]+)_test.cpp$" matched ${source})
  set(name ${CMAKE_MATCH_1}.${CMAKE_MATCH_2})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  target_precompile_headers(${name} REUSE_FROM test_headers)
  add_dependencies(tests ${name})
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()

# An area with needs of its own, such as a library or test plugins, has a CMakeLists.txt.
file(GLOB list_files CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS list_files)
  include(${list_file})
endforeach()
