/* The parts of a manifest that come with the grid library. `f` is the format's name, in quotes. */
#ifndef ASSAY_GRID_MANIFEST_H
#define ASSAY_GRID_MANIFEST_H

/* clang-format off */
#define ASSAY_CODE(f, kind) "'" f "." kind "', "

/* Items for the format's `leaves_out` and `source_codes`, and for the plugin's `codes`. */
#define ASSAY_GRID_LEAVES_OUT(f) \
  ASSAY_CODE(f, "comment") ASSAY_CODE(f, "footer") ASSAY_CODE(f, "repeated-header") \
  ASSAY_CODE(f, "second-header") ASSAY_CODE(f, "title") ASSAY_CODE(f, "units-row")
#define ASSAY_GRID_SOURCE_CODES(f) \
  ASSAY_CODE(f, "header-is-data") ASSAY_CODE(f, "repeated-header") ASSAY_CODE(f, "second-header") \
  ASSAY_CODE(f, "second-table") ASSAY_CODE(f, "side-by-side") ASSAY_CODE(f, "totals-row") \
  ASSAY_CODE(f, "units-row")
#define ASSAY_GRID_MARGIN_CODES(f) \
  ASSAY_CODE(f, "comment") ASSAY_CODE(f, "empty") ASSAY_CODE(f, "footer") \
  ASSAY_CODE(f, "merged-header") ASSAY_CODE(f, "title")
#define ASSAY_GRID_CODES(f) \
  ASSAY_GRID_SOURCE_CODES(f) ASSAY_GRID_MARGIN_CODES(f) ASSAY_CODE(f, "header-doubt")
/* Items for the format's `options`. */
#define ASSAY_GRID_OPTIONS "'header_row', 'data_row', 'range', 'comment', 'totals', "

/* For a WorkbookSource: items for `codes`, keys for the format, and the plugin's settings. */
#define ASSAY_SHEET_SOURCE_CODES(f) \
  ASSAY_CODE(f, "date-range") ASSAY_CODE(f, "hidden-rows") ASSAY_CODE(f, "hidden-sheet") \
  ASSAY_CODE(f, "leap-day") ASSAY_CODE(f, "merged-cells") ASSAY_CODE(f, "named-table") \
  ASSAY_CODE(f, "unnamed-column")
#define ASSAY_WORKBOOK_CODES(f) \
  ASSAY_GRID_CODES(f) ASSAY_SHEET_SOURCE_CODES(f) ASSAY_CODE(f, "cell-address") \
  ASSAY_CODE(f, "cell-order") ASSAY_CODE(f, "cell-value") ASSAY_CODE(f, "formula-without-value") \
  ASSAY_CODE(f, "header-row") ASSAY_CODE(f, "shared-string") ASSAY_CODE(f, "style")
#define ASSAY_WORKBOOK_KEYS(f) ASSAY_WORKBOOK_KEYS_LEAVING_OUT(f, "")
#define ASSAY_WORKBOOK_KEYS_LEAVING_OUT(f, codes) \
  "\noffers = ['validator', 'source']" \
  "\noptions = [" ASSAY_GRID_OPTIONS "]" \
  "\nreads_past = [" ASSAY_CODE(f, "cell-value") "]" \
  "\nleaves_out = [" ASSAY_GRID_LEAVES_OUT(f) ASSAY_CODE(f, "formula-without-value") codes "]" \
  "\nsource_codes = [" ASSAY_GRID_SOURCE_CODES(f) ASSAY_GRID_MARGIN_CODES(f) \
  ASSAY_SHEET_SOURCE_CODES(f) "]\n"
#define ASSAY_WORKBOOK_SETTINGS \
  "\n[settings.max_kept_bytes]" \
  "\ndefault = 67108864" \
  "\ndescription = 'Memory for parsed cells. A sheet that does not fit is parsed twice.'\n"
/* clang-format on */

#endif
