// A typed source for .typed files. It has three rows, and breaks the rule that the file names.
#include <assay/typed_source.hpp>

ASSAY_MANIFEST(R"(
name = "typed"
description = "Gives typed batches, sound or broken"

[formats.typed]
extensions = [".typed"]
offers = ["source"]
)");

namespace {

using namespace assay::sdk;
using Kind = DataType::Kind;

class Source {
public:
  explicit Source(const Call& call) : order_(call.bytes()) {}

  static std::vector<std::string> tables() { return {""}; }

  TableSchema describe(uint32_t /*table*/) const {
    return {{{"small", small_.type}, {"word", {Kind::text}}, {"took", took_.type}},
            order_ == "count" ? 4U : 3U};
  }

  void scan(const assay_scan& asked, const assay_typed_batch_sink& sink) const {
    ValueList words;
    for (const char* word : {"unused", "yes", "no"}) {
      words.push_back(word);
    }
    words.offsets[2] = order_ == "offsets" ? 99 : words.offsets[2];
    ColumnData word{{Kind::text}, {4}, &words};
    for (const int32_t index : {1, 2, order_ == "index" ? 3 : 1}) {
      word.values.push_back(bytes_of(index));
    }
    std::vector<ColumnData> all{small_, word, took_};
    all[0].type.kind = order_ == "type" ? Kind::unsigned_integer : Kind::integer;
    all[0].values.bytes = "\xFF\x07";
    all[0].present = {1, 0, 1};
    for (const int64_t milliseconds : {130'500'000, -1500, 0}) {
      all[2].values.push_back(bytes_of(milliseconds));
    }
    std::vector<ColumnData> wanted;
    for (const uint32_t column : std::span(asked.columns, asked.column_count)) {
      wanted.push_back(all[column]);
    }
    wanted.resize(order_ == "columns" ? 0 : wanted.size());
    deliver(sink, 0, 0, wanted, 3);
  }

private:
  std::string_view order_;
  ColumnData small_{{Kind::integer, 1}};
  ColumnData took_{{Kind::duration, 8, 3}};
};

} // namespace

ASSAY_OFFERS(typed_source<Source>("typed"))
