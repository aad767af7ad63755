// Ties a mistake in a contract to the part of its document that has it.
#pragma once

#include "base/error.hpp"
#include "base/json.hpp"

namespace assay::contracts {

class LocatedError : public Error {
public:
  LocatedError(const std::string& message, std::vector<const Json*> enclosing)
      : Error(Kind::failed, message), parts(std::move(enclosing)) {}

  // Innermost first. They are only compared, as some may be gone or belong to no document.
  std::vector<const Json*> parts;
};

// Runs `body`, whose errors are then about `part` and start with `prefix`.
template <typename Body> void at(const Json& part, Body&& body, const std::string& prefix = "") {
  try {
    body();
  } catch (LocatedError& error) {
    error.parts.push_back(&part);
    throw LocatedError(prefix + error.what(), std::move(error.parts));
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::failed) {
      throw;
    }
    throw LocatedError(prefix + error.what(), {&part});
  }
}

// The items of `owner[key]`, each within `at`. Throws Error if that is there and is no list.
template <typename Visit> void for_each_in(const Json& owner, std::string_view key, Visit&& visit) {
  const Json& list = owner[key];
  if (!list.is_null() && !list.is_array()) {
    throw LocatedError(fmt::format("`{}` must be a list", key), {&list});
  }
  for (const Json& item : list.items()) {
    at(item, [&] { visit(item); });
  }
}

// Throws Error unless `owner[key]` is a text that is not empty.
inline const std::string& required_text(const Json& owner, std::string_view key) {
  if (owner[key].text().empty()) {
    fail("`{}` is missing here, or is no text", key);
  }
  return owner[key].text();
}

} // namespace assay::contracts
