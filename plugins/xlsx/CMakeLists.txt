assay_bundled_plugin(Assay::grid plugin_package)
