#include "formats/probed.hpp"

#include <libdeflate.h>
#include <zip.h>

#include <random>

using namespace assay;
using namespace assay::test;
using namespace std::string_literals;

namespace {

std::string number(uint64_t value, unsigned width) {
  std::string bytes;
  for (unsigned index = 0; index < width; ++index) {
    bytes += static_cast<char>(value >> (8 * index));
  }
  return bytes;
}

uint32_t crc_of(std::string_view bytes) { return libdeflate_crc32(0, bytes.data(), bytes.size()); }

std::string deflated(std::string_view bytes, int level = 6) {
  libdeflate_compressor* compressor = libdeflate_alloc_compressor(level);
  std::string packed(libdeflate_deflate_compress_bound(compressor, bytes.size()), '\0');
  packed.resize(libdeflate_deflate_compress(compressor, bytes.data(), bytes.size(), packed.data(),
                                            packed.size()));
  libdeflate_free_compressor(compressor);
  return packed;
}

std::string noise(size_t size, unsigned alphabet = 16) {
  std::mt19937 random(size);
  std::string bytes(size, '\0');
  for (char& byte : bytes) {
    byte = static_cast<char>('a' + random() % alphabet);
  }
  return bytes;
}

struct Entry {
  std::string name = "a.txt";
  std::string contents = noise(3000);
  unsigned method = 8;
  unsigned flags = 0;
  std::string packed = method == 8 ? deflated(contents) : contents;
  uint64_t size = contents.size();
  uint32_t crc = crc_of(contents);
  bool shares_first = false;
};

// `stub` is counted in the offsets, as a self-extracting archive's is.
std::string zip_of(const std::vector<Entry>& entries, bool zip64 = false, std::string stub = "") {
  std::string body = std::move(stub);
  std::string directory;
  for (const Entry& entry : entries) {
    const bool descriptor = (entry.flags & 8U) != 0;
    const std::string start =
        number(20, 2) + number(entry.flags, 2) + number(entry.method, 2) + number(0, 4);
    const std::string sums =
        number(entry.crc, 4) + number(entry.packed.size(), 4) + number(entry.size, 4);
    const uint64_t offset = entry.shares_first ? 0 : body.size();
    const std::string extra = zip64 ? number(1, 2) + number(24, 2) + number(entry.size, 8) +
                                          number(entry.packed.size(), 8) + number(offset, 8)
                                    : "";
    directory += "PK\1\2" + number(20, 2) + start +
                 (zip64 ? number(entry.crc, 4) + number(-1, 8) : sums) +
                 number(entry.name.size(), 2) + number(extra.size(), 2) + std::string(10, '\0') +
                 number(zip64 ? -1 : offset, 4) + entry.name + extra;
    body += "PK\3\4" + start + (descriptor ? std::string(12, '\0') : sums) +
            number(entry.name.size(), 4) + entry.name + entry.packed +
            (descriptor ? "PK\7\10" + sums : "");
  }
  const std::string count = number(entries.size(), zip64 ? 8 : 2);
  if (zip64) {
    return body + directory + "PK\6\6" + number(44, 8) + number(0x2D002D, 4) + number(0, 8) +
           count + count + number(directory.size(), 8) + number(body.size(), 8) + "PK\6\7" +
           number(0, 4) + number(body.size() + directory.size(), 8) + number(1, 4) + "PK\5\6" +
           number(0, 4) + std::string(12, '\xFF') + number(0, 2);
  }
  return body + directory + "PK\5\6" + number(0, 4) + count + count + number(directory.size(), 4) +
         number(body.size(), 4) + number(0, 2);
}

std::string bzip2_zip() {
  const Folder folder;
  const std::string contents = noise(3000);
  zip_t* archive = zip_open(folder.path("a.zip").c_str(), ZIP_CREATE, nullptr);
  zip_file_add(archive, "a.txt", zip_source_buffer(archive, contents.data(), contents.size(), 0),
               0);
  BOOST_REQUIRE(zip_set_file_compression(archive, 0, ZIP_CM_BZIP2, 0) == 0);
  zip_close(archive);
  return read_file(folder.path("a.zip"));
}

std::string gzip_of(std::string_view contents, int level = 6,
                    const std::string& header = "\x1F\x8B\x08\0\0\0\0\0\0\3"s) {
  return header + deflated(contents, level) + number(crc_of(contents), 4) +
         number(contents.size(), 4);
}

} // namespace

