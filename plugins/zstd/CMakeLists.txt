assay_require(libzstd)
assay_bundled_plugin(plugin_archive PkgConfig::libzstd)
