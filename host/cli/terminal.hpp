// Writing to a person or a pipe. Colour and the progress bar are for terminals only.
#pragma once

#include "base/json.hpp"

#include <fmt/core.h>

#include <mutex>

namespace assay {

// Thrown when whoever reads standard output has gone. The program then ends quietly.
struct OutputClosed {};

enum class Style { plain, bold, faint, red, yellow, green };

class Terminal {
public:
  Terminal();

  bool is_interactive() const { return interactive_; }
  std::string paint(std::string_view text, Style style) const;

  // To standard output, buffered. Text from files must have passed `printable`.
  void write(std::string_view text);
  template <typename... Args> void line(fmt::format_string<Args...> text, Args&&... args) {
    write(fmt::vformat(text, fmt::make_format_args(args...)) + '\n');
  }
  void write_json(const Json& value) { write(value.dump_pretty() + '\n'); }
  void flush();

  // One line to standard error, made printable.
  void complain(std::string_view message);
  // Any thread may call it. The next output wipes it.
  void show_progress(uint64_t done, uint64_t total);

private:
  void wipe_progress();

  bool interactive_;
  bool coloured_;
  bool shows_progress_;
  std::string buffer_;
  std::mutex mutex_; // guards `progress_drawn_`
  bool progress_drawn_ = false;
};

// Text in aligned columns.
class Grid {
public:
  struct Cell {
    std::string text; // made printable here
    Style style = Style::plain;
    bool to_the_right = false;
  };

  void add(std::vector<Cell> row);
  void write(Terminal& terminal) const;

private:
  std::vector<std::vector<Cell>> rows_;
  std::vector<size_t> widths_;
};

} // namespace assay
