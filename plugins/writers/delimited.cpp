#include "writers/lines.hpp"
#include "writers/offers.hpp"

#include <assay/values/csv_field.hpp>

#include <atomic>

namespace assay::writers {
namespace {

template <char Delimiter> class DelimitedWriter {
public:
  DelimitedWriter(const sdk::Call& call, sdk::Output& output)
      : call_(call), output_(output), pieces_(call) {
    std::string header;
    for (const sdk::Field& field : output.fields()) {
      append_text(field.name, header);
      header += &field == &output.fields().back() ? '\n' : Delimiter;
    }
    output.put(header);
  }

  void write(const sdk::Rows& rows) {
    pieces_.put(output_, rows.count, [&](size_t row, std::string& text) {
      const size_t start = text.size();
      for (const sdk::ColumnView& column : rows.columns) {
        if (const auto value = column[row]) {
          append(column.type, *value, text);
        }
        text += Delimiter;
      }
      text.pop_back();
      // Readers skip an empty line, and the row would be lost.
      text += text.size() == start ? "\"\"\n" : "\n";
    });
  }

  void finish() const {
    if (guarded_ > 0) {
      call_.warning({.code = "csv.formula-guarded",
                     .message = "text that a spreadsheet would run as a formula got a leading '",
                     .help = "ask for --exact to keep it as it is, or write .xlsx",
                     .count = guarded_});
    }
  }

private:
  void append(const sdk::DataType& type, std::string_view value, std::string& text) {
    using Kind = sdk::DataType::Kind;
    if (type.kind == Kind::binary ||
        (type.kind == Kind::real && !sdk::is_finite_number(type, value))) {
      std::string spelled;
      sdk::spell(type, value, spelled);
      append_text(spelled, text);
    } else if (is_textual(type)) {
      append_text(value, text);
    } else {
      spell_plainly(type, value, text);
    }
  }

  void append_text(std::string_view value, std::string& text) {
    const bool guards = !output_.is_exact() && values::looks_like_formula(value);
    if (guards) {
      ++guarded_;
    }
    values::append_csv_field(text, value, guards);
  }

  const sdk::Call& call_;
  sdk::Output& output_;
  Pieces pieces_;
  std::atomic<uint64_t> guarded_ = 0;
};

} // namespace

sdk::Offer csv_offer() { return sdk::writer<DelimitedWriter<','>>("csv"); }
sdk::Offer tsv_offer() { return sdk::writer<DelimitedWriter<'\t'>>("tsv"); }

} // namespace assay::writers
