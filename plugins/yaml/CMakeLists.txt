assay_require(libfyaml)
assay_bundled_plugin(PkgConfig::libfyaml)
