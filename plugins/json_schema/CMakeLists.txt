assay_bundled_plugin()
target_sources(json_schema_plugin PRIVATE ../json/tokens.cpp)
