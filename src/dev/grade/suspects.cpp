#include "dev/grade/suspects.h"

#include <algorithm>

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "lang/placement/inline_calls.h"
#include "lang/text/parse.h"
#include "loops/simplify/simplify.h"

namespace uir {
namespace {

constexpr size_t kMostStatements = 30;  // in a longer test, any op may be there by chance
constexpr size_t kMostRewrites = 4;

// By a part of the finding's summary. The first that fits counts.
struct Symptom {
  std::string_view words;
  std::string_view mistake;
};

constexpr Symptom kSymptoms[] = {
    {"ran out of time",
     "a node is visited once for each path to it, or two rewrites undo each other"},
    {"printed more than", "a value that has several users is printed again for each"},
    {"RecursionError", "the graph is walked by recursion: use a loop, or raise Python's limit"},
    {"OverflowError", "Python raises where f32 gives an infinity, as struct.pack does"},
    {"ZeroDivisionError", "Python raises where the language has a result, or its own error"},
    {"printed no outcome", "stdout has more, or less, than the outcome, a space and the path"},
    {"the wrong assert",
     "the asserts are not checked in the order of the file, or more than one is reported"},
    {"the output is not valid", "a literal or an attribute is not printed as the parser reads it"},
    {"the output has no %out", "a result that is a constant or a param loses the name %out"},
    {"too many ops", "a rewrite is lacking, or the rules are not tried again on what they made"},
    {"the C is too long", "a shared value is printed for each use, or a loop is unrolled"},
    {"the C does not build",
     "a header is missing, a name is a keyword or out of scope, or inf or nan is printed as it is"},
    {"signed integer overflow",
     "i32 wraps, but a C int may not: compute in uint32_t, and cast back"},
    {"division of", "the lowest i32 over -1 wraps, but traps in C: test for a divisor of -1"},
    {"shift exponent", "in C, a shift's count must be from 0 to 31"},
    {"left shift of", "shl wraps, but a shift of a C int may not: shift a uint32_t"},
    {"goes outside its memory",
     "an index is off by one, or a load runs where a pad's mask should have kept it from running"},
    {"out of bounds", "an index is off by one, or a read under a pad's mask is not guarded by it"},
    {"on a second call", "an alloc is static, or is not zeroed"},
    {"than it must be", "an upcast loop is not unrolled, or a thread loop runs on one thread"},
};

// For a wrong result, by a word of the test. The rarer words come first.
struct Suspect {
  std::string_view word;
  std::string_view rule;
  std::string_view mistake;
};

constexpr Suspect kSuspects[] = {
    {"mma", rule::kMma, "an offset or a row stride of a tile, or a sum that does not start from C"},
    {"device", rule::kGpuAxes, "a shard's offset, or a shard that is not copied in or back"},
    {"i8", rule::kMma, "an i8 is taken as unsigned, or a cast to it does not keep the low byte"},
    {"global", rule::kGpuAxes, "shared memory is not zero for each block, or a counter is wrong"},
    {"thread", rule::kThreads, "a private alloc is shared by the trips, or is not zero for each"},
    {"upcast", rule::kLoops, "the copies of an unrolled body share a value that should differ"},
    {"gradient", rule::kGradients, "an op's derivative, or the order in which shares are added"},
    {"exp2 log2 sqrt sin exp log", rule::kElementwise, "a math op is not its recipe, to the bit"},
    {"pad", rule::kMovement, "work is moved across a pad, or its mask or its offset is wrong"},
    {"permute", rule::kMovement, "a permute is applied the wrong way round"},
    {"reduce matmul", rule::kReduce,
     "a fold is out of order, or does not start from its first element"},
    {"expand reshape stage", rule::kMovement, "an index into a moved value is wrong"},
    {"range", rule::kPlacement,
     "a load or a store runs in the wrong loop: see uir-check --annotate=loops"},
    {"call", rule::kCalls,
     "a body's value is remembered from another call, or sees another's arguments"},
    {"div mod", rule::kElementwise,
     "the rounding of a negative quotient, or a rewrite that ignores it"},
    {"shl", rule::kElementwise, "a shift does not wrap, or its count is not held to 0 to 31"},
    {"cast bitcast floor", rule::kElementwise,
     "a cast of NaN, of a large value or of a negative one"},
    {"max cmplt", rule::kElementwise, "a NaN or a signed zero, or an interval that is too narrow"},
    {"add mul recip", rule::kElementwise,
     "an i32 does not wrap, an f32 is not rounded, or a rewrite is false"},
    {"store", rule::kVersions, "a load runs after the store that overwrites its version"},
};

std::string labelled(std::string_view label, std::string_view text) {
  return text.empty() ? "" : fmt::format("{} {}\n", label, text);
}

std::string lines_for(std::string_view rule, std::string_view mistake, std::string_view aim = "") {
  return labelled(kMistakeLabel, mistake) + labelled(kAimLabel, aim) + labelled(kRuleLabel, rule);
}

// Its ops, and the values of its attributes.
std::set<std::string> words_of(const Source& source) {
  std::set<std::string> words;
  for (const SourceStatement& statement : source.statements) {
    words.emplace(spelling(statement.op));
    for (const Atom& attribute : source.attributes(statement)) {
      if (attribute.key == Key::Axis || attribute.key == Key::Dtype)
        words.emplace(source.at(attribute.span));
    }
  }
  return words;
}

std::string by_ops(const Input& test) {
  Diagnostics errors;
  const auto source = parse(test, errors);
  if (source->statements.size() > kMostStatements) return "";
  const std::set<std::string> words = words_of(*source);
  for (const Suspect& suspect : kSuspects) {
    const std::vector<std::string> any = absl::StrSplit(std::string(suspect.word), ' ');
    if (std::ranges::any_of(any, [&](const std::string& word) { return words.contains(word); }))
      return lines_for(rule_link(suspect.rule), suspect.mistake);
  }
  return "";
}

bool is_wrong_result(std::string_view summary) {
  return std::ranges::any_of(
      std::array{"got assert_fail", "assert_fail, got pass", "got MISMATCH", "MISMATCH, got MATCH",
                 "means something else", "a wrong element"},
      [&](const char* end) { return summary.ends_with(end); });
}

}  // namespace

std::string suspects_for(const Input& test, const Finding& failure) {
  const Directives aim = read_directives(test.bytes);
  for (const Symptom& symptom : kSymptoms) {
    if (failure.summary.find(symptom.words) != std::string::npos)
      return lines_for(aim.rule, symptom.mistake, aim.mistake);
  }
  if (failure.summary.find(", but it ") != std::string::npos) {
    return lines_for(aim.rule,
                     "an exception got out, the command is not there yet, or the line that the "
                     "grader wants is not on stderr",
                     aim.mistake);
  }
  if (!aim.mistake.empty()) return lines_for(aim.rule, aim.mistake);
  return is_wrong_result(failure.summary) ? by_ops(test) : "";
}

MissedRewrites missed_in(Program simplified) {
  std::vector<Rewrite> rewrites;
  if (has_calls(simplified.graph)) {
    rewrites.push_back({"inline-calls", {}, "(call BODY ARG...)", "BODY, with the ARGs put in"});
  }
  const auto note = [&](const Rewrite& rewrite) { rewrites.push_back(rewrite); };
  simplify(std::move(simplified), {.only_out = true, .observers = {.on_rewrite = note}});
  rewrites.resize(std::min(rewrites.size(), kMostRewrites));
  MissedRewrites missed{rewrites.empty() ? "" : ": it missed " + rewrites.front().rule};
  for (const Rewrite& rewrite : rewrites)
    missed.lines +=
        fmt::format("it missed {}: {} => {}\n", rewrite.rule, rewrite.before, rewrite.after);
  return missed;
}

}  // namespace uir
