# Turns the meta-schemas of Debian's python3-jsonschema into string literals for drafts.cpp.
find_path(ASSAY_META_SCHEMAS draft2020-12.json REQUIRED
  PATHS /usr/lib/python3/dist-packages/jsonschema/schemas
  DOC "The schemas folder of python-jsonschema 4.10")
foreach(name draft4 draft6 draft7 draft2019-09 draft2020-12 vocabularies)
  file(READ ${ASSAY_META_SCHEMAS}/${name}.json text)
  file(CONFIGURE OUTPUT meta_schemas/${name}.inc CONTENT "R\"schema(@text@)schema\"\n" @ONLY)
endforeach()
