# find_package(Assay) gives the headers as Assay::sdk, the program as Assay::assay, and the function
# assay_add_plugin.
include(${CMAKE_CURRENT_LIST_DIR}/AssayTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AssayPlugin.cmake)
