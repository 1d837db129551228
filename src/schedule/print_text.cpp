#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "schedule/text.h"

namespace uir::tiler {
namespace {

std::string spaced(const Names& names) { return absl::StrJoin(names, " "); }

std::string tail_of(Tail tail) {
  return tail == Tail::Peel ? "" : fmt::format(" tail={}", spelling(tail));
}

class Printer {
 public:
  std::string print(std::span<const Schedule> schedules) && {
    line(fmt::format("{} {}", kScheduleMark, kScheduleFormat));
    for (const Schedule& schedule : schedules) {
      text_ += '\n';
      print(schedule);
    }
    return std::move(text_);
  }

 private:
  void line(const std::string& text) { text_.append(2 * depth_, ' ').append(text) += '\n'; }

  void print(const Schedule& schedule) {
    const std::string id = schedule.id.empty() ? "" : " id=" + schedule.id;
    if (!schedule.fuse) {
      if (!schedule.remark.empty()) line(fmt::format("# %{} {}", schedule.name, schedule.remark));
      line(fmt::format("kernel %{}{}{}{}", schedule.name, id, schedule.legend.empty() ? "" : "  # ",
                       schedule.legend));
      print(schedule.steps);
      return;
    }
    const Fuse& fuse = *schedule.fuse;
    std::string axis = fuse.axis == Axis::Loop ? "" : fmt::format(" axis={}", spelling(fuse.axis));
    if (fuse.threads != 0) axis += fmt::format(" threads={}", fuse.threads);
    line(fmt::format("fuse by {}{}{}{} {{", fuse.rows, tail_of(fuse.tail), axis, id));
    ++depth_;
    for (const Schedule& member : schedule.members) print(member);
    --depth_;
    line("}");
  }

  void print(const Steps& steps) {
    ++depth_;
    for (const Step& step : steps)
      std::visit([&](const auto& action) { print(action); }, step.action);
    --depth_;
  }

  void print(const Split& split) {
    line(fmt::format("split {} {} -> {} {}{}", split.loop, split.size, split.outer, split.inner,
                     tail_of(split.tail)));
  }
  void print(const Order& order) { line("order " + spaced(order.loops)); }
  void print(const Bind& bind) {
    line(fmt::format("bind {} {}", spaced(bind.loops), spelling(bind.axis)));
  }
  void print(const Stage& stage) {
    print(fmt::format("stage {}{}{} as {}", spaced(stage.inputs), stage.at.empty() ? "" : " at ",
                      stage.at, spaced(stage.layout)),
          stage.copy);
  }
  void print(const Parts& parts) { print("parts " + parts.loop, parts.merge); }

  void print(const std::string& head, const OptionalSteps& nested) {
    if (!nested || nested->empty()) return line(nested ? head + " {}" : head);
    line(head + " {");
    print(*nested);
    line("}");
  }

  std::string text_;
  size_t depth_ = 0;
};

}  // namespace

std::string print_schedules(std::span<const Schedule> schedules) {
  return Printer().print(schedules);
}

}  // namespace uir::tiler
