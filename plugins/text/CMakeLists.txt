assay_bundled_plugin()
