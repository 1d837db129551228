// Each stage is folded as it arrives, so only one is ever held whole.
#include "dev/view/story.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "ir/copy.h"
#include "lang/text/print_source.h"
#include "loops/nest/linearize.h"
#include "loops/rangeify/rangeify.h"

namespace uir {
namespace {

constexpr size_t kLongestName = 24;  // in an outline
constexpr size_t kMixer = 1000003;

bool has_loops(const Source& source) {
  return std::ranges::count(source.statements, Op::Range, &SourceStatement::op) > 0;
}

}  // namespace

std::shared_ptr<Source> Story::traced(const Source& source) const {
  return has_source_ ? tracer_.traced(source) : std::make_shared<Source>(source);
}

Story::Digests Story::digests_of(const Source& source) {
  Digests digests;
  for (const std::string& statement : statements_of(print_source(source))) {
    const size_t digest = std::hash<std::string>()(statement);
    digests.in_order = digests.in_order * kMixer + digest;
    digests.in_any_order += digest;
  }
  return digests;
}

void Story::note_if_first(const Source& source) {
  if (std::exchange(has_source_, true)) return;
  header_ = source.header;
  tracer_.learn(source);
}

void Story::add_loops(Stage& stage, const Program& program) {
  Nest nest = linearize(copy_of(program));
  remove_dead_statements(nest);
  const Outline outline = outline_of(nest, kLongestName);
  stage.outline = folded(list_outline(nest.program, outline), repeats_);
  // Asserts have loops of their own, which would walk everything a second time.
  Block for_buffers = statements_needed_by(nest.program.graph, nest.body, nest.program.buffers);
  if (!for_buffers.empty()) nest.body = std::move(for_buffers);
  if (!has_tensor_ops(nest)) stage.walks = walks_as_json(nest, outline, repeats_, row_lengths_);
}

Stage& Story::add_program(Stage stage, const Program& program, const Diagnostics& warnings) {
  if (!has_source_ && folds_) repeats_ = find_repeats(program);
  note_if_first(*program.source);
  const Digests digests = digests_of(*program.source);
  if (last_ && last_->in_any_order == digests.in_any_order)
    stage.change = last_->in_order == digests.in_order ? Change::None : Change::OnlyOrder;
  // Otherwise the page shows the outline and the walks of the stage before.
  if (stage.change == Change::Some && has_loops(*program.source)) add_loops(stage, program);
  stage.listing = list_program(program, warnings);
  Stage& added = add(std::move(stage));
  last_ = digests;
  return added;
}

Stage& Story::add_invalid(Stage stage, const Source& source, const Diagnostics& errors) {
  stage.listing = list_source(*traced(source), {});
  note_if_first(source);
  // A message names the line of this text, not the one that it was traced to.
  stage.listing.messages = list_source(source, errors).messages;
  return add(std::move(stage));
}

Stage& Story::add(Stage stage) {
  stage.listing = folded(std::move(stage.listing), repeats_);
  last_.reset();
  return stages_.emplace_back(std::move(stage));
}

}  // namespace uir
