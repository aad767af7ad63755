#include "conformance/inputs.hpp"

#include "base/digest.hpp"
#include "base/paths.hpp"

#include <fmt/core.h>

#include <charconv>
#include <set>

namespace assay::conformance {
namespace {

std::string noise() {
  std::string bytes;
  for (uint64_t index = 0; index < 4096; ++index) {
    bytes += static_cast<char>(quick_hash("noise", index));
  }
  return bytes;
}

std::string from_hex(std::string_view digits) {
  std::string bytes;
  for (; digits.size() >= 2; digits.remove_prefix(2)) {
    uint8_t byte = 0;
    std::from_chars(digits.data(), digits.data() + 2, byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

// Close together at both ends, where formats keep their headers and indexes.
std::set<size_t> places_in(size_t size) {
  constexpr size_t even_steps = 16;
  std::set<size_t> places;
  for (size_t step = 1; step < even_steps && size > 0; ++step) {
    places.insert(size * step / even_steps);
  }
  for (size_t distance = 1; distance < std::min<size_t>(size, 128); distance += 1 + distance / 2) {
    places.insert({distance, size - distance});
  }
  return places;
}

} // namespace

std::vector<TrialInput> built_in_inputs(const Offering& offering) {
  const std::string lines = fmt::format("{0}\n{0},{0} {0}\n\"{0}", canary);
  std::vector<TrialInput> inputs{{"empty input", ""},
                                 {"one zero byte", std::string(1, '\0')},
                                 {"a byte order mark", "\xEF\xBB\xBF"},
                                 {"noise", noise()},
                                 {"three lines of text", lines},
                                 {"three lines of text, cancelled", lines, "", Stop::cancelled},
                                 {"three lines of text, sink stops", lines, "", Stop::refused}};
  for (const std::string& digits : offering.details["signatures"].strings()) {
    inputs.push_back({"the signature alone", from_hex(digits)});
    inputs.push_back({"the signature, then noise", from_hex(digits) + noise()});
  }
  return inputs;
}

void for_each_variant(const std::string& path, const std::string& bytes,
                      const std::function<void(const TrialInput&)>& visit) {
  const std::string name(file_name(path));
  visit({name, bytes, path});
  visit({name + ", cancelled", bytes, path, Stop::cancelled});
  visit({name + ", sink stops", bytes, path, Stop::refused});
  for (const size_t place : places_in(bytes.size())) {
    visit({fmt::format("{}, cut to {} bytes", name, place), bytes.substr(0, place)});
    visit({fmt::format("{}, byte {} set to 0xFF", name, place),
           std::string(bytes).replace(place, 1, "\xFF")});
    visit({fmt::format("{}, letters written at byte {}", name, place),
           std::string(bytes).replace(place, canary.size(), canary)});
  }
}

} // namespace assay::conformance
