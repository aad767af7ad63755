assay_bundled_plugin(Assay::grid)
