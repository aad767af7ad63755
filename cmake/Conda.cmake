# The toolchain file for conda-forge's packages, which ./dev installs inside the build folder.
# What it builds needs glibc 2.28 and nothing else of the system.
if(NOT ASSAY_CONDA)
  set(ASSAY_CONDA ${CMAKE_BINARY_DIR}/conda)
endif()
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ASSAY_CONDA)

set(CMAKE_C_COMPILER ${ASSAY_CONDA}/bin/gcc)
set(CMAKE_CXX_COMPILER ${ASSAY_CONDA}/bin/g++)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(Python3_EXECUTABLE ${ASSAY_CONDA}/bin/python3 CACHE FILEPATH "")

set(CMAKE_PREFIX_PATH ${ASSAY_CONDA})
set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
set(ENV{PKG_CONFIG_LIBDIR} ${ASSAY_CONDA}/lib/pkgconfig:${ASSAY_CONDA}/share/pkgconfig)

set(CMAKE_C_FLAGS_INIT "-isystem ${ASSAY_CONDA}-kernel/x86_64-conda-linux-gnu/sysroot/usr/include")
# Since version 12, fmt/core.h has fmt::format only on request.
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -DFMT_DEPRECATED_HEAVY_CORE")
# Before glibc 2.34, threads and dlopen are libraries of their own.
set(CMAKE_C_STANDARD_LIBRARIES "-pthread -ldl")
set(CMAKE_CXX_STANDARD_LIBRARIES "-pthread -ldl")
