#include "base/text.hpp"
#include "formats/probed.hpp"
#include "formats/xml_scanning.hpp"
#include "xml_core/reference.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <random>
#include <utility>

using namespace assay;
using namespace assay::test;
using namespace std::string_literals;

namespace {

// "code@line:column" for each finding.
std::string places(const Json& result) {
  std::string text = result["failure"].text();
  for (const Json& finding : result["findings"].items()) {
    text += fmt::format("{}{}@{}:{}", text.empty() ? "" : " ", finding["code"].text(),
                        finding["line"].count(), finding["column"].count());
  }
  return text;
}

Json validate(std::string_view bytes) { return probe_bytes("validate", "a.xml", bytes); }

// Entities that grow tenfold with each level, up to &e9;.
std::string entity_tower() {
  std::string text = "<!DOCTYPE a [<!ENTITY e0 'word'>";
  for (int level = 1; level < 10; ++level) {
    text += fmt::format("<!ENTITY e{} '{}'>", level, repeated(fmt::format("&e{};", level - 1), 10));
  }
  return text + "]>";
}

std::string schema(std::string_view body) {
  return fmt::format("<xs:schema xmlns:xs='http://www.w3.org/2001/XMLSchema'>\n{}</xs:schema>",
                     body);
}

// A folder with an XSD for orders, whose types are in a second file.
struct Contract {
  Contract() {
    folder.write("rules/shared types/types.xsd", schema(R"(
      <xs:simpleType name="sku"><xs:restriction base="xs:string">
        <xs:pattern value="[A-Z]\d+"/></xs:restriction></xs:simpleType>
      <xs:simpleType name="count"><xs:restriction base="xs:integer">
        <xs:maxInclusive value="99"/></xs:restriction></xs:simpleType>)"));
    xsd = folder.write("rules/main/orders.xsd", schema(R"(
      <xs:include schemaLocation="../shared%20types/types.xsd"/>
      <xs:import namespace="http://www.w3.org/XML/1998/namespace"/>
      <xs:element name="orders"><xs:complexType><xs:sequence>
        <xs:element name="order" maxOccurs="unbounded"><xs:complexType>
          <xs:sequence>
            <xs:element name="sku" type="sku"/><xs:element name="count" type="count"/>
          </xs:sequence>
          <xs:attribute name="id" type="count" use="required"/><xs:attribute ref="xml:lang"/>
        </xs:complexType></xs:element></xs:sequence></xs:complexType>
        <xs:unique name="ids"><xs:selector xpath="order"/><xs:field xpath="@id"/></xs:unique>
      </xs:element>)"));
  }

  Json check(std::string_view document) const {
    return probe({"validate", folder.write("data/a.xml", document), "read.schema=" + xsd});
  }

  const std::string order = "<order id='1' xml:lang='en'><sku>A1</sku><count>2</count></order>";
  Folder folder;
  std::string xsd;
};

} // namespace

BOOST_AUTO_TEST_CASE(each_fault_is_named_and_placed) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "xml.no-root@1:1"},
      {"<a>\n<b>text", "xml.truncated@2:8"},
      {"<a>\n é<b></c></a>", "xml.end-tag@2:8"},
      {"<a>\r\n\r\n<b c='1' c='2'/></a>", "xml.repeated-attribute@3:17"},
      {"<a>😀 R & D</a>", "xml.reference@1:9"},
      {"<a>&nbsp;</a>", "xml.unknown-entity@1:10"},
      {"<a b=1/>", "xml.attribute@1:6"},
      {"<a/>\n<b/>", "xml.outside-root@2:1"},
      {"<a>\n<p:b/></a>", "xml.unknown-prefix@2:7"},
      {"\n<?xml version='1.0'?><a/>", "xml.declaration@2:7"},
      {"<a>\ncaf\xE9 au lait</a>", "xml.encoding@2:4"},
      {"<a>\nthe parser skips this when it comes late: \xF6\xA2\xA2\xBE</a>", "xml.encoding@2:43"},
      {"<a>\x01</a>", "xml.character@1:5"},
      {"<a>" + repeated("<b>some text</b>\n", 100000) + "<b></a>", "xml.end-tag@100001:6"},
  };
  for (const auto& [bytes, expected] : cases) {
    BOOST_TEST(places(validate(bytes)) == expected);
  }
}

