// CSV, JSON and their repairs.
#include "base/text.hpp"
#include "fuzz/bench.hpp"
#include "fuzz/targets.hpp"
#include "schema/stream.hpp"

#include <simdjson.h>

#include <algorithm>

namespace assay::fuzz {
namespace {

constexpr size_t npos = std::string_view::npos;

// The plugin takes a byte order mark, lone surrogates and deep nesting, and its references do not.
bool is_past_the_references(std::string_view bytes) {
  return bytes.find("\xEF\xBB\xBF") != npos || ascii_lower(bytes).find("\\ud") != npos ||
         std::ranges::count(bytes, '[') + std::ranges::count(bytes, '{') >= 1000;
}

Json document_of(const Bench& bench, std::string_view bytes) {
  const Input input = Input::from_bytes(bytes, "input");
  const Json no_options;
  schema::Reading reading(bench, bench.format(), input, no_options);
  return schema::read_document(reading);
}

// Returns whether the bytes are valid.
bool hold_interfaces_together(const Bench& bench, std::string_view bytes) {
  const bool is_valid = bench.validate(bytes).is_valid;
  require(is_valid == (bench.exercise("reader", bytes) != 0), "the reader and validator agree");
  bench.exercise("source", bytes);
  return is_valid;
}

void mend_syntax(const Bench& bench, std::string_view bytes) {
  const auto mended = bench.repair("json_syntax", bytes);
  if (bench.validate(bytes).is_valid) {
    require(mended == bytes, "a repair leaves valid text alone");
  } else if (mended) {
    require(bench.validate(*mended).is_valid, bench.format().name + ": a repair gives valid text");
    require(bench.repair("json_syntax", *mended) == mended, "a second repair changes nothing");
  }
}

} // namespace

void try_csv(std::string_view bytes) {
  const uint64_t choice = choice_of(bytes);
  // Small pieces start threads, which are slow.
  const uint64_t piece_bytes = choice / 3 % 4 == 0 ? 1 + choice / 12 % 200 : 1U << 20U;
  const Bench fast(
      "csv", Json::object({{"max_vector_bits", 128U << choice % 3}, {"piece_bytes", piece_bytes}}));
  const Bench reference("csv", Json::object({{"max_vector_bits", 0}}));
  const Verdict verdict = reference.validate(bytes);
  require(fast.validate(bytes) == verdict, "vector scan and tokenizer give the same verdict");
  const std::string_view interface = (choice >> 32U) % 2 == 0 ? "reader" : "source";
  require(fast.exercise(interface, bytes) == reference.exercise(interface, bytes),
          "vector scan and tokenizer give the same cells");

  if (const auto normal = verdict.is_valid ? fast.repair("csv_normalize", bytes) : std::nullopt) {
    require(fast.validate(*normal).is_valid, "a normalised table is valid");
  }
}

void try_json(std::string_view bytes) {
  const Bench document("json");
  const bool is_valid = hold_interfaces_together(document, bytes);
  const bool is_valid_as_lines = hold_interfaces_together(Bench("jsonl"), bytes);

  simdjson::dom::parser parser;
  const auto simdjson_error = parser.parse(bytes.data(), bytes.size()).error();
  require(is_valid || simdjson_error != simdjson::SUCCESS, "what simdjson accepts is valid");
  if (is_past_the_references(bytes)) {
    return;
  }
  // It refuses numbers past the range of its types.
  const bool is_out_of_range =
      simdjson_error == simdjson::NUMBER_ERROR ||
      std::string_view(simdjson::error_message(simdjson_error)).starts_with("BIGINT_ERROR");
  require(!is_valid || simdjson_error == simdjson::SUCCESS || is_out_of_range,
          "simdjson accepts what is valid");
  const std::optional<Json> value = parsed(bytes);
  require(is_valid == value.has_value(), "the validator and RapidJSON agree");
  require(!value || document_of(document, bytes).dump() == value->dump(),
          "the reader and RapidJSON give the same value");
  const auto is_record_or_blank = [](const std::string& line) {
    return line.find_first_not_of(" \t\r") == npos || parsed(line);
  };
  require(is_valid_as_lines == std::ranges::all_of(split(bytes, '\n'), is_record_or_blank),
          "JSON Lines is valid just when each line is");
}

void try_json_repair(std::string_view bytes) {
  const Bench document("json");
  mend_syntax(document, bytes);
  mend_syntax(Bench("jsonl"), bytes);
  if (const auto laid_out = document.repair("json_format", bytes)) {
    require(document.validate(*laid_out).is_valid, "formatting gives valid text");
    require(document.repair("json_format", *laid_out) == laid_out, "formatting is idempotent");
    require(is_past_the_references(bytes) ||
                Json::parse(*laid_out).dump() == Json::parse(bytes).dump(),
            "formatting keeps the value");
  }
}

} // namespace assay::fuzz
