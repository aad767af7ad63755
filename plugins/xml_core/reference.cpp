#include "xml_core/reference.hpp"

#include <dlfcn.h>

namespace assay::xml {
namespace {

const Reference* load_reference() {
  // If it is pinned, the host has loaded a checked copy.
  void* library = dlopen("assay-xerces.so", RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) {
    // Sanitizers wrap dlopen, which would make $ORIGIN their folder.
    library = dlmopen(LM_ID_BASE, "$ORIGIN/xml/xerces.so", RTLD_LAZY);
  }
  void* entry = library == nullptr ? nullptr : dlsym(library, "assay_plugin_entry");
  if (entry == nullptr) {
    throw std::runtime_error(std::string("its XML parser does not load: ") + dlerror());
  }
  const void* table = reinterpret_cast<decltype(&assay_plugin_entry)>(entry)(reference_id, "");
  if (table == nullptr) {
    throw std::runtime_error("xml/xerces.so in the plugin folder is from another version");
  }
  return static_cast<const Reference*>(table);
}

const Reference& reference() {
  static const Reference* const loaded = load_reference();
  return *loaded;
}

} // namespace

Verdict judge(const NextPiece& next_piece, uint64_t size, Rules rules) {
  return reference().judge(next_piece, size, rules);
}

std::vector<XmlError> find_violations(const sdk::Call& call, const std::string& xsd_path,
                                      const NextPiece* document) {
  return reference().find_violations(call, xsd_path, document);
}

} // namespace assay::xml
