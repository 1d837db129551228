// `run` is the one place where exceptions become messages and exit statuses. Whatever stops a tool,
// the next one in the pipe is told the status, and stops with it too.
#include "driver/cli/tool.h"

#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <utility>

#include <fmt/core.h>

#include "driver/cli/crash.h"
#include "driver/cli/help.h"
#include "ir/error.h"
#include "lang/check/check.h"
#include "lang/text/pipe.h"

namespace uir::cli {
namespace {

// There is nowhere to report that stderr cannot be written.
void say(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

bool stdout_is_pipe() {
  struct stat out {};
  return fstat(STDOUT_FILENO, &out) == 0 && (S_ISFIFO(out.st_mode) || S_ISSOCK(out.st_mode));
}

// As in `uir-run <(uir-tile f.uir)`.
bool names_a_pipe(const std::string& path) {
  struct stat file {};
  return stat(path.c_str(), &file) == 0 && S_ISFIFO(file.st_mode);
}

bool stderr_takes_color() {
  const char* no_color = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) && !(no_color && *no_color) &&
         !(terminal && std::string_view(terminal) == "dumb");
}

int parse_week(const std::string& text) {
  for (int week = 1; week <= kLastWeek; ++week) {
    if (text == std::to_string(week)) return week;
  }
  throw UsageError(fmt::format("--week takes 1 to {}, not '{}'", kLastWeek, text));
}

}  // namespace

void Tool::add_common_options() {
  // The handler of an option that prints something and stops.
  const auto printing = [this](std::string (*text)(const CommandLine&)) {
    return [=, this](const std::string&) {
      write_file("-", text(*this));
      throw Exit{kOk};
    };
  };
  const auto set_dialect = [this](const std::string& text) { dialect_ = parse_dialect(text); };
  const auto set_week = [this](const std::string& text) { week_ = parse_week(text); };
  const auto add_pipe_file = [this](const std::string& text) { files_.add_from_option(text); };

  output_file("output,o", "FILE", output_, "write to FILE instead of stdout",
              about().is_filter ? kProgram : "");
  route_last(Route::Nowhere);
  route_from_here(Route::EveryTool);
  option("dialect", "classic|10-411", set_dialect,
         "the spelling of .uir (default: what the input's header says, or classic)");
  option("week", "N", set_week,
         "the week of the course; classic has the GPU features from 8 on (default: 7)");
  flag("fetch", fetch_, "download data files that have an https url");
  flag("no-warnings,w", quiet_, "print no warnings or notes");
  option("max-errors", "N", style_.at_most, "show at most N errors (default: 20; 0 for all)");
  route_from_here(Route::Nowhere);
  option("help,h", "", printing(help_text), "show this help");
  option("version", "", printing(version_text), "show the version");
  // For mlc.sh and the build. With no help text, they are not listed.
  flag("list-files", lists_files_, "");
  option("pipe-file", "USE", add_pipe_file, "");
  option("print-man-page", "", printing(man_page), "");
  option("print-completion", "", printing(bash_completion), "");
  option("print-routes", "", printing(routes), "");
}

void Tool::declare_files(FileUse::Access access, std::string_view holds,
                         std::function<std::vector<std::string>()> values) {
  file_options_.push_back({options().size() - 1, access, std::string(holds), std::move(values)});
}

void Tool::collect_files() {
  for (const std::string& path : operands()) {
    files_.add({FileUse::Access::Read, "the input", path, std::string(kProgram)});
  }
  for (const FileOption& files : file_options_) {
    const Option& declared = options()[files.option];
    if (!given(declared.name)) continue;
    const std::string role =
        declared.letter ? std::string{'-', declared.letter} : declared.spelling();
    const bool has_prefix = declared.value.find('=') != std::string::npos;
    for (const std::string& value : files.values()) {
      const size_t start = has_prefix ? value.find('=') + 1 : 0;
      // The tool itself refuses a value that lacks a part.
      if (has_prefix && (start == 0 || start == value.size())) continue;
      files_.add({files.access, role, value.substr(start), files.holds});
    }
  }
}

void Tool::will_read(std::string role, std::string path) {
  files_.add({FileUse::Access::Read, std::move(role), std::move(path)});
  files_.check();
}

void Tool::will_write(std::string role, std::string path) {
  files_.add({FileUse::Access::Write, std::move(role), std::move(path)});
  files_.check();
}

int Tool::run(int argc, char** argv, const std::function<int()>& body) {
  const auto word_for_pipe = [this](int status) {
    return output_ == "-" && !has_written_ && stdout_is_pipe() ? failure_comment(status) : "";
  };
  // Past `ulimit -f`, a write should fail as on a full disk, so that we can clean up.
  std::signal(SIGXFSZ, SIG_IGN);
  add_common_options();
  style_.color = stderr_takes_color();
  std::optional<int> returned;
  const int status = run_body([&] {
    parse({argv + 1, argv + argc});
    collect_files();
    if (lists_files_) {
      write_file("-", files_.as_options());
      return kOk;
    }
    // Further down a pipe this waits for the input, since an earlier tool may have said the same.
    if (file() != "-") files_.check();
    on_crash(fmt::format("internal error: {} crashed on {}\n", about().name, printable(file())),
             word_for_pipe(kOurBug), kOurBug);
    return *(returned = body());
  });
  if (!returned && status != kOk) std::fputs(word_for_pipe(status).c_str(), stdout);
  return status;
}

int Tool::run_body(const std::function<int()>& body) const {
  try {
    return body();
  } catch (const Exit& exit) {
    return exit.status;
  } catch (const UpstreamFailure& failure) {
    return failure.status;
  } catch (const UsageError& error) {
    say(fmt::format("{0}: {1}\nTry \"{0} --help\".\n", about().name, error.what()));
    return kBadUsage;
  } catch (const FileError& error) {
    say(fmt::format("invalid: {}\n", printable(error.what(), PATH_MAX)));
  } catch (const InvalidProgram& error) {
    say(format_diagnostics(*error.source, error.errors, style_));
  } catch (const InvalidInput& error) {
    say(format_diagnostics(*source_read(), Diagnostics{diagnostic_of(error)}, style_));
  } catch (const std::bad_alloc&) {
    say(fmt::format("invalid: {}: {} ran out of memory\n", source_read()->name, about().name));
  } catch (const InternalError& error) {
    report_bug(*source_read(), {diagnostic_of(error)}, "failed");
    return kOurBug;
  } catch (const std::exception& error) {
    report_bug(*source_read(), {{.message = error.what()}}, "failed");
    return kOurBug;
  }
  return kInvalid;
}

std::shared_ptr<const Source> Tool::source_read() const {
  if (source_) return source_;
  const std::string name = file() == "-" ? "<stdin>" : file();
  return std::make_shared<Source>(Source{.name = name, .header = {.path = name}});
}

void Tool::report_bug(const Source& source, Diagnostics faults, std::string_view what) const {
  for (Diagnostic& fault : faults) {
    fault.severity = Severity::Internal;
    fault.message = fmt::format("{} {}: {}", about().name, what, fault.message);
  }
  say(format_diagnostics(source, faults, style_));
  say(format_listing(source, faults));
  say("This is a bug in the compiler, not in your program.\n");
}

Header Tool::header() const {
  return {.dialect = dialect_.value_or(Dialect::Classic), .week = week_.value_or(kDefaultWeek)};
}

Input Tool::read_input(const std::string& path) const {
  Input input{.bytes = read_file(path),
              .path = path == "-" ? "" : path,
              .is_pipe = path == "-" || names_a_pipe(path),
              .dialect = dialect_,
              .week = week_};
  if (!files_.has_outputs() || read_failure_comment(input.bytes)) return input;
  files_.add({FileUse::Access::Read, "the input", path, std::string(kProgram)});
  for (FileUse& use : files_named_in(input)) files_.add(std::move(use));
  files_.check();
  return input;
}

Program Tool::read_program(Input input, bool hashes_constants) {
  warnings_given_.clear();
  Program program =
      uir::read_program(std::move(input), {.fetch = fetch_, .hashes_constants = hashes_constants},
                        quiet_ ? nullptr : &warnings_given_);
  source_ = program.source;
  warn(program, warnings_given_);
  return program;
}

void Tool::write_program(Program program, const PrintOptions& options) const {
  try {
    // The checker keeps the text, so there is only ever one copy of it.
    Input printed{.bytes = print_program(program, options)};
    program = {};  // the check builds a graph as large
    write(uir::read_program(std::move(printed), {.reads_data_files = false}).source->text);
    // The next pass waits for the end of the pipe. It can start while this process is torn down.
    if (output_ == "-" && stdout_is_pipe()) close(STDOUT_FILENO);
  } catch (const InvalidProgram& error) {
    report_bug(*error.source, error.errors, "made a program that is not valid");
    throw Exit{kOurBug};
  }
}

void Tool::write_to(const std::string& path, std::string_view bytes) const {
  files_.check();
  written_.add(path, bytes);
}

void Tool::write(std::string_view text) const {
  files_.check();
  if (output_ != "-") {
    // Even a filter can be asked for a listing.
    if (!starts_with_header(text)) {
      files_.require_apart_from_inputs({FileUse::Access::Write, "-o", output_});
    }
    written_.add(output_, text);
  }
  written_.commit();
  // Last, since a reader that stops early ends this process.
  if (output_ == "-") write_file(output_, text);
  has_written_ = true;
}

void Tool::warn(const Program& program, const Diagnostics& found) const {
  if (!quiet_ && !found.empty()) say(format_diagnostics(*program.source, found, style_));
}

void Tool::note(std::string_view text) const {
  if (!quiet_ && !text.empty()) say(fmt::format("note: {}\n", text));
}

}  // namespace uir::cli
