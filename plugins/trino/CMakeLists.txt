assay_require(libcurl)
assay_bundled_plugin(Assay::server OpenSSL::Crypto PkgConfig::libcurl)
