# Libraries that several folders use. A plugin finds those that only it needs.
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS filesystem unit_test_framework)
find_package(Iconv REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
# Not the first on the PATH, as the sandbox could not read its library.
set(Python3_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The Python that filters run on")
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter Development.Embed)

if(ASSAY_CONDA)
  # The one place where the sandbox lets a worker read libraries that are not the system's.
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/assay)
  file(CREATE_LINK ${ASSAY_CONDA}/lib ${PROJECT_BINARY_DIR}/lib/assay/runtime SYMBOLIC)
  # conda-forge has no pkg-config files for these two.
  find_package(Snappy REQUIRED GLOBAL)
  find_package(tomlplusplus REQUIRED GLOBAL)
  add_library(PkgConfig::snappy ALIAS Snappy::snappy)
  add_library(PkgConfig::tomlplusplus ALIAS tomlplusplus::tomlplusplus)
endif()

# Makes the target PkgConfig::<module> for each module.
function(assay_require)
  foreach(module IN LISTS ARGN)
    if(NOT TARGET PkgConfig::${module})
      pkg_check_modules(${module} REQUIRED IMPORTED_TARGET GLOBAL ${module})
    endif()
  endforeach()
endfunction()
