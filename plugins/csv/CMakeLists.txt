# Only Highway's headers: its shared library spends milliseconds calibrating a timer when loaded.
assay_require(libhwy)
assay_bundled_plugin(Assay::grid)
target_include_directories(csv_plugin SYSTEM PRIVATE ${libhwy_INCLUDE_DIRS})
