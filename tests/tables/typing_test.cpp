#include "base/text.hpp"
#include "tables/profiled.hpp"

#include <fmt/core.h>

#include <map>
#include <numeric>
#include <random>
#include <set>

using namespace assay;
using namespace assay::test;

namespace {

// One column of a table, with its cells parted by `|`.
struct Case {
  std::string cells;
  std::string values;
  std::string warnings{};
  Arguments flags{};
  char delimiter = ',';
};

void check(const std::vector<Case>& cases) {
  for (const auto& [cells, values, warnings, flags, delimiter] : cases) {
    std::string text = fmt::format("value{}name\n", delimiter);
    for (const std::string& cell : split(cells, '|')) {
      text += fmt::format("\"{}\"{}x\n", cell, delimiter);
    }
    const Profiled table(text, flags);
    BOOST_TEST_CONTEXT(cells) {
      BOOST_TEST(table.values() == values);
      BOOST_TEST(table.warning_codes() == warnings);
    }
  }
}

} // namespace

BOOST_AUTO_TEST_CASE(a_title_is_noted_in_the_receipt) {
  const Profiled table("Stock list\nsku;qty\nA;3\nB;4");
  BOOST_TEST(table.values(1) == "integer 3|4");
  BOOST_TEST(table.receipt()["rows"] == Json(2));
  BOOST_TEST(table.receipt()["header_row"] == Json(2));
  BOOST_TEST(table.receipt()["delimiter"] == Json(";"));
  BOOST_TEST(table.warning()["line"] == Json(1));
}

BOOST_AUTO_TEST_CASE(codes_and_versions_keep_apart_or_are_named_as_a_doubt) {
  check({{"100-|250-|30", "integer -100|-250|30", "table.trailing-minus"},
         {"12E3|12000|1E5", R"(text "12E3"|"12000"|"1E5")", "table.number-as-text"},
         {"1.1|1.10|1.2", "real 1.1|1.2", "table.merged-numbers"},
         {"5|5.00|1.2", "real 5|1.2"},
         {"1.1|1.10|1.2", R"(text "1.1"|"1.10"|"1.2")", "", {"--text-columns", "name, Value"}},
         {"1.10", "real 1.1", "table.unknown-text-column", {"--text-columns", "valeu"}}});
}

BOOST_AUTO_TEST_CASE(serial_dates_are_named_as_a_doubt) {
  for (const std::string name : {"Order date", "dueDate", "DAY", "start_time"}) {
    BOOST_TEST(Profiled(name + ",n\n46023,1\n,2\n46024.5,3\n").warning_codes() ==
               "table.serial-date");
    BOOST_TEST(Profiled(name + ",n\n46023,1\n12,2\n").warning_codes().empty());
  }
  BOOST_TEST(Profiled("shipped,n\n46023,1\n").warning_codes() == "table.serial-date");
  BOOST_TEST(Profiled("shipped,n\n46023,1\n12000,2\n").warning_codes().empty());
  BOOST_TEST(Profiled("update,days,date\n46023,46023,\n46024,46024,\n").warning_codes().empty());
}

BOOST_AUTO_TEST_CASE(identifiers_stay_exact_text) {
  check({{"00420|73301", R"(text "00420"|"73301")"},
         {"50000000000000000001|50000000000000000002",
          R"(text "50000000000000000001"|"50000000000000000002")"},
         {"+4915112345678|+4915187654321", R"(text "+4915112345678"|"+4915187654321")"},
         {"192.168.100.200|10.100.100.100", R"(text "192.168.100.200"|"10.100.100.100")"},
         {"1.2.10|1.2.11", R"(text "1.2.10"|"1.2.11")"},
         {"EUR100|EUR200", R"(text "EUR100"|"EUR200")"},
         {"007|12|3", R"(text "007"|"12"|"3")", "table.number-as-text"},
         {"9223372036854775807|-9223372036854775808",
          "integer 9223372036854775807|-9223372036854775808"},
         {"9007199254740993|0.5", "real 9007199254740993|0.5"}});
}

BOOST_AUTO_TEST_CASE(numbers_are_read_as_people_write_them) {
  check({{"3,50|1,25", "real 3.5|1.25", "", {}, ';'},
         {"1.234,5|2.000|7", "real 1234.5|2000|7"},
         {"1,234.5|2,000|7", "real 1234.5|2000|7"},
         {"1 234,5|1\u00A0000|1'500", "real 1234.5|1000|1500"},
         {"12,34,567|1,000", "integer 1234567|1000"},
         {"(1.50)|2.50-|\u22123|+4|.5", "real -1.5|-2.5|-3|4|0.5"},
         {"1e3|1.0E-2", "real 1000|0.01"},
         {"1.5|1.50|2", "real 1.5|2", "table.merged-numbers"},
         {"0.30000000000000004|0.10000000000000001", "real 0.30000000000000004|0.1"},
         {"0.12345678901234567891", "real 0.12345678901234568", "table.rounded"},
         {"$1,200.50|-$3|€4", R"(real 1200.5|-3|"€4")", "table.odd-cell table.unit"},
         {"12%|7.5 %", "real 12|7.5", "table.unit"},
         {"TRUE|true|False", "boolean true|false"}});
}