BOOST_AUTO_TEST_CASE(verdicts_cover_doctypes_encodings_and_limits) {
  expect_verdicts(
      "a.xml",
      {{"BOM", "\xEF\xBB\xBF<?xml version='1.0'?>\r\n<a/>\r\n", ""},
       {"UTF-16", utf16("<a>caf\xE9</a>"), ""},
       {"declared", "<?xml version='1.0' encoding='windows-1252'?><a>\x80</a>", ""},
       {"unknown", "<?xml version='1.0' encoding='no-such'?><a/>",
        "unchecked xml.unknown-encoding"},
       {"NUL after the root", "<a/>\0junk"s, "error xml.character"},
       {"half a character", "<a/>\xC3", "error xml.encoding"},
       {"DOCTYPE", "<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>", ""},
       {"refused", "<!DOCTYPE a><a/>", "error xml.doctype", {"allow_doctype=false"}},
       {"no namespaces", "<p:a/>", "", {"namespaces=false"}},
       {"growth in text", entity_tower() + "<a>&e9;</a>", "unchecked xml.expansion"},
       {"growth in a value", entity_tower() + "<a b='&e9;'/>", "unchecked xml.expansion"},
       {"deep", repeated("<a>", 9000) + repeated("</a>", 9000), ""},
       {"too deep", repeated("<a>", 20000) + repeated("</a>", 20000), "unchecked xml.depth"},
       {"long text", "<a>" + repeated("ab> ", 500000) + "</a>", ""}});
}

BOOST_AUTO_TEST_CASE(external_files_are_never_loaded) {
  const Folder folder;
  const std::string broken = folder.write("broken.txt", "<<< &");
  const std::string document =
      fmt::format("<!DOCTYPE a SYSTEM '{0}' [<!ENTITY e SYSTEM '{0}'>]><a>&e;</a>", broken);
  BOOST_TEST(summary(probe({"validate", folder.write("a.xml", document)})) == "");
}

BOOST_AUTO_TEST_CASE(root_tag_has_its_namespace_and_messages_quote_nothing) {
  for (const std::string prolog : {"", "<!DOCTYPE p:a>"}) {
    BOOST_TEST(validate(prolog + "<p:a xmlns:p='urn:x'/>")["facts"]["root_tag"].text() ==
               "{urn:x}a");
  }
  for (const char* bytes : {"<secret></other>", "<a>&secret;</a>", "<secret:a/>", "<a secret/>",
                            "<a><secret b='1'", "<?xml version='secret'?><a/>"}) {
    const Json result = validate(bytes);
    BOOST_TEST(summary(result).starts_with("error xml."));
    BOOST_TEST(!mentions(result.dump(), "secret"));
  }
}

BOOST_AUTO_TEST_CASE(reader_ties_each_value_to_its_bytes) {
  const std::string document = "<list>\n <p:who xmlns:p='u' email=\"a&amp;b\">\n"
                               "  <email>c<![CDATA[<d>]]><!-- e -->f</email><none/>tail</p:who>\n"
                               "</list>";
  const Json documents = Json::parse(R"([{"list":{"who":{"@xmlns:p":"u","@email":"a&b",
    "email":"c<d>f","none":"","#text":"tail"}}}])");
  const Json scalars = Json::parse(R"([["@xmlns:p","'u'"],["@email","\"a&amp;b\""],
    ["email","c<![CDATA[<d>]]><!-- e -->f"],["none",""],["#text","tail"]])");
  for (const std::string prolog : {"", "<!DOCTYPE list [<!-- ]> -->]>\n"}) {
    const Json result = probe_bytes("read", "a.xml", prolog + document);
    BOOST_TEST(result["documents"] == documents);
    BOOST_TEST(result["scalars"] == scalars);
    BOOST_TEST(summary(result) == "warning xml.prefixes");
  }
  const Json wide = probe_bytes("read", "a.xml", utf16("<a><x>\xE9</x><email>b@c</email></a>"));
  BOOST_TEST(wide["documents"] == Json::parse(R"([{"a":{"x":"é","email":"b@c"}}])"));
  BOOST_TEST(wide["scalars"].items().at(1).items().at(1).text() == utf16("b@c").substr(2));
}

