// The scanners of Assay::values. Numbers and dates are also tested through tables, in
// tables.typing.
#include <assay/values/numbers.hpp>
#include <assay/values/times.hpp>
#include <assay/values/words.hpp>

#include <boost/test/unit_test.hpp>

#include <random>

using namespace assay::values;

namespace {

std::string shown(const std::optional<WrittenTime>& time) {
  return time ? clock_text(time->microseconds) : "none";
}

using Cases = std::initializer_list<std::pair<const char*, const char*>>;

} // namespace

BOOST_AUTO_TEST_CASE(times_of_day) {
  for (const auto& [text, expected] : Cases{{"9:30", "09:30:00"},
                                            {"01:30:00", "01:30:00"},
                                            {"1:05 PM", "13:05:00"},
                                            {"1:05\u202FPM", "13:05:00"},
                                            {"12:00am", "00:00:00"},
                                            {"9 p.m.", "21:00:00"},
                                            {"23:59:59.250", "23:59:59.25"}}) {
    BOOST_TEST(shown(read_time_of_day(text)) == expected, text);
  }
  for (const char* text : {"", "9", "pm", "24:00", "9:5", "9:60", "13:00 PM", "-0:45", "1:2:3",
                           "9:30 ", "009:30", "3 amps"}) {
    BOOST_TEST(!read_time_of_day(text), text);
  }
}

BOOST_AUTO_TEST_CASE(durations) {
  for (const auto& [text, expected] : Cases{{"36:15:00", "36:15:00"},
                                            {"-0:45", "-00:45:00"},
                                            {"PT1H30M", "01:30:00"},
                                            {"P1W2DT0.5S", "216:00:00.5"},
                                            {"-PT1,5H", "-01:30:00"},
                                            {"2 days, 1:30:00", "49:30:00"},
                                            {"-1 days +23:00:00", "-01:00:00"}}) {
    BOOST_TEST(shown(read_duration(text)) == expected, text);
  }
  for (const char* text : {"", "-", "P", "PT", "P1DT", "P1M", "P1Y", "P1H", "PT1M1H", "90", "1:5",
                           "1:05 PM", "99999999999:00"}) {
    BOOST_TEST(!read_duration(text), text);
  }
}

BOOST_AUTO_TEST_CASE(clock_text_reads_back) {
  std::mt19937_64 random(1);
  std::uniform_int_distribution<int64_t> any(-(int64_t{1} << 52U), int64_t{1} << 52U);
  for (int round = 0; round < 1000; ++round) {
    const int64_t microseconds = any(random) / (int64_t{1} << static_cast<unsigned>(round % 50));
    BOOST_TEST(read_duration(clock_text(microseconds)).value().microseconds == microseconds);
  }
}

BOOST_AUTO_TEST_CASE(digits_that_a_number_would_lose) {
  BOOST_TEST(read_numeral("007.1", '.').value().is_identifier);
  BOOST_TEST(!read_numeral("0.71", '.').value().is_identifier);
  BOOST_TEST(!read_numeral("0.30000000000000004", '.').value().is_rounded_as_real());
  BOOST_TEST(!read_numeral("0.10000000000000001", '.').value().is_rounded_as_real());
  BOOST_TEST(read_numeral("12345678901234567.89", '.').value().is_rounded_as_real());
}

BOOST_AUTO_TEST_CASE(words) {
  BOOST_TEST(is_missing_marker(" N/A "));
  BOOST_TEST(!is_missing_marker("Nancy"));
  BOOST_TEST(read_boolean("TRUE").value());
  BOOST_TEST(!read_boolean("truth").has_value());
}