BOOST_AUTO_TEST_CASE(markers_are_null_only_among_numbers_and_dates) {
  const Profiled table("v\n2\nn/a\n4");
  BOOST_TEST(table.column()["mean"].real() == 3);
  BOOST_TEST(table.column()["null_count"] == Json(1));
  BOOST_TEST(table.warning()["count"] == Json(1));
  BOOST_TEST(table.warning()["line"] == Json(3));
  BOOST_TEST(Profiled("country\nNA\nDE").values() == R"(text "NA"|"DE")");
  check({{"2026-01-02|-", R"(date "2026-01-02")", "table.missing-marker"},
         {"n/a|null", R"(text "n/a"|"null")"},
         {"1|2|about 3|1e999", R"(integer 1|2|"about 3"|"1e999")", "table.odd-cell"},
         {"1.5|2.5|3,5", R"(real 1.5|2.5|"3,5")", "table.odd-cell"}});
}

BOOST_AUTO_TEST_CASE(a_doubtful_mark_is_named_with_its_option) {
  const std::string doubt = "table.doubtful-decimal-mark";
  check({{"1,234|5", "integer 1234|5", doubt},
         {"1,234|5", "real 1.234|5", doubt, {}, ';'},
         {"1.234|5", "real 1.234|5", doubt, {}, ';'},
         {"1.234|5", "real 1.234|5"},
         {"0,234|1,234", "real 0.234|1.234"},
         {"1,234|5", "real 1.234|5", "", {"--decimal-mark", ","}},
         {"1.234|5", "integer 1234|5", "", {"--decimal-mark", ","}}});
  BOOST_TEST(mentions(Profiled("a,b\n\"1,234\",x\n").warning()["help"].text(), "decimal_mark"));
}

BOOST_AUTO_TEST_CASE(other_columns_settle_a_doubt) {
  const Profiled table("qty;eur;sent;paid\n1.200;3,50;03/04/2026;25/04/2026\n7;1;05/06/2026;\n");
  BOOST_TEST(table.values(0) == "integer 1200|7");
  BOOST_TEST(table.values(2) == R"(date "2026-04-03"|"2026-06-05")");
  BOOST_TEST(table.warning_codes() == "");
  BOOST_TEST(table.receipt()["read_as"]["sent"] == Json("day first"));
}

BOOST_AUTO_TEST_CASE(dates_become_iso_text) {
  check(
      {{"25/03/2026|1/4/2026", R"(date "2026-03-25"|"2026-04-01")"},
       {"03/25/2026|1/4/2026", R"(date "2026-03-25"|"2026-01-04")"},
       {"03.04.2026|2026/4/3", R"(date "2026-04-03")"},
       {"4 Mar 2026|March 5th, 2026|06-MAR-2026", R"(date "2026-03-04"|"2026-03-05"|"2026-03-06")"},
       {"3/25/2026 12:05 AM|3/25/2026 1:05:09 PM",
        R"(datetime "2026-03-25 00:05:00"|"2026-03-25 13:05:09")"},
       {"2026-03-04T10:00:00.5+01:00", R"(datetime "2026-03-04T10:00:00.5+01:00")"},
       {"2026-03-04T10:00:00Z|2026-03-04 10:00 UTC", R"(datetime "2026-03-04 10:00:00Z")"},
       {"2024-02-29|2026-02-29", R"(date "2024-02-29"|"2026-02-29")", "table.odd-cell"},
       {"25/03/26|25/03/99", R"(date "2026-03-25"|"1999-03-25")", "table.short-year"},
       {"03/04/2026|05/06/2026", R"(text "03/04/2026"|"05/06/2026")", "table.doubtful-date-order"},
       {"25/03/2026|03/25/2026|03/04/2026", R"(date "2026-03-25"|"03/04/2026")",
        "table.doubtful-date-order"},
       {"03/04/2026", R"(date "2026-03-04")", "", {"--date-order", "mdy"}}});
}

