# Only Highway's headers: its shared library spends milliseconds calibrating a timer when loaded.
assay_require(libhwy)
assay_bundled_plugin()
# Gathering the scan's scalar stores into vectors only slows it.
set_source_files_properties(plain_rows.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
target_include_directories(csv_plugin SYSTEM PRIVATE ${libhwy_INCLUDE_DIRS})
