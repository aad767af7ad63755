#include "xml_core/xerces/parser.hpp"

#include <xercesc/util/OutOfMemoryException.hpp>
#include <xercesc/util/PlatformUtils.hpp>

namespace assay::xml {
namespace {

// Gives Xerces-C's lack of memory the usual type.
template <auto Function, typename... Arguments> auto translated(Arguments... arguments) {
  try {
    return Function(arguments...);
  } catch (const xercesc::OutOfMemoryException&) {
    throw std::bad_alloc();
  }
}

constexpr Reference reference{translated<judge_with_xerces>,
                              translated<find_violations_with_xerces>};

} // namespace
} // namespace assay::xml

const void* assay_plugin_entry(const char* interface_id, const char* /*name*/) {
  [[maybe_unused]] static const bool ready = (xercesc::XMLPlatformUtils::Initialize(), true);
  return std::string_view(interface_id) == assay::xml::reference_id ? &assay::xml::reference
                                                                    : nullptr;
}
