# Libraries that several folders use. A plugin finds those that only it needs.
find_package(Boost 1.81 REQUIRED COMPONENTS filesystem unit_test_framework)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)

# Makes the target PkgConfig::<module> for each module.
function(assay_require)
  foreach(module IN LISTS ARGN)
    if(NOT TARGET PkgConfig::${module})
      pkg_check_modules(${module} REQUIRED IMPORTED_TARGET GLOBAL ${module})
    endif()
  endforeach()
endfunction()
