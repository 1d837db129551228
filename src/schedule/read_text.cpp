// A line is a keyword and its words. Indentation means nothing. A line that ends with `{` holds the
// lines up to its `}`, and a kernel's steps go on until the next entry.
#include <algorithm>

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "lang/text/diagnostic.h"
#include "lang/text/parse.h"
#include "lang/text/words.h"
#include "schedule/text.h"

namespace uir::tiler {
namespace {

constexpr size_t kMostDepth = 6;
constexpr std::array kBoundAxes{Axis::Loop,  Axis::Upcast, Axis::Thread, Axis::Global,
                                Axis::Local, Axis::Warp,   Axis::Mma};

bool is_loop_name(std::string_view word) {
  return !word.empty() && !is_digit(word[0]) && word != "at" && word != "as" &&
         std::ranges::all_of(word, [](char c) { return is_name_char(c) && c != '_'; });
}

class Reader {
 public:
  explicit Reader(ScheduleFile& file) : file_(file), source_(*file.source) {}

  void read() {
    read_version();
    next_line();
    file_.entries = read_entries(0);
    if (!at_end()) refuse("this } closes nothing");
  }

 private:
  [[noreturn]] void refuse(const std::string& message, std::string help = "") const {
    file_.refuse(std::min<StatementId>(line_, source_.statements.size() - 1), message,
                 std::move(help));
  }