BOOST_AUTO_TEST_CASE(sound_zip_archives_pass) {
  const std::string plain = zip_of({{}});
  const std::string script = "#!/bin/sh\nexec java -jar \"$0\"\n";
  expect_verdicts(
      "a.zip",
      {
          {"deflated", plain, ""},
          {"stored, empty and folder", zip_of({{.method = 0}, {"e", ""}, {"d/", "", 0}}), ""},
          {"deflate with no bytes", zip_of({{.contents = "", .packed = ""}}), ""},
          {"no members", zip_of({}), ""},
          {"data descriptor", zip_of({{.flags = 8}}), ""},
          {"zip64", zip_of({{}, {"b"}}, true), ""},
          {"bzip2", bzip2_zip(), ""},
          {"stub in the offsets", zip_of({{}}, false, script), ""},
          {"stub put in front", script + plain, ""},
          {"stub in front of zip64", script + zip_of({{}}, true), ""},
          {"stores another archive", zip_of({{"in.jar", plain, 0}}), ""},
          {"comment", overwritten(plain, plain.size() - 2, "\2") + "hi", ""},
          {"code page 437 name", zip_of({{"caf\x82"}}), ""},
          {"padding", plain + std::string(100, '\0'), "warning zip.trailing-bytes"},
          {"repeated name", zip_of({{}, {}}), "warning zip.duplicate-name"},
      });
}

BOOST_AUTO_TEST_CASE(damaged_zip_archives_fail) {
  const std::string plain = zip_of({{}});
  const std::string outer = zip_of({{"in.jar", plain, 0}, {}});
  const std::string described = zip_of({{.flags = 8}});
  expect_verdicts(
      "a.zip",
      {
          {"empty", "", "error zip.empty"},
          {"a web page", "<html>Not found</html>", "error zip.not-zip"},
          {"cut", plain.substr(0, plain.size() / 2), "error zip.truncated"},
          {"last byte lost", plain.substr(0, plain.size() - 1), "error zip.truncated"},
          {"cut after a stored archive", outer.substr(0, plain.size() + 60), "error zip.truncated"},
          {"wrong CRC", zip_of({{.crc = 1}}), "error zip.crc"},
          {"wrong CRC, stored", zip_of({{.method = 0, .crc = 1}}), "error zip.crc"},
          {"declares less", zip_of({{.size = 10}}), "error zip.size"},
          {"declares none", zip_of({{.size = 0}}), "error zip.size"},
          {"declares more", zip_of({{.size = 3001}}), "error zip.size"},
          {"bad deflate", zip_of({{.packed = "\xFF\xFF\xFF"}}), "error zip.data"},
          {"short deflate", zip_of({{.packed = deflated(noise(3000)).substr(0, 99)}}),
           "error zip.data"},
          {"bad bzip2", overwritten(bzip2_zip(), 200, "????"), "error zip.data"},
          {"local name differs", overwritten(plain, 30, "b"), "error zip.header"},
          {"descriptor differs", overwritten(described, described.find("PK\7\10") + 4, "??"),
           "error zip.header"},
          {"overlap", zip_of({{}, {.shares_first = true}}), "error zip.overlap"},
          {"wrong count", overwritten(plain, plain.size() - 14, "\2\0\2"s), "error zip.directory"},
      });
}

