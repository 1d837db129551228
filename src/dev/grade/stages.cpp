// The passes are called in one child process, which is far quicker than a pipe of tools. Each
// still gets the text that the one before it printed, so nothing can travel outside the text.
#include "dev/grade/stages.h"

#include <cstdio>

#include <fmt/core.h>

#include "dev/draft/cuda_test.h"
#include "dev/equiv/pass_job.h"
#include "dev/grade/guarded_kernel.h"
#include "dev/grade/rendered.h"
#include "dev/grade/rendered_cuda.h"
#include "driver/passes.h"
#include "ir/copy.h"
#include "lang/check/test_file.h"
#include "lang/text/print.h"

namespace uir {
namespace {

constexpr size_t kTrialsWithBuffers = 2;  // on their own data, and on random data
constexpr size_t kTrialsWithParams = 60;

RenderOptions render_options(const Route& route) {
  return {.target = route.target,
          .fast_math = route.fast_math,
          .threads = route.threads,
          .min_work = 0,
          .tiny_caches = true,
          .max_bytes = 0};
}

double tolerance_for(bool fast_math) { return fast_math ? kFastMathTolerance : 0; }

// Calls `step`. Its name goes to stderr first, for the parent to find if it crashes.
template <typename Step>
auto as_pass(std::string_view name, Step step) {
  fmt::print(stderr, "\n{}", name);
  try {
    return step();
  } catch (const InvalidProgram& error) {
    fail(fmt::format("{} makes an invalid program ({})", name, error.errors.front().rule),
         format_diagnostics(*error.source, error.errors));
  } catch (const std::exception& error) {
    fail(fmt::format("{} fails", name), error.what());
  }
}

void compare(std::string_view pass, const Program& test, const Program& after, double tolerance) {
  const bool has_buffers = !test.buffers.empty();
  CompareOptions options = options_for_pass(
      pass, after,
      {.tolerance = tolerance, .trials = has_buffers ? kTrialsWithBuffers : kTrialsWithParams});
  options.first_name = "the test";
  const Comparison comparison = Comparer(test, after, options).compare();
  if (comparison.difference) {
    fail(fmt::format("{} changes the meaning", pass), comparison.difference->text);
  }
}

// With the same verdict, this gives a 10-411 test the same outcome.
void expect_still_a_test(std::string_view pass, const Program& test, const Program& after) {
  if (test.header.dialect == Dialect::Classic || !broken_test_rules(test).empty()) return;
  if (const Diagnostics errors = broken_test_rules(after); !errors.empty()) {
    fail(fmt::format("{} makes a test that is REJECTED", pass),
         format_diagnostics(*after.source, errors));
  }
}

Program after_pass(const Pass& pass, const Program& test, const Program& before,
                   const RenderOptions& options) {
  const PassResult result = pass.run(copy_of(before), {.render = options});
  const std::string text = print_program(result.program, result.order);
  Program after = read_program({.bytes = text});
  if (print_source(*after.source, {.was_checked = true}) != text && result.order.order.empty()) {
    fail(fmt::format("{} prints text that is not canonical", pass.name));
  }
  if (const std::string left = unfinished_job(pass.name, before, after, Calls::MustGo);
      !left.empty()) {
    fail(fmt::format("{} does not do its job", pass.name), left);
  }
  expect_still_a_test(pass.name, test, after);
  if (text != before.source->text)
    compare(pass.name, test, after, tolerance_for(options.fast_math));
  return after;
}

// Returns the C, or nothing for a test whose kernel has no meaning.
std::string take_route(const Program& test, const JudgeOptions& options) {
  const RenderOptions render_with = render_options(options.route);
  std::optional<Program> latest;
  for (const Pass& pass : all_passes()) {
    if (options.route.skipped.contains(std::string(pass.name))) continue;
    latest = as_pass(pass.name,
                     [&] { return after_pass(pass, test, latest ? *latest : test, render_with); });
  }
  if (test.buffers.empty()) return "";
  try {
    Interpreter(test).final_buffers();
  } catch (const InvalidInput&) {
    return "";
  }
  std::string code = as_pass("emit-c", [&] {
    return render(latest ? std::move(*latest) : copy_of(test), render_with).code;
  });
  if (options.route.target != kCudaTarget) check_words(code, test);
  return code;
}

std::string render_cuda(const Program& test, const JudgeOptions&) {
  if (!why_not_kernel_form(test).empty()) return "";
  return as_pass("emit-cuda", [&] { return render_for_harness(copy_of(test), {}).code; });
}

using Render = std::string (*)(const Program& test, const JudgeOptions& options);

// Passed with the code in its details, if all is well.
void in_child(const Input& input, const JudgeOptions& options, Render render) {
  const std::optional<Program> test = as_pass("check", [&]() -> std::optional<Program> {
    try {
      Diagnostics warnings;
      return read_program(input, {}, &warnings);
    } catch (const InvalidProgram& error) {
      format_diagnostics(*error.source, error.errors);
      return std::nullopt;
    }
  });
  if (!test) return;
  throw Finding{.details = render(*test, options)};
}

// The code, or nothing if there is none to build.
std::string code_from_child(const Input& test, const JudgeOptions& options, Render render) {
  const Ended child =
      run_child(reporting([&] { in_child(test, options, render); }), options.seconds);
  if (child.how != Ended::How::Exited) {
    fail(fmt::format("{} {}", child.errors.substr(child.errors.rfind('\n') + 1), child.describe()));
  }
  const Finding finding = finding_of(child);
  if (finding.result != Finding::Result::Passed) throw Finding(finding);
  return options.route.skipped.contains("cc") ? "" : finding.details;
}

void check_route(const Input& test, const JudgeOptions& options) {
  const std::string code = code_from_child(test, options, take_route);
  if (code.empty()) return;
  const Program program = read_program(test);
  if (options.route.target == kCudaTarget)
    return check_cuda_target(code, program, options, tolerance_for(options.route.fast_math));

  const std::vector<Tensor> expected = interpreted_buffers(program, options);
  std::vector<std::string> flags{"-O2", "-Wall", "-Wextra", "-Werror"};
  // The sanitizer's branches would keep a C compiler from fusing where it otherwise does.
  if (options.route.fast_math) flags.emplace_back("-fno-sanitize=all");
  const GuardedKernel kernel(code, program, flags, options);
  compare_buffers(program, expected, kernel.run(options.seconds),
                  tolerance_for(options.route.fast_math));
}

}  // namespace

void check_stages(const Input& test, const JudgeOptions& options) {
  RuleOptions().in_use();  // parsed once, for every child to come
  const Directives directives = read_directives(test.bytes);
  if ((options.kind ? options.kind : directives.kind) == TestKind::RenderCuda) {
    const std::string code = code_from_child(test, options, render_cuda);
    if (!code.empty()) check_cuda_test(code, read_program(test), directives, options);
  }
  if (!directives.speed || directives.kind != TestKind::RenderCuda) check_route(test, options);
}

}  // namespace uir
