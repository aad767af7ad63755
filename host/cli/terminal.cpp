#include "cli/terminal.hpp"

#include "base/text.hpp"
#include "os/file.hpp"
#include "os/system.hpp"

#include <algorithm>
#include <array>

namespace assay {
namespace {

constexpr size_t buffer_size = size_t{64} << 10U;
// One very long cell should not push all other rows off the screen.
constexpr size_t widest_column = 60;

bool is_capable(int descriptor) {
  return os::is_terminal(descriptor) && os::environment("TERM") != "dumb";
}

} // namespace

Terminal::Terminal()
    : interactive_(os::is_terminal(os::standard_output)),
      coloured_(is_capable(os::standard_output) && !os::environment("NO_COLOR")),
      shows_progress_(is_capable(os::standard_error)) {}

std::string Terminal::paint(std::string_view text, Style style) const {
  constexpr std::array codes{"0", "1", "2", "1;31", "1;33", "1;32"};
  return coloured_ && style != Style::plain
             ? fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<size_t>(style)), text)
             : std::string(text);
}

void Terminal::write(std::string_view text) {
  buffer_ += text;
  if (buffer_.size() >= buffer_size) {
    flush();
  }
}

void Terminal::flush() {
  wipe_progress();
  const std::string text = std::exchange(buffer_, {});
  if (!os::write_all(os::standard_output, text)) {
    throw OutputClosed{};
  }
}

void Terminal::complain(std::string_view message) {
  flush();
  std::string text = "assay: ";
  for (const std::string& part : split(message, '\n')) {
    text += printable(part) + '\n';
  }
  os::write_all(os::standard_error, text);
}

void Terminal::show_progress(uint64_t done, uint64_t total) {
  constexpr uint64_t width = 30;
  if (!shows_progress_) {
    return;
  }
  const std::lock_guard lock(mutex_);
  progress_drawn_ = true;
  const std::string state =
      done < total ? fmt::format("[{:<{}}] {} of {}", std::string(done * width / total, '#'), width,
                                 human_size(done), human_size(total))
                   : fmt::format("Working: {} read", human_size(done));
  os::write_all(os::standard_error, fmt::format("\r{}\x1b[K", state));
}

void Terminal::wipe_progress() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(progress_drawn_, false)) {
    os::write_all(os::standard_error, "\r\x1b[K");
  }
}

void Grid::add(std::vector<Cell> row) {
  widths_.resize(std::max(widths_.size(), row.size()));
  for (size_t column = 0; column < row.size(); ++column) {
    row[column].text = printable(row[column].text);
    widths_[column] =
        std::max(widths_[column], std::min(widest_column, display_width(row[column].text)));
  }
  rows_.push_back(std::move(row));
}

void Grid::write(Terminal& terminal) const {
  std::string line;
  for (const std::vector<Cell>& row : rows_) {
    line.clear();
    for (size_t column = 0; column < row.size(); ++column) {
      const Cell& cell = row[column];
      const size_t gap = widths_[column] - std::min(widths_[column], display_width(cell.text));
      line.append(cell.to_the_right ? gap : 0, ' ');
      if (cell.text.empty() || cell.style == Style::plain) {
        line += cell.text;
      } else {
        line += terminal.paint(cell.text, cell.style);
      }
      line.append((cell.to_the_right ? 0 : gap) + 2, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    terminal.write(line += '\n');
  }
}

} // namespace assay
