// The buffers are memory that the child shares, so the kernel may print what it likes.
#include "dev/grade/guarded_kernel.h"

#include <chrono>
#include <csignal>
#include <utility>

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "dev/grade/excerpts.h"
#include "dev/grade/guarded_memory.h"
#include "ir/evaluate.h"
#include "lang/data/elements.h"
#include "lang/text/print.h"
#include "lang/text/source.h"
#include "run/native/loaded_kernel.h"
#include "support/files.h"

namespace uir {
namespace {

constexpr double kBuildPatience = 6;  // times the limit for one command

// What the child leaves for its parent, however it ends.
struct Trace {
  bool has_returned;
  double seconds;  // of the first call
  uintptr_t fault_address;
};

// The handler is reset, so the access then faults again and ends the child.
void record_faults(Trace* trace) {
  static Trace* where = nullptr;  // NOLINT(*-non-const-global-variables): a handler has no context
  where = trace;
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO | SA_RESETHAND;
  action.sa_sigaction = [](int, siginfo_t* fault, void*) {
    where->fault_address = reinterpret_cast<uintptr_t>(fault->si_addr);
  };
  for (const int signal : {SIGSEGV, SIGBUS}) sigaction(signal, &action, nullptr);
}

// The two calls, and their memory.
class Calls {
 public:
  Calls(const Program& program, const RunInputs& inputs) : program_(program) {
    for (const auto edge : {GuardedMemory::Edge::End, GuardedMemory::Edge::Start}) {
      for (size_t i = 0; i < program.buffers.size(); ++i) {
        const auto given = inputs.buffers.find(i);
        const Bits bits = given != inputs.buffers.end()
                              ? given->second
                              : initial_contents(program, program.buffers[i]);
        buffers_.emplace_back(to_raw(bits, node(i).dtype), edge);
      }
    }
  }

  Ended make(const std::string& library, double seconds) const {
    return run_child([&] { return in_child(library); }, seconds);
  }
  bool have_returned() const { return trace()->has_returned; }
  double seconds() const { return trace()->seconds; }

  std::vector<Tensor> contents() const {
    std::vector<Tensor> tensors;
    for (size_t i = 0; i < buffers_.size(); ++i) {
      const Node& buffer = node(i);
      try {
        tensors.push_back({buffer.dtype,
                           {buffer.size()},
                           from_raw(buffers_[i].bytes(), buffer.dtype, buffer.size())});
      } catch (const BadData& error) {
        fail("the kernel leaves bytes that are not elements",
             fmt::format("%{} {}", source_name(program_, buffer.origin), error.what()));
      }
    }
    return tensors;
  }

  std::string stray_access() const {
    for (size_t i = 0; i < buffers_.size(); ++i) {
      const std::optional<int64_t> offset = buffers_[i].offset_of(trace()->fault_address);
      if (!offset) continue;
      const auto width = static_cast<int64_t>(bytes_of(node(i).dtype));
      return fmt::format("it touches %{0}[{1}], and %{0} has {2} element{3}",
                         source_name(program_, node(i).origin),
                         scalar_ops::floor_div(*offset, width), node(i).size(),
                         node(i).size() == 1 ? "" : "s");
    }
    return "the address is near no buffer: suspect a wild index, or too much scratch on the stack";
  }

 private:
  const Node& node(size_t i) const {
    return program_.graph[program_.buffers[i % program_.buffers.size()]];
  }
  Trace* trace() const { return reinterpret_cast<Trace*>(trace_.data()); }

  int in_child(const std::string& library) const {
    record_faults(trace());
    const LoadedKernel kernel(library);
    std::vector<void*> pointers;
    for (size_t i = 0; i < buffers_.size(); ++i) {
      if (!program_.graph.buffer(node(i)).marks.is_constant) pointers.push_back(buffers_[i].data());
    }
    const auto start = std::chrono::steady_clock::now();
    kernel(std::span(pointers).first(pointers.size() / 2));
    trace()->seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    kernel(std::span(pointers).last(pointers.size() / 2));
    trace()->has_returned = true;
    return 0;
  }

  const Program& program_;
  std::vector<GuardedMemory> buffers_;
  GuardedMemory trace_{std::string(sizeof(Trace), 0), GuardedMemory::Edge::Start};
};

// The rest of the line that has `label` in it.
std::string after_label(const std::string& text, std::string_view label) {
  const size_t at = text.find(label);
  if (at == std::string::npos) return "";
  const std::string rest = text.substr(at + label.size());
  return rest.substr(0, rest.find('\n'));
}

}  // namespace

GuardedKernel::GuardedKernel(std::string code, const Program& program,
                             std::vector<std::string> flags, JudgeOptions options)
    : code_(std::move(code)),
      program_(program),
      flags_(std::move(flags)),
      options_(std::move(options)) {
  write_file(path("kernel.c"), with_adapter(code_, program.parameters().size()));
  const Ended built = build(path("kernel.so"), {"-fsanitize-undefined-trap-on-error"});
  if (built.exited(0)) return;
  const std::string errors = absl::StrReplaceAll(built.errors, {{path(""), ""}});
  fail("the C does not build: " + gist(errors, "error: "),
       fmt::format("the C compiler {}\n{}", built.describe(), shortened(errors)));
}

std::string GuardedKernel::gist(const std::string& errors, std::string_view label) const {
  return gist_of(errors, program_.source ? program_.source->text : "", label);
}

Ended GuardedKernel::build(const std::string& library,
                           const std::vector<std::string>& checks) const {
  std::vector<std::string> command = c_compiler(options_.cc);
  // The pattern turns a local that was never zeroed into the same garbage every time.
  command.insert(command.end(), {"-std=c11", "-ffp-contract=off", "-fsanitize=undefined",
                                 "-ftrivial-auto-var-init=pattern", "-fPIC", "-shared",
                                 path("kernel.c"), "-o", library, "-lm"});
  command.insert(command.end(), checks.begin(), checks.end());
  command.insert(command.end(), flags_.begin(), flags_.end());
  Ended built = run_command(command, {.seconds = options_.seconds * kBuildPatience});
  require_started(command[0], built);
  return built;
}

// A trap says nothing, but needs no library. The sanitizer's library says more, where there is one.
std::string GuardedKernel::explain_trap(double seconds, const RunInputs& inputs) const {
  const std::string library = path("explained.so");
  build(library, {"-fno-sanitize-recover=all"});
  const Ended ended = Calls(program_, inputs).make(library, seconds);
  return sanitizer_report(absl::StrReplaceAll(ended.errors, {{path(""), ""}}), "kernel.c", code_);
}

GuardedKernel::Timed GuardedKernel::time(double seconds, const RunInputs& inputs) const {
  const Calls calls(program_, inputs);
  const Ended ended = calls.make(path("kernel.so"), seconds);
  if (calls.have_returned()) return {calls.contents(), calls.seconds()};
  if (ended.was_killed_by(SIGSEGV) || ended.was_killed_by(SIGBUS)) {
    fail("the kernel goes outside its memory", calls.stray_access());
  }
  if (ended.was_killed_by(SIGILL) || ended.was_killed_by(SIGTRAP)) {
    const std::string report = explain_trap(seconds, inputs);
    const std::string cause = gist(report, "runtime error: ");
    fail("the kernel has undefined behaviour: " + cause.substr(0, cause.find(':')), report);
  }
  const std::string missing = after_label(ended.errors, "undefined symbol: ");
  if (!missing.empty()) fail(fmt::format("the C does not define `{}`", missing));
  fail("the kernel " + ended.describe(), shortened(ended.errors));
}

}  // namespace uir
