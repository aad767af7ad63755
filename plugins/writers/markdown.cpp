// A table as GitHub Flavored Markdown has it.
#include "writers/lines.hpp"
#include "writers/offers.hpp"

#include <cctype>

namespace assay::writers {
namespace {

// Nothing in it may become markup. An underscore within a word cannot.
void append_escaped(std::string_view value, std::string& text) {
  const auto is_in_word = [&](size_t at) {
    return at < value.size() && std::isalnum(static_cast<unsigned char>(value[at])) != 0;
  };
  for (size_t at = 0; at < value.size(); ++at) {
    const char letter = value[at];
    if (letter == '\n') {
      text += "<br>";
    } else if (static_cast<unsigned char>(letter) < ' ') {
      text.append("&#").append(std::to_string(letter)) += ';';
    } else {
      const bool is_markup = std::string_view("\\|*`[]<>&~$").find(letter) != std::string::npos ||
                             (letter == '_' && !(is_in_word(at - 1) && is_in_word(at + 1)));
      text.append(is_markup ? 1 : 0, '\\') += letter;
    }
  }
}

class MarkdownWriter {
public:
  MarkdownWriter(const sdk::Call& call, sdk::Output& output) : output_(output), pieces_(call) {
    using Kind = sdk::DataType::Kind;
    std::string header = "|";
    std::string rule = "|";
    for (const auto& [name, type] : output.fields()) {
      append_escaped(name, header += ' ');
      header += " |";
      rule += type.kind >= Kind::integer && type.kind <= Kind::decimal ? "---:|" : "---|";
    }
    output.put(header + '\n' + rule + '\n');
  }

  void write(const sdk::Rows& rows) {
    pieces_.put(output_, rows.count, [&](size_t row, std::string& text) {
      std::string spelled;
      text += '|';
      for (const sdk::ColumnView& column : rows.columns) {
        spelled.clear();
        if (const auto value = column[row]) {
          spell_plainly(column.type, *value, spelled);
        }
        append_escaped(spelled, text += ' ');
        text += " |";
      }
      text += '\n';
    });
  }

  static void finish() {}

private:
  sdk::Output& output_;
  Pieces pieces_;
};

} // namespace

sdk::Offer markdown_offer() { return sdk::writer<MarkdownWriter>("markdown"); }

} // namespace assay::writers
