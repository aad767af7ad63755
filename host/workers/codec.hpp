// The one codec between host and worker. A struct travels as its fields, in order, so both sides
// share its definition and nothing is looked up by name.
//
// It takes numbers, strings, Json, descriptors, aggregates of these, and optionals, pairs and
// containers of them. An enum needs `constexpr E last_of(E)` beside it, which gives its range.
#pragma once

#include "base/json.hpp"
#include "workers/message.hpp"

#include <boost/pfr/core.hpp>

#include <cstring>
#include <memory>
#include <optional>

namespace assay {

// A descriptor that a request can name without giving it up.
using SharedDescriptor = std::shared_ptr<const os::Descriptor>;

// The request, reply or part of a job that has none.
struct Nothing {};

class Encoder {
public:
  Message finish() { return std::move(message_); }

  void put(const std::string& text);
  void put(const Json& value);
  void put(const os::Descriptor& file);
  void put(const SharedDescriptor& file);
  template <typename Item> void put(const std::optional<Item>& item) {
    put(item.has_value());
    if (item) {
      put(*item);
    }
  }
  template <typename First, typename Second> void put(const std::pair<First, Second>& pair) {
    put(pair.first);
    put(pair.second);
  }
  template <typename Value> void put(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value> || std::is_enum_v<Value>) {
      message_.bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (requires { value.begin(); }) {
      put(uint64_t{value.size()});
      for (const auto& item : value) {
        put(item);
      }
    } else {
      boost::pfr::for_each_field(value, [this](const auto& field) { this->put(field); });
    }
  }

private:
  Message message_;
};

// A worker may have been subverted, so whatever `Encoder` could not have made is an Error.
class Decoder {
public:
  explicit Decoder(Message& message) : rest_(message.bytes), files_(message.files) {}
  void finish() const { require(rest_.empty() && files_taken_ == files_.size()); }

  void take(bool& truth);
  void take(std::string& text);
  void take(Json& value);
  void take(os::Descriptor& file);
  void take(SharedDescriptor& file);
  template <typename Item> void take(std::optional<Item>& item) {
    item = next<bool>() ? std::optional<Item>(next<Item>()) : std::nullopt;
  }
  template <typename First, typename Second> void take(std::pair<First, Second>& pair) {
    take(pair.first);
    take(pair.second);
  }
  template <typename Value> void take(Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      std::memcpy(&value, bytes(sizeof value).data(), sizeof value);
    } else if constexpr (std::is_enum_v<Value>) {
      const auto number = next<std::make_unsigned_t<std::underlying_type_t<Value>>>();
      require(number <= static_cast<decltype(number)>(last_of(Value{})));
      value = static_cast<Value>(number);
    } else if constexpr (requires { value.begin(); }) {
      take_items(value);
    } else {
      boost::pfr::for_each_field(value, [this](auto& field) { this->take(field); });
    }
  }

  template <typename Value> Value next() {
    Value value{};
    take(value);
    return value;
  }

private:
  template <typename Items> void take_items(Items& items) {
    const auto count = next<uint64_t>();
    require(count <= rest_.size());
    if constexpr (!requires { items.clear(); }) {
      require(count == items.size());
      for (auto& item : items) {
        take(item);
      }
    } else {
      items.clear();
      for (uint64_t index = 0; index < count; ++index) {
        if constexpr (requires { typename Items::mapped_type; }) {
          items.insert(next<std::pair<typename Items::key_type, typename Items::mapped_type>>());
        } else {
          items.insert(items.end(), next<typename Items::value_type>());
        }
      }
    }
  }

  static void require(bool is_sound);
  std::string_view bytes(uint64_t size);

  std::string_view rest_;
  std::vector<os::Descriptor>& files_;
  size_t files_taken_ = 0;
};

template <typename Value> Message encode(const Value& value) {
  Encoder encoder;
  encoder.put(value);
  return encoder.finish();
}

template <typename Value> Value decode(Message message) {
  Decoder decoder(message);
  auto value = decoder.next<Value>();
  decoder.finish();
  return value;
}

} // namespace assay
