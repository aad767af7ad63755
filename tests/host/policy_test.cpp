#include "host/helpers.hpp"

#include <unistd.h>

using namespace assay;
using namespace assay::test;

namespace {

Outcome inspect(const std::string& path, const Arguments& flags) {
  return call("inspect_file", at(path), flags);
}

Json setting(const Outcome& shown, const char* key) { return shown.json()["settings"][key]; }

} // namespace

BOOST_AUTO_TEST_CASE(nothing_outside_a_root_is_opened_or_revealed) {
  const Folder folder;
  folder.write("data/in.csv", "a\n1\n");
  folder.write("data-old/a.csv", "a\n1\n");
  for (const char* name : {"a.csv", "gone.csv"}) {
    BOOST_REQUIRE(symlink(folder.path("data-old/").append(name).c_str(),
                          folder.path("data/").append(name).c_str()) == 0);
  }
  BOOST_REQUIRE(symlink("../data-old", folder.path("data/old").c_str()) == 0);
  const Arguments root{"--root", folder.path("data")};
  BOOST_TEST(inspect(" in.csv ", root).status == 0);
  for (const std::string& place : {folder.path("data-old/"), std::string("../data-old/"),
                                   std::string("old/"), std::string()}) {
    const Outcome present = inspect(place + "a.csv", root);
    std::string absent = inspect(place + "gone.csv", root).err;
    for (size_t found = 0; (found = absent.find("gone.csv")) != std::string::npos;) {
      absent.replace(found, 4, "a");
    }
    BOOST_TEST(present.status == 2);
    BOOST_TEST(present.err == absent);
  }
}

BOOST_AUTO_TEST_CASE(a_root_may_be_a_link) {
  const Folder folder;
  folder.write("v2/a.csv", "a\n1\n");
  BOOST_REQUIRE(symlink("v2", folder.path("cur").c_str()) == 0);
  for (const char* name : {"cur/a.csv", "v2/a.csv"}) {
    BOOST_TEST(
        inspect(folder.path(name), {"--root", folder.path("cur")}).json()["result"]["path"] ==
        folder.path("v2/a.csv"));
  }
}

BOOST_AUTO_TEST_CASE(a_decomposed_name_is_found_by_its_composed_form) {
  const Folder folder;
  const std::string stored = folder.write("cafe\u0301.csv", "a\n1\n");
  BOOST_TEST(audit(folder, "inspect_file", at("caf\u00E9.csv"))["path"] == stored);
}

BOOST_AUTO_TEST_CASE(only_a_leading_tilde_is_expanded) {
  const Folder folder;
  for (const char* name : {"home/in/a.json", "x/~old/a.json", "Q1 files/a.json"}) {
    folder.write(name, "1");
  }
  for (const std::string& path :
       {std::string("~/in/a.json"), folder.path("x/~old/a.json"), folder.path("Q1 files/a.json")}) {
    BOOST_TEST(
        test::assay({"call", "inspect_file", at(path).dump(), "--root", "~/in", "--root", "x/~old",
                     "--root", "Q1 files"},
                    {.environment = {"HOME=" + folder.path("home")}, .directory = folder.path()})
            .status == 0);
  }
}

BOOST_AUTO_TEST_CASE(excludes_and_secrets_are_kept_from_clients) {
  const Folder folder;
  for (const char* name :
       {"data/a.json", "data/private/b.json", "data/.env", "data/tls/Site.PEM"}) {
    folder.write(name, "1");
  }
  const Arguments policy{"--policy", folder.write("p.toml", "[[roots]]\npath = 'data'\n"
                                                            "exclude = ['private/**']\n")};
  for (const char* name : {"private/b.json", "private/missing.json", ".env", "tls/Site.PEM"}) {
    CHECK_MENTIONS(inspect(name, policy).err, "withheld");
  }
  BOOST_TEST(call("scan_data", at("."), policy).json()["result"]["files"].items().size() == 1U);
}

BOOST_AUTO_TEST_CASE(tools_with_no_grant_are_not_listed) {
  const auto names = [](const Arguments& flags) {
    Session session(flags);
    const Json listed = session.await(session.send("tools/list"));
    Json::Array found;
    for (const Json& tool : listed["result"]["tools"].items()) {
      found.push_back(tool["name"]);
    }
    return Json(found);
  };
  const Folder folder;
  BOOST_TEST(names({}) == Json::array({"validate_json", "explain_validation", "repair_json"}));
  CHECK_MENTIONS(names({"--root", folder.path()}).dump(), "repair_data");
  BOOST_TEST(
      !mentions(names({"--root", folder.path(), "--policy", "read-only"}).dump(), "repair_data"));
}

