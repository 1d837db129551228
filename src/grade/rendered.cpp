#include "grade/rendered.h"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "data/cache.h"
#include "data/elements.h"
#include "native/loaded_kernel.h"
#include "text/print.h"
#include "text/words.h"

namespace uir {
namespace {

constexpr double kBuildPatience = 6;  // times the limit for one command
constexpr size_t kGuardBytes = size_t{64} << 20;

// The length of the comment, quoted text, word or other character that `code` starts with.
size_t token_length(std::string_view code) {
  if (code.starts_with("//")) return code.find('\n');
  if (code.starts_with("/*")) return std::min(code.find("*/", 2), code.size()) + 2;
  size_t length = 1;
  if (code[0] == '"' || code[0] == '\'') {
    while (length < code.size() && code[length] != code[0]) length += code[length] == '\\' ? 2 : 1;
    return length + 1;
  }
  while (is_name_char(code[0]) && length < code.size() && is_name_char(code[length])) ++length;
  return length;
}

std::string build(std::string_view code, size_t buffer_count, const std::vector<std::string>& flags,
                  const JudgeOptions& options, const std::string& folder) {
  const std::string source = folder + "/kernel.c";
  std::string library = folder + "/kernel.so";
  write_new_file(source, with_adapter(code, buffer_count));
  std::vector<std::string> command = absl::StrSplit(options.cc, ' ', absl::SkipEmpty());
  if (command.empty()) command = system_compiler();
  // The pattern turns a local that was never zeroed into the same garbage every time.
  command.insert(command.end(),
                 {"-std=c11", "-ffp-contract=off", "-fsanitize=undefined",
                  "-fsanitize-undefined-trap-on-error", "-ftrivial-auto-var-init=pattern", "-fPIC",
                  "-shared", source, "-o", library, "-lm"});
  command.insert(command.end(), flags.begin(), flags.end());
  const Ended built = run_command(command, options.seconds * kBuildPatience);
  require_started(command[0], built);
  if (!built.exited(0)) {
    fail("the C does not build",
         fmt::format("{} {}\n{}", command[0], built.describe(), built.errors));
  }
  return library;
}

// The child exits soon, so nothing is unmapped.
char* between_guards(const std::string& bytes, bool flush_with_end) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const size_t room = (bytes.size() + page - 1) / page * page;
  void* all = mmap(nullptr, room + 2 * kGuardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (all == MAP_FAILED) throw std::bad_alloc();
  char* start = static_cast<char*>(all) + kGuardBytes;
  if (mprotect(start, room, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  if (flush_with_end) start += room - bytes.size();
  bytes.copy(start, bytes.size());
  return start;
}

size_t size_in_bytes(const Node& buffer) { return buffer.size() * bytes_of(buffer.dtype); }

int call_twice(const std::string& library, const Program& program) {
  const LoadedKernel kernel(library);
  for (const bool flush_with_end : {true, false}) {
    std::vector<void*> buffers;
    for (const NodeId id : program.buffers) {
      const std::string bytes = to_raw(initial_contents(program, id), program.graph[id].dtype);
      buffers.push_back(between_guards(bytes, flush_with_end));
    }
    kernel(buffers);
    for (size_t i = 0; i < buffers.size(); ++i) {
      std::fwrite(buffers[i], 1, size_in_bytes(program.graph[program.buffers[i]]), stdout);
    }
  }
  return 0;
}

std::string cause_of_death(const Ended& run) {
  if (run.how == Ended::How::Signalled) {
    if (run.code == SIGSEGV || run.code == SIGBUS) return "the kernel goes outside its memory";
    if (run.code == SIGILL || run.code == SIGTRAP) return "the kernel has undefined behaviour";
  }
  return "the kernel " + run.describe();
}

std::vector<Tensor> read_buffers(std::string_view bytes, const Program& program) {
  std::vector<Tensor> buffers;
  for (size_t i = 0; i < 2 * program.buffers.size(); ++i) {
    const Node& node = program.graph[program.buffers[i % program.buffers.size()]];
    const std::string_view own = bytes.substr(0, size_in_bytes(node));
    buffers.push_back({node.dtype, {node.size()}, from_raw(own, node.dtype, node.size())});
    bytes.remove_prefix(own.size());
  }
  if (!bytes.empty()) throw BadData("has more in it than the buffers");
  return buffers;
}

std::string with_bits(Scalar value) {
  return fmt::format("{} (0x{:08x})", to_text(value), value.bits);
}

}  // namespace

void check_words(std::string_view code, const Program& program) {
  std::set<std::string_view> banned{"while",  "do",      "goto",   "malloc",
                                    "calloc", "realloc", "alloca", "aligned_alloc"};
  if (!may_use_loops(program.graph)) banned.insert("for");
  while (!code.empty()) {
    const std::string_view token = code.substr(0, token_length(code));
    if (banned.contains(token)) fail(fmt::format("the C may not contain `{}`", token));
    code.remove_prefix(token.size());
  }
}

std::vector<Tensor> interpreted_buffers(const Program& program, const JudgeOptions& options) {
  try {
    return Interpreter(program).final_buffers({.max_steps = options.max_steps});
  } catch (const InvalidInput&) {
    skip("it has a runtime error, so its C may do anything");
  }
}

std::vector<Tensor> run_kernel(std::string_view code, const Program& program,
                               const std::vector<std::string>& flags, const JudgeOptions& options) {
  const ScratchFolder folder;
  const std::string library = build(code, program.buffers.size(), flags, options, folder.path());
  const Ended run = run_child([&] { return call_twice(library, program); }, options.seconds);
  if (!run.exited(0)) fail(cause_of_death(run), run.errors);
  try {
    return read_buffers(run.output, program);
  } catch (const BadData& error) {
    fail("the kernel leaves something that is not its buffers", fmt::format("it {}", error.what()));
  }
}

void compare_buffers(const Program& program, const std::vector<Tensor>& expected,
                     const std::vector<Tensor>& of_both_calls) {
  const size_t count = program.buffers.size();
  for (size_t i = 0; i < of_both_calls.size(); ++i) {
    const Tensor& wanted = expected[i % count];
    const Tensor& found = of_both_calls[i];
    if (wanted == found) continue;
    size_t at = 0;
    while (Tensor::of(wanted[at]) == Tensor::of(found[at])) ++at;
    const Origin buffer = program.graph[program.buffers[i % count]].origin;
    fail(i < count ? "the kernel leaves a wrong element"
                   : "the kernel is wrong on a second call: is its scratch zeroed each time?",
         fmt::format("%{}[{}]: expected {}, got {}", source_name(program, buffer), at,
                     with_bits(wanted[at]), with_bits(found[at])));
  }
}

}  // namespace uir
