assay_require(libzip)
target_link_libraries(baseline.changes PRIVATE OpenSSL::Crypto PkgConfig::libzip SQLite::SQLite3)
