#pragma once

#include <cstdint>
#include <string_view>

namespace assay::yaml {

// Whether a tag of Helm, Go or Jinja templates explains a syntax fault at `offset`: it is in the
// fault's line, or stands where YAML expects a node, anywhere up to the line after.
bool is_template(std::string_view bytes, uint64_t offset);

} // namespace assay::yaml
