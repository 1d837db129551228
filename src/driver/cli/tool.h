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
// A tool gets -o, --dialect, --week, --fetch, -w, --max-errors, --help and --version without
// asking. To fail, it throws; `run` prints the exception and tells the rest of the pipe.
//
// An option that names a file is declared with input_file or output_file. Then no output can
// overwrite an input or another output (driver/cli/file_uses.h), also across a pipe of mlc.sh.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/cli/file_uses.h"
#include "driver/cli/options.h"
#include "ir/program.h"
#include "lang/text/diagnostic.h"
#include "lang/text/input.h"
#include "lang/text/print.h"
#include "support/files.h"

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

class Tool : public CommandLine {
 public:
  explicit Tool(const About& about) : CommandLine(about) {}

  // As `option`, for a string or a vector of them. If `value` is such as "SLOT=FILE", the file is
  // what follows the =. An output may replace an input only if both give the same `holds`.
  template <typename Paths>
  void input_file(std::string_view names, std::string_view value, Paths& into,
                  std::string_view help, std::string_view holds = "") {
    option(names, value, into, help);
    declare_files(FileUse::Access::Read, holds, [&] { return std::vector<std::string>{into}; });
  }
  template <typename Paths>
  void output_file(std::string_view names, std::string_view value, Paths& into,
                   std::string_view help, std::string_view holds = "") {
    option(names, value, into, help);
    declare_files(FileUse::Access::Write, holds, [&] { return std::vector<std::string>{into}; });
  }
  // For a file whose name the command line does not spell out. It is checked at once.
  void will_read(std::string role, std::string path);
  void will_write(std::string role, std::string path);

  // Parses the command line, calls `body`, and gives the exit status.
  int run(int argc, char** argv, const std::function<int()>& body);

  // The FILE operand. "-" is stdin.
  std::string file() const { return operands().empty() ? "-" : operands().front(); }
  const std::string& output() const { return output_; }  // -o FILE; "-" is stdout
  // What --dialect and --week say, for a tool that makes programs without reading one.
  Header header() const;
  bool warnings() const { return !quiet_; }
  bool fetch() const { return fetch_; }
  bool color() const { return style_.color; }  // whether stderr takes color
  const DiagnosticStyle& style() const { return style_; }

  // A file's bytes, with the flags that say how to read them.
  Input read_input(const std::string& path) const;
  // Checks a program and prints its warnings. From here on, an InvalidInput or InternalError is
  // shown with its statement in this program.
  Program read_program(Input input, bool hashes_constants = false);
  Program read_program(const std::string& path) { return read_program(read_input(path)); }
  Program read_program() { return read_program(file()); }
  const Diagnostics& warnings_given() const { return warnings_given_; }

  // Prints a pass's result and checks that text again. If it is not valid, that is our bug.
  void write_program(Program program, const PrintOptions& options = {}) const;
  // Another output, which has been declared. Call it before `write` or `write_program`: all of a
  // tool's files are replaced together there, or none is.
  void write_to(const std::string& path, std::string_view bytes) const;
  // Writes the tool's whole output, to stdout or -o FILE. Call it once.
  void write(std::string_view text) const;
  // These two go to stderr, and -w silences them. An empty note is no note.
  void warn(const Program& program, const Diagnostics& found) const;
  void note(std::string_view text) const;

 private:
  struct FileOption {
    size_t option;  // in options()
    FileUse::Access access;
    std::string holds;
    std::function<std::vector<std::string>()> values;
  };

  void add_common_options();
  // For the option that was added last.
  void declare_files(FileUse::Access access, std::string_view holds,
                     std::function<std::vector<std::string>()> values);
  void collect_files();
  int run_body(const std::function<int()>& body) const;
  // The text of the program last read, or an empty one of the right name.
  std::shared_ptr<const Source> source_read() const;
  void report_bug(const Source& source, Diagnostics faults, std::string_view what) const;

  std::string output_ = "-";
  std::optional<Dialect> dialect_;
  std::optional<int> week_;
  bool quiet_ = false;
  bool fetch_ = false;
  DiagnosticStyle style_;
  Diagnostics warnings_given_;
  std::vector<FileOption> file_options_;
  bool lists_files_ = false;
  mutable FileUses files_;
  mutable FileBatch written_;
  mutable bool has_written_ = false;
  std::shared_ptr<const Source> source_;
};

}  // namespace uir::cli