BOOST_AUTO_TEST_CASE(dates_are_read_in_other_languages_or_named_as_text) {
  const std::string as_text = "table.date-as-text";
  check({{"4. März 2026|4 mars 2026|4 de marzo de 2026|4-mrt-2026|Wednesday, March 4, 2026",
          R"(date "2026-03-04")"},
         {"1er févr. 2026|3 juil. 2026|3 jui 2026",
          R"(date "2026-02-01"|"2026-07-03"|"3 jui 2026")", "table.odd-cell"},
         {"Wed, 04 Mar 2026 10:00:00 GMT", R"(datetime "2026-03-04 10:00:00Z")"},
         {"09:30|10:15", R"(time "09:30"|"10:15")"},
         {"12 High St|3 Mill Lane", R"(text "12 High St"|"3 Mill Lane")"},
         {"１２|３", R"(text "１２"|"３")", "table.number-as-text"},
         {"12 kg|3,5 kg", R"(text "12 kg"|"3,5 kg")", "table.number-as-text"}});
  for (const std::string cell : {"9:30", "Jan 2026", "Mar-26", "3/2026", "4 marca 2026",
                                 "2026年3月4日", "2026-03-04 10:00 CET"}) {
    check({{cell, "text \"" + cell + '"', as_text}});
  }
}

BOOST_AUTO_TEST_CASE(times_compare_as_instants) {
  const std::string zones = "table.time-zones";
  check({{"2026-03-04T10:00:00+01:00|2026-03-04 09:00Z|2026-03-04T04:00:00.000-0500",
          R"(datetime "2026-03-04 09:00:00Z")", zones},
         {"2026-01-01T00:30:00+05:45|2024-02-28T23:00:00-02:00",
          R"(datetime "2025-12-31 18:45:00Z"|"2024-02-29 01:00:00Z")", zones},
         {"2026-03-04T10:00:00Z|2026-03-04T10:00:00+00:00", R"(datetime "2026-03-04 10:00:00Z")"},
         {"2026-03-04T10:00|2026-03-04T10:00:00", R"(datetime "2026-03-04 10:00:00")"},
         {"2026-03-04T10:00:00Z|2026-03-04T10:00:00.5Z|2026-03-04T10:00:00.500Z",
          R"(datetime "2026-03-04 10:00:00.5Z"|"2026-03-04 10:00:00.0Z")"},
         {"2026-03-04 10:00+01:00|2026-03-04 11:00",
          R"(datetime "2026-03-04 10:00:00+01:00"|"2026-03-04 11:00:00")",
          "table.doubtful-time-zone"}});
  const Profiled table("at\n2026-03-04T10:00:00+09:00\n2026-03-04T08:00:00-05:00\n");
  BOOST_TEST(table.column()["min"] == Json("2026-03-04 01:00:00Z"));
  BOOST_TEST(table.receipt()["read_as"]["at"] == Json("dates made ISO, in UTC"));
}

BOOST_AUTO_TEST_CASE(a_comparison_of_times_written_otherwise_is_named) {
  const Folder folder;
  const std::string path = folder.write("t.csv", "a,b\n2026-03-04T10:00:00Z,2026-03-04 11:00:00\n");
  const auto warns = [&](const std::string& condition) {
    const Outcome outcome =
        test::assay({"query", "SELECT * FROM t WHERE " + condition, path, "--dialect", "sqlite"});
    BOOST_TEST(outcome.status == 0);
    return mentions(outcome.err, "compared as text");
  };
  for (const char* wrong : {"a > '2026-03-04 11:00:00'", "b > t.a", "a > datetime('now')",
                            "b NOT IN ('2026-03-04T11:00:00')"}) {
    BOOST_TEST(warns(wrong), wrong);
  }
  for (const char* right : {"a > '2026-03-04T11:00:00Z'", "a > '2026-03-04'", "b > datetime('now')",
                            "julianday(a) < julianday(b)", "b > datetime('2026-03-04T10:00Z')"}) {
    BOOST_TEST(!warns(right), right);
  }
}

BOOST_AUTO_TEST_CASE(what_a_format_marks_as_text_stays_text) {
  const std::string records =
      R"([{"a": "10", "b": 1.234, "c": 1}, {"a": "9", "b": 5, "c": "n/a"}])";
  const Profiled table(records, {}, "t.json");
  BOOST_TEST(table.values(0) == R"(text "10"|"9")");
  BOOST_TEST(table.values(1) == "real 1.234|5");
  BOOST_TEST(table.values(2) == "integer 1");
  BOOST_TEST(table.warning_codes() == "table.number-as-text table.missing-marker");
  BOOST_TEST(Profiled(records, {"--decimal-mark", "."}, "t.json").values(0) == "integer 10|9");
}

BOOST_AUTO_TEST_CASE(names_are_made_unique) {
  const Profiled table("a,A,,a_2,column_3,a\n1,2,3,4,5,6\n");
  std::vector<std::string> names;
  for (const Json& column : table.json["columns"].items()) {
    names.push_back(column["name"].text());
  }
  BOOST_TEST(join(names, " ") == "a A_3 column_3_2 a_2 column_3 a_4");
  BOOST_TEST(mentions(table.warning_codes(), "table.repeated-name"));
}

