#include "jobs.h"

#include <algorithm>
#include <chrono>

#include <fmt/core.h>

#include "dev/emulator/emulator.h"
#include "dev/equiv/pass_job.h"
#include "dev/grade/guarded_kernel.h"
#include "dev/grade/rendered.h"
#include "dev/prove/prove_programs.h"
#include "dev/prove/prove_rule.h"
#include "lang/data/elements.h"
#include "lang/text/words.h"
#include "loops/simplify/rule_set.h"
#include "support/files.h"

namespace uir {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kLeastSeconds = 10;
constexpr double kSecondsToBuild = 600;
constexpr int kUndecided = 3;

CompareOptions compare_options(const cli::Tool& tool, const EquivOptions& options) {
  CompareOptions compare = options.compare;
  compare.on_long_trial = [&](size_t trial, size_t trials) {
    const std::string what = options.pass.empty() ? "comparing" : "verifying " + options.pass;
    tool.note(fmt::format("{} on input {} of {}; a program this large is slow to interpret", what,
                          trial + 1, trials));
  };
  if (options.fast_math && compare.tolerance == 0) compare.tolerance = kFastMathTolerance;
  compare.buffers = !options.only_out;
  return compare;
}

void save_inputs(cli::Tool& tool, const std::string& prefix, const Program& program,
                 const RunInputs& inputs) {
  if (prefix.empty()) return;
  for (size_t i = 0; i < program.buffers.size(); ++i) {
    const Node& buffer = program.graph[program.buffers[i]];
    const auto given = inputs.buffers.find(i);
    const Bits bits = given != inputs.buffers.end() ? given->second
                                                    : initial_contents(program, program.buffers[i]);
    const std::string path = prefix + program.graph.buffer(buffer).slot + ".npy";
    tool.will_write("--save-inputs", path);
    tool.write_to(path, to_npy(bits, buffer.dtype));
  }
}

// A stage's output is in a temporary folder, so its header says where its data files are.
Program read_stage(cli::Tool& tool, const std::string& path) {
  Input input = tool.read_input(path);
  input.path.clear();
  return tool.read_program(std::move(input));
}

std::string heading_for(std::string_view pass) {
  return fmt::format("the {} pass is at fault: ", pass);
}

std::string renamed_to_kernel(const std::string& code, const std::string& name) {
  if (name.empty() || !std::ranges::all_of(name, is_name_char)) {
    throw UsageError(fmt::format("--name takes a C identifier, not '{}'", printable(name)));
  }
  return fmt::format("#define {} kernel\n{}\n", name, code);
}

// The loader calls `kernel`, and brings a uir_parallel_for, which some C defines too.
std::string fit_for_loading(const std::string& code, const std::string& name) {
  std::string renamed = renamed_to_kernel(code, name);
  if (code.find("static void uir_parallel_for(") == std::string::npos) return renamed;
  return "#define uir_parallel_for uir_own_parallel_for\n" + renamed + "#undef uir_parallel_for\n";
}

// The C may take ten times as long as the interpreter has so far, so large kernels are not cut off.
double time_limit(Clock::time_point start) {
  return kLeastSeconds + 10 * std::chrono::duration<double>(Clock::now() - start).count();
}

std::string difference_of(const GuardedKernel& kernel, const Program& before,
                          const CompareOptions& options) {
  const Clock::time_point start = Clock::now();
  const auto run = [&](const RunInputs& inputs) {
    const std::vector<Tensor> of_both_calls = kernel.run(time_limit(start), inputs);
    std::vector<Tensor> of_first(of_both_calls.begin(),
                                 of_both_calls.begin() + std::ssize(before.buffers));
    compare_buffers(before, of_first, of_both_calls);
    return of_first;
  };
  return Comparer(before, before, options, run).compare().difference.value_or(Difference{}).text;
}

std::string fault_of_c(const cli::Tool& tool, const Program& before, const std::string& code,
                       const EquivOptions& options) {
  const CompareOptions compare =
      options_for_pass(options.pass, before, compare_options(tool, options));
  try {
    for (const char* level : kOptimizationLevels) {
      const GuardedKernel kernel(fit_for_loading(code, options.kernel_name), before, {level},
                                 {.seconds = kSecondsToBuild});
      std::string difference = difference_of(kernel, before, compare);
      if (!difference.empty()) return difference;
    }
    return "";
  } catch (const Finding& finding) {
    return finding.summary + "\n" + finding.details;
  }
}

std::string fault_of_cuda(const cli::Tool& tool, const Program& before, const std::string& code,
                          const EquivOptions& options) {
  const CompareOptions compare =
      options_for_pass(options.pass, before, compare_options(tool, options));
  try {
    const EmulatedKernel kernel(
        renamed_to_kernel(code, options.kernel_name), before,
        {.seconds = kSecondsToBuild, .keeps_contract = options.pass == "emit-cuda"});
    const auto run = [&](const RunInputs& inputs) { return kernel.run(inputs).buffers; };
    return Comparer(before, before, compare, run).compare().difference.value_or(Difference{}).text;
  } catch (const CudaFault& fault) {
    return fault.summary + "\n" + fault.details + "\n";
  }
}

std::string fault_of_program(cli::Tool& tool, const Program& before, const EquivOptions& options) {
  Program after;
  try {
    after = read_stage(tool, tool.operands()[1]);
  } catch (const InvalidProgram& error) {
    return "its output is not a valid program\n" +
           format_diagnostics(*error.source, error.errors, tool.style());
  }
  const std::string job = unfinished_job(options.pass, before, after, Calls::MayStay);
  if (!job.empty()) return job + "\n";
  Comparer comparer(before, after,
                    options_for_pass(options.pass, after, compare_options(tool, options)));
  return comparer.compare().difference.value_or(Difference{}).text;
}

}  // namespace

