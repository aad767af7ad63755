assay_require(libbrotlidec libdeflate liblz4 libzstd snappy thrift)
assay_bundled_plugin(PkgConfig::libbrotlidec PkgConfig::libdeflate PkgConfig::liblz4
  PkgConfig::libzstd PkgConfig::snappy PkgConfig::thrift)
# GCC vectorises the decoders' loops only with this cost model.
target_compile_options(parquet_plugin PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
