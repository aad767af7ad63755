target_link_libraries(masks.layouts PRIVATE SQLite::SQLite3 PkgConfig::libzip)
target_link_libraries(masks.plan PRIVATE SQLite::SQLite3 OpenSSL::Crypto)
target_link_libraries(masks.ways_out PRIVATE SQLite::SQLite3 PkgConfig::libzip)
