// Personal values that have no header of their own: beside a label, or known only by their shape.
#include "formats/xlsx_support.hpp"
#include "sql/sql_support.hpp"

using namespace assay;
using namespace assay::test;

namespace {

struct Layout {
  std::string file;
  // $E is an address, $P a number to dial and $N a word with no shape. A workbook's cells end in a
  // bar.
  std::string text;
};

std::vector<Layout> hiding_layouts() {
  return {
      {"field.xml", "<r><field name='email'>$N</field><field name='city'>Oslo</field></r>\n"},
      {"attribute.xml", "<r><f value='$N' name='Customer name'/><f name='phone' value='$P'/></r>"},
      {"child.xml", "<r><f><key>email</key><value><b>$E</b></value></f><c type='phone'>$P</c></r>"},
      {"pair.json", R"([{"name":"email","value":"$N"},{"name":"city","value":"Oslo"}])"},
      {"late.json", R"({"a":[{"value":"$N",)" + repeated(R"("n":1,)", 600) + R"("key":"phone"}]})"},
      {"nested.jsonl", R"({"id":1,"form":[{"label":"E-mail address:","values":["$E"]}]})"},
      {"quoted.jsonl", R"({"id":1,"body":"{\"field\":\"email\",\"value\":\"$N\"}"})"},
      {"pair.yaml", "- name: email\n  value: $N\n- {value: $N, type: phone}\n"},
      {"arrays.json", R"([["Staff"],["id","email","city"],[1,"$N","Oslo"],[2,["$E"],"Rome"]])"},
      {"arrays.jsonl", "[\"id\",\"customer_name\"]\n[1,\"$N\"]\n"},
      {"frame.json", R"([{"t":{"columns":["id","phone"],"data":[[1,"$N"],[2,"$P"]]}}])"},
      {"entries.json", R"([{"e":[["city","Oslo"],["email","$E"],["phone","$P"]]}])"},
      {"rows.csv", "id,field,value\n1,city,Oslo\n1,customer_name,$N\n2,city,Rome\n"},
      {"sorted.csv", "key,value\n" + repeated("city,Oslo\n", 3000) + "phone,$N\n"},
      {"contacts.csv", "id,via,to\n1,email,$E\n2,phone,$P\n3,post,Oslo\n4,email,$E\n"},
      {"side.csv", "name,Ann,Bob\nage,30,40\nemail,$E,$E\ncustomer_name,$N,$N\n"},
      {"side_secret.csv", "field,a,b\nage,30,40\nphone,0301234567,0307654321\npassword,$N,$N\n"},
      {"side_words.csv", "field,first,second\nCustomer name,$E,$E\nCity,Oslo,Rome\n"},
      {"side_top.csv", "customer_name,$E,$E\nphone,$P,$P\nage,30,40\n"},
      {"card.csv", "Email:,$E\nCity:,Oslo\n"},
      {"block.csv", "Email:,$E\nCustomer name:,$E\n\nid,item,qty\n1,tea,2\n2,jam,3\n"},
      {"block_wide.csv", "Order:,17,Email:,$E\nid,item,qty,n\n1,tea,2,1\n2,jam,3,1\n"},
      {"block_narrow.csv", "Email:,$E\nitem,colour\ntea,green\njam,red\n"},
      {"block_line.csv", "Email: $E\n\nid,item\n1,tea\n2,jam\nPhone: $P\n"},
      {"lower.csv", "sku,item,qty\n" + repeated("1,tea,2\n", 3000) + "id,email,n\n1,$E,3\n"},
      {"lower_words.csv", "name,city\nAnn,Oslo\nBob,Rome\nwho,email\nCy,\nDi,$E\n"},
      {"lower_first.csv", "item,qty\ntea,2\njam,3\ncustomer_name,qty\n$E,3\n$E,4\n"},
      {"rows.xlsx", "Field|Value\nCity|Oslo\nEmail|$N"},
      {"side.xlsx", "Name|Ann|Bob\nAge|30|40\nPhone|$P|$P"},
      {"block.xlsx", "Email:|$E\nPhone:|$P\n\nid|item|qty\n1|tea|2\n2|jam|3"},
      {"lower.xlsx", "sku|item|qty\n" + repeated("1|tea|2\n", 300) + "id|email|n\n1|$E|3"},
      {"numbers.db", R"(CREATE TABLE t(id INT, n REAL); INSERT INTO t VALUES(1, 2),
                        (2, '{"email":"$E"}'))"},
      {"pairs.db", R"(CREATE TABLE t(meta_key, meta_value); INSERT INTO t VALUES('city', 'Oslo'),
                      ('billing_phone', '$P'))"},
  };
}

void write(const Folder& folder, const Layout& layout, unsigned seed) {
  std::mt19937 random(seed);
  std::string text = layout.text;
  for (size_t at = text.find('$'); at != std::string::npos; at = text.find('$', at)) {
    std::string name = "SECRET";
    for (int letter = 0; letter < 4; ++letter) {
      name += static_cast<char>('a' + random() % 26);
    }
    text.replace(at, 2,
                 text[at + 1] == 'P'   ? fmt::format("+1 415 555 99{}", 10 + random() % 90)
                 : text[at + 1] == 'E' ? name + "@x.example"
                                       : name);
  }
  if (layout.file.ends_with(".db")) {
    make_database(folder.path(layout.file), text);
  } else {
    folder.write(layout.file, layout.file.ends_with(".xlsx")
                                  ? Book(sheet_data(text)).bytes(ZIP_CM_STORE)
                                  : text);
  }
}

// What every tool that shows or tests values says of one file.
Json transcript(const Layout& layout, unsigned seed) {
  const Folder folder;
  const Folder aside;
  write(folder, layout, seed);
  const std::string type = layout.file.substr(layout.file.find('.'));
  const std::string other = aside.write("other" + type, type == ".xml" ? "<r/>" : "[]");
  const std::string schema = aside.write("s.json", R"({"$defs": {"v": {"not": {"type": "string",
      "pattern": "SECRET[a-m]|99[1-4]"}, "items": {"$ref": "#/$defs/v"},
      "additionalProperties": {"$ref": "#/$defs/v"}}}, "allOf": [{"$ref": "#/$defs/v"}]})");
  Analyst analyst(folder, {"--workdir", folder.path(), "--root", aside.path(), "--policy",
                           aside.write("p.toml", "mask.mode = 'refuse'")});
  Json results;
  const auto call = [&](const char* tool, Json arguments, const Json& more = {}) {
    arguments.update(more);
    Json result = analyst.call(tool, arguments);
    result.erase("filter_id");
    result.erase("expires_at");
    drop_incidentals(result, folder);
    drop_incidentals(result, aside);
    return results.push(std::move(result));
  };
  const Json filter = analyst.call(
      "register_filter", Json::object({{"code", "def filter_item(data):\n  return str(data)"}}));
  const Json source = Json::object({{"source", layout.file.substr(0, layout.file.find('.'))}});
  const Json path = Json::object({{"path", folder.path(layout.file)}});
  for (const char* text : {"{}", R"({"header_row": 0})", R"({"header_row": 1})",
                           R"({"header_row": 2})", R"({"delimiter": "none"})"}) {
    const Json options = Json::parse(text);
    if (!options.members().empty() && type != ".csv" && type != ".xlsx") {
      break;
    }
    for (const char* tool : {"describe_source", "preview_table", "profile_table"}) {
      call(tool, source, options);
    }
    call("profile_dataset", path, options);
    call("inspect_file", Json::object({{"path", path["path"]}, {"schema_path", schema}}), options);
    call("compare_versions", Json::object({{"left_path", path["path"]}, {"right_path", other}}),
         options);
    call("run_filter",
         Json::object({{"filter_id", filter["filter_id"]}, {"file_path", path["path"]}}), options);
  }
  for (const char* strategy : {"json_format", "csv_normalize"}) {
    call("preview_repair", path, Json::object({{"strategy", strategy}}));
  }
  call("generate_report", Json::object({{"path", folder.path()}}));
  test::assay({"baseline", "save", folder.path(), "--file", aside.path("b.json")});
  results.push(Json::parse(read_file(aside.path("b.json")))["files"]);
  drop_incidentals(results, folder);
  return results;
}

} // namespace

