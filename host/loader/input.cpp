#include "loader/input.hpp"

#include "base/error.hpp"
#include "base/reads.hpp"
#include "os/spill.hpp"

#include <assay/plugin.h>
#include <iconv.h>

#include <cerrno>
#include <cstring>

namespace assay {
namespace {

// Below this, one read costs less than a mapping and its page faults.
constexpr size_t smallest_mapped = size_t{1} << 20U;

[[noreturn]] void fail_as_changed(const std::string& name) {
  fail("{}: the file changed while it was read; try again when nothing is writing to it", name);
}

} // namespace

char* Input::allocate(size_t size) {
  buffer_ = std::make_unique_for_overwrite<char[]>(size + ASSAY_INPUT_PADDING);
  std::memset(buffer_.get() + size, 0, ASSAY_INPUT_PADDING);
  bytes_ = {buffer_.get(), size};
  return buffer_.get();
}

Input Input::from_open_file(os::OpenFile file, std::string name) {
  Input input;
  input.name_ = std::move(name);
  input.file_ = std::move(file);
  const size_t size = input.file_.status.size;
  if (size >= smallest_mapped) {
    input.mapping_ = os::Mapping(input.file_.descriptor, size);
    input.bytes_ = input.mapping_.bytes();
  } else if (os::read_at(input.file_.descriptor, 0, input.allocate(size), size) != size) {
    fail_as_changed(input.name_);
  }
  return input;
}

Input Input::from_file(const std::string& path) { return from_file(path, os::open_regular(path)); }

Input Input::from_file(const std::string& path, os::OpenFile opened) {
  Input input = from_open_file(std::move(opened), path);
  input.on_disk_ = true;
  job_reads().add(path);
  return input;
}

Input Input::from_descriptor(os::Descriptor file, std::string name) {
  const os::FileStatus status = os::status_of(file);
  return from_open_file({std::move(file), status}, std::move(name));
}

Input Input::from_bytes(std::string_view bytes, std::string name) {
  Input input;
  input.name_ = std::move(name);
  bytes.copy(input.allocate(bytes.size()), bytes.size());
  return input;
}

Input Input::from_spill(std::shared_ptr<os::SpilledBytes> bytes, std::string name) {
  Input input;
  input.name_ = std::move(name);
  input.spilled_ = std::move(bytes);
  input.mapping_ = input.spilled_->map();
  input.bytes_ = input.mapping_.bytes();
  return input;
}

void Input::release(size_t begin, size_t end) const {
  if (mapping_.data() != nullptr) {
    mapping_.release(begin, end);
  }
}

void Input::require_unchanged() const {
  if (outer_) {
    outer_->require_unchanged();
  }
  if (on_disk_ && os::status_of(file_.descriptor) != file_.status) {
    fail_as_changed(name_);
  }
}

Input Input::decoded(const std::string& encoding, bool& whole) const {
  // A slash would add iconv's own options, such as dropping what does not decode.
  iconv_t converter = encoding.empty() || encoding.find('/') != std::string::npos
                          ? nullptr
                          : iconv_open("UTF-8", encoding.c_str());
  if (converter == nullptr || reinterpret_cast<intptr_t>(converter) == -1) {
    fail("unknown encoding `{}`; `iconv --list` has the names, such as windows-1252", encoding);
  }
  const std::unique_ptr<void, decltype(&iconv_close)> closer(converter, iconv_close);

  os::Descriptor converted = os::memory_file();
  std::string block(smallest_mapped, '\0');
  char* next = const_cast<char*>(bytes_.data());
  size_t left = bytes_.size();
  for (whole = true; whole && left > 0;) {
    const size_t begin = bytes_.size() - left;
    char* out = block.data();
    size_t room = block.size();
    whole = iconv(converter, &next, &left, &out, &room) != SIZE_MAX || errno == E2BIG;
    os::write_all(converted.number(), {block.data(), block.size() - room});
    release(begin, bytes_.size() - left);
  }
  Input text = from_descriptor(std::move(converted), name_);
  text.format_ = format_;
  text.is_unpacked_ = is_unpacked_;
  return text;
}

} // namespace assay
