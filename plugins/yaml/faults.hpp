#pragma once

#include <assay/plugin.hpp>

namespace assay::yaml {

// Thrown where reading cannot go on. The finding's text is static.
struct YamlError {
  uint32_t severity;
  sdk::Finding finding;
};

constexpr std::string_view flow_indent_code = "yaml.flow-indent";

// Words libfyaml's `reason`, which may quote the input, as one of our own findings.
YamlError syntax_fault(std::string_view reason, std::string_view bytes, uint64_t offset);
YamlError character_fault(uint64_t offset);
YamlError depth_fault(uint64_t offset);

} // namespace assay::yaml