  static Names words_of(std::string_view text) {
    return absl::StrSplit(std::string(text), absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
  }
  std::string_view text() const { return source_.at(source_.statements[line_].span); }
  bool at_end() const { return line_ == source_.statements.size(); }

  void read_version() {
    while (!at_end() && words_of(text()).empty()) ++line_;
    const Names words = at_end() ? Names() : words_of(text());
    int format = 0;
    if (words.size() != 4 || words[0] + words[1] + words[2] != "#uirschedule" ||
        !absl::SimpleAtoi(words[3], &format) || format < 1)
      refuse(
          fmt::format("a schedule starts with the line `{} {}`", kScheduleMark, kScheduleFormat));
    if (format > kScheduleFormat) {
      refuse(fmt::format(
          "a newer release wrote this schedule: it has format {}, and this one reads up to {}",
          format, kScheduleFormat));
    }
  }

  // The words are kept last first, so that the next one is at the back.
  void next_line() {
    if (!words_.empty()) refuse(fmt::format("`{}` does not belong here", printable(words_.back())));
    while (words_.empty() && !at_end() && (++line_, !at_end()))
      words_ = words_of(text().substr(0, text().find('#')));
    std::ranges::reverse(words_);
  }

  std::string_view peek() const { return words_.empty() ? std::string_view() : words_.back(); }
  std::string take() {
    std::string word(peek());
    if (!words_.empty()) words_.pop_back();
    return word;
  }
  bool take(std::string_view word) { return peek() == word && !take().empty(); }

  [[noreturn]] void expected(std::string_view what) const {
    refuse(fmt::format(
               "expected {}, but {}", what,
               peek().empty() ? "the line ends" : fmt::format("found `{}`", printable(peek()))),
           usage_);
  }
  void expect(std::string_view word) {
    if (!take(word)) expected(fmt::format("`{}`", word));
  }

  std::optional<std::string> attribute(std::string_view key) {
    if (!peek().starts_with(key)) return std::nullopt;
    return take().substr(key.size());
  }

  std::string loop() {
    if (!is_loop_name(peek())) expected("the name of a loop, in letters and digits");
    return take();
  }
  Names loops() {
    Names names{loop()};
    while (!peek().empty() && !peek().starts_with('{')) names.push_back(loop());
    return names;
  }

  int64_t count() {
    int32_t number = 0;
    if (!is_digits(peek()) || !absl::SimpleAtoi(std::string(peek()), &number) || number < 1)
      expected("a number from 1 to 2147483647");
    take();
    return number;
  }

  template <typename Choice, size_t kCount>
  Choice one_of(const std::array<Choice, kCount>& choices, std::string_view word,
                std::string_view what) const {
    std::string all;
    for (const Choice choice : choices) {
      if (word == spelling(choice)) return choice;
      all += fmt::format("{}{}",
                         all.empty()                ? ""
                         : choice == choices.back() ? " or "
                                                    : ", ",
                         spelling(choice));
    }
    refuse(fmt::format("{} is {}, not `{}`", what, all, printable(word)), usage_);
  }

  // What `inside` reads between a { at the end of this line and its }.
  template <typename Read>
  auto in_braces(size_t depth, Read inside) {
    const StatementId opened = line_;
    if (depth == kMostDepth) refuse(fmt::format("braces can nest at most {} deep", kMostDepth));
    if (peek() != "}") next_line();
    auto result = inside(depth + 1);
    if (at_end()) file_.refuse(opened, "this { is never closed");
    if (!take("}")) refuse("the } of the step before is missing");
    return result;
  }

  std::vector<Schedule> read_entries(size_t depth) {
    std::vector<Schedule> entries;
    while (!at_end() && peek() != "}") {
      if (peek() != "kernel" && peek() != "fuse")
        refuse("a step needs a `kernel %NAME` line before it");
      entries.push_back(take() == "kernel" ? read_kernel(depth) : read_fuse(depth));
    }
    return entries;
  }

  Schedule read_kernel(size_t depth) {
    usage_ = "write `kernel %NAME`";
    if (!peek().starts_with('%')) expected("the %name of a kernel");
    Schedule schedule{.name = take().substr(1), .line = line_};
    schedule.id = attribute("id=").value_or("");
    next_line();
    schedule.steps = read_steps(depth);
    return schedule;
  }

  Schedule read_fuse(size_t depth) {
    usage_ = "write `fuse by ROWS [tail=peel|overlap] [axis=thread] {`, then its kernels, then `}`";
    Schedule schedule{.line = line_};
    expect("by");
    Fuse fuse{0, count()};
    while (!take("{")) {
      if (const auto tail = attribute("tail=")) {
        fuse.tail = one_of(std::array{Tail::Peel, Tail::Overlap}, *tail, "the tail of fused rows");
      } else if (const auto axis = attribute("axis=")) {
        fuse.axis = one_of(std::array{Axis::Loop, Axis::Thread, Axis::Global}, *axis,
                           "the axis of fused rows");
      } else if (const auto threads = attribute("threads=")) {
        words_.push_back(*threads);
        fuse.threads = count();
      } else if (const auto id = attribute("id=")) {
        schedule.id = *id;
      } else {
        expected("`{`");
      }
    }
    if ((fuse.axis == Axis::Global) != (fuse.threads != 0) || fuse.threads > kMostThreads)
      refuse(fmt::format("axis=global goes with threads=N, for an N from 1 to {}", kMostThreads));
    schedule.members = in_braces(depth, [&](size_t inner) { return read_entries(inner); });
    for (const Schedule& member : schedule.members) fuse.kernels += member.kernel_count();
    if (fuse.kernels < 2) file_.refuse(schedule.line, "it takes at least two kernels to fuse");
    schedule.fuse = fuse;
    next_line();
    return schedule;
  }

  Steps read_steps(size_t depth) {
    Steps steps;
    while (!at_end() && peek() != "}" && peek() != "kernel" && peek() != "fuse") {
      const StatementId line = line_;
      steps.push_back({read_action(depth), line});
      next_line();
    }
    return steps;
  }

  decltype(Step::action) read_action(size_t depth) {
    const std::string keyword = take();
    if (keyword == "split") return read_split();
    if (keyword == "order") return read_order();
    if (keyword == "bind") return read_bind();
    if (keyword == "stage") return read_stage(depth);
    if (keyword == "parts") return read_parts(depth);
    refuse(fmt::format("`{}` is not a step", printable(keyword)),
           "the steps are split, order, bind, stage and parts");
  }

  Split read_split() {
    usage_ = "write `split LOOP N -> OUTER INNER [tail=peel|overlap|pad]`";
    Split split{loop(), count()};
    expect("->");
    split.outer = loop();
    split.inner = loop();
    if (const auto tail = attribute("tail=")) split.tail = one_of(kTails, *tail, "a tail");
    return split;
  }

  Order read_order() {
    usage_ = "write `order LOOP...`, outermost first";
    return {loops()};
  }

  Bind read_bind() {
    usage_ = "write `bind LOOP... AXIS`";
    Names words = loops();
    if (words.size() == 1) expected("an axis");
    const Axis axis = one_of(kBoundAxes, words.back(), "an axis");
    words.pop_back();
    return {std::move(words), axis};
  }

  Stage read_stage(size_t depth) {
    usage_ = "write `stage INPUT... [at LOOP] as LOOP...`";
    Stage stage;
    while (peek().starts_with('$') || peek().starts_with('%')) stage.inputs.push_back(take());
    if (stage.inputs.empty()) expected("an input, such as $1 or %B");
    if (take("at")) stage.at = loop();
    expect("as");
    stage.layout = loops();
    stage.copy = nested_steps(depth);
    return stage;
  }

  Parts read_parts(size_t depth) {
    usage_ = "write `parts LOOP`";
    return {loop(), nested_steps(depth)};
  }

  OptionalSteps nested_steps(size_t depth) {
    if (take("{}")) return Steps();
    if (!take("{")) return std::nullopt;
    return in_braces(depth, [&](size_t inner) { return read_steps(inner); });
  }

  ScheduleFile& file_;
  const Source& source_;
  StatementId line_ = 0;
  Names words_;
  std::string usage_;  // of the line that is being read
};

}  // namespace

void ScheduleFile::refuse(StatementId line, std::string message, std::string help) const {
  throw InvalidProgram(source, {{line, "", std::move(message), std::move(help)}});
}

ScheduleFile read_schedules(std::string bytes, const std::string& path) {
  const auto source = std::make_shared<Source>(Source{.name = path, .header = {.path = path}});
  decode(std::move(bytes), source);
  for (size_t begin = 0; begin <= source->text.size();) {
    const size_t end = std::min(source->text.find('\n', begin), source->text.size());
    source->statements.push_back(
        {.span = {static_cast<uint32_t>(begin), static_cast<uint32_t>(end)},
         .line = static_cast<uint32_t>(source->statements.size() + 1)});
    begin = end + 1;
  }
  ScheduleFile file{source};
  Reader(file).read();
  return file;
}

}  // namespace uir::tiler
