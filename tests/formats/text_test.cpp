#include "formats/probed.hpp"

using namespace assay;
using namespace assay::test;
using namespace std::string_literals;

BOOST_AUTO_TEST_CASE(verdicts) {
  const std::string declared = "unchecked text.declared-encoding";
  expect_verdicts(
      "a.txt", {
                   {"empty", "", ""},
                   {"Latin-1", "caf\xE9 au lait", "error text.encoding"},
                   {"Latin-1, named", "caf\xE9", "", {"read.encoding=windows-1252"}},
                   {"cut in a character", "caf\xC3", "error text.encoding"},
                   {"UTF-16", "\xFF\xFEh\0i\0"s, "error text.encoding"},
                   {"UTF-16 without a mark", "h\0i\0"s, "error text.nul"},
                   {"lost block", repeated("line\n", 999) + "\0\0\0"s, "error text.nul"},
                   {"NUL in a literal", repeated("line\n", 99) + "'\0'"s, "warning text.nul"},
                   {"video", repeated("G" + std::string(187, '\xFF'), 3), "unchecked text.video"},
                   {"terminfo", "\x1A\x01\x20\0"s, "unchecked text.terminfo"},
                   {"installer", "#!/bin/sh\nexit\n\x1F\x8B\x08\0"s, "unchecked text.payload"},
                   {"HTML", "<META CHARSET='ISO-8859-1'>caf\xE9 ", declared},
                   {"CSS", "@charset \"windows-1252\";\xE9 ", declared},
                   {"Python", "#!/usr/bin/python\n# -*- coding: latin-1 -*-\n'\xE9'", declared},
                   {"declares UTF-8", "<meta charset=\"UTF-8\">caf\xE9 ", "error text.encoding"},
                   {"declares too late", "\n\n# coding: latin-1\n'\xE9'", "error text.encoding"},
                   {"declares, and is ASCII", "<meta charset=iso-8859-1>", ""},
               });
}

BOOST_AUTO_TEST_CASE(characters_are_counted_across_pieces) {
  const Json result = probe_bytes("validate", "a.md", "\xEF\xBB\xBF" + repeated("€é", 500000));
  BOOST_TEST(result["facts"] == Json::object({{"characters", 1000000}, {"encoding", "utf-8"}}));
}

BOOST_AUTO_TEST_CASE(the_first_fault_has_its_place) {
  const std::string lines = repeated("12345678\n", 200000);
  const Json result = probe_bytes("validate", "a.log", lines + "é\xFF" + lines + "\xFF");
  BOOST_TEST(first_finding(result)["line"] == Json(200001));
  BOOST_TEST(first_finding(result)["column"] == Json(2));
}
