#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

// A JSON value for arguments, results and messages. Members keep their order, and numbers their
// exact text. Reading a value as the wrong type gives that type's empty value.
class Json {
public:
  enum class Type : uint8_t { null, boolean, number, string, array, object };
  struct Member;
  using Array = std::vector<Json>;
  using Object = std::vector<Member>;

  Json();
  Json(std::nullptr_t);
  Json(bool value);
  Json(double value); // null unless finite
  template <std::integral Integer> Json(Integer value) : Json(number(std::to_string(value))) {}
  Json(const char* value);
  Json(std::string_view value);
  Json(std::string value);
  Json(Array items);
  Json(Object members);
  Json(const std::vector<std::string>& items);

  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(Json other) noexcept;
  ~Json();

  // `text` must be in JSON's number syntax.
  static Json number(std::string text);
  static Json array(std::initializer_list<Json> items = {});
  static Json object(std::initializer_list<Member> members = {});

  // Both throw Error. `parse` demands UTF-8; `parse_bytes` lets strings hold any bytes, as file
  // names do.
  static Json parse(std::string_view text);
  static Json parse_bytes(std::string_view text);

  // `dump` is always UTF-8: other bytes are spelled as `\xNN`. `dump_bytes` keeps them.
  std::string dump() const;
  std::string dump_pretty() const;
  std::string dump_bytes() const;

  Type type() const { return type_; }
  std::string_view type_name() const;
  bool is_null() const { return type_ == Type::null; }
  bool is_bool() const { return type_ == Type::boolean; }
  bool is_number() const { return type_ == Type::number; }
  bool is_string() const { return type_ == Type::string; }
  bool is_array() const { return type_ == Type::array; }
  bool is_object() const { return type_ == Type::object; }
  // Whether this is a number written as digits that fit 64 signed bits.
  bool is_integer() const;

  bool is_true() const { return truth_; }
  int64_t integer() const;
  uint64_t count() const; // 0 if negative
  double real() const;
  const std::string& text() const { return text_; } // of a string or a number
  const Array& items() const { return items_; }
  Array& items() { return items_; }
  const Object& members() const { return members_; }
  Object& members() { return members_; }
  std::vector<std::string> strings() const;

  const Json* find(std::string_view key) const;
  Json* find(std::string_view key);
  bool has(std::string_view key) const { return find(key) != nullptr; }
  // The member, or null if there is none.
  const Json& operator[](std::string_view key) const;

  // Each makes a null value into an object or array first, and returns the stored value.
  Json& set(std::string_view key, Json value);
  Json& slot(std::string_view key); // the member, added as null if new
  Json& push(Json value);
  void erase(std::string_view key);
  // Sets each member of `other` here.
  void update(Json other);

  bool operator==(const Json& other) const;

private:
  Type type_ = Type::null;
  bool truth_ = false;
  std::string text_;
  Array items_;
  Object members_;
};

struct Json::Member {
  std::string key;
  Json value;

  bool operator==(const Member&) const = default;
};

} // namespace assay