BOOST_AUTO_TEST_CASE(layouts_that_differ_in_masked_values_give_equal_output) {
  for (const Layout& layout : hiding_layouts()) {
    const Json left = transcript(layout, 1);
    const Json right = transcript(layout, 2);
    for (size_t index = 0; index < left.items().size(); ++index) {
      const std::string text = left.items()[index].dump();
      BOOST_CHECK_MESSAGE(left.items()[index] == right.items()[index] &&
                              !mentions(text, "SECRET") && !mentions(text, "555 99"),
                          layout.file << ", call " << index << ": " << text.substr(0, 700));
    }
    BOOST_TEST((mentions(left.dump(), "***") || mentions(left.dump(), "is masked")), layout.file);
  }
}

BOOST_AUTO_TEST_CASE(contacts_are_hidden_in_each_form_and_under_other_keys) {
  const std::vector<Layout> layouts{
      {"dots.csv", "id,type,value\n1,phone,555.010.0199\n2,phone,555.010.0198\n"},
      {"forms.json",
       R"({"telecom":[{"system":"phone","value":"+1.555.010.0199"}, {"system":"phone","value":"+49 30/1230199"},
          {"system":"phone","value":"555-010-0199 x12"}]})"},
      {"keys.json",
       R"([{"type":"email","address":"b@x.example"},{"type":"phone","number":"555-010-0199"}])"},
      {"before.csv", "id,contact,type\n1,ann@x.example,email\n2,555-010-0199,phone\n"},
      {"unnamed.csv", "id,whom,via\n1,ann@x.example,email\n2,555-010-0199,fax\n"},
      {"fax.csv", "id,contact_type,contact\n1,email,ann@x.example\n2,fax,555-010-0199\n"},
      {"log.csv", "id,field,old_value,new_value\n1,phone,5550100199,5550100198\n"},
      {"short_log.csv", "id,field,old,new\n1,phone,5550199,5550198\n"},
      {"titled.jsonl", R"({"values":[["Contacts","March"],["id","email"],["1","a@x.example"]]})"},
      {"label_title.jsonl",
       R"({"values":[["Phones","March"],["id","email"],["1","a@x.example"]]})"},
      {"line.csv", "Phone\nhome,work\n555-010-0199,555-010-0198\n555-011-0199,555-011-0198\n"},
      {"survey.csv", "id,question,answer\n1,What is your email address?,a@x.example\n1,Age,33\n"},
      {"mention.json", R"([{"key":"phoneE164","value":"+15550100199"}])"},
      {"side_fax.csv", "Name,Ann\nPhone,555-010-0199\nFax,555-010-0198\n"},
      {"side_slash.csv", "Name,Ann\nPhone,030/1230199\nAge,30\n"},
  };
  const Folder folder;
  for (const Layout& layout : layouts) {
    write(folder, layout, 1);
  }
  Analyst analyst(folder, {"--workdir", folder.path()});
  const Json filter = analyst.call(
      "register_filter", Json::object({{"code", "def filter_item(data):\n  return str(data)"}}));
  for (const Layout& layout : layouts) {
    const std::string source = layout.file.substr(0, layout.file.find('.'));
    const Json arguments =
        Json::object({{"filter_id", filter["filter_id"]}, {"file_path", layout.file}});
    for (const std::string& text :
         {analyst.call("preview_table", Json::object({{"source", source}}))["rows"].dump(),
          analyst.call("run_filter", arguments)["result_text"].dump()}) {
      BOOST_TEST((mentions(text, "tok_") && !mentions(text, "0199") && !mentions(text, "0198") &&
                  !mentions(text, "@")),
                 layout.file << ": " << text);
    }
  }
}

