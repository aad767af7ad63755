assay_require(libfyaml)
assay_bundled_plugin(PkgConfig::libfyaml)
# In libfyaml 0.9.6 this header is not valid C++, and the parser needs nothing of it.
target_compile_definitions(yaml_plugin PRIVATE LIBFYAML_ATOMICS_H)
