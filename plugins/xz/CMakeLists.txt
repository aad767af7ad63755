assay_require(liblzma)
assay_bundled_plugin(plugin_archive PkgConfig::liblzma)
