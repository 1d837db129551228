// What a test asks of a compiler. The course says so in the test's opening comment:
//
//   # expect: pass           # simplify: max_ops=3           # render
//                                                            # max_bytes: 30000
//
//   # cuda         # cuda copy: 256         # cuda: invalid         # cuda speed: 0.5
//
//   # speed: 0.8             # render check: slot 2 >= 0.9               # time: 120
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "run/interpreter.h"

namespace uir {

enum class TestKind : uint8_t { Run, Simplify, Render, RenderCuda };
inline constexpr std::array kTestKinds{TestKind::Run, TestKind::Simplify, TestKind::Render,
                                       TestKind::RenderCuda};

// The compiler's command for it.
std::string_view spelling(TestKind kind);
std::optional<TestKind> parse_test_kind(std::string_view word);

// Our own additions, which a report repeats.
constexpr std::string_view kRuleLabel = "rule:";
constexpr std::string_view kMistakeLabel = "likely mistake:";

constexpr double kUsualSeconds = 10;  // for each command

struct Directives {
  // The first element of a buffer must reach a value, and nothing else is compared.
  struct Threshold {
    std::string slot;
    double least;
  };

  std::optional<TestKind> kind;
  std::optional<size_t> max_ops;
  std::optional<size_t> max_bytes;
  std::optional<size_t> max_copied;
  bool demands_refusal = false;  // of a valid program that is not in kernel form
  std::optional<double> speed;   // the least, over the reference's
  std::optional<Threshold> threshold;
  double seconds = kUsualSeconds;
  std::string rule;
  std::string mistake;
  std::vector<std::string> lines;  // all of the comment
};

Directives read_directives(std::string_view bytes);

// The word after `expect:`.
std::string_view expectation_for(const Verdict& verdict);

}  // namespace uir
