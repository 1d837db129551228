// Draws programs from the maker until one is valid and runs, then makes a test of it: its asserts
// get their values from the interpreter, and its opening comment says what to expect.
#include "dev/gen/generate.h"

#include <algorithm>

#include <fmt/core.h>

#include "dev/draft/cuda_test.h"
#include "dev/draft/edits.h"
#include "dev/draft/op_limit.h"
#include "dev/gen/maker.h"
#include "dev/gen/network.h"
#include "dev/gen/spoil.h"
#include "ir/copy.h"
#include "lang/check/test_file.h"
#include "lang/placement/execution_order.h"
#include "lang/placement/inline_calls.h"
#include "lang/text/parse.h"
#include "lang/text/print.h"
#include "loops/simplify/live_ops.h"
#include "run/interpreter.h"

namespace uir {
namespace {

constexpr uint64_t kMostSteps = 2'000'000;

Program make(TestKind kind, const GenerateOptions& options, bool in_kernel_form, Random& random) {
  if (options.network) return make_network(random, options.header);
  Maker maker(random.bits(), options.header);
  switch (kind) {
    case TestKind::Run: return maker.make_run_test();
    case TestKind::Simplify: return maker.make_simplify_test();
    case TestKind::RenderCuda: return maker.make_cuda_test(in_kernel_form);
    case TestKind::Render: break;
  }
  return maker.make_render_test();
}

std::string_view stem_for(Op op) {
  switch (op) {
    case Op::View: return "at";
    case Op::Range: return "i";
    case Op::Assert: return "ok";
    case Op::After: return "mem";
    default: return spelling(op);  // any name will do
  }
}

// Names each statement after its op, and now and then gives a literal a statement of its own.
void respell(Draft& draft, Random& random) {
  std::map<std::string, std::string> new_names;
  std::vector<Line> lines;
  const auto next_name = [&](Op op) { return fmt::format("%{}_{}", stem_for(op), lines.size()); };
  for (Line& line : draft.lines) {
    for (Word& word : line.words) {
      if (word.is_name()) {
        word.text = new_names[word.text];
      } else if (word.key == Key::None && is_elementwise(line.op) && random.percent(8)) {
        lines.push_back({next_name(Op::Const), Op::Const, {word}});
        word.text = lines.back().name;
      }
    }
    const std::string name = line.name == kOutName ? line.name : next_name(line.op);
    line.name = new_names[line.name] = name;
    lines.push_back(std::move(line));
  }
  draft.lines = std::move(lines);
}

std::optional<Draft> draw(TestKind kind, const GenerateOptions& options, bool in_kernel_form,
                          Random& random) {
  Diagnostics errors;
  const auto source =
      parse({.bytes = print_program(make(kind, options, in_kernel_form, random))}, errors);
  if (!errors.empty()) return std::nullopt;  // week 1 of 10-411 has few ops
  Draft draft = draft_of(*source);
  draft.opening.clear();
  respell(draft, random);
  return draft;
}

// Each of these gives the directive, or nothing if the program makes a poor test.

std::optional<std::string> finish_run_test(Draft& draft, const Program& program, Random& random) {
  if (random.percent(88)) settle_asserts(draft, program, kMostSteps);
  const Header& header = draft.header;
  const Input input{.bytes = to_text(draft), .dialect = header.dialect, .week = header.week};
  const Program test =
      header.dialect == Dialect::Classic ? read_program(input) : read_test_file(input);
  const Verdict verdict = Interpreter(test).check_asserts({.max_steps = kMostSteps});
  return fmt::format("expect: {}", expectation_for(verdict));
}

std::optional<std::string> finish_simplify_test(Program program) {
  const size_t limit = limit_against_growth(program);
  const Program inlined = inline_calls(std::move(program));
  const bool is_trivial = count_ops(inlined.graph, {&inlined.out, 1}) == 0;
  if (is_trivial || may_use_loops(inlined.graph)) return std::nullopt;
  return fmt::format("simplify: max_ops={}", limit);
}

std::optional<std::string> finish_render_test(Draft& draft, const Program& program) {
  // A runtime error is undefined behaviour in C, so that would test nothing.
  Interpreter(program).final_buffers({.max_steps = kMostSteps});
  settle_asserts(draft, program, kMostSteps);
  return "render\n# max_bytes: 1000000";
}

std::string finish_cuda_test(const Program& program) {
  Interpreter(program).final_buffers({.max_steps = kMostSteps});
  return cuda_directive_for(program);
}

// A load that only an ignored argument pins can sink past a store that it must come before. That
// program is valid, but cannot be compiled.
bool has_cycle_once_inlined(const Program& program) {
  const Program inlined = inline_calls(copy_of(program));
  const Placement placement(inlined.graph, inlined.header.dialect);
  return !order_all(inlined.graph, placement).cycle.empty();
}

std::optional<std::string> finish(TestKind kind, Draft& draft, Random& random) {
  std::optional<Program> program = checked(draft);
  if (!program) return std::nullopt;
  try {
    if (has_cycle_once_inlined(*program)) return std::nullopt;
    switch (kind) {
      case TestKind::Run: return finish_run_test(draft, *program, random);
      case TestKind::Simplify: return finish_simplify_test(std::move(*program));
      case TestKind::RenderCuda: return finish_cuda_test(*program);
      case TestKind::Render: break;
    }
    return finish_render_test(draft, *program);
  } catch (const InvalidProgram&) {
    return std::nullopt;
  } catch (const InvalidInput&) {
    return std::nullopt;
  } catch (const OutOfSteps&) {
    return std::nullopt;
  }
}

// The rule that an invalid test is to break, or nothing if any will do. Left to chance, most slips
// in a kernel would break the rule of bounds.
std::string_view rule_to_break(const GenerateOptions& options, TestKind kind, Random& random) {
  const int week = options.header.week;
  if (week < week::kKernels || !options.invalid || options.network || kind == TestKind::Simplify)
    return "";
  std::vector<std::string_view> rules{"", rule::kGpuAxes, rule::kDigitRule};
  if (week >= week::kTensorCores) rules.push_back(rule::kMma);
  if (week >= week::kDevices) rules.push_back(rule::kThreads);
  if (kind == TestKind::RenderCuda) rules.push_back(rule::kKernelForm);
  return random.one_of(rules);
}

bool is_invalid(const Draft& draft, std::string_view rule) {
  if (rule.empty()) return !checked(draft);
  try {
    read_program(to_text(draft), draft.header);
    return false;
  } catch (const InvalidProgram& error) {
    return error.errors.front().rule == rule;
  }
}

bool make_invalid(Draft& draft, std::string_view rule, Random& random) {
  for (int attempt = 0; attempt < (rule.empty() ? 8 : 32); ++attempt) {
    Draft spoiled = draft;
    rule.empty() ? spoil(spoiled, random) : spoil_for_gpu(spoiled, random);
    if (!is_invalid(spoiled, rule)) continue;
    draft = std::move(spoiled);
    return true;
  }
  return false;
}

TestKind kind_for(const GenerateOptions& options, Random& random) {
  using enum TestKind;
  if (options.network && !allows_network(options)) {
    throw UsageError(fmt::format("a network is a render test of week {} or later", week::kMath));
  }
  if (options.network) return Render;
  const bool has_memory = options.header.week >= week::kMemory;
  if (options.kind == Render && !has_memory) throw UsageError("week 1 has no memory to render");
  const bool has_kernels = options.header.week >= week::kKernels;
  if (options.kind == RenderCuda && !has_kernels)
    throw UsageError(fmt::format("render-cuda needs --week={} or later", week::kKernels));
  if (has_kernels && random.percent(45)) return options.kind.value_or(RenderCuda);
  const TestKind drawn = has_memory ? random.one_of({Run, Run, Simplify, Render, Render, Render})
                                    : random.one_of({Run, Simplify});
  return options.kind.value_or(drawn);
}

}  // namespace

bool allows_network(const GenerateOptions& options) {
  return options.header.week >= week::kMath &&
         options.kind.value_or(TestKind::Render) == TestKind::Render;
}

Draft generate(const GenerateOptions& options) {
  Random random(options.seed);
  const TestKind kind = kind_for(options, random);
  const std::string_view broken = rule_to_break(options, kind, random);
  const bool in_kernel_form = broken != rule::kKernelForm;
  for (;;) {
    std::optional<Draft> draft = draw(kind, options, in_kernel_form, random);
    if (!draft) continue;
    const std::optional<std::string> directive = finish(kind, *draft, random);
    if (!directive || (directive == kCudaRefusal) == in_kernel_form) continue;
    if (options.invalid && in_kernel_form && !make_invalid(*draft, broken, random)) continue;
    const std::string_view refusal =
        kind == TestKind::RenderCuda ? kCudaRefusal : "expect: invalid";
    draft->opening = fmt::format("# {}\n", options.invalid ? refusal : *directive);
    return std::move(*draft);
  }
}

}  // namespace uir
