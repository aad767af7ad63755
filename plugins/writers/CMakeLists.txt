assay_require(libisal)
assay_bundled_plugin(PkgConfig::libisal)
