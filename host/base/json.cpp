#include "base/json.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace assay {
namespace {

template <typename Number> bool parse_whole(std::string_view text, Number& value) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end();
}

template <typename Number> Number value_or_zero(const Json& json) {
  Number value{};
  return json.is_number() && parse_whole(json.text(), value) ? value : Number{};
}

} // namespace

Json::Json() = default;
Json::Json(std::nullptr_t) {}
Json::Json(bool value) : type_(Type::boolean), truth_(value) {}
Json::Json(double value) : Json(std::isfinite(value) ? number(fmt::format("{}", value)) : Json()) {}
Json::Json(const char* value) : type_(Type::string), text_(value) {}
Json::Json(std::string_view value) : type_(Type::string), text_(value) {}
Json::Json(std::string value) : type_(Type::string), text_(std::move(value)) {}
Json::Json(Array items) : type_(Type::array), items_(std::move(items)) {}
Json::Json(Object members) : type_(Type::object), members_(std::move(members)) {}
Json::Json(const std::vector<std::string>& items)
    : type_(Type::array), items_(items.begin(), items.end()) {}

Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

// Taking `other` by value makes it safe to assign a value its own child.
Json& Json::operator=(Json other) noexcept {
  type_ = other.type_;
  truth_ = other.truth_;
  text_.swap(other.text_);
  items_.swap(other.items_);
  members_.swap(other.members_);
  return *this;
}

Json Json::number(std::string text) {
  Json value(std::move(text));
  value.type_ = Type::number;
  return value;
}

Json Json::array(std::initializer_list<Json> items) { return {Array(items)}; }
Json Json::object(std::initializer_list<Member> members) { return {Object(members)}; }

std::string_view Json::type_name() const {
  constexpr std::array names{"null", "boolean", "number", "string", "array", "object"};
  return names.at(static_cast<size_t>(type_));
}

bool Json::is_integer() const {
  int64_t value = 0;
  return is_number() && parse_whole(text_, value);
}

int64_t Json::integer() const { return value_or_zero<int64_t>(*this); }
uint64_t Json::count() const { return value_or_zero<uint64_t>(*this); }
double Json::real() const { return value_or_zero<double>(*this); }

std::vector<std::string> Json::strings() const {
  std::vector<std::string> texts;
  for (const Json& item : items_) {
    texts.push_back(item.text());
  }
  return texts;
}

const Json* Json::find(std::string_view key) const {
  for (const Member& member : members_) {
    if (member.key == key) {
      return &member.value;
    }
  }
  return nullptr;
}

Json* Json::find(std::string_view key) { return const_cast<Json*>(std::as_const(*this).find(key)); }

const Json& Json::operator[](std::string_view key) const {
  static const Json null;
  const Json* value = find(key);
  return value != nullptr ? *value : null;
}

Json& Json::slot(std::string_view key) {
  type_ = Type::object;
  Json* value = find(key);
  return value != nullptr ? *value : members_.emplace_back(Member{std::string(key), {}}).value;
}

Json& Json::set(std::string_view key, Json value) { return slot(key) = std::move(value); }

Json& Json::push(Json value) {
  type_ = Type::array;
  return items_.emplace_back(std::move(value));
}

void Json::erase(std::string_view key) {
  std::erase_if(members_, [&](const Member& member) { return member.key == key; });
}

void Json::update(Json other) {
  for (Member& member : other.members_) {
    set(member.key, std::move(member.value));
  }
}

// Spelled out, as clang 14 crashes on the default here.
bool Json::operator==(const Json& other) const {
  return type_ == other.type_ && truth_ == other.truth_ && text_ == other.text_ &&
         items_ == other.items_ && members_ == other.members_;
}

} // namespace assay
