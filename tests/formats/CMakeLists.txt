assay_require(libdeflate libzip)
target_link_libraries(formats.archives PRIVATE PkgConfig::libdeflate PkgConfig::libzip)
target_link_libraries(formats.sqlite PRIVATE SQLite::SQLite3)
