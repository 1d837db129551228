// A program's stages, as a page tells them. Whatever makes the stages adds them here in order.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dev/view/layers.h"
#include "dev/view/listing.h"
#include "dev/view/origins.h"
#include "dev/view/rewrites.h"
#include "dev/view/walks.h"

namespace uir {

// Since the stage before.
enum class Change : uint8_t { Some, OnlyOrder, None };

struct Stage {
  std::string name;
  std::string job;  // a sentence for the reader
  bool is_code = false;
  bool is_users = false;  // --pass gave it
  Change change = Change::Some;
  Listing listing;
  Listing outline;  // if it has loops
  std::string walks = "[]";
  Remarks remarks;
  Rewrites rewrites;
};

class Story {
 public:
  explicit Story(bool folds) : folds_(folds) {}

  // For a valid text that another compiler's pass wrote, before it is added.
  std::shared_ptr<Source> traced(const Source& source) const;

  Stage& add_program(Stage stage, const Program& program, const Diagnostics& warnings = {});
  Stage& add_invalid(Stage stage, const Source& source, const Diagnostics& errors);
  // For a stage that has its listing.
  Stage& add(Stage stage);

  const std::vector<Stage>& stages() const { return stages_; }
  const Header& header() const { return header_; }  // the source's
  const Repeats& repeats() const { return repeats_; }

 private:
  struct Digests {
    size_t in_order = 0;
    size_t in_any_order = 0;
  };

  static Digests digests_of(const Source& source);
  void note_if_first(const Source& source);
  void add_loops(Stage& stage, const Program& program);

  bool folds_;
  bool has_source_ = false;  // the first stage that is a program, which origins point into
  std::vector<Stage> stages_;
  Header header_;
  Repeats repeats_;
  NameTracer tracer_;
  RowLengths row_lengths_;
  std::optional<Digests> last_;  // if the last stage is a valid program
};

}  // namespace uir
