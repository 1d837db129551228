// What every tool has in common, so that a main is its options, then read, one call, write:
//
//   int main(int argc, char** argv) {
//     cli::Tool tool({.name = "uir-tile", .summary = "...", .example = "uir-tile f.uir"});
//     tool.flag("threads", options.threads, "add thread loops");
//     return tool.run(argc, argv, [&] {
//       tool.write_program(tile(tool.read_program(), options));
//       return cli::kOk;
//     });
//   }
//
// A tool gets --help, --version, --dialect, --week, -w, --fetch and -o without asking. To fail, it
// throws one of the exceptions of ir/error.h; `run` prints it and tells the rest of the pipe.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cli/options.h"
#include "ir/program.h"
#include "text/print.h"

namespace uir::cli {

constexpr int kOk = 0;
constexpr int kDiffers = 1;  // an assert failed, or two things differ
constexpr int kInvalid = 2;
constexpr int kBadUsage = 64;
constexpr int kOurBug = 70;

// Thrown to stop with `status` once the reason has been printed.
struct Exit {
  int status;
};

// A file, or stdin, that has been read whole.
struct Input {
  std::string text;  // UTF-8
  Header header;     // the text's own header line, overridden by the flags
};

class Tool : public CommandLine {
 public:
  explicit Tool(const About& about);

  // Parses the command line, calls `body`, and gives the exit status.
  int run(int argc, char** argv, const std::function<int()>& body);

  // The FILE operand. "-" is stdin.
  const std::string& file() const;
  // What --dialect and --week say, for a tool that makes programs without reading one.
  Header header() const;
  bool warnings() const;  // false under -w
  bool fetch() const;
  bool color() const;  // whether stderr takes color

  // Reads a program's text. Stops if it is cut off, or if an earlier tool of the pipe failed.
  Input read_input(const std::string& path) const;
  // Reads and checks, prints the diagnostics, and stops if there are errors. From here on, an
  // InvalidInput or InternalError is shown with its statement in this program.
  Program read_program(const std::string& path);
  Program read_program() { return read_program(file()); }

  // Prints a pass's result and checks that text again. If it is not valid, that is our bug.
  void write_program(const Program& program, const PrintOptions& options = {}) const;
  // Writes the tool's whole output, to stdout or -o FILE. Call it once.
  void write(std::string_view text) const;
  // One line on stderr, `note: TEXT`. Nothing if the text is empty, or under -w.
  void note(std::string_view text) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace uir::cli
