#include "onnx/report.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>

#include "lang/text/diagnostic.h"
#include "onnx/import.h"

namespace uir::onnx {
namespace {

constexpr size_t kLongestName = 64;

// "/layer.0/Add_output_0" gives layer_0_Add_output_0. A long name keeps its end, which says most.
std::string identifier(std::string_view name) {
  if (name.size() > kLongestName) {
    name.remove_prefix(name.size() - kLongestName);
    name.remove_prefix(name.find_first_of("/._") + 1);
  }
  std::string words;
  for (const char c : name) {
    if (absl::ascii_isalnum(c)) {
      words += c;
    } else if (!words.empty() && words.back() != '_') {
      words += '_';
    }
  }
  if (words.ends_with('_')) words.pop_back();
  return words.empty() ? "unnamed" : words;
}

}  // namespace

Origin Report::add_statement(std::string_view name, uint32_t node_number) {
  const std::string stem = identifier(name);
  std::string unique = stem;
  while (!last_number_.emplace(unique, 0).second)
    unique = fmt::format("{}_{}", stem, ++last_number_[stem]);
  const auto begin = static_cast<uint32_t>(source_->text.size());
  source_->text += unique;
  const Span span{begin, static_cast<uint32_t>(source_->text.size())};
  source_->statements.push_back({.span = span, .name = span, .line = node_number});
  return {static_cast<StatementId>(source_->statements.size() - 1)};
}

std::shared_ptr<const Source> Report::source(const std::string& data_folder) {
  source_->data_folder = data_folder;
  source_->atoms = {{.key = Key::Url}};  // the header names the folder only if a source has a url
  return source_;
}

bool Report::attempt(const std::string& place, const std::function<void()>& step) {
  places_.push_back(place);
  const absl::Cleanup leave = [this] { places_.pop_back(); };
  try {
    step();
    return true;
  } catch (const Fault& fault) {
    add_fault(fault.what());
    return false;
  } catch (const Spoiled&) {
    return false;
  }
}

void Report::add_fault(const std::string& message) {
  // Of the nodes whose graphs or functions hold this one, the outermost is enough.
  std::string text = places_.size() > 1 ? places_.front() + ": inside it, " : "";
  if (!places_.empty()) text += places_.back() + ": ";
  text += message;
  if (seen_.insert(text).second) faults_.push_back(text);
  if (faults_.size() < kMostDiagnostics) return;
  faults_.push_back(fmt::format("stopped looking after {} faults", kMostDiagnostics));
  throw Refused(faults_);
}

void Report::require_no_faults() const {
  if (!faults_.empty()) throw Refused(faults_);
}

void Report::give_up(const std::string& message) {
  add_fault(message);
  throw Refused(faults_);
}

}  // namespace uir::onnx
