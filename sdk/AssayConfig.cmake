# find_package(Assay) gives the headers as Assay::sdk, the libraries Assay::values and Assay::grid,
# the program as Assay::assay, and the function assay_add_plugin.
# The real path, as /lib may be a link to /usr/lib with no /include beside it.
get_filename_component(Assay_TARGETS ${CMAKE_CURRENT_LIST_DIR}/AssayTargets.cmake REALPATH)
include(${Assay_TARGETS})
include(${CMAKE_CURRENT_LIST_DIR}/AssayPlugin.cmake)
