#include "dev/emulator/emulator.h"

#include <csignal>
#include <cstdlib>
#include <utility>

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "dev/emulator/machine.h"
#include "dev/equiv/compare.h"
#include "dev/grade/excerpts.h"
#include "dev/grade/judge.h"
#include "emit/print/expr.h"
#include "lang/data/elements.h"
#include "lang/text/print.h"
#include "run/native/loaded_kernel.h"
#include "support/files.h"

namespace uir {
namespace {

using emulator::Order;

constexpr std::string_view kHarness =
#include "embedded/interface.h"
// and then
#include "embedded/harness.inc"
    ;

constexpr std::string_view kEntries = R"(
#line 1 "<the emulator's call>"
#define UIR_EMULATOR_ENTRY extern "C" __attribute__((visibility("default")))
UIR_EMULATOR_ENTRY char* uir_emulator_shared() {{ __shared__ char member; return &member; }}
UIR_EMULATOR_ENTRY void uir_emulator_call(uir_emulator::Gpu* gpu, void* const* buffers) {{
  uir_emulator::gpu = gpu;
  ::kernel({});
}}
)";

// As an f32 or an i32 it is too large to vanish in a sum.
constexpr char kGarbage = 0x7b;
constexpr std::string_view kUndefined = "the CUDA has undefined behaviour";

// The types' plain names are declared by the CUDA's own includes, which come later.
std::string pointer_type(DType dtype) {
  if (dtype == DType::I32) return "int*";
  if (dtype == DType::I8) return "signed char*";
  return fmt::format("{}*", emit::c_type(dtype).scalar);
}

std::string with_harness(const std::string& code, const Program& program,
                         const EmulatorOptions& options) {
  std::vector<std::string> types;
  if (!options.weights.empty()) types.emplace_back("void*");
  for (const NodeId id : program.parameters())
    types.push_back(pointer_type(program.graph[id].dtype));
  std::vector<std::string> arguments;
  arguments.reserve(types.size());
  for (const std::string& type : types)
    arguments.push_back(fmt::format("({})buffers[{}]", type, arguments.size()));
  return fmt::format(
      "#line 1 \"<the harness>\"\n{}{}\n#line 1 \"kernel.cu\"\n{}\n{}", kHarness,
      options.keeps_contract ? fmt::format("void kernel({});", absl::StrJoin(types, ", ")) : "",
      code, fmt::format(kEntries, absl::StrJoin(arguments, ", ")));
}

std::string name_of(const Program& program, size_t buffer) {
  const NodeId id = program.buffers[buffer];
  if (program.source) return fmt::format("%{}", source_name(program, program.graph[id].origin));
  return "slot " + program.graph.buffer(program.graph[id]).slot;
}

Bits contents_at_start(const Program& program, const RunInputs& inputs, size_t buffer) {
  const auto given = inputs.buffers.find(buffer);
  return given != inputs.buffers.end() ? given->second
                                       : initial_contents(program, program.buffers[buffer]);
}

Tensor contents_at_end(const Program& program, size_t buffer, const emulator::Allocation& memory) {
  const Node& node = program.graph[program.buffers[buffer]];
  memory.set_readable(true);
  try {
    return {node.dtype, {node.size()}, from_raw(memory.bytes(), node.dtype, node.size())};
  } catch (const BadData& error) {
    throw CudaFault("the CUDA leaves bytes that are not elements",
                    fmt::format("{} {}", memory.name, error.what()));
  }
}

[[noreturn]] void throw_fault_of(const Ended& child) {
  const size_t mark = child.errors.rfind('\0');
  if (child.exited(emulator::kFaultStatus) && mark != std::string::npos) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(child.errors.substr(mark + 1), absl::MaxSplits('\n', 1));
    throw CudaFault(parts.first, parts.second);
  }
  if (child.was_killed_by(SIGILL) || child.was_killed_by(SIGTRAP))
    throw CudaFault(std::string(kUndefined));
  throw CudaFault("the CUDA " + child.describe(), shortened(child.errors));
}

void require_same(const Program& program, const Emulated& rising, const Emulated& falling) {
  for (size_t i = 0; i < rising.buffers.size(); ++i) {
    const Tensor& a = rising.buffers[i];
    const Tensor& b = falling.buffers[i];
    for (size_t at = 0; at < a.bits.size(); ++at) {
      if (agree(a[at], b[at], 0)) continue;
      throw CudaFault(
          "the result differs between thread orders: a __syncthreads() is missing",
          fmt::format("{}[{}] is {} when blocks and threads run in rising order, and {} "
                      "in falling order\n(or else two threads store to one element)",
                      name_of(program, i), at, to_text(a[at]), to_text(b[at])));
    }
  }
}

}  // namespace

