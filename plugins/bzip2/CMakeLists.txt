find_package(BZip2 REQUIRED)
assay_bundled_plugin(plugin_archive BZip2::BZip2)
