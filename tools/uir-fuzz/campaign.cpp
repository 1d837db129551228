#include "campaign.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "dev/grade/judge_options.h"
#include "dev/grade/suspects.h"
#include "dev/reduce/reduce.h"
#include "driver/passes.h"
#include "lang/check/check.h"
#include "lang/text/parse.h"
#include "loops/nest/target.h"
#include "loops/simplify/simplify.h"
#include "support/files.h"
#include "support/random.h"

namespace uir {
namespace {

// Shrinking costs hundreds of tests. So once a summary has given this many known failures, a test
// that a known one could explain is only counted.
constexpr size_t kMostRepeats = 2;
// Candidates in a row. A trap that needs more is about its size, and would use up the run.
constexpr size_t kMostFruitless = 100;
constexpr size_t kMostRivals = 40;
constexpr uint64_t kOneInvalidIn = 10;
constexpr uint64_t kOneFastMathIn = 10;
constexpr uint64_t kFirstFastMathSeed = 4;

struct OutOfTime {};

void vary(Route& route, uint64_t seed, int week) {
  Random random(~seed);
  route.target = cpu_targets()[random.below(std::ssize(cpu_targets()))].name;
  route.threads = random.percent(30);
  for (const Pass& pass : all_passes()) {
    if (random.percent(20)) route.skipped.emplace(pass.name);
  }
  if (week > kDefaultWeek && random.percent(50)) route.target = kCudaTarget;
}

std::string route_flags(const JudgeOptions& options) {
  if (!options.compiler.empty()) return "";
  const Route& route = options.route;
  return " --target=" + route.target + (route.threads ? " --threads" : "") +
         (route.fast_math ? " --fast-math" : "") +
         (route.skipped.empty() ? "" : " --skip=" + absl::StrJoin(route.skipped, ","));
}

Ops ops_of(const Input& test) {
  Diagnostics errors;
  Ops ops;
  const auto source = parse(test, errors);
  for (const SourceStatement& statement : source->statements) {
    if (statement.op != Op::Const) ops.emplace(spelling(statement.op));
  }
  return ops;
}

// Those that shrinking kept, without those that it brought in.
Ops guilty_ops(const Input& original, const Input& shrunk) {
  const Ops before = ops_of(original);
  Ops ops = ops_of(shrunk);
  std::erase_if(ops, [&](const std::string& op) { return !before.contains(op); });
  return ops;
}

// The rule of the language that an invalid test breaks, or else the rewrite rules that apply to it.
// The simplifier may be what is broken, so it runs in a child.
std::string rules_of(const Input& test, double seconds) {
  const auto list = [&] {
    std::set<std::string> rules;
    try {
      const auto note = [&](const Rewrite& rewrite) { rules.insert(rewrite.rule); };
      simplify(read_program(test), {.observers = {.on_rewrite = note}});
    } catch (const InvalidProgram& error) {
      rules = {rule_link(error.errors.front().rule)};
    }
    fmt::print("{}", rules.empty() ? "none" : absl::StrJoin(rules, " "));
    return 0;
  };
  const Ended child = run_child(list, seconds);
  return child.exited(0) ? child.output : "unknown";
}

}  // namespace

Input Campaign::Trial::test() const {
  return {.bytes = trap != nullptr ? trap->text : to_text(uir::generate(generate)),
          .dialect = generate.header.dialect,
          .week = generate.header.week};
}

std::string Campaign::Trial::name(char gap) const {
  return trap != nullptr ? "trap" + (gap + trap->name())
                         : fmt::format("seed{}{}", gap, generate.seed);
}

bool Campaign::is_out_of_time() const {
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start_;
  return options_.seconds > 0 && spent.count() > options_.seconds;
}

Campaign::Trial Campaign::trial(size_t number) const {
  Trial trial{options_.generate, options_.judge};
  if (number < options_.traps.size()) return {trial.generate, trial.judge, &options_.traps[number]};
  const uint64_t seed = trial.generate.seed += number - options_.traps.size();
  bool& fast_math = trial.judge.route.fast_math;
  fast_math = fast_math || (seed % kOneFastMathIn == kFirstFastMathSeed &&
                            trial.judge.compiler.empty() && allows_network(trial.generate));
  trial.generate.network = fast_math;
  const TestKind kind = trial.generate.kind.value_or(TestKind::Run);
  trial.generate.invalid = !fast_math && seed % kOneInvalidIn == kOneInvalidIn - 1 &&
                           (kind == TestKind::Run || kind == TestKind::RenderCuda);
  if (options_.varies_route) vary(trial.judge.route, seed, trial.generate.header.week);
  return trial;
}

void Campaign::run() {
  // Options that cannot work fail here, and not in every child.
  Route nothing{.skipped = {"cc"}};
  for (const Pass& pass : all_passes()) nothing.skipped.emplace(pass.name);
  judge(trial(options_.traps.size()).test(), {.route = nothing});
  size_t started = 0;
  const auto next = [&]() -> Work {
    const bool has_enough = started == options_.count || saved_.size() >= options_.most_failures;
    if (has_enough || is_out_of_time()) return nullptr;
    return reporting([one = trial(started++)] { throw judge(one.test(), one.judge); });
  };
  run_children(options_.jobs, next,
               [&](size_t number, const Ended& child) { take(number, finding_of(child)); });
  tally_.require_an_answer();
}

bool Campaign::is_explained(const Trial& trial, const Finding& finding) {
  if (trial.trap != nullptr &&
      !sprung_.emplace(trial.trap->kind, read_directives(trial.trap->text).mistake).second) {
    return true;
  }
  const Symptom& symptom = symptoms_[finding.summary];
  if (symptom.repeats < kMostRepeats) return false;
  const Ops ops = ops_of(trial.test());
  return std::ranges::any_of(symptom.culprits,
                             [&](const Ops& guilty) { return std::ranges::includes(ops, guilty); });
}

void Campaign::take(size_t number, const Finding& finding) {
  tally_.add(finding);
  if (!finding.failed() || saved_.size() >= options_.most_failures) return;
  if ((is_out_of_time() && found_failures()) || is_explained(trial(number), finding)) return;
  fmt::print("{}: {}\n", trial(number).name(' '), finding.summary);
  std::fflush(stdout);  // shrinking takes a while
  shrink_and_save(trial(number), finding);
}

// A trap may catch a mistake that it is not aimed at, in an op that it only happens to use. The
// most basic one that has the guilty ops, and fails alike, is the better guess.
const Trap& Campaign::most_basic_like(Trial trial, const Input& shrunk,
                                      const Finding& finding) const {
  const Trap& first = *trial.trap;
  const Ops guilty = guilty_ops(trial.test(), shrunk);
  const auto place_of = [](const Trap& trap) { return std::pair(trap.week, trap.number); };
  std::vector<const Trap*> rivals;
  for (const Trap& trap : options_.traps) {
    trial.trap = &trap;
    if (trap.kind == first.kind && place_of(trap) < place_of(first) &&
        std::ranges::includes(ops_of(trial.test()), guilty)) {
      rivals.push_back(&trap);
    }
  }
  std::ranges::stable_sort(rivals, {}, [&](const Trap* trap) { return place_of(*trap); });
  rivals.resize(std::min(rivals.size(), kMostRivals));
  for (const Trap* rival : rivals) {
    trial.trap = rival;
    if (!is_out_of_time() && judge(trial.test(), trial.judge).summary == finding.summary)
      return *rival;
  }
  return first;
}

void Campaign::shrink_and_save(const Trial& trial, Finding finding) {
  Input best = trial.test();
  size_t fruitless = 0;
  const auto still_fails = [&](const Input& candidate) {
    if (is_out_of_time()) throw OutOfTime();
    if (trial.trap != nullptr && ++fruitless > kMostFruitless) return false;
    Finding again = judge(candidate, trial.judge);
    if (again.summary != finding.summary) return false;
    finding = std::move(again);
    best = candidate;
    fruitless = 0;
    return true;
  };
  // A trap is small already, and each candidate that hangs would cost the whole time limit.
  const bool has_hung = finding.summary.ends_with("ran out of time");
  try {
    if (trial.trap == nullptr || !has_hung)
      reduce(Input(best), still_fails, [](const std::string&) {});
  } catch (const OutOfTime&) {
    finding.details += "(time ran out before this test was fully shrunk)\n";
  } catch (const Interrupted&) {
    save(trial, best, finding);
    throw;
  }
  if (trial.trap != nullptr && !has_hung) {
    const Directives old = read_directives(trial.trap->text);
    const Directives aim = read_directives(most_basic_like(trial, best, finding).text);
    for (std::string* text : {&best.bytes, &finding.details})
      absl::StrReplaceAll({{old.rule, aim.rule}, {old.mistake, aim.mistake}}, text);
  }
  save(trial, best, finding);
}

void Campaign::save(const Trial& trial, const Input& test, const Finding& finding) {
  Symptom& symptom = symptoms_[finding.summary];
  symptom.culprits.insert(guilty_ops(trial.test(), test));
  const std::string ops = absl::StrJoin(ops_of(test), " ");
  if (!saved_.insert(finding.summary + "\n" + ops).second) {
    ++symptom.repeats;
    fmt::print("  the same as an earlier failure\n");
    return;
  }
  std::error_code reported_by_write;
  std::filesystem::create_directories(options_.folder, reported_by_write);
  const std::string stem = options_.folder + "/" + trial.name('-');
  write_file(stem + ".uir", test.bytes);
  write_file(stem + ".txt",
             fmt::format("{}\n{}\nops: {}\nrules: {}\nrepeat: mlc.sh grade -v{}{} {}\n",
                         finding.summary, finding.details, ops, rules_of(test, trial.judge.seconds),
                         options_.flags, route_flags(trial.judge), cli::shell_word(stem + ".uir")));
  for (const absl::string_view line : absl::StrSplit(finding.details, '\n')) {
    if (absl::StartsWith(line, std::string(kMistakeLabel)) ||
        absl::StartsWith(line, std::string(kAimLabel)))
      fmt::print("  {}\n", std::string(line));
  }
  fmt::print("  saved as {0}.uir, with a report in {0}.txt\n", stem);
}

std::string Campaign::summary() const {
  return fmt::format("{}; {} saved\n", tally_.text(), saved_.size());
}

}  // namespace uir
