assay_require(tomlplusplus)
assay_bundled_plugin(PkgConfig::tomlplusplus)
