#include "base/text.hpp"
#include "base/toml_document.hpp"
#include "detect/detector.hpp"
#include "support/support.hpp"

#include <fmt/core.h>

#include <algorithm>

using namespace assay;
using namespace assay::test;
using detect::Kind;

namespace {

const detect::Detector detector;

std::string marked(std::string_view text, detect::Kinds lookalikes = {}) {
  std::string result;
  size_t done = 0;
  for (const detect::Span& span : detector.find_spans(text, lookalikes)) {
    result += fmt::format("{}⟦{}:{}⟧", text.substr(done, span.begin - done), name_of(span.kind),
                          text.substr(span.begin, span.end - span.begin));
    done = span.end;
  }
  return result.append(text.substr(done));
}

std::string replaced(std::string text, const std::string& from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at)) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string unmarked(std::string text) {
  for (const std::string_view kind : detect::kind_names) {
    text = replaced(text, fmt::format("⟦{}:", kind), "");
  }
  return replaced(text, "⟧", "");
}

} // namespace

BOOST_AUTO_TEST_CASE(spans_are_found_and_the_words_around_them_stay) {
  for (const std::string& line : split(read_file("tests/detect/spans.txt"), '\n')) {
    if (!line.starts_with('#')) {
      const std::string expected = replaced(line, "\\n", "\n");
      BOOST_TEST(marked(unmarked(expected)) == expected);
    }
  }
}

// They are put together here, so that no file holds what looks like a real key.
BOOST_AUTO_TEST_CASE(tokens_and_private_keys_are_found_by_their_shape) {
  const std::string body = "FAKE0aB1cD2eF3gH4iJ5kL6mN7oP8qR9sT0uV1wX";
  for (const char* prefix : {"ghp_", "sk_live_", "xoxb-12-34-", "AIza", "glpat-", "eyJh.eyJz."}) {
    BOOST_TEST(marked(fmt::format("use {}{}.", prefix, body)) ==
               fmt::format("use ⟦secret:{}{}⟧.", prefix, body));
  }
  const std::string key = fmt::format("a\n⟦secret:-----BEGIN {0}-----⟧\n⟦secret:{1}⟧\n"
                                      "⟦secret:-----END {0}-----⟧\nb",
                                      "RSA PRIVATE KEY", body);
  BOOST_TEST(marked(unmarked(key)) == key);
  BOOST_TEST(detector.find_spans("sk-learn-is-a-library-for-machine-learning").empty());
}

BOOST_AUTO_TEST_CASE(columns_are_judged_by_headers_values_and_neighbours) {
  const Json cases = TomlDocument::parse(read_file("tests/detect/columns.toml"), "columns").root;
  for (const Json& table : cases["tables"].items()) {
    const Json::Array& columns = table["columns"].items();
    std::vector<detect::ColumnSample> samples;
    for (const Json& column : columns) {
      samples.push_back({column.items()[0].text(), split(column.items()[2].text(), '|')});
    }
    const std::vector<detect::Judgement> judgements = detector.judge(samples);
    for (size_t index = 0; index < columns.size(); ++index) {
      BOOST_TEST_INFO_SCOPE(table["name"].text() << ": " << columns[index]);
      const detect::Judgement& judged = judgements.at(index);
      BOOST_TEST((judged.kind ? name_of(*judged.kind) : "open") ==
                 columns[index].items()[1].text());
      for (const std::string& value : samples[index].values) {
        BOOST_TEST((judged.kind ? !mentions(judged.reason, value) && judged.share > 0
                                : marked(value, judged.lookalikes) == value));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_note_in_a_column_of_codes_is_still_searched) {
  const detect::Kinds lookalikes = detector.lookalikes_under("part_number");
  BOOST_TEST(marked("212-555-0142", lookalikes) == "212-555-0142");
  BOOST_TEST(marked("call 212-555-0142", lookalikes) == "call ⟦phone:212-555-0142⟧");
}

BOOST_AUTO_TEST_CASE(one_value_is_judged_beside_its_key) {
  BOOST_TEST((detector.judge_value("smtp.password", "swordfish") == Kind::secret));
  BOOST_TEST((detector.judge_value("owner.name", "Xolwe Tavrik") == Kind::person_name));
  BOOST_TEST(!detector.judge_value("product.name", "Calvin Klein"));
  BOOST_TEST(!detector.judge_value("password_required", "true"));
  BOOST_TEST((detector.suggested_by("E-Mail") == Kind::email));
  BOOST_TEST((detector.suggested_by("DEPLOY_TOKEN") == Kind::secret));
  BOOST_TEST(!detector.suggested_by("Emails Sent"));
}

BOOST_AUTO_TEST_CASE(spellings_of_one_value_are_normalised_alike) {
  BOOST_TEST(normalised(Kind::email, " Ann@Example.COM ") == "ann@example.com");
  BOOST_TEST(normalised(Kind::phone, "+1 (212) 555-0142") == "12125550142");
  BOOST_TEST(normalised(Kind::iban, "NL91\u00A0ABNA 0417") == "nl91abna0417");
  BOOST_TEST(normalised(Kind::person_name, "JOSÉ  García") == "josé garcía");
  BOOST_TEST(normalised(Kind::ip, "1.11.1.1") != normalised(Kind::ip, "11.1.1.1"));
}

BOOST_AUTO_TEST_CASE(no_span_is_lost_between_the_windows_of_a_long_text) {
  constexpr size_t count = 5000;
  std::string text;
  for (size_t index = 0; index < count; ++index) {
    text += "so, born on 3 May 1980; ring +44 20 7946 0958; ";
  }
  const std::vector<detect::Span> spans = detector.find_spans(text);
  BOOST_TEST(spans.size() == 2 * count);
  BOOST_TEST(std::ranges::all_of(spans, [](const detect::Span& span) {
    return span.end - span.begin == (span.kind == Kind::phone ? 16U : 10U);
  }));
}