BOOST_AUTO_TEST_CASE(later_layers_win_and_each_value_has_its_origin) {
  const Folder folder;
  const std::string base = folder.write("base.toml", "[limits]\nmax_files = 5\nmax_depth = 5\n");
  const std::string team = folder.write(
      "team.toml", "extends = ['./base.toml']\n[limits]\nmax_depth = 6\ntimeout_ms = 2000\n");
  const Outcome shown =
      test::assay({"policy", "show", "--format", "json", "--timeout-ms", "3000"},
                  {.environment = {"ASSAY_POLICY=" + team, "DATABRIDGE_MASK=ssn, iban",
                                   "DATADOCTOR_ROOTS=" + folder.path() + ":/usr"}});
  const auto from = [](Json value, const std::string& origin) {
    return Json::object({{"value", std::move(value)}, {"origin", origin}});
  };
  BOOST_TEST(setting(shown, "limits.max_files") == from(5, base + ":2"));
  BOOST_TEST(setting(shown, "limits.max_depth") == from(6, team + ":3"));
  BOOST_TEST(setting(shown, "limits.timeout_ms") == from(3000, "--timeout-ms"));
  BOOST_TEST(setting(shown, "mask.fields") ==
             from(Json::array({"ssn", "iban"}), "DATABRIDGE_MASK"));
  BOOST_TEST(setting(shown, "mask.mode") == from("token", "default"));
  BOOST_TEST(setting(shown, "roots")["value"].items().size() == 2U);
}

BOOST_AUTO_TEST_CASE(naming_a_mask_lifts_no_other) {
  const Folder folder;
  const std::string own = folder.write("own.toml", "mask.fields = ['iban']");
  const auto masked = [](Arguments flags, Arguments environment = {}) {
    flags.insert(flags.begin(), {"policy", "show", "--format", "json"});
    return setting(test::assay(flags, {.environment = std::move(environment)}),
                   "mask.fields")["value"];
  };
  BOOST_TEST(masked({"--mask", "ssn"}) == Json::array({"ssn"}));
  BOOST_TEST(masked({"--mask", "ssn", "--policy", own}) == Json::array({"iban", "ssn"}));
  BOOST_TEST(masked({"--policy", own}, {"DATABRIDGE_MASK=ssn"}) == Json::array({"iban", "ssn"}));
  BOOST_TEST(masked({"--mask", "ssn"}, {"DATABRIDGE_MASK=a"}) == Json::array({"a", "ssn"}));
  const std::string more = folder.write("more.toml", "extends = ['own.toml']\nmask.fields = ['a']");
  const std::string none = folder.write("none.toml", "extends = ['own.toml']\nmask.fields = []");
  BOOST_TEST(masked({"--policy", more}) == Json::array({"iban", "a"}));
  BOOST_TEST(masked({"--policy", none}) == Json::array());
  BOOST_TEST(masked({"--mask", "ssn", "--no-mask"}) == Json::array({"ssn"}));
}

BOOST_AUTO_TEST_CASE(a_policy_saved_on_windows_is_read) {
  const Folder folder;
  folder.write("TEAM.TOML", "\xEF\xBB\xBFversion = 1\r\n[limits]\r\nmax_rows = 4321\r\n");
  CHECK_MENTIONS(assay_in(folder, {"policy", "show", "--policy", "TEAM.TOML"}).out, "4321");
}

BOOST_AUTO_TEST_CASE(a_locked_key_cannot_be_loosened) {
  const Folder folder;
  const std::string org = folder.write("org.toml", "locked = ['mask']\n[mask]\nfields = ['ssn']\n");
  folder.write("team.toml", "extends = ['./org.toml']\n[mask]\nallow = ['ssn']\n");
  for (const Arguments& words : {Arguments{"policy", "check", "team.toml"},
                                 {"check", "org.toml", "--policy", org, "--no-mask"},
                                 {"serve", "--policy", org, "--no-mask", "--mask", "other"}}) {
    const Outcome outcome = assay_in(folder, words);
    BOOST_TEST(outcome.status == 2);
    CHECK_MENTIONS(outcome.err, "locked by " + org + ":1");
  }
}

BOOST_AUTO_TEST_CASE(a_mistake_is_reported_with_its_line_and_the_nearest_name) {
  const Folder folder;
  for (const auto& [text, expected] :
       {std::pair{"\n[limits]\nmax_fils = 1",
                  "p.toml:3: unknown key `limits.max_fils`; did you mean `max_files`"},
        {"[[roots]]\npath = '.'\naccess = ['file']", "did you mean `files`"},
        {"[[roots]]\npath = 'absent'", "does not exist"},
        {"[plugins.json]\nmax_dept = 1", "did you mean `max_depth`"},
        {"[limits]\nmax_files = 'many'", "p.toml:2: `limits.max_files` must be a whole number"},
        {"version = 3", "upgrade Assay"},
        {"extends = ['nothing']", "no policy pack"},
        {"a = ", "p.toml:1"}}) {
    const Outcome outcome = test::assay({"policy", "check", folder.write("p.toml", text)});
    BOOST_TEST(outcome.status == 2);
    CHECK_MENTIONS(outcome.err, expected);
  }
  BOOST_TEST(test::assay({"policy", "check", folder.write("p.toml", "\xEF\xBB\xBFversion = 1\r\n")})
                 .status == 0);
}

BOOST_AUTO_TEST_CASE(names_are_masked_as_whole_words) {
  const Folder folder;
  const auto is_masked = [&](const std::string& key) {
    folder.write("a.json", Json::object({{key, "SECRET"}, {"a", 1}, {"a", 2}}).dump());
    return !mentions(audit(folder, "inspect_file", at("a.json")).dump(), "SECRET");
  };
  for (const char* key : {"E-Mail", "Phone Number", "customerName", "billing_email", "EMAIL2"}) {
    BOOST_TEST(is_masked(key), key);
  }
  for (const char* key : {"headphones", "customer", "name"}) {
    BOOST_TEST(!is_masked(key), key);
  }
}