BOOST_AUTO_TEST_CASE(reader_says_when_it_cannot_place_every_value) {
  expect_verdicts("a.xml",
                  {{"damage", "<a><email>b</a>", "error xml.end-tag"},
                   {"entity", "<!DOCTYPE a [<!ENTITY e 'b@c'>]><a><email>&e;</email></a>",
                    "unchecked xml.unreadable"},
                   {"default", "<!DOCTYPE a [<!ATTLIST a email CDATA 'b@c'>]><a/>",
                    "unchecked xml.unreadable"}},
                  "read");
}

BOOST_FIXTURE_TEST_CASE(each_violation_of_an_xsd_is_placed_at_its_element, Contract) {
  BOOST_TEST(places(check("<orders>" + order + "</orders>")) == "");
  BOOST_TEST(places(check("<!DOCTYPE orders SYSTEM 'absent.dtd'><orders>" + order + "</orders>")) ==
             "");
  const Json result = check("<orders>\n"
                            "<order id='777'><sku>😀secret</sku><count>777</count></order>\n"
                            "<order secret='1'><sku>A1</sku></order>\n"
                            "<order id='3'>secret<sku>A1</sku><count>secret</count></order>\n"
                            "<order id='3'><sku>A1</sku><count>1</count><secret/></order>\n"
                            "</orders>");
  BOOST_TEST(places(result) ==
             "schema.range@2:1 schema.pattern@2:17 schema.range@2:35 schema.content@3:1 "
             "schema.required@3:1 schema.unknown-attribute@3:1 schema.content@4:1 schema.type@4:34 "
             "schema.content@5:1 schema.unique@5:1 schema.unknown-element@5:44");
  BOOST_TEST(first_finding(result)["message"].text() ==
             "attribute id of element order is above the maxInclusive 99");
  BOOST_TEST(!mentions(result.dump(), "secret"));
  BOOST_TEST(!mentions(result.dump(), "777"));
  BOOST_TEST(summary(check("<orders>" + order)) == "error xml.truncated");
}

BOOST_FIXTURE_TEST_CASE(a_document_cannot_choose_its_own_schema, Contract) {
  const std::string own = folder.write("data/own.xsd", "<schema xmlns='http://www.w3.org/2001/"
                                                       "XMLSchema' targetNamespace='urn:own'>"
                                                       "<element name='a'/></schema>");
  BOOST_TEST(summary(check("<a xmlns='urn:own' xmlns:i='http://www.w3.org/2001/XMLSchema-instance' "
                           "i:schemaLocation='urn:own " +
                           own + "'/>")) == "error schema.unknown-element");
  BOOST_TEST(summary(check("<a xmlns:i='http://www.w3.org/2001/XMLSchema-instance' i:type='sku'>"
                           "A1</a>")) == "error schema.unknown-element");
  BOOST_TEST(summary(check("<!DOCTYPE a [<!ELEMENT a EMPTY>]><a/>")) ==
             "error schema.unknown-element");
}

BOOST_FIXTURE_TEST_CASE(an_emoji_is_one_character_however_its_type_is_reached, Contract) {
  const std::pair<std::string, std::string> facets[] = {
      {"minLength", "😀"}, {"length", "&#x1F600;"}, {"length", "😀😀😀"}, {"maxLength", "😀😀😀"}};
  for (const auto& [facet, wrong] : facets) {
    xsd = folder.write("length.xsd", schema(fmt::format(R"(
      <xs:simpleType name="t"><xs:restriction base="xs:token"><xs:{} value="2"/></xs:restriction>
      </xs:simpleType>
      <xs:element name="plain" type="t"/><xs:attribute name="c" type="t"/>
      <xs:element name="typed" type="xs:string"/>
      <xs:element name="either"><xs:simpleType><xs:union memberTypes="xs:int t"/></xs:simpleType>
      </xs:element>
      <xs:element name="list"><xs:simpleType><xs:list itemType="t"/></xs:simpleType></xs:element>
      <xs:element name="open"><xs:complexType><xs:sequence><xs:any minOccurs="0"/></xs:sequence>
        <xs:anyAttribute/></xs:complexType></xs:element>)",
                                                        facet)));
    for (const char* form :
         {"<plain> {} </plain>", "<either>{}</either>", "<list>xy {}</list>", "<open c='{}'/>",
          "<open><plain>{}</plain></open>",
          "<typed xmlns:i='http://www.w3.org/2001/XMLSchema-instance' i:type='t'>{}</typed>"}) {
      BOOST_TEST_CONTEXT(facet << " " << form) {
        BOOST_TEST(summary(check(fmt::format(fmt::runtime(form), "😀😀"))) == "");
        BOOST_TEST(summary(check(fmt::format(fmt::runtime(form), wrong))).starts_with("error"));
      }
    }
  }
}

