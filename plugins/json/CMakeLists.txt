assay_require(libutf8proc libxxhash)
assay_bundled_plugin(PkgConfig::libutf8proc PkgConfig::libxxhash)
