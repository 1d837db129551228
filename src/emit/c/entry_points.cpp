#include "emit/c/entry_points.h"

#include <algorithm>
#include <array>
#include <functional>

#include <fmt/core.h>

#include "emit/c/weights.h"
#include "ir/error.h"
#include "lang/text/print.h"

namespace uir::emit {
namespace {

// Made by scripts/library-names.sh.
constexpr std::string_view kLibraryNames =
#include "embedded/library_names.txt"
    ;
// The macros of the C library that look like functions.
constexpr std::string_view kOtherNames =
    "assert sigsetjmp unreachable va_arg va_copy va_end va_start strlcat strlcpy uabs";
// What C23 adds to <math.h>, each also with an f or an l after it.
constexpr std::string_view kNewMathNames =
    "acospi asinpi atan2pi atanpi compoundn cospi exp10m1 exp2m1 log10p1 log2p1 logp1 pown powr"
    " rootn rsqrt sinpi tanpi";
// OpenMP's, G++'s built-ins for coroutines, and two families to which each C standard adds.
constexpr std::array kLibraryPrefixes{"omp_", "GOMP_", "coro_", "stdc_", "FP_"};
// Those of the headers that the pool includes.
constexpr std::array kPoolPrefixes{"pthread_",        "PTHREAD_", "atomic_", "ATOMIC_",
                                   "memory_order",    "sched_",   "SCHED_",  "CLOCK",
                                   "kill_dependency", "crypt"};

// The C may have no call to a mutex, so a thread that waits spins. Only one can count up from 0.
// Without atomics there are taken to be no threads.
constexpr std::string_view kLock =
    R"(#if __STDC_HOSTED__ && !__STDC_NO_ATOMICS__ && __GCC_ATOMIC_INT_LOCK_FREE != 1
static _Atomic int uir_busy;
#else
static int uir_busy;
#endif)";
constexpr std::string_view kWaitInLoop =
    "for (; uir_busy || uir_busy++;) {}  // take turns at uir_static";

// Where the course allows no loop, each of these functions tries 64 times as often as the last.
// Their 2^60 tries would take decades.
Code waiting_without_loops(Needs& needs) {
  constexpr int kLevels = 10;
  needs.emplace("UIR_RETRY");
  Code code;
  code.add("static bool uir_wait0(void) { return !uir_busy && !uir_busy++; }");
  for (int level = 1; level <= kLevels; ++level) {
    code.add(fmt::format("static bool uir_wait{}(void) {{ return UIR_RETRY(uir_wait{}()); }}",
                         level == kLevels ? "" : std::to_string(level), level - 1));
  }
  return code;
}

Code static_scratch(const Plan& plan, Needs& needs) {
  Code code;
  if (plan.storage.arena_sizes.empty()) return code;
  code.add(arena_type(plan));
  code.add("static _Alignas(64) struct uir_arenas uir_static;");
  code.add(kLock);
  if (!plan.has_loops()) code.add(waiting_without_loops(needs));
  return code;
}

Code taking_turns(const Plan& plan, Code body) {
  if (plan.storage.arena_sizes.empty()) return body;
  Code code;
  code.add(plan.has_loops() ? kWaitInLoop : "uir_wait();");
  code.add(std::move(body));
  code.add("uir_busy = 0;");
  return code;
}

Code whole_body(const Plan& plan, const EmitOptions& options, BodyPrinter& kernel) {
  Code body = Weights(plan, options).pointer();
  if (!plan.storage.arena_sizes.empty()) {
    body.add(fmt::format("struct uir_arenas *uir_scratch = {};",
                         options.reentrant ? "uir_memory" : "&uir_static"));
  } else if (options.reentrant) {
    body.add("(void)uir_memory;");
  }
  for (NodeId buffer : plan.nest.program.parameters()) {
    if (!kernel.scope().is_used(buffer))
      body.add(fmt::format("(void){};", kernel.scope().name_of(buffer)));
  }
  body.add(kernel.finish());
  return body;
}

constexpr std::string_view kHeader = R"(// Made by uir from {path}.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

// The buffers must not overlap. In order, they are:
{buffers}{plain};

// Those calls take turns at static scratch. These run at once, each in its own. That takes
// {name}_scratch_bytes() bytes, with any contents, aligned to 4 bytes or, to be fastest, to 64.
{with_scratch};
size_t {name}_scratch_bytes(void);
{weights}
#ifdef __cplusplus
}}
#endif
)";

constexpr std::string_view kCudaHeader = R"(// Made by uir from {path}.
#pragma once
#include <stddef.h>
#include <stdint.h>

// The buffers are memory of device 0, and must not overlap. In order, they are:
{buffers}{plain};

// Those calls allocate their scratch each time. These take {name}_scratch_bytes() bytes of device 0,
// with any contents, aligned to 32. They wait for the GPU only around a device loop.
{with_scratch};
size_t {name}_scratch_bytes(void);
{weights})";

constexpr std::string_view kWeightsInHeader = R"(
// `weights` holds the {bytes} bytes of the file that was made with this C, aligned to 64. They are
// never written. Any other file would give wrong results, so check it once.
size_t {name}_weights_bytes(void);
bool {name}_weights_match(const void *weights, size_t bytes);
)";