EmulatedKernel::EmulatedKernel(std::string code, const Program& program, EmulatorOptions options)
    : code_(std::move(code)), program_(program), options_(std::move(options)) {
  write_file(path("all.cpp"), with_harness(code_, program, options_));
  const Ended built = build(path("kernel.so"), {"-fsanitize-undefined-trap-on-error"});
  if (built.exited(0)) return;
  throw CudaFault("the CUDA does not build in the emulator",
                  fmt::format("the C++ compiler {}\n{}", built.describe(),
                              shortened(absl::StrReplaceAll(built.errors, {{path(""), ""}}))));
}

// GCC takes hex floats in C++14 only as an extension.
Ended EmulatedKernel::build(const std::string& library,
                            const std::vector<std::string>& flags) const {
  const char* variable = std::getenv("CXX");
  const std::string usual = variable != nullptr && *variable != '\0' ? variable : "c++";
  std::vector<std::string> command = c_compiler(options_.cxx.empty() ? usual : options_.cxx);
  command.insert(command.end(), {"-std=gnu++14", "-O1", "-w", "-ffp-contract=off",
                                 "-ftrivial-auto-var-init=pattern", "-fPIC", "-shared",
                                 path("all.cpp"), "-o", library});
  if (options_.traps_undefined_behavior) {
    command.insert(command.end(), {"-fsanitize=undefined", "-fno-sanitize=vptr"});
    command.insert(command.end(), flags.begin(), flags.end());
  }
  Ended built = run_command(command, {.seconds = options_.seconds});
  require_started(command[0], built);
  return built;
}

// The buffers are memory that the child shares. Each order has a guard page at another end of them.
Emulated EmulatedKernel::run_once(const std::string& library, const RunInputs& inputs, Order order,
                                  char garbage) const {
  using Edge = GuardedMemory::Edge;
  emulator::DeviceMemory memory(order == Order::Rising ? Edge::End : Edge::Start, garbage);
  std::vector<void*> pointers;
  if (!options_.weights.empty())
    pointers.push_back(memory.add_buffer("the weights", options_.weights).data());
  std::vector<const emulator::Allocation*> buffers(program_.buffers.size());
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (marks_of(program_.graph, program_.buffers[i]).is_constant) continue;
    const DType dtype = program_.graph[program_.buffers[i]].dtype;
    buffers[i] = &memory.add_buffer(name_of(program_, i),
                                    to_raw(contents_at_start(program_, inputs, i), dtype));
    pointers.push_back(buffers[i]->data());
  }

  const GuardedMemory result(std::string(sizeof(std::optional<uint64_t>), 0), Edge::Start);
  auto& bytes_copied = *new (result.data()) std::optional<uint64_t>();
  const auto call = [&] {
    emulator::Machine machine(memory, order, garbage);
    machine.run(library, pointers);
    bytes_copied = machine.bytes_copied();
    return 0;
  };
  const Ended child = run_child(call, options_.seconds);
  if (!bytes_copied) throw_fault_of(child);

  Emulated emulated{.bytes_copied = *bytes_copied};
  for (size_t i = 0; i < buffers.size(); ++i) {
    const Node& node = program_.graph[program_.buffers[i]];
    emulated.buffers.push_back(
        buffers[i] != nullptr
            ? contents_at_end(program_, i, *buffers[i])
            : Tensor{node.dtype, {node.size()}, contents_at_start(program_, inputs, i)});
  }
  return emulated;
}

// A trap says nothing, but needs no library. The sanitizer's library says more, where there is one.
std::string EmulatedKernel::explain_trap(const RunInputs& inputs, Order order, char garbage) const {
  build(path("explained.so"), {"-fno-sanitize-recover=all"});
  std::string errors;
  try {
    run_once(path("explained.so"), inputs, order, garbage);
  } catch (const CudaFault& fault) {
    errors = fault.details;
  }
  return sanitizer_report(errors, "kernel.cu", code_);
}

Emulated EmulatedKernel::run(const RunInputs& inputs, bool starts_zeroed) const {
  const char garbage = starts_zeroed ? '\0' : kGarbage;
  const auto run_in = [&](Order order) {
    try {
      return run_once(path("kernel.so"), inputs, order, garbage);
    } catch (const CudaFault& fault) {
      if (fault.summary != kUndefined) throw;
      throw CudaFault(fault.summary, explain_trap(inputs, order, garbage));
    }
  };
  Emulated rising = run_in(Order::Rising);
  require_same(program_, rising, run_in(Order::Falling));
  return rising;
}

std::vector<Tensor> emulate(std::string code, const Program& program, const RunInputs& inputs,
                            EmulatorOptions options) {
  return EmulatedKernel(std::move(code), program, std::move(options)).run(inputs).buffers;
}

}  // namespace uir
