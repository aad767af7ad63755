#include "check/packages.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "check/batches.hpp"
#include "contracts/report.hpp"
#include "contracts/rules.hpp"
#include "contracts/schema_check.hpp"
#include "workers/host.hpp"

#include <openssl/evp.h>

#include <array>

namespace assay {
namespace {

struct PackageFile {
  std::string path;
  Json reading;
  bool has_schema = false;
};

struct PackageContents {
  std::vector<PackageFile> files;
  Json findings = Json::array();
};

// `declared` is an MD5 in hex, or `algorithm:hex`. Nothing for an unknown algorithm.
std::optional<bool> has_hash(std::string_view bytes, const std::string& declared) {
  const size_t colon = declared.find(':');
  const std::string algorithm = colon == std::string::npos ? "md5" : declared.substr(0, colon);
  std::array<char, EVP_MAX_MD_SIZE> digest{};
  size_t size = 0;
  if (EVP_Q_digest(nullptr, algorithm.c_str(), nullptr, bytes.data(), bytes.size(),
                   reinterpret_cast<unsigned char*>(digest.data()), &size) != 1) {
    return std::nullopt;
  }
  return to_hex({digest.data(), size}) == ascii_lower(declared.substr(colon + 1));
}

void check_digest(const JobContext& context, const contracts::TableContract& table,
                  const std::string& path, Json& findings) {
  const Input input = context.open(path);
  const std::string_view bytes = input.stored().bytes();
  Finding finding{.code = "package.digest",
                  .help = "get the file again, or update the package",
                  .line = table.line};
  if (table.bytes && *table.bytes != bytes.size()) {
    finding.message = fmt::format("{} has {}, and the package says {}", table.paths.front(),
                                  counted(bytes.size(), "byte"), with_commas(*table.bytes));
  } else if (const auto same = table.hash.empty() ? true : has_hash(bytes, table.hash); !same) {
    finding.severity = Severity::unchecked;
    finding.message = fmt::format("the algorithm of the hash `{}` is not known", table.hash);
  } else if (!*same) {
    finding.message = fmt::format("{} lacks the hash that the package gives", table.paths.front());
  }
  if (!finding.message.empty()) {
    findings.push(finding.to_json());
  }
}

PackageContents list_package(JobContext& context, const contracts::SchemaUse& use) {
  const contracts::TableContracts* package = contracts::table_contracts(context, use);
  if (package == nullptr || package->kind != "Data Package") {
    fail("{}:1: a Data Package needs `resources`, with at least one", use.path);
  }
  PackageContents contents;
  for (const Finding& fault : package->faults) {
    contents.findings.push(fault.to_json());
  }
  for (const contracts::TableContract& table : package->tables) {
    const bool has_schema = !table.schema.fields.empty();
    for (const Finding& remark :
         has_schema && !table.paths.empty() ? std::vector<Finding>() : table.remarks) {
      contents.findings.push(remark.to_json());
    }
    for (const std::string& relative : table.paths) {
      const std::string path = normal_path(parent_path(use.path), relative);
      if (!os::status_of(path)) {
        contents.findings.push(
            Finding{.code = "package.missing-file",
                    .message = fmt::format("{}, of the resource `{}`, is missing", relative,
                                           table.names[0]),
                    .help = "add the file, or correct the resource's `path`",
                    .line = table.line}
                .to_json());
        continue;
      }
      if (table.paths.size() == 1 && (table.bytes || !table.hash.empty()) &&
          context.may_read(path)) {
        check_digest(context, table, path, contents.findings);
      }
      // The sheets of one workbook are checked together.
      if (const auto all = package->for_path(path); all.front() == &table) {
        contents.files.push_back(
            {path, all.size() == 1 ? table.reading : Json::object(), has_schema || all.size() > 1});
      }
    }
  }
  return contents;
}

const Job package_job{"package", list_package};

void add_to_contract(const Host& host, FileResult& descriptor, Json findings) {
  Json report = contracts::report_of(std::move(findings));
  contracts::set_severities(report, contracts::Rules(host.policy()).for_file(descriptor.path),
                            nullptr);
  const std::string& text = descriptor.validation_text;
  Json details = text.empty() ? Json::object() : Json::parse_bytes(text);
  if (details.has("contract")) {
    contracts::merge_into(details.slot("contract"), report);
    report = details["contract"];
  }
  descriptor.set_contract(std::move(details), std::move(report));
}

FileResult check_resource(Host& host, Control& control, const std::string& descriptor,
                          const PackageFile& resource, InspectOptions options) {
  std::vector<FileResult> one{{resource.path}};
  Json arguments = resource.reading;
  arguments.update(options.arguments);
  if (resource.has_schema) {
    arguments.set("schema_path", descriptor);
  }
  options.arguments = std::move(arguments);
  try {
    host.gate().resolve(resource.path, Access::files);
    one.front().size = os::status_of(resource.path).value_or(os::FileStatus{}).size;
    inspect_files(host, control, one, options);
  } catch (const Error& error) {
    control.check();
    one.front().blame(error.what());
  }
  return std::move(one.front());
}

} // namespace

bool is_package_descriptor(std::string_view path) {
  return contains({"datapackage.json", "datapackage.yaml", "datapackage.yml"},
                  ascii_lower(file_name(path)));
}

void check_packages(Host& host, Control& control, std::vector<FileResult>& files,
                    const InspectOptions& options) {
  for (size_t index = 0, named = files.size(); index < named; ++index) {
    const std::string path = files[index].path;
    if (files[index].verdict != Verdict::valid || !is_package_descriptor(path)) {
      continue;
    }
    PackageContents contents = host.workers().run(
        package_job, {.path = path, .author = schema::Author::owner, .table = {}, .resources = {}},
        control);
    if (!contents.findings.items().empty()) {
      add_to_contract(host, files[index], std::move(contents.findings));
    }
    for (const PackageFile& resource : contents.files) {
      files.push_back(check_resource(host, control, path, resource, options));
    }
  }
}

} // namespace assay
