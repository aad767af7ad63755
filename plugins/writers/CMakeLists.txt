assay_require(libisal)
assay_bundled_plugin(PkgConfig::libisal)

assay_embed(result_style ../../pages/base.css page/result.css)
assay_embed(result_script ../../pages/dom.js page/choice.js page/axes.js page/charts.js
  page/table.js page/result.js)
target_include_directories(writers_plugin PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
