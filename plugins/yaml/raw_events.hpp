// libfyaml's events as they come.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

struct fy_diag;
struct fy_event;
struct fy_parser;

namespace assay::yaml {

// Most YAML programs let a line inside brackets or quotes start at any column.
enum class FlowIndent : uint8_t { strict, free };

class RawEvents {
public:
  RawEvents(std::string_view text, FlowIndent indent);
  RawEvents(const RawEvents&) = delete;
  RawEvents& operator=(const RawEvents&) = delete;
  ~RawEvents();

  // It lasts until the next. Null after the end or a fault.
  fy_event* next();
  uint64_t count() const { return count_; }
  fy_diag* diagnostics() const { return diagnostics_.get(); }

private:
  std::unique_ptr<fy_diag, void (*)(fy_diag*)> diagnostics_;
  std::unique_ptr<fy_parser, void (*)(fy_parser*)> parser_;
  fy_event* event_ = nullptr;
  uint64_t count_ = 0;
};

} // namespace assay::yaml