BOOST_AUTO_TEST_CASE(short_figures_are_hidden_beside_a_name_that_the_owner_masks) {
  const Folder folder;
  folder.write("pairs.csv", "name,value\npin,1234\nfloor,2\n");
  folder.write("log.csv", "field,old_value,new_value\nsalary,900,950\n");
  Analyst analyst(
      folder, {"--mask", "pin,salary", "--policy", folder.write("p.toml", "mask.mode = 'refuse'")});
  BOOST_TEST(analyst.rows("SELECT * FROM pairs LIMIT 1", "pairs") == R"([["pin","***"]])");
  BOOST_TEST(analyst.rows("SELECT * FROM log", "log") == R"([["salary","***","***"]])");
}

BOOST_AUTO_TEST_CASE(ordinary_data_that_names_a_masked_field_stays_open) {
  const std::vector<Layout> layouts{
      {"a.csv", "channel,amount\nemail,120\nphone,80\nweb,300\n"},
      {"b.csv", "channel,amount\nemail,120\nphone,n/a\nemail,pending\nweb,1250000\n"},
      {"c.csv", "channel,2025,2026\nEmail,950000,1250000\nPhone,2500000,7\nWeb,1,2\n"},
      {"d.csv", "id,channel,day,ref\n1,email,2026-01-05,2026-000123\n2,phone,05-01-2026,A7\n"},
      {"e.csv", "item,aisle\nMobile phone,North\nGift card,South\nStreet bike,East\n"},
      {"f.csv", "name,price\nLaptop,999\nPhone,499\nTablet,call us\nPhone case,9\n"},
      {"g.csv", "field,type,description\nid,integer,Key\nemail,text,Where to write\n"},
      {"h.csv", "id,type,value\n1,email,12.5\n2,phone,80\n"},
      {"i.csv", "Phone sales,,\nid,model,units\n1,A,2\n2,B,3\n"},
      {"j.csv", ",Orders by phone,\nid,model,units\n1,A,2\n2,B,3\n"},
      {"k.csv", "Customer name,Acme Ltd,\n\nid,model,units\n1,A,2\n2,B,3\n"},
      {"l.csv", "channel;cost\nemail;1 250 000\nphone;12,50\nweb;TBD\n"},
      {"m.jsonl", R"({"channel":"email","value":3,"tags":["email","web"],"by":[["phone",80]]})"},
      {"n.json", R"([{"name":"Phone case","value":9},{"name":"email","required":true}])"},
      {"p.xlsx", "Email:||shop@x.example\n\nitem|qty|n\ntea|1|2\njam|2|3"},
      {"o.xlsx", "Channel|Amount\nEmail|120\nPhone|80\nWeb|300"},
      {"q.csv", "item,price\nLaptop,1200\nPhone,call us\nDesk,300\n"},
      {"r.csv", "item,model\nLaptop,X1\nPhone,Pixel\nTablet,iPad Air\n"},
      {"s.csv", "channel,revenue\nEmail,1250000\nPhone,2300000\nWeb,pending\n"},
      {"t.csv", "column,type,example\nid,int,1\nemail,text,string\nage,int,33\n"},
      {"u.csv",
       "product,sku,price\nLaptop,100-200-300,1200\nPhone,100-200-301,800\nDesk,100-200-302,300\n"},
      {"v.csv", "name,category,value\nPhone,Electronics,800\nSofa,Furniture,900\n"},
      {"w.json", R"([{"name":"Email","value":400},{"name":"Social","value":300}])"},
      {"y.csv", "Phones\nmodel,price\nA,100\nB,200\n"},
      {"z.jsonl", R"({"rows":[["Sofa","Home"],["Phone","Electronics"],["Desk","Office"]]})"},
  };
  const Folder folder;
  for (const Layout& layout : layouts) {
    write(folder, layout, 1);
  }
  Analyst masked(folder, {"--workdir", folder.path()});
  Analyst open(folder, {"--workdir", folder.path(), "--no-mask"});
  const auto shown = [](Analyst& analyst, const std::string& file) {
    const Json filter = analyst.call(
        "register_filter", Json::object({{"code", "def filter_item(data):\n  return str(data)"}}));
    return Json::array(
        {analyst.call("preview_table", Json::object({{"source", file.substr(0, 1)}})),
         analyst.call("run_filter", Json::object({{"filter_id", filter["filter_id"]},
                                                  {"file_path", file}}))["result_text"]});
  };
  for (const Layout& layout : layouts) {
    const Json result = shown(masked, layout.file);
    BOOST_TEST(result == shown(open, layout.file));
    BOOST_TEST(result.items()[0].has("rows"), result);
  }
}

