add_library(assay_sdk INTERFACE)
add_library(Assay::sdk ALIAS assay_sdk)
target_include_directories(assay_sdk INTERFACE include)

include(AssayPlugin.cmake)
