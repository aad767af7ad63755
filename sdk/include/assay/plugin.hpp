// The optional C++ wrapper around plugin.h. Failures are exceptions inside a plugin and become
// statuses at the boundary.
#pragma once

#include <assay/plugin.h>

#include <charconv>
#include <exception>
#include <initializer_list>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace assay::sdk {

inline std::string_view view(assay_text text) { return {text.data, text.size}; }
inline assay_text text(std::string_view view) { return {view.data(), view.size()}; }

// Unwinds to the boundary with a status that the host already knows the reason for.
struct Interrupted {
  assay_status status;
};

inline void proceed_if_ok(assay_status status) {
  if (status != ASSAY_OK) {
    throw Interrupted{status};
  }
}

// Runs `body` where an exception must not escape.
template <typename Body> assay_status guarded(const assay_call* call, Body&& body) noexcept {
  try {
    body();
    return ASSAY_OK;
  } catch (const Interrupted& interrupted) {
    return interrupted.status;
  } catch (const std::bad_alloc&) {
    call->fail(call, text("it ran out of memory (limits.worker_memory_mb)"));
  } catch (const std::exception& error) {
    call->fail(call, text(error.what()));
  } catch (...) {
    call->fail(call, text("it threw an unknown exception"));
  }
  return ASSAY_FAILED;
}

// The fields of assay_finding, for designated initialisers.
struct Finding {
  std::string_view code{};
  std::string_view message{};
  std::string_view help{};
  uint64_t offset = ASSAY_NO_OFFSET;
  uint64_t line = 0;
  uint64_t column = 0;
  std::string_view member{};
  uint64_t page = 0;
  uint64_t count = 1;
};

inline std::string json_string(std::string_view value) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string json = "\"";
  for (const char letter : value) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < 0x20 || letter == '"' || letter == '\\') {
      json.append("\\u00").append({digits[byte >> 4U], digits[byte & 15U]});
    } else {
      json += letter;
    }
  }
  return json + '"';
}

class Call {
public:
  explicit Call(const assay_call* call) : call_(call) {}

  const assay_call* abi() const { return call_; }
  std::string_view bytes() const { return view(call_->bytes); }
  std::string_view path() const { return view(call_->path); }
  uint32_t lanes() const { return call_->lanes; }

  void report(uint32_t severity, const Finding& finding) const {
    const assay_finding plain{sizeof plain,          severity,           text(finding.code),
                              text(finding.message), text(finding.help), finding.offset,
                              finding.line,          finding.column,     text(finding.member),
                              finding.page,          finding.count};
    call_->report(call_, &plain);
  }
  void error(const Finding& finding) const { report(ASSAY_SEVERITY_ERROR, finding); }
  void warning(const Finding& finding) const { report(ASSAY_SEVERITY_WARNING, finding); }
  void unchecked(const Finding& finding) const { report(ASSAY_SEVERITY_UNCHECKED, finding); }

  void json_fact(std::string_view name, std::string_view json) const {
    call_->fact(call_, text(name), text(json));
  }
  void fact(std::string_view name, uint64_t value) const { json_fact(name, std::to_string(value)); }
  void fact(std::string_view name, std::string_view value) const {
    json_fact(name, json_string(value));
  }

  std::optional<std::string_view> setting(std::string_view name) const {
    return if_set(call_->setting(call_, text(name)));
  }
  bool flag_setting(std::string_view name) const { return setting(name) == "true"; }
  uint64_t count_setting(std::string_view name) const {
    const std::string_view digits = setting(name).value_or("");
    uint64_t value = 0;
    if (std::from_chars(digits.begin(), digits.end(), value).ec != std::errc{}) {
      throw std::invalid_argument("the setting " + std::string(name) + " is not a whole number");
    }
    return value;
  }

  std::optional<std::string_view> related(std::string_view relative_path) const {
    return if_set(call_->related(call_, text(relative_path)));
  }

  // Both throw Interrupted once the job is cancelled.
  void progress(uint64_t begin, uint64_t end) const {
    proceed_if_ok(call_->progress(call_, begin, end));
  }
  void heartbeat() const { progress(0, 0); }

  // Runs task(index, lane) for each index below `count`.
  template <typename Task> void parallel(uint64_t count, Task&& task) const {
    struct State {
      const assay_call* call;
      Task& task;
    } state{call_, task};
    const auto run = [](void* erased, uint64_t index, uint32_t lane) {
      auto& self = *static_cast<State*>(erased);
      return guarded(self.call, [&] { self.task(index, lane); });
    };
    proceed_if_ok(call_->parallel(call_, count, run, &state));
  }

private:
  static std::optional<std::string_view> if_set(assay_text value) {
    return value.data == nullptr ? std::nullopt : std::optional(view(value));
  }

  const assay_call* call_;
};

// One function table of a library; validator.hpp and its siblings make them.
struct Offer {
  std::string_view interface_id;
  std::string_view name;
  const void* table;
};

inline const void* find_offer(std::string_view interface_id, std::string_view name,
                              std::initializer_list<Offer> offers) {
  for (const Offer& offer : offers) {
    if (offer.interface_id == interface_id && offer.name == name) {
      return offer.table;
    }
  }
  return nullptr;
}

} // namespace assay::sdk

// Defines the entry point from a list of offers.
#define ASSAY_OFFERS(...)                                                                          \
  const void* assay_plugin_entry(const char* interface_id, const char* name) {                     \
    return ::assay::sdk::find_offer(interface_id, name, {__VA_ARGS__});                            \
  }