bool is_taken_by_libraries(const std::string& name) {
  const auto starts_name = [&](const char* start) { return name.starts_with(start); };
  const bool has_suffix = name.ends_with('f') || name.ends_with('l');
  return is_listed(kNewMathNames, name.substr(0, name.size() - (has_suffix ? 1 : 0))) ||
         is_listed(kLibraryNames, name) || is_listed(kCppWords, name) ||
         is_listed(kOtherNames, name) || std::ranges::any_of(kLibraryPrefixes, starts_name);
}

// `image: input "image", f32[1 3 8 8]`
std::string description_of(const Plan& plan, NodeId id, const std::string& name) {
  const Marks& marks = marks_of(plan.graph, id);
  std::string roles;
  if (marks.input) roles += fmt::format("input {}, ", c_string(*marks.input));
  if (marks.output) roles += fmt::format("output {}, ", c_string(*marks.output));
  const Dims shape = marks.is_port() ? Dims(marks.shape) : plan.graph[id].shape;
  return fmt::format("//   {}: {}{}\n", name, roles, type_text(plan.graph[id].dtype, shape));
}

}  // namespace

void require_free_name(const EmitOptions& options) {
  const std::string& name = options.name;
  const auto starts_name = [&](const char* start) { return name.starts_with(start); };
  if (!is_free_identifier(name))
    throw UsageError(fmt::format("{} cannot be the name of a C function", c_string(name)));
  if (is_taken_by_libraries(name) ||
      (options.pthreads && std::ranges::any_of(kPoolPrefixes, starts_name))) {
    throw UsageError(fmt::format("{} is taken by the C library or by C++: choose another --name",
                                 c_string(name)));
  }
}

std::string signature(const Plan& plan, const EmitOptions& options, bool with_scratch,
                      const Declarator& declarator) {
  std::vector<Expr> parameters;
  if (with_scratch) parameters.push_back({"void *uir_memory"});
  if (options.weights_apart) parameters.push_back({"const void *weights"});
  for (NodeId buffer : plan.nest.program.parameters()) {
    parameters.push_back(
        {fmt::format("{}{} *{}", plan.is_read_only(buffer) && !plan.target.is_gpu ? "const " : "",
                     c_type(plan.graph[buffer].dtype).scalar, declarator(buffer))});
  }
  return fmt::format("void {}{}({})", options.name, with_scratch ? "_with_scratch" : "",
                     parameters.empty() ? "void" : list_of(parameters));
}

Code arena_type(const Plan& plan) {
  std::string fields;
  for (const auto& [dtype, size] : plan.storage.arena_sizes)
    fields += fmt::format(" {} {}s[{}];", c_type(dtype).scalar, spelling(dtype), size);
  Code code;
  code.add(fmt::format("\nstruct uir_arenas {{{} }};", fields));
  return code;
}

Expr arena_of(DType dtype) { return {fmt::format("uir_scratch->{}s", spelling(dtype))}; }

Code entry_points(const Plan& plan, const EmitOptions& options, BodyPrinter& kernel, Needs& needs) {
  Code body = whole_body(plan, options, kernel);
  const Declarator named = [&](NodeId id) { return "restrict " + kernel.scope().name_of(id); };
  Code code = static_scratch(plan, needs);
  code.add("");
  if (options.reentrant) {
    const bool has_arenas = !plan.storage.arena_sizes.empty();
    code.add_block(signature(plan, options, /*with_scratch=*/true, named), body);
    code.add(fmt::format("\nsize_t {}_scratch_bytes(void) {{ return {}; }}\n", options.name,
                         has_arenas ? "sizeof(struct uir_arenas)" : "0"));
    std::vector<Expr> arguments = kernel.arguments_for(plan.nest.program.parameters());
    if (options.weights_apart) arguments.insert(arguments.begin(), {"weights"});
    arguments.insert(arguments.begin(), {has_arenas ? "&uir_static" : "NULL"});
    body = Code();
    body.add(call(options.name + "_with_scratch", arguments).text + ";");
  }
  code.add_block(signature(plan, options, /*with_scratch=*/false, named),
                 taking_turns(plan, std::move(body)));
  return code;
}

// Only a model's inputs and outputs have names here, since any name may be a caller's macro.
std::string header(const Plan& plan, const EmitOptions& options, const Scope& kernel) {
  Names taken;
  if (options.weights_apart) taken.fresh("weights");
  std::map<NodeId, std::string> port_names;
  std::string buffers;
  for (NodeId id : plan.nest.program.parameters()) {
    std::string name = kernel.name_of(id);
    if (marks_of(plan.graph, id).is_port())
      port_names[id] = name = taken.fresh(is_taken_by_libraries(name) ? name + "_" : name);
    buffers += description_of(plan, id, name);
  }
  const Declarator named = [&](NodeId id) { return entry_of(port_names, id); };
  const std::string weights = fmt::format(kWeightsInHeader, fmt::arg("name", options.name),
                                          fmt::arg("bytes", plan.storage.weights_bytes));
  return fmt::format(fmt::runtime(plan.target.is_gpu ? kCudaHeader : kHeader),
                     fmt::arg("path", c_string(plan.nest.program.header.path)),
                     fmt::arg("buffers", buffers), fmt::arg("name", options.name),
                     fmt::arg("plain", signature(plan, options, false, named)),
                     fmt::arg("with_scratch", signature(plan, options, true, named)),
                     fmt::arg("weights", options.weights_apart ? weights : ""));
}

}  // namespace uir::emit
