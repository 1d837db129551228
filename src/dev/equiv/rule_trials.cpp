#include "dev/equiv/rule_trials.h"

#include <array>

#include <fmt/core.h>

#include "dev/equiv/sampler.h"
#include "ir/evaluate.h"
#include "lang/text/print.h"
#include "loops/simplify/guard.h"

namespace uir {
namespace {

constexpr int kSamplesOfEachStyle = 1000;
constexpr int kMostEnumeratedBits = 20;
constexpr int kWidestNarrowCheck = 8;

class Trial {
 public:
  Trial(const RuleInstance& instance, int width)
      : rule_(instance.rule), dialect_(instance.dialect), unused_bits_(kFullWidth - width) {}

  std::optional<std::string> run(const std::vector<Scalar>& values) {
    known_.clear();
    for (Scalar value : values) known_.push_back(Known::of(value));
    const Interval word{INT32_MIN >> unused_bits_, INT32_MAX >> unused_bits_};
    for (const Condition& condition : rule_.guard) {
      if (!surely_holds(condition, known_, word)) return std::nullopt;
    }
    const std::optional<Scalar> before = value_of(rule_.pattern, values);
    if (!before) return std::nullopt;
    ++cases_;
    const std::optional<Scalar> after = value_of(rule_.replacement, values);
    if (after == before) return std::nullopt;
    std::string text;
    for (size_t i = 0; i < values.size(); ++i) {
      text += fmt::format("{} = {}{}", rule_.variables[i].name, to_text(values[i]),
                          i + 1 < values.size() ? ", " : ": ");
    }
    return fmt::format("{}the pattern gives {}, and the replacement {}", text, to_text(*before),
                       after ? "gives " + to_text(*after) : "is a runtime error");
  }

  Scalar wrapped(Scalar value) const {
    if (value.dtype != DType::I32) return value;
    return Scalar::of(static_cast<int32_t>(value.bits << unused_bits_) >> unused_bits_);
  }
  int64_t cases() const { return cases_; }

 private:
  std::optional<Scalar> value_of(const Term& term, const std::vector<Scalar>& values) const {
    if (term.kind == Term::Kind::Literal) return wrapped(term.literal);
    if (term.kind == Term::Kind::Variable) return values[term.variable];
    std::array<Scalar, 3> operands;
    for (size_t i = 0; i < term.operands.size(); ++i) {
      const std::optional<Scalar> operand = value_of(term.operands[i], values);
      if (!operand) return std::nullopt;
      operands[i] = *operand;
    }
    const DType last = operands[term.operands.size() - 1].dtype;
    const auto result = evaluate(op_of(term, dialect_, last), result_dtype(term, last), operands[0],
                                 operands[1], operands[2]);
    return result ? std::optional(wrapped(*result)) : std::nullopt;
  }

  const Rule& rule_;
  Dialect dialect_;
  int unused_bits_;
  std::vector<std::optional<Known>> known_;
  int64_t cases_ = 0;
};

}  // namespace

std::optional<std::string> counterexample_at(const RuleInstance& instance,
                                             const std::vector<Scalar>& values) {
  return Trial(instance, kFullWidth).run(values);
}

std::optional<std::string> sample_rule(const RuleInstance& instance) {
  Trial trial(instance, kFullWidth);
  Sampler sampler(0);
  std::vector<Scalar> values(instance.typing.size());
  for (Style style : {Style::Counts, Style::Edges, Style::Moderate, Style::AnyBits}) {
    for (int sample = 0; sample < kSamplesOfEachStyle; ++sample) {
      for (size_t i = 0; i < values.size(); ++i)
        values[i] = sampler.draw(instance.typing[i], style);
      if (auto counterexample = trial.run(values)) return counterexample;
    }
  }
  return std::nullopt;
}

NarrowCheck check_rule_narrowly(const RuleInstance& instance) {
  const Typing& typing = instance.typing;
  const auto bools = static_cast<int>(std::ranges::count(typing, DType::Bool));
  const int numbers = static_cast<int>(typing.size()) - bools;
  NarrowCheck check{std::min(kWidestNarrowCheck, kMostEnumeratedBits / std::max(numbers, 1))};
  Trial trial(instance, check.width);
  std::vector<Scalar> values(typing.size());
  const uint32_t count = 1U << (numbers * check.width + bools);
  for (uint32_t choice = 0; choice < count && !check.counterexample; ++choice) {
    uint32_t bits = choice;
    for (size_t i = 0; i < typing.size(); ++i) {
      const Scalar leading{DType::F32, bits << (kFullWidth - check.width)};
      values[i] = typing[i] == DType::Bool  ? Scalar::of(bits % 2 != 0)
                  : typing[i] == DType::I32 ? trial.wrapped({DType::I32, bits})
                                            : Scalar::of(leading.as_f32());
      bits >>= typing[i] == DType::Bool ? 1 : check.width;
    }
    check.counterexample = trial.run(values);
  }
  check.cases = trial.cases();
  return check;
}

}  // namespace uir
