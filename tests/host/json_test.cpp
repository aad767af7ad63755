// The host's own JSON, in which a number is its text.
#include "base/error.hpp"
#include "support/support.hpp"

using namespace assay;

BOOST_AUTO_TEST_CASE(a_number_of_any_size_keeps_its_text) {
  for (const std::string& number :
       test::Arguments{"0", "-0", "100", "-1.050", "1E+0999", "0e999", "2e308", "1e-99999999999",
                       std::string(400, '9'), "0." + std::string(400, '0') + "12"}) {
    BOOST_TEST(Json::parse(number).text() == number);
    BOOST_TEST(Json::parse("\t" + number + "\n").text() == number);
    const std::string nested =
        fmt::format(R"([{0},"12\"34\\",{0},{{"56":{0},"":[{0}]}},true,{0}])", number);
    BOOST_TEST(Json::parse(nested).dump() == nested);
  }
}

BOOST_AUTO_TEST_CASE(a_malformed_number_is_refused) {
  for (const char* number : {"-", "+1", "01", "-012", "12.", ".5", "12.34.56", "12e", "12e+",
                             "12e34e56", "12e3.4", "12 34", "12-34", "0x12", "NaN"}) {
    BOOST_CHECK_THROW(Json::parse(number), Error);
    BOOST_CHECK_THROW(Json::parse(fmt::format("[{}]", number)), Error);
  }
}
