#include "loader/packing.hpp"

#include "base/glob.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "os/file.hpp"

namespace assay {
namespace {

// The first folder in `path` that is named like an archive and passes `test`.
template <typename Test>
std::optional<std::string> find_archive(const Packing& packing, std::string_view path, Test test) {
  for (size_t slash = path.find('/', path.find('.')); slash != std::string_view::npos;
       slash = path.find('/', path.find('.', slash))) {
    if (std::string above(path.substr(0, slash)); packing.is_archive(above) && test(above)) {
      return above;
    }
  }
  return std::nullopt;
}

} // namespace

std::string_view Packing::without_layer(std::string_view path) const {
  const std::string extension = extension_of(path);
  return contains(layers, extension) ? path.substr(0, path.size() - extension.size()) : path;
}

bool Packing::is_archive(std::string_view path) const {
  return contains(archives, extension_of(path));
}

bool Packing::matches(const Glob& pattern, std::string_view path) const {
  const std::string_view inner = without_layer(path);
  return pattern.matches(path) || (inner != path && pattern.matches(inner)) ||
         find_archive(*this, path,
                      [&](const std::string& above) { return pattern.matches(above); });
}

std::optional<std::string> Packing::archive_holding(const std::string& path) const {
  return find_archive(*this, path, [](const std::string& above) {
    return os::status_of(above).value_or(os::FileStatus{}).kind == os::FileKind::regular;
  });
}

} // namespace assay