// Loaded first, Xerces-C keeps its own functions, as it does when linked with -Bsymbolic.
BOOST_FIXTURE_TEST_CASE(a_xerces_that_cannot_be_mended_leaves_an_emoji_unchecked, Contract) {
  xsd = folder.write("text.xsd", schema("<xs:element name='a' type='xs:string'/>"));
  BOOST_TEST(summary(check("<a>😀</a>")) == "");
  const Outcome unmended =
      run({built("bin/plugin_probe"), "validate", folder.path("data/a.xml"), "read.schema=" + xsd},
          {.environment = {"LD_PRELOAD=" XERCES_LIBRARY, "ASAN_OPTIONS=verify_asan_link_order=0"}});
  BOOST_TEST(summary(unmended.json()) == "unchecked schema.length");
}

BOOST_FIXTURE_TEST_CASE(numbers_dates_and_durations_keep_the_rules_of_their_types, Contract) {
  struct Case {
    std::string type;
    std::string facet;
    Arguments valid;
    Arguments invalid;
  };
  const Case cases[] = {
      {"decimal", "", {"1.", ".5"}, {".", "+.", "-."}},
      {"double", "", {"1.e1", "NaN", "-INF"}, {"+.", "-."}},
      {"double", "minInclusive value='0'", {"INF", "-0"}, {"NaN", "-1e-310"}},
      {"double", "minExclusive value='0'", {"1e-310"}, {"NaN", "0"}},
      {"double", "enumeration value='NaN'", {"NaN"}, {"1"}},
      {"float", "maxInclusive value='1'", {"1.00000001"}, {"NaN", "1.001"}},
      {"duration", "", {"P0Y", "-PT1.5S"}, {"PY", "PTS", "P1YM", "PT1HM"}},
      {"duration", "maxInclusive value='PT1S'", {"PT1.0S", "-P1Y"}, {"PT1.5S", "PT4294967296S"}},
      {"duration", "minExclusive value='PT0S'", {"PT0.001S"}, {"PT0S", "-PT0.1S"}},
      {"duration", "enumeration value='PT1M0.1S'", {"PT60.10S"}, {"PT1M"}},
      {"duration", "maxInclusive value='P1M'", {"P27D", "P1M"}, {"P30D", "P32D", "P400Y"}},
      {"hexBinary", "enumeration value='0aFF'", {"0aFF", "0Aff"}, {"0bFF", "0a"}},
      {"token", "enumeration value='ab'", {"ab"}, {"AB"}},
      {"time", "", {"24:00:00"}, {"23:59:60", "10:00:00.Z"}},
      {"gYear", "maxInclusive value='2020'", {"2019"}, {"4294969315"}},
      {"dateTime",
       "maxExclusive value='2021-01-01T00:00:00'",
       {"2020-12-30T24:00:00"},
       {"2020-12-31T24:00:00"}}};
  for (const auto& [type, facet, valid, invalid] : cases) {
    xsd = folder.write(
        "types.xsd",
        schema(fmt::format(R"(
      <xs:simpleType name="t"><xs:restriction base="xs:{}">{}</xs:restriction></xs:simpleType>
      <xs:element name="a"><xs:complexType><xs:choice>
        <xs:element name="plain" type="t"/>
        <xs:element name="list"><xs:simpleType><xs:list itemType="t"/></xs:simpleType></xs:element>
      </xs:choice></xs:complexType></xs:element>)",
                           type, facet.empty() ? "" : fmt::format("<xs:{}/>", facet))));
    const std::string all_valid = fmt::format("<a><list>{}</list></a>", join(valid, " "));
    BOOST_TEST(summary(check(all_valid)) == "", type << " " << all_valid);
    for (const std::string& value : invalid) {
      const std::string found = summary(check(fmt::format("<a><plain>{}</plain></a>", value)));
      BOOST_TEST(found.starts_with("error schema."), type << " " << value << ": " << found);
    }
  }
}

