// A Frictionless Data Package, or one Data Resource.
#include "base/paths.hpp"
#include "base/text.hpp"
#include "contracts/translation.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

bool is_url(std::string_view path) { return path.find("://") != std::string_view::npos; }

void require_within_package(const std::string& path) {
  if (path.empty() || path.starts_with('/') || contains(split(path, '/'), "..") ||
      path.find('\0') != std::string::npos) {
    fail("the path `{}` must lead from the package's folder to a file within it", path);
  }
}

class PackageReader {
public:
  PackageReader(Translation& source, schema::Author author) : source_(source), author_(author) {}

  TableContracts run() {
    const Json& document = source_.document;
    if (document.has("resources")) {
      check_metadata(document);
      for_each_in(document, "resources", [&](const Json& resource) { add_resource(resource); });
    } else {
      add_resource(document);
    }
    if (package_.tables.empty()) {
      fail("a Data Package needs `resources`, with at least one");
    }
    return std::move(package_);
  }

private:
  void report(const Json& part, std::string message) {
    package_.faults.push_back(
        {.code = "package.metadata", .message = std::move(message), .line = source_.line_of(part)});
  }

  // What the standard demands of the parts that say nothing of the data.
  void check_metadata(const Json& owner) {
    if (owner["name"].text().find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-._/") !=
        std::string::npos) {
      report(owner["name"], "a `name` may have only lower-case letters, digits and -._/");
    }
    for_each_in(owner, "licenses", [&](const Json& license) {
      if (!license.has("name") && !license.has("path")) {
        report(license, "a license needs a `name` or a `path`");
      }
    });
  }

  void add_resource(const Json& resource) {
    const std::string& name = required_text(resource, "name");
    if (std::ranges::any_of(package_.tables,
                            [&](const TableContract& known) { return known.names[0] == name; })) {
      fail("two resources are named `{}`", name);
    }
    check_metadata(resource);
    if (resource["profile"].text() == "tabular-data-resource" && !resource.has("schema")) {
      report(resource, "a tabular-data-resource needs a `schema`");
    }
    TableContract& table = package_.tables.emplace_back();
    table.names = {name};
    table.line = source_.line_of(resource);
    add_paths(table, resource);
    if (resource["bytes"].is_integer()) {
      table.bytes = resource["bytes"].count();
    }
    table.hash = resource["hash"].text();
    with_part(table, resource, "schema", [&](const Json& schema) { add_schema(table, schema); });
    with_part(table, resource, "dialect",
              [&](const Json& dialect) { add_dialect(table, dialect); });
    if (const std::string encoding = ascii_lower(resource["encoding"].text());
        !contains({"", "utf-8", "utf8", "utf-8-sig"}, encoding)) {
      table.reading.set("encoding", encoding);
    }
    for (const char* key : {"primaryKey", "primaryKeys", "foreignKeys"}) {
      if (resource.has(key)) {
        source_.no_effect(table, resource[key],
                          fmt::format("`{}` has no effect outside the resource's `schema`", key));
      }
    }
  }

  void add_paths(TableContract& table, const Json& resource) {
    const Json& path = resource["path"];
    const std::string what = fmt::format("the resource `{}`", table.names[0]);
    if (path.is_null() && resource.has("data")) {
      source_.not_applied(table, resource, what, "its data is in no file");
      return;
    }
    const auto paths =
        path.is_array() ? path.strings() : std::vector{required_text(resource, "path")};
    if (paths.empty()) {
      fail("`path` must name at least one file");
    }
    if (std::ranges::any_of(paths, is_url)) {
      source_.not_applied(table, path, what, "its `path` is a URL, and nothing is fetched");
      return;
    }
    at(path, [&] { std::ranges::for_each(paths, require_within_package); });
    table.paths = paths;
    const Catalog& catalog = source_.context.catalog();
    if (const Offering* format = catalog.format_for_name("a." + resource["format"].text());
        format != nullptr && format != catalog.format_for_name(paths.front())) {
      table.reading.set("as", resource["format"]);
    }
  }

  // A schema or a dialect is an object, or the path of a file that holds one.
  void with_part(TableContract& table, const Json& resource, const char* key,
                 const std::function<void(const Json&)>& use) {
    const Json& part = resource[key];
    at(part, [&] {
      if (part.is_object()) {
        use(part);
      } else if (is_url(part.text())) {
        source_.not_applied(table, part, fmt::format("the {} of `{}`", key, table.names[0]),
                            "it is a URL, and nothing is fetched");
      } else if (!part.is_null()) {
        require_within_package(part.text());
        const std::string path = normal_path(parent_path(source_.path), part.text());
        if (!may_refer_to(source_.context, author_, path)) {
          fail("{} is outside the roots", path);
        }
        package_.other_files.emplace_back(path, os::current_version(path));
        Translation file(source_.context, path);
        file.run([&] { use(file.document); });
      }
    });
  }

  void add_schema(TableContract& table, const Json& schema) {
    TableSchema& made = table.schema =
        TableSchema(schema, source_.context.mask(), TableSchema::Setting::package);
    for (Key& key : made.keys) {
      key.resource = key.resource == table.names[0] ? "" : key.resource;
      const auto is_meant = [&](const Json& other) { return other["name"].text() == key.resource; };
      if (!key.resource.empty() && source_.document.has("resources") &&
          std::ranges::none_of(source_.document["resources"].items(), is_meant)) {
        report(schema["foreignKeys"],
               fmt::format("a foreign key refers to `{}`, which is no resource of the package",
                           key.resource));
      }
    }
  }

  void add_dialect(TableContract& table, const Json& dialect) {
    static const std::map<std::string, const char*> options{{"delimiter", "delimiter"},
                                                            {"quoteChar", "quote"},
                                                            {"commentChar", "comment"},
                                                            {"nullSequence", "null_values"}};
    for (const auto& [key, value] : dialect.members()) {
      if (key == "csv" || key == "excel" || key == "sql") {
        add_dialect(table, value);
      } else if (const auto option = options.find(key); option != options.end()) {
        table.reading.set(option->second, value.text());
      } else if (key == "header" && value == Json(false)) {
        table.reading.set("header_row", 0);
        table.schema.names = TableSchema::Names::unused;
      } else if (key == "headerRows" && value.items().size() == 1) {
        table.reading.set("header_row", value.items().front().count());
      } else if (key == "headerCase" && value == Json(false)) {
        table.schema.names = std::max(table.schema.names, TableSchema::Names::any_case);
      } else if (contains({"sheetName", "sheet", "table"}, key) && value.is_string()) {
        table.table = value.text();
      } else if ((key == "doubleQuote" && value == Json(false)) ||
                 contains({"escapeChar", "headerRows", "commentRows", "sheetNumber", "sheet",
                           "property", "itemKeys"},
                          key)) {
        source_.not_applied(table, value, fmt::format("the dialect's `{}`", key),
                            "Assay has no such reading option");
      }
    }
  }

  Translation& source_;
  schema::Author author_;
  TableContracts package_{"Data Package"};
};

} // namespace

bool is_data_package(const Json& document) {
  return !document.has("fields") && (document.has("resources") || document["schema"].has("fields"));
}

TableContracts from_data_package(Translation& source, schema::Author author) {
  return PackageReader(source, author).run();
}

} // namespace assay::contracts
