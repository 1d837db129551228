// The search. It tries every move in turn, keeps each candidate that is smaller, valid and still
// failing, and goes round again until a whole round gains nothing.
#include "dev/reduce/reduce.h"

#include <cmath>
#include <memory>
#include <unordered_set>
#include <utility>

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "dev/draft/cuda_test.h"
#include "dev/draft/edits.h"
#include "dev/draft/op_limit.h"
#include "dev/draft/test_kind.h"
#include "dev/draft/week.h"
#include "dev/reduce/moves.h"
#include "ir/copy.h"
#include "lang/check/check.h"
#include "lang/text/directives.h"
#include "lang/text/words.h"
#include "loops/simplify/live_ops.h"
#include "loops/simplify/simplify.h"

namespace uir {
namespace {

constexpr size_t kFocusPoints = 24;
// Single statements are only worth trying once the bulk is gone.
constexpr size_t kMostChunks = 32;

// Calls try_chunk(first, last) on ever smaller parts of a list whose length is count(), which a
// success may change. It goes from the end, since later statements are the ones that use others.
template <typename Count, typename TryChunk>
void halve(Count count, TryChunk try_chunk, size_t most_chunks = SIZE_MAX) {
  for (size_t chunk = count(); chunk > 0 && count() / chunk <= most_chunks;) {
    for (size_t last = count(); last > 0;) {
      const size_t first = last - std::min(last, chunk);
      try_chunk(first, last);
      last = std::min(first, count());
    }
    chunk = chunk == 1 ? 0 : std::min((chunk + 1) / 2, count());
  }
}

// Fewer statements come first, and then simpler words. Every step lowers it, so the search ends.
std::pair<size_t, double> weight_of(const Draft& draft) {
  constexpr double kName = 40;
  double weight = 0;
  for (const Line& line : draft.lines) {
    for_each_word(line.words, [&](const Word& word) {
      const Scalar literal = parse_literal(word.text, Dialect::Cmu10411).value;
      weight += word.is_name() ? kName : static_cast<double>(word.text.size());
      if (literal.dtype == DType::I32) weight += std::log2(1 + std::abs(1.0 * literal.as_i32()));
      if (literal.dtype == DType::F32 && literal.bits != 0) weight += word.text == "1.0" ? 1 : 2;
    });
  }
  return {draft.lines.size(), weight};
}

// Nothing if there is no %out, or the calls are too many to inline.
std::optional<size_t> growth_limit_of(const Program& program) {
  if (program.out == kNoNode) return std::nullopt;
  try {
    return limit_against_growth(program);
  } catch (const InvalidInput&) {
    return std::nullopt;
  }
}

// A limit that only forbids growth must shrink with the program, or no small one could break it.
// A tighter one is the author's claim, which we cannot work out again.
bool only_forbids_growth(const Program& program) {
  const std::optional<size_t> stated = read_directives(program.source->text).max_ops;
  return stated && stated == growth_limit_of(program);
}

// So a candidate has to stay within reach of that claim, or any compiler would fail it.
bool can_meet_limit(const Program& program) {
  const std::optional<size_t> stated = read_directives(program.source->text).max_ops;
  if (!stated || !growth_limit_of(program)) return true;
  const Program simplified = simplify(copy_of(program), {.only_out = true});
  return std::cmp_less_equal(count_ops(simplified.graph, {&simplified.out, 1}), *stated);
}

void restate_limit(Draft& draft, const Program& program) {
  const std::optional<size_t> stated = read_directives(draft.opening).max_ops;
  const std::optional<size_t> limit = growth_limit_of(program);
  if (!stated || !limit) return;
  absl::StrReplaceAll({{fmt::format("max_ops={}", *stated), fmt::format("max_ops={}", *limit)}},
                      &draft.opening);
}

// The same goes for the bytes that a test of render-cuda may copy.
bool has_usual_copy_limit(const Program& program) {
  const std::optional<size_t> stated = read_directives(program.source->text).max_copied;
  return stated && std::cmp_equal(*stated, copy_limit(program));
}

void restate_copy_limit(Draft& draft, const Program& program) {
  const size_t stated = read_directives(draft.opening).max_copied.value_or(0);
  absl::StrReplaceAll(
      {{fmt::format("copy: {}", stated), fmt::format("copy: {}", copy_limit(program))}},
      &draft.opening);
}

class Reducer {
 public:
  Reducer(const Input& original, const StillFails& still_fails, const OnProgress& on_progress)
      : candidate_(original), still_fails_(still_fails), on_progress_(on_progress) {}

  void by_lines(bool stays_valid) {
    const std::string opening = opening_comment(candidate_.bytes);
    const std::string body =
        candidate_.bytes.substr(std::min(opening.size(), candidate_.bytes.size()));
    std::vector<std::string> lines = absl::StrSplit(body, '\n');
    if (lines.back().empty()) lines.pop_back();
    const auto try_without = [&](size_t first, size_t last) {
      std::vector<std::string> rest = lines;
      rest.erase(rest.begin() + static_cast<int64_t>(first),
                 rest.begin() + static_cast<int64_t>(last));
      candidate_.bytes = opening + absl::StrJoin(rest, "\n") + "\n";
      if ((!stays_valid || is_valid(candidate_)) && is_kept()) lines = std::move(rest);
    };
    for (size_t before = 0; before != lines.size();) {
      before = lines.size();
      halve([&] { return lines.size(); }, try_without);
    }
  }

