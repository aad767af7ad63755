// Json to and from text, through RapidJSON.
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/reader.h>

#include <algorithm>

namespace assay {
namespace {

// Values are copied, written and destroyed by recursion.
constexpr size_t max_depth = 1000;

class Builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Builder> {
public:
  bool Null() { return add({}); }
  bool Bool(bool value) { return add(value); }
  bool Number(std::string_view text) { return add(Json::number(std::string(text))); }
  bool String(const char* data, rapidjson::SizeType size, bool /*copy*/) {
    return add(std::string_view(data, size));
  }
  bool Key(const char* data, rapidjson::SizeType size, bool /*copy*/) {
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

  std::vector<Json> open_;
  Json root_;
};

bool skip_one_of(rapidjson::MemoryStream& stream, std::string_view letters) {
  const bool found = letters.find(stream.Peek()) != std::string_view::npos;
  if (found) {
    stream.Take();
  }
  return found;
}

bool skip_digits(rapidjson::MemoryStream& stream) {
  const size_t begin = stream.Tell();
  while (stream.Peek() >= '0' && stream.Peek() <= '9') {
    stream.Take();
  }
  return stream.Tell() > begin;
}

bool skip_number(rapidjson::MemoryStream& stream) {
  skip_one_of(stream, "-");
  if (!skip_one_of(stream, "0") && !skip_digits(stream)) {
    return false;
  }
  if (skip_one_of(stream, ".") && !skip_digits(stream)) {
    return false;
  }
  if (!skip_one_of(stream, "eE")) {
    return true;
  }
  skip_one_of(stream, "+-");
  return skip_digits(stream);
}

} // namespace
} // namespace assay

// RapidJSON rejects numbers beyond a double's range even when asked for their text, so this takes
// the place of its number parser.
template <>
template <>
void rapidjson::Reader::ParseNumber<rapidjson::kParseNoFlags>(rapidjson::MemoryStream& is,
                                                              assay::Builder& handler) {
  const size_t begin = is.Tell();
  if (assay::skip_number(is)) {
    handler.Number({is.begin_ + begin, is.Tell() - begin});
  } else {
    SetParseError(kParseErrorValueInvalid, begin);
  }
}

namespace assay {
namespace {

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
  rapidjson::MemoryStream stream(text.data(), text.size());
  Builder builder;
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