BOOST_AUTO_TEST_CASE(what_cannot_be_judged_is_unchecked) {
  const std::string zeros = zip_of({{.contents = std::string(1000000, '\0')}});
  expect_verdicts(
      "a.docx",
      {
          {"encrypted", zip_of({{.flags = 1}}), "unchecked zip.encrypted"},
          {"Office password",
           "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"
           "E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k\0a\0g\0e\0"s,
           "unchecked zip.encrypted"},
          {"deflate64", zip_of({{.method = 9}}), "unchecked zip.unsupported-method"},
          {"first of several parts", "PK\7\10PK\3\4", "unchecked zip.split"},
          {"bomb", zip_of({{.size = uint64_t{1} << 50U}}, true), "unchecked zip.expansion-limit"},
          {"past one limit", zeros, ""},
          {"past both", zeros, "unchecked zip.expansion-limit", {"max_expanded_bytes=1000"}},
          {"entries", zip_of({{}, {"b"}}), "unchecked zip.entry-limit", {"max_entries=1"}},
      });
}

BOOST_AUTO_TEST_CASE(a_large_archive_names_its_one_bad_member) {
  const Json result = probe_bytes(
      "validate", "a.jar",
      zip_of({{"big", noise(3000000)}, {.name = "bad", .crc = 1}, {"flat", noise(1500000), 0}}));
  BOOST_TEST(summary(result) == "error zip.crc");
  BOOST_TEST(first_finding(result)["member"] == Json("bad"));
  BOOST_TEST(result["facts"] == Json::object({{"entries", 3}, {"uncompressed_bytes", 4503000}}));
}

BOOST_AUTO_TEST_CASE(gzip_verdicts) {
  const std::string plain = gzip_of(noise(3000));
  const std::string block = "\x1F\x8B\x08\4\0\0\0\0\0\xFF\6\0BC\2\0\x1B\0"s;
  const std::string header = "\x1F\x8B\x08\x1E\0\0\0\0\0\3\2\0xyname\0note\0"s;
  expect_verdicts(
      "a.gz",
      {
          {"plain", plain, ""},
          {"of nothing", gzip_of(""), ""},
          {"every header field", gzip_of("a", 6, header + number(crc_of(header), 2)), ""},
          {"header checksum", gzip_of("a", 6, header + "??"), "error gzip.header"},
          {"padding", plain + "\0\0\0"s, "warning gzip.padding"},
          {"second member's start lost", plain + plain.substr(1), "error gzip.trailing-bytes"},
          {"bgzip", gzip_of("a", 6, block) + gzip_of("", 6, block), ""},
          {"bgzip, cut between blocks", gzip_of("a", 6, block), "error gzip.truncated"},
          {"second member cut", plain + plain.substr(0, 50), "error gzip.truncated"},
          {"CRC", overwritten(plain, plain.size() - 8, "??"), "error gzip.crc"},
          {"length", overwritten(plain, plain.size() - 1, "?"), "error gzip.size"},
          {"data", overwritten(plain, 10, "\xFF"), "error gzip.data"},
          {"empty", "", "error gzip.empty"},
          {"text", "hello", "error gzip.not-gzip"},
          {"bomb",
           gzip_of(std::string(1000000, '\0')),
           "unchecked gzip.expansion-limit",
           {"max_expanded_bytes=9"}},
      });
}

BOOST_AUTO_TEST_CASE(gzip_finds_the_end_of_every_kind_of_member) {
  std::string bytes;
  uint64_t total = 0;
  const std::vector<size_t> large{65535, 65536, 524287, 524288, 524289, 1048561, 2500000};
  for (size_t index = 0; index < 600 + 2 * large.size(); ++index) {
    const size_t size = index < 600 ? index / 2 : large[(index - 600) / 2];
    bytes += gzip_of(noise(size, index % 3 == 0 ? 256 : 4), index % 2 == 0 ? 0 : 1);
    total += size;
  }
  const Json result = probe_bytes("validate", "a.tgz", bytes);
  BOOST_TEST(summary(result) == "");
  BOOST_TEST(result["facts"] == Json::object({{"members", 614}, {"uncompressed_bytes", total}}));
}

BOOST_AUTO_TEST_CASE(gzip_cut_anywhere_is_truncated) {
  const std::string whole = gzip_of(noise(150, 4));
  for (size_t size = 1; size < whole.size(); ++size) {
    expect_verdicts("a.gz",
                    {{std::to_string(size), whole.substr(0, size), "error gzip.truncated"}});
  }
}