BOOST_FIXTURE_TEST_CASE(text_in_another_file_never_passes_an_xsd, Contract) {
  for (const char* doctype : {"<!DOCTYPE orders [<!ENTITY more SYSTEM 'more.xml'>]>",
                              "<!DOCTYPE orders SYSTEM 'a.dtd'>"}) {
    BOOST_TEST(summary(check(fmt::format("{}<orders>{}</orders>", doctype, order))) == "");
    BOOST_TEST(summary(check(fmt::format("{}<orders>{}&more;</orders>", doctype, order))) ==
               "unchecked xml.unreadable");
  }
}

BOOST_FIXTURE_TEST_CASE(an_unusable_xsd_is_a_failure_that_points_into_it, Contract) {
  const std::pair<std::string, std::string> cases[] = {
      {schema("<xs:element name='a'>"), "bad.xsd:2:"},
      {schema("<xs:element name='a' type='none'/>"), "bad.xsd:2:"},
      {schema("<xs:include schemaLocation='absent.xsd'/>"), "absent.xsd is missing"},
      {schema("<xs:import namespace='u' schemaLocation='scheme://a/b.xsd'/>"), "network"},
      {entity_tower() + "<a>&e9;</a>", "entities expand"},
      {"<a/>", "bad.xsd"},
  };
  for (const auto& [bytes, reason] : cases) {
    xsd = folder.write("bad.xsd", bytes);
    const std::string failure = check("<a/>")["failure"].text();
    BOOST_TEST((mentions(failure, "the XSD cannot be used") && mentions(failure, reason)), failure);
  }
}

// On documents with no DTD the scanner is also complete, so the two must agree both ways.
BOOST_AUTO_TEST_CASE(scanner_agrees_with_the_reference_on_mutated_documents) {
  void* library = dlopen(built("lib/assay/plugins/xml/xerces.so").c_str(), RTLD_LAZY);
  BOOST_TEST_REQUIRE(library != nullptr);
  const auto entry =
      reinterpret_cast<decltype(&assay_plugin_entry)>(dlsym(library, "assay_plugin_entry"));
  const auto& reference = *static_cast<const xml::Reference*>(entry(xml::reference_id, ""));

  const std::string seed =
      "<!-- c --><?go on?>\n<r xmlns='u' xmlns:p=\"v\" xmlns:q='w' p:a='1' q:a='&lt;>' a=\"'\">"
      "é &amp;&#65;&#x1F600; ]] ><p:a_name_longer_than_a_block xml:lang='en' b = '2'><![CDATA[<&]]>"
      "</p:a_name_longer_than_a_block ><é·/><e a='' aa=''/><s xmlns=''>\r\n</s></r>\n<!---->";
  const std::vector<std::string> pieces{
      "<",   ">",    "/",    "&",    ";",        "'",      "\"",     "=",      " ",    ":",
      "-",   "--",   "]]>",  "?",    "!",        "a",      "p",      "v",      "1",    "#",
      "xml", "<b>",  "</b>", "<b/>", "xmlns",    "p:",     "\t",     "\0"s,    "\x1F", "\xC3",
      "é",   "\xFF", "·",    "&#0;", "&#xD800;", "\u00D7", "\uFFFE", "\uFFFD", "😀",    "xmlns:"};
  std::mt19937 random(7);
  size_t accepted = 0;
  constexpr size_t rounds = 20000;
  for (size_t round = 0; round < rounds; ++round) {
    std::string document = (round % 2 == 0 ? "<?xml version='1.0' encoding='UTF-8'?>" : "") + seed;
    for (size_t edits = 1 + random() % 2; edits > 0; --edits) {
      const size_t at = random() % document.size();
      const size_t removed = random() % 3;
      document.replace(at, removed, random() % 4 == 0 ? "" : pieces[random() % pieces.size()]);
    }
    std::string_view left = document;
    const xml::Verdict verdict =
        reference.judge([&] { return std::exchange(left, {}); }, document.size(), {});
    const auto root = scanned(document, round % 3 == 0 ? 1 + random() % 40 : document.size());
    accepted += root ? 1 : 0;
    // The scanner leaves other versions and encodings to the reference.
    const bool is_plain = round % 2 == 1 || mentions(document, "'1.0' encoding='UTF-8'");
    if (root ? verdict.fault || *root != verdict.root_tag : !verdict.fault && is_plain) {
      BOOST_ERROR((root ? "only the scanner accepts " : "only the reference accepts ") + document);
    }
  }
  BOOST_TEST((accepted > rounds / 20 && accepted < rounds / 2), accepted);
}