BOOST_AUTO_TEST_CASE(the_last_row_counts_as_much_as_the_first) {
  std::string text = "zip,amount\n";
  for (int row = 0; row < 200000; ++row) {
    text += fmt::format("{},{}\n", 10000 + row % 80000, row % 7);
  }
  const Profiled table(text + "00420,0.5\n12345,oops\n");
  BOOST_TEST(table.column(0)["min"] == Json("00420"));
  BOOST_TEST(table.column(0)["distinct"] == Json(80001));
  BOOST_TEST(table.column(1)["type"] == Json("real"));
  BOOST_TEST(table.warning()["line"] == Json(200003));
}

// Dense numbers have a dictionary of their own, which grows as they do.
BOOST_AUTO_TEST_CASE(numbers_are_counted_once_whichever_dictionary_holds_them) {
  std::mt19937 random(11);
  std::set<std::string> cells;
  std::string text = "code,name\n";
  for (unsigned row = 0; row < 120000; ++row) {
    constexpr std::array forms{"{}", "{}", "{}", "{}", "{}", "{}", "0{}", "-{}", "{}000000"};
    const std::string cell =
        fmt::format(fmt::runtime(forms[random() % forms.size()]), random() % (row + 1));
    cells.insert(cell);
    text += cell + ",x\n";
  }
  BOOST_TEST(Profiled(text).column()["distinct"].count() == cells.size());
}

BOOST_AUTO_TEST_CASE(prices_are_counted_once_however_they_are_spelled) {
  for (const char mark : {'.', ','}) {
    std::mt19937 random(5);
    std::set<uint32_t> prices;
    std::set<std::string> odd_cells;
    std::string text = "price;word\n";
    for (int row = 0; row < 80000; ++row) {
      const uint32_t cents = random() % 60000;
      std::string cell = fmt::format("{}{}{:02}", cents / 100, mark, cents % 100);
      if (row % 9 == 0) {
        cell[cell.size() - 1 - random() % 3] = "/:"[random() % 2]; // the bytes next to the digits
        odd_cells.insert(cell);
      } else {
        cell += row % 9 == 1 ? "00" : "";
        prices.insert(cents);
      }
      text += cell + ";x\n";
    }
    BOOST_TEST(Profiled(text).column()["distinct"].count() == prices.size() + odd_cells.size());
  }
}

// Cells of every length on both sides of the dictionary's inline limit, differing in one byte.
BOOST_AUTO_TEST_CASE(figures_equal_a_plain_computation_in_memory_and_spilled) {
  std::mt19937 random(7);
  std::map<std::string, size_t> words;
  std::vector<int> cents;
  std::string text = "word,amount\n";
  for (int row = 0; row < 150001; ++row) {
    std::string word(1 + random() % 30, 'q');
    for (int change = 0; change < 2; ++change) {
      word[random() % word.size()] = static_cast<char>('g' + random() % 16);
    }
    ++words[word];
    cents.push_back(static_cast<int>(random() % 90000));
    text += fmt::format("{},{}.{:02}\n", word, cents.back() / 100, cents.back() % 100);
  }
  const Profiled table(text);
  BOOST_TEST(table.column(0)["distinct"].count() == words.size());
  BOOST_TEST(table.column(0)["max"].text() == words.rbegin()->first);
  for (const Json& top : table.column(0)["top_values"].items()) {
    BOOST_TEST(top["count"].count() == words[top["value"].text()]);
  }
  std::sort(cents.begin(), cents.end());
  const Json& amount = table.column(1);
  BOOST_TEST(amount["quantiles"]["p25"].real() == cents[37500] / 100.0);
  BOOST_TEST(amount["quantiles"]["p50"].real() == cents[75000] / 100.0);
  BOOST_TEST(amount["quantiles"]["p75"].real() == cents[112500] / 100.0);
  const double mean = std::accumulate(cents.begin(), cents.end(), 0.0) / 100 / 150001;
  BOOST_TEST(amount["mean"].real() == mean, boost::test_tools::tolerance(1e-12));

  const Folder folder;
  const std::string policy = folder.write("p.toml", "version = 1\n[limits]\ntable_memory_mb = 1\n");
  BOOST_TEST(Profiled(text, {"--policy", policy}).json == table.json);
  const Outcome no_room = test::assay({"profile", folder.write("t.csv", text), "--policy", policy},
                                      {.environment = {"TMPDIR=" + folder.path("missing")}});
  BOOST_TEST(mentions(no_room.err, "TMPDIR"));
}
