// Json to and from text, through RapidJSON.
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

#include <rapidjson/error/en.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/reader.h>

#include <algorithm>

namespace assay {
namespace {

// Values are copied, written and destroyed by recursion.
constexpr size_t max_depth = 1000;

// RapidJSON rejects a number beyond a double's range, even when asked only for its text. So it is
// shown each run of digits only up to the first that is not 0, which is enough to judge the syntax.
class Input {
public:
  using Ch = char;

  explicit Input(std::string_view text) : text_(text) {}

  char Peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  size_t Tell() const { return at_; }
  char Take() {
    if (at_ == text_.size()) {
      return '\0';
    }
    const char letter = text_[at_++];
    if (!in_string_) {
      in_string_ = letter == '"';
      while (letter >= '1' && letter <= '9' && Peek() >= '0' && Peek() <= '9') {
        ++at_;
      }
    }
    return letter;
  }
  // For parsing in place, which is not asked for.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*letter*/) {}
  static size_t PutEnd(char* /*begin*/) { return 0; }

  void end_string() { in_string_ = false; }
  std::string_view last_number() const {
    size_t begin = at_;
    while (begin > 0 && !precedes_value(text_[begin - 1])) {
      --begin;
    }
    return text_.substr(begin, at_ - begin);
  }

private:
  static bool precedes_value(char letter) {
    return letter <= ' ' || letter == ',' || letter == ':' || letter == '[';
  }

  std::string_view text_;
  size_t at_ = 0;
  bool in_string_ = false;
};

class Builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Builder> {
public:
  explicit Builder(Input& input) : input_(input) {}

  bool Null() { return add({}); }
  bool Bool(bool value) { return add(value); }
  // Numbers of every type.
  bool Default() { return add(Json::number(std::string(input_.last_number()))); }
  bool String(const char* data, rapidjson::SizeType size, bool /*copy*/) {
    input_.end_string();
    return add(std::string_view(data, size));
  }
  bool Key(const char* data, rapidjson::SizeType size, bool /*copy*/) {
    input_.end_string();
    open_.back().members().push_back({{data, size}, {}});
    return true;
  }
  bool StartObject() { return open(Json::object()); }
  bool StartArray() { return open(Json::array()); }
  bool EndObject(rapidjson::SizeType /*size*/) { return close(); }
  bool EndArray(rapidjson::SizeType /*size*/) { return close(); }

  Json take() { return std::move(root_); }

private:
  bool add(Json value) {
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (open_.back().is_array()) {
      open_.back().push(std::move(value));
    } else {
      open_.back().members().back().value = std::move(value);
    }
    return true;
  }
  bool open(Json container) {
    open_.push_back(std::move(container));
    return open_.size() <= max_depth;
  }
  bool close() {
    Json container = std::move(open_.back());
    open_.pop_back();
    return add(std::move(container));
  }

  Input& input_;
  std::vector<Json> open_;
  Json root_;
};

struct Output {
  using Ch = char;
  void Put(char letter) { text.push_back(letter); }
  void Flush() {}

  std::string text;
};

enum class Bytes { keep, spell };

template <typename Base> struct WriterOf : Base {
  explicit WriterOf(Output& target) : Base(target), output(target) {}

  Output& output;
};

bool needs_escape(char letter) {
  return static_cast<unsigned char>(letter) < ' ' || letter == '"' || letter == '\\';
}

template <typename Writer> void write_text(Writer& writer, const std::string& text, Bytes bytes) {
  if (bytes == Bytes::spell && !is_utf8(text)) {
    write_text(writer, as_utf8(text), Bytes::keep);
  } else if (std::ranges::any_of(text, [](char letter) { return needs_escape(letter); })) {
    writer.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
  } else {
    // RapidJSON would copy a byte at a time.
    writer.RawValue("\"", 1, rapidjson::kStringType);
    (writer.output.text += text) += '"';
  }
}

template <typename Writer> void write(Writer& writer, const Json& value, Bytes bytes) {
  switch (value.type()) {
  case Json::Type::null:
    writer.Null();
    break;
  case Json::Type::boolean:
    writer.Bool(value.is_true());
    break;
  case Json::Type::number:
    writer.RawValue(value.text().data(), value.text().size(), rapidjson::kNumberType);
    break;
  case Json::Type::string:
    write_text(writer, value.text(), bytes);
    break;
  case Json::Type::array:
    writer.StartArray();
    for (const Json& item : value.items()) {
      write(writer, item, bytes);
    }
    writer.EndArray();
    break;
  case Json::Type::object:
    writer.StartObject();
    for (const auto& [key, member] : value.members()) {
      write_text(writer, key, bytes);
      write(writer, member, bytes);
    }
    writer.EndObject();
    break;
  }
}

std::string dump_compact(const Json& value, Bytes bytes) {
  Output output;
  WriterOf<rapidjson::Writer<Output>> writer(output);
  write(writer, value, bytes);
  return std::move(output.text);
}

} // namespace

Json Json::parse(std::string_view text) {
  if (!is_utf8(text)) {
    fail("the text is not UTF-8");
  }
  return parse_bytes(text);
}

Json Json::parse_bytes(std::string_view text) {
  Input stream(text);
  Builder builder(stream);
  const auto result = rapidjson::Reader().Parse<rapidjson::kParseNoFlags>(stream, builder);
  if (result.Code() == rapidjson::kParseErrorTermination) {
    fail("JSON is nested more than {} levels deep", max_depth);
  }
  if (result.IsError()) {
    fail("bad JSON at byte {}: {}", result.Offset(), rapidjson::GetParseError_En(result.Code()));
  }
  if (stream.Tell() != text.size()) {
    fail("bad JSON at byte {}: a NUL byte follows the value", stream.Tell());
  }
  return builder.take();
}

std::string Json::dump() const { return dump_compact(*this, Bytes::spell); }
std::string Json::dump_bytes() const { return dump_compact(*this, Bytes::keep); }

std::string Json::dump_pretty() const {
  Output output;
  WriterOf<rapidjson::PrettyWriter<Output>> writer(output);
  writer.SetIndent(' ', 2);
  write(writer, *this, Bytes::spell);
  return std::move(output.text);
}

} // namespace assay
