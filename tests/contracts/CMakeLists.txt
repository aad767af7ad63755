add_dependencies(contracts.silence lines_plugin)
assay_require(libzip)
target_link_libraries(contracts.coverage PRIVATE PkgConfig::libzip)
