// The Apache Parquet project's test files, against what pyarrow reads in them.
#include "formats/probed.hpp"

using namespace assay;
using namespace assay::test;

namespace {

Json table_in(const std::string& name) {
  return probe({"source", corpus("parquet") + "/" + name + ".parquet"})["tables"].items().at(0);
}

} // namespace

BOOST_AUTO_TEST_CASE(every_file_gives_its_columns_rows_and_nulls_unless_a_checksum_fails) {
  const std::string folder = corpus("parquet") + "/";
  const Json expected = Json::parse(read_file(folder + "expected.json"));
  size_t read_whole = 0;
  for (const auto& [name, truth] : expected.members()) {
    if (!truth.has("rows")) {
      continue;
    }
    BOOST_TEST_CONTEXT(name) {
      const std::string verdict = summary(probe({"validate", folder + name}));
      const Json read = probe({"source", folder + name});
      if (!truth["checksums_hold"].is_true()) {
        BOOST_TEST(verdict == "error parquet.crc, error parquet.crc");
        BOOST_TEST(summary(read) == "error parquet.crc");
        continue;
      }
      BOOST_TEST((verdict.empty() || verdict == "warning parquet.no-row-count"), verdict);
      const Json& table = read["tables"].items().at(0);
      BOOST_TEST(table["columns"] == truth["columns"]);
      BOOST_TEST(table["rows"].items().size() == truth["rows"].count());
      for (size_t column = 0; column < truth["nulls"].items().size(); ++column) {
        BOOST_TEST(std::ranges::count_if(table["rows"].items(), [&](const Json& row) {
                     return row.items().at(column).is_null();
                   }) == truth["nulls"].items()[column].integer());
      }
      ++read_whole;
    }
  }
  BOOST_TEST(read_whole == 71U);
}

BOOST_AUTO_TEST_CASE(the_forms_of_older_writers_give_their_values) {
  BOOST_TEST(table_in("old_list_structure")["rows"].dump() == R"([["json:[[1,2],[3,4]]"]])");
  BOOST_TEST(table_in("hadoop_lz4_compressed")["rows"] == table_in("lz4_raw_compressed")["rows"]);
  BOOST_TEST(table_in("non_hadoop_lz4_compressed")["rows"] ==
             table_in("lz4_raw_compressed")["rows"]);
  for (const std::string name : {"byte_array_decimal", "fixed_length_decimal", "int64_decimal"}) {
    BOOST_TEST(table_in(name)["rows"] == table_in("int32_decimal")["rows"], name);
  }
  const Json moments = table_in("int96_from_spark")["rows"];
  BOOST_TEST(moments.items().at(0).dump() == R"(["datetime:2024-01-01T20:34:56.123456"])");
  BOOST_TEST(moments.items().at(2).dump() == R"(["datetime:9999-12-31T03:00:00"])");
}

BOOST_AUTO_TEST_CASE(an_encrypted_file_is_unchecked) {
  const std::string bytes = read_file(corpus("parquet") + "/uniform_encryption.parquet.encrypted");
  BOOST_TEST(summary(probe_bytes("validate", "a.parquet", bytes)) == "unchecked parquet.encrypted");
}