BOOST_AUTO_TEST_CASE(the_rest_of_such_a_file_is_shown) {
  const Folder folder;
  for (const Layout& layout : hiding_layouts()) {
    write(folder, layout, 1);
  }
  folder.write(
      "group.csv",
      "Customer email addresses,,,\nid,home,work,total\n1,a@x.example,,5\n2,b@x.example,,7\n");
  Analyst analyst(folder, {"--workdir", folder.path()});
  const Json filter = analyst.call(
      "register_filter", Json::object({{"code", "def filter_item(data):\n  return str(data)"}}));
  for (const char* file : {"field.xml", "pair.json", "arrays.json", "rows.csv"}) {
    check_has(analyst
                  .call("run_filter",
                        Json::object({{"filter_id", filter["filter_id"]}, {"file_path", file}}))
                  .dump(),
              "Oslo");
  }
  BOOST_TEST(analyst.rows("SELECT sum(qty) FROM block_csv", "block_csv") == "[[5]]");
  check_has(analyst.rows("SELECT * FROM contacts LIMIT 1", "contacts"), R"([[1,"email","tok_)");
  BOOST_TEST(analyst.rows("SELECT sum(total) FROM \"group\"", "group") == "[[12]]");
}

BOOST_AUTO_TEST_CASE(a_header_row_rules_on_a_file_that_is_read_in_pieces) {
  const Folder folder;
  folder.write("a.jsonl", "[\"id\",\"email\"]\n" + repeated("[1,null]\n", 300'000) + "[2,\"x\"]\n");
  const std::string schema = folder.write("s.json", R"({"items": {"not": {"type": "number",
      "minimum": 5}}, "if": {"items": [{"const": 2}]}, "then": {"items": [{}, {"pattern": "y"}]}})");
  check_has(Analyst(folder)
                .call("inspect_file", Json::object({{"path", "a.jsonl"}, {"schema_path", schema}}))
                .dump(),
            "is masked");
}