  // False if the bug depends on spacing or comments, which a draft does not keep.
  bool by_statements(const Program& program) {
    asserts_hold_ = holds(program);
    last_week_ = first_week_of(program);
    limit_follows_ = only_forbids_growth(program);
    keeps_within_limit_ = !limit_follows_ && can_meet_limit(program);
    const bool is_for_cuda = read_directives(program.source->text).kind == TestKind::RenderCuda;
    keeps_kernel_form_ = is_for_cuda && why_not_kernel_form(program).empty();
    copy_limit_follows_ = has_usual_copy_limit(program);
    if (!take(draft_of(*program.source))) return false;
    for (size_t most_chunks = kMostChunks;;) {
      const auto before = weight_;
      const size_t statements = best_->size();
      each_line(focus_on, best_->size() / kFocusPoints + 1);
      for (const BulkMove& move : bulk_moves()) in_bulk(move, most_chunks);
      if (best_->size() < statements) continue;
      if (std::exchange(most_chunks, SIZE_MAX) != SIZE_MAX && statements > kMostChunks) continue;
      each_line(shrink_sizes);
      each_line(shrink_words);
      if (weight_ == before) return true;
    }
  }

 private:
  static bool is_valid(const Input& input) {
    try {
      read_program(input);
      return true;
    } catch (const InvalidProgram&) {
      return false;
    }
  }

  static bool holds(const Program& program) {
    try {
      return Interpreter(program).check_asserts({.max_steps = kStepsWhileReducing}).holds();
    } catch (const std::runtime_error&) {
      return false;
    }
  }

  bool is_new(const std::string& text) {
    return tried_.insert(std::hash<std::string>()(text)).second;
  }

  bool is_kept() {
    if (!still_fails_(candidate_)) return false;
    on_progress_(candidate_.bytes);
    return true;
  }

  // A move that changes a value must not make a passing test a failing one.
  std::optional<Program> settled(Draft& draft) const {
    std::optional<Program> program = checked(draft);
    if (!program || !asserts_hold_ || holds(*program)) return program;
    try {
      if (!settle_asserts(draft, *program, kStepsWhileReducing)) return std::nullopt;
    } catch (const std::runtime_error&) {
      return std::nullopt;
    }
    program = checked(draft);
    return program && holds(*program) ? std::move(program) : std::nullopt;
  }

  bool take(Draft draft) {
    if (weight_of(draft) >= weight_ || !is_new(to_text(draft))) return false;
    std::optional<Program> program = settled(draft);
    const auto weight = weight_of(draft);
    if (!program || weight >= weight_ || first_week_of(*program) > last_week_) return false;
    if (keeps_within_limit_ && !can_meet_limit(*program)) return false;
    if (keeps_kernel_form_ && !why_not_kernel_form(*program).empty()) return false;
    if (limit_follows_) restate_limit(draft, *program);
    if (copy_limit_follows_) restate_copy_limit(draft, *program);
    candidate_.bytes = to_text(draft);
    if (!is_kept()) return false;
    weight_ = weight;
    best_ = std::make_shared<Specimen>(std::move(draft), std::move(*program));
    return true;
  }

  void in_bulk(const BulkMove& move, size_t most_chunks) {
    std::vector<size_t> lines;
    const auto find_lines = [&] {
      lines.clear();
      for (size_t i = 0; i < best_->size(); ++i) {
        if (move.applies(*best_, i)) lines.push_back(i);
      }
    };
    const auto try_chunk = [&](size_t first, size_t last) {
      if (take(move.apply(*best_, {lines.data() + first, lines.data() + last}))) find_lines();
    };
    find_lines();
    halve([&] { return lines.size(); }, try_chunk, most_chunks);
  }

  // It stays at a line for as long as that gains something.
  template <typename Move>
  void each_line(Move move, size_t step = 1) {
    const Offer offer = [&](Draft draft) { return take(std::move(draft)); };
    for (size_t line = 0; line < best_->size();) {
      const std::shared_ptr<const Specimen> current = best_;
      if (!move(*current, line, offer)) line += step;
    }
  }

  Input candidate_;
  const StillFails& still_fails_;
  const OnProgress& on_progress_;
  std::shared_ptr<const Specimen> best_;
  std::pair<size_t, double> weight_{SIZE_MAX, 0};
  bool asserts_hold_ = false;
  int last_week_ = 1;
  bool limit_follows_ = false;
  bool keeps_within_limit_ = false;
  bool keeps_kernel_form_ = false;
  bool copy_limit_follows_ = false;
  std::unordered_set<size_t> tried_;
};

}  // namespace

void reduce(const Input& original, const StillFails& still_fails, const OnProgress& on_progress) {
  std::optional<Program> program;
  try {
    program = read_program(original);
  } catch (const InvalidProgram&) {
    return Reducer(original, still_fails, on_progress).by_lines(false);
  }
  if (!Reducer(original, still_fails, on_progress).by_statements(*program)) {
    Reducer(original, still_fails, on_progress).by_lines(true);
  }
}

}  // namespace uir
