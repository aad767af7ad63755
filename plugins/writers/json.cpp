#include "writers/lines.hpp"
#include "writers/offers.hpp"

#include <algorithm>

namespace assay::writers {
namespace {

using Kind = sdk::DataType::Kind;

void append_value(const sdk::DataType& type, std::string_view value, std::string& text) {
  const auto start = std::ssize(text);
  if (type.kind == Kind::timestamp) {
    spell_plainly(type, value, text += '"');
    text += '"';
    return;
  }
  sdk::spell_json(type, value, text);
  if (type.kind == Kind::json) {
    std::replace_if(
        text.begin() + start, text.end(), [](char byte) { return byte == '\n' || byte == '\r'; },
        ' ');
  }
}

// One object on each line, bare or as the items of an array.
template <bool IsArray> class JsonWriter {
public:
  JsonWriter(const sdk::Call& call, sdk::Output& output) : output_(output), pieces_(call) {
    for (const sdk::Field& field : output.fields()) {
      std::string key = keys_.empty() ? "{" : ",";
      sdk::spell_json_string(field.name, key);
      keys_.push_back(key + ':');
    }
    output.put(IsArray ? "[" : "");
  }

  void write(const sdk::Rows& rows) {
    pieces_.put(output_, rows.count, [&](size_t row, std::string& text) {
      if (IsArray) {
        text += rows.first + row == 0 ? "\n" : ",\n";
      }
      for (size_t slot = 0; slot < keys_.size(); ++slot) {
        text += keys_[slot];
        if (const auto value = rows.columns[slot][row]) {
          append_value(rows.columns[slot].type, *value, text);
        } else {
          text += "null";
        }
      }
      text += IsArray ? "}" : "}\n";
    });
  }

  void finish() { output_.put(IsArray ? "\n]\n" : ""); }

private:
  sdk::Output& output_;
  Pieces pieces_;
  std::vector<std::string> keys_; // each with what goes before and after it
};

} // namespace

sdk::Offer json_offer() { return sdk::writer<JsonWriter<true>>("json"); }
sdk::Offer json_lines_offer() { return sdk::writer<JsonWriter<false>>("jsonl"); }

} // namespace assay::writers
