assay_require(libxxhash)
assay_bundled_plugin(PkgConfig::libxxhash)
