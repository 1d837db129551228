#include "dev/view/stages.h"

#include <optional>
#include <utility>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "driver/pipeline.h"
#include "ir/copy.h"

namespace uir {
namespace {

constexpr std::string_view kEmitter = "emit-c";

std::string as_sentence(std::string_view words) {
  return fmt::format("{}{}.", absl::ascii_toupper(words.front()), words.substr(1));
}

Listing list_failure(const std::string& in_its_place, std::string why) {
  return {.rows = {{.text = in_its_place, .number = 1}},
          .messages = {{0, Severity::Error, std::move(why)}}};
}

class StageRunner {
 public:
  StageRunner(const PassOptions& options, Story& story) : options_(options), story_(story) {}

  Program run_passes(Program program) {
    before(next_pass(nullptr), program);
    try {
      return uir::run_passes(std::move(program), options_,
                             [&](const Pass& pass, PassResult& result) {
                               add(pass, result);
                               before(next_pass(&pass), result.program);
                               return true;
                             });
    } catch (const InvalidProgram& error) {
      if (is_replaced(running_->name))
        story_.add_invalid(stage_of(*running_), *error.source, error.errors);
      throw;
    } catch (const cli::Exit& exit) {
      add_failed(stage_of(*running_), exit);
      throw;
    }
  }

  void run_emitter(Program program) {
    const bool is_gpu = options_.render.target_for(program.header).is_gpu;
    Stage stage{is_gpu ? "cuda" : "c",
                job_of(kEmitter,
                       is_gpu ? "each global loop becomes a kernel, and each local loop its threads"
                              : "each loop becomes a for, and upcast loops become vector code"),
                true, is_replaced(kEmitter)};
    try {
      const EmittedC c = uir::run_emitter(std::move(program), options_);
      stage.listing = list_lines(c.code, c.source_lines);
    } catch (const InvalidProgram& error) {
      // A valid program need not have any C: it may store a param that no call binds.
      stage.listing =
          list_failure(fmt::format("/* There is no {} for this program. */", is_gpu ? "CUDA" : "C"),
                       format_diagnostics(*error.source, error.errors));
    } catch (const cli::Exit& exit) {
      add_failed(std::move(stage), exit);
      throw;
    }
    story_.add(std::move(stage));
  }

  std::string schedules;

 private:
  bool is_replaced(std::string_view stage) const { return options_.replacements.contains(stage); }

  std::string job_of(std::string_view stage, std::string_view summary) const {
    return is_replaced(stage) ? "Your pass: " + options_.replacements.find(stage)->second
                              : as_sentence(summary);
  }

  Stage stage_of(const Pass& pass) const {
    return {std::string(pass.name), job_of(pass.name, pass.summary), false, is_replaced(pass.name)};
  }

  // The first for null, and null after the last.
  const Pass* next_pass(const Pass* done) const {
    for (const Pass& pass : all_passes()) {
      if ((done == nullptr || &pass > done) && (options_.optimizes || !pass.is_optimization))
        return &pass;
    }
    return nullptr;
  }

  bool is_our_simplify() const {
    return running_ == pass_named("simplify") && !is_replaced(running_->name);
  }

  void before(const Pass* pass, const Program& input) {
    running_ = pass;
    input_.reset();
    if (is_our_simplify() && can_replay(input) && story_.repeats().empty()) input_ = copy_of(input);
  }

  // The later passes then hand them on, and name them in their messages.
  void restore_origins(Program& program) const {
    const std::shared_ptr<Source> source = story_.traced(*program.source);
    program.header.path = story_.header().path;
    program.header.nodes = story_.header().nodes;
    source->header = program.header;
    source->has_header = true;
    program.source = source;
  }

  void add(const Pass& pass, PassResult& result) {
    if (is_replaced(pass.name)) restore_origins(result.program);
    Stage stage = stage_of(pass);
    stage.remarks = std::move(result.remarks);
    std::erase_if(stage.remarks,
                  [&](const Remark& remark) { return is_folded(story_.repeats(), remark.origin); });
    if (is_our_simplify())
      stage.rewrites = replay(input_ ? &*input_ : nullptr, stage.remarks, options_);
    if (!result.note.empty()) stage.remarks.push_back({0, "note:", result.note});
    if (!result.schedules.empty()) schedules = std::move(result.schedules);
    story_.add_program(std::move(stage), result.program);
  }

  void add_failed(Stage stage, const cli::Exit& exit) {
    stage.listing = list_failure(
        "",
        fmt::format("your pass failed, with status {}\nWhat it said is on stderr.", exit.status));
    story_.add(std::move(stage));
  }

  const PassOptions& options_;
  Story& story_;
  const Pass* running_ = nullptr;
  std::optional<Program> input_;  // simplify's, while it runs
};

}  // namespace

Stage source_stage() { return {"source", "The program as it was written."}; }

std::string run_stages(Program program, const Diagnostics& warnings, const PassOptions& options,
                       Story& story) {
  story.add_program(source_stage(), program, warnings);
  StageRunner runner(options, story);
  runner.run_emitter(runner.run_passes(std::move(program)));
  return runner.schedules;
}

Listing list_stage(Program program, const PassOptions& options, std::string_view name,
                   std::string& schedules) {
  const Pass* const last = pass_named(name);
  if (last == nullptr) return list_program(program);
  if (last->is_optimization && !options.optimizes)
    throw UsageError(fmt::format("-O0 leaves out {}", name));
  return list_program(
      run_passes(std::move(program), options, [&](const Pass& pass, PassResult& result) {
        schedules += result.schedules;
        return &pass != last;
      }));
}

}  // namespace uir
