#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace assay {

// A problem whose message is fit to show: it names the subject, the cause and the next step.
class Error : public std::runtime_error {
public:
  enum class Kind { failed, refused, timeout, cancelled };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  Kind kind() const { return kind_; }

private:
  Kind kind_;
};

// The work could not be done.
template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(Error::Kind::failed, fmt::vformat(message, fmt::make_format_args(args...)));
}

// The policy, or a precondition, forbids the work.
template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(Error::Kind::refused, fmt::vformat(message, fmt::make_format_args(args...)));
}

} // namespace assay
