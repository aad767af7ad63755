assay_require(libxxhash)
assay_bundled_plugin(plugin_archive xml_core PkgConfig::libxxhash)
