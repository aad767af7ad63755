assay_bundled_plugin(SQLite::SQLite3)
