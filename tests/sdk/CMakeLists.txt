set(sdk_tests ${CMAKE_CURRENT_LIST_DIR})
assay_add_plugin(lines SOURCES ${sdk_tests}/first_abi/lines.c
  DIRECTORY ${PROJECT_BINARY_DIR}/tests/first_abi)

# sdk.install builds the examples as their users do. Here they meet our warnings and our lint.
file(GLOB example_sources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/sdk/examples/*/*.c ${PROJECT_SOURCE_DIR}/sdk/examples/*/*.cpp)
add_library(sdk_sources OBJECT ${example_sources} ${sdk_tests}/layout.c)
target_link_libraries(sdk_sources PRIVATE Assay::sdk)
target_compile_options(sdk_sources PRIVATE -Wpedantic)
set_target_properties(sdk_sources PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)

assay_require(libdeflate libzip)
add_dependencies(sdk.plugins assay lines_plugin sdk_sources)
target_link_libraries(sdk.plugins PRIVATE PkgConfig::libdeflate PkgConfig::libzip SQLite::SQLite3)
add_dependencies(sdk.install assay descriptions)
target_link_libraries(sdk.install PRIVATE PkgConfig::libdeflate)

assay_add_plugin(typed SOURCES ${sdk_tests}/typed_plugin.cpp
  DIRECTORY ${PROJECT_BINARY_DIR}/tests/typed)
add_dependencies(sdk.typed_source assay typed_plugin)
