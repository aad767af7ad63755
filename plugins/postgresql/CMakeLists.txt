assay_require(libpq)
assay_bundled_plugin(Assay::server PkgConfig::libpq)