int prove_rules(cli::Tool& tool, const EquivOptions& options) {
  std::vector<Rule> rules = tool.operands().empty() ? built_in_rules() : std::vector<Rule>();
  for (const std::string& file : tool.operands()) {
    add_rules(rules, read_rules(read_file(file), file, rules));
  }
  std::string text;
  std::vector<RuleVerdict> verdicts;
  RuleVerdict::Kind worst = RuleVerdict::Kind::Proved;
  for (const Rule& rule : select_rules(std::move(rules), options.only, {})) {
    verdicts.push_back(prove_rule(rule, options.effort));
    worst = std::max(worst, verdicts.back().kind);
    text += to_text(verdicts.back(), rule);
  }
  tool.write(text + tally_text(verdicts));
  if (worst == RuleVerdict::Kind::Wrong) return cli::kDiffers;
  return worst == RuleVerdict::Kind::Undecided ? kUndecided : cli::kOk;
}

int compare_programs(cli::Tool& tool, const EquivOptions& options) {
  CompareOptions compare = compare_options(tool, options);
  if (options.prove && compare.tolerance > 0) throw UsageError("--prove takes no tolerance");
  const Program second = tool.read_program(tool.operands()[1]);
  const Program first = tool.read_program(tool.operands()[0]);
  compare.first_name = printable(first.source->name, SIZE_MAX);
  compare.second_name = printable(second.source->name, SIZE_MAX);
  Comparer comparer(first, second, compare);
  if (!comparer.options().out && !comparer.options().buffers) {
    throw InvalidInput({}, rule::kOutputs, "there is nothing to compare: no %out and no buffer");
  }

  const Comparison tried = comparer.compare();
  ProgramProof proof{tried.difference};
  if (options.prove && !proof.difference) proof = prove_programs(comparer, options.effort);
  if (proof.difference) {
    save_inputs(tool, options.save_prefix, first, proof.difference->inputs);
    tool.write("different: " + proof.difference->text);
    return cli::kDiffers;
  }
  if (options.prove && proof.obstacle.empty()) {
    tool.write("proved the same on every input\n");
    return cli::kOk;
  }
  if (tried.trials == 0) {
    tool.write(
        fmt::format("cannot decide: {} fails on every input that was tried\n", compare.first_name));
    return kUndecided;
  }
  const std::string same =
      fmt::format("the same on {} input{}\n", tried.trials, tried.trials == 1 ? "" : "s");
  tool.write(options.prove ? fmt::format("cannot decide, since {}; {}", proof.obstacle, same)
                           : same);
  return options.prove ? kUndecided : cli::kOk;
}

int verify_pass(cli::Tool& tool, const EquivOptions& options) {
  const Program before = read_stage(tool, tool.operands()[0]);
  const std::string& after = tool.operands()[1];
  const bool is_cuda = options.pass == "emit-cuda" || after.ends_with(".cu");
  const std::string fault =
      options.pass.starts_with("emit-")
          ? (is_cuda ? fault_of_cuda : fault_of_c)(tool, before, read_file(after), options)
          : fault_of_program(tool, before, options);
  if (fault.empty()) return cli::kOk;
  tool.write(heading_for(options.pass) + fault);
  return cli::kDiffers;
}

}  // namespace uir
